"""Checkpoint files of either format: written whole or not at all, now or in the background."""

import atexit
import logging
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

from mindcc.ir.errors import ArgumentError
from mindcc.runtime.files import replacing
from mindcc.train import _settings as check
from mindcc.train._checkpoint import ckpt, safetensors
from mindcc.train._checkpoint.entries import CheckpointError, DamageError, Entries

PathLike: TypeAlias = str | os.PathLike[str]

FORMATS = ("ckpt", "safetensors")

_log = logging.getLogger("mindcc")
_writer = ThreadPoolExecutor(1, "mindcc-checkpoint")  # Python waits for it before it exits
_pending: list[Future[None]] = []


def as_path(name: PathLike) -> Path:
    if not isinstance(name, str | os.PathLike) or not os.fspath(name) or "\0" in os.fspath(name):
        raise ArgumentError(f"Expected the name of a file or a folder, not {name!r}.")
    return Path(name).absolute()


def resolve(name: PathLike, format: str | None) -> Path:
    """`name`, ending in the suffix of its format. Without a `format`, a name that has neither suffix gets .ckpt."""
    path = as_path(name)
    own = path.suffix[1:] if path.suffix[1:] in FORMATS else None
    wanted = check.choice("format", format or own or "ckpt", FORMATS)
    return path if own == wanted else Path(f"{path}.{wanted}")


def write(path: Path, entries: Entries, with_crc: bool) -> None:
    with replacing(path) as draft:
        (ckpt.write if path.suffix == ".ckpt" else safetensors.write)(draft, entries, with_crc)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())


def read(path: Path, expects_crc: bool = False) -> Entries:
    """A CRC is checked wherever there is one."""
    if not path.is_file():
        raise CheckpointError(f"There is no checkpoint {str(path)!r}. Check the name.")
    try:
        entries, has_crc = (ckpt.read if path.suffix == ".ckpt" else safetensors.read)(path)
    except OSError as error:
        raise CheckpointError(f"Cannot read {str(path)!r}: {error.strerror or error}.") from None
    except DamageError as damage:
        raise CheckpointError(
            f"{str(path)!r} is damaged, encrypted or not a checkpoint: {damage}. Use another copy or an earlier file."
        ) from None
    if expects_crc and not has_crc:
        _log.warning("%r has no CRC to check. Save it with crc_check=True.", str(path))
    return entries


def in_turn(job: Callable[[], None], in_background: bool) -> None:
    """Runs `job` after the saves that are under way, so that at most one snapshot waits in memory."""
    wait_for_saves()
    if in_background:
        _pending.append(_writer.submit(job))
    else:
        job()


def wait_for_saves() -> None:
    """Raises what went wrong in the background."""
    while _pending:
        _pending.pop().result()


def async_ckpt_thread_status() -> bool:
    """Whether a checkpoint is still being written. If that has failed, this raises the error."""
    if all(save.done() for save in _pending):
        wait_for_saves()
    return bool(_pending)


@atexit.register
def _report_failures() -> None:
    for save in _pending:
        if error := save.exception():
            _log.error("A checkpoint was not saved. %s", error)
