"""Checkpoint files of either format: written whole or not at all, now or in the background."""

import atexit
import ctypes
import logging
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias

from mindcc._checkpoint import ckpt, safetensors
from mindcc._checkpoint.entries import CheckpointError, DamageError, Entries
from mindcc._tensor import settings as check
from mindcc.execution.files import replacing
from mindcc.ir.errors import ArgumentError

PathLike: TypeAlias = str | os.PathLike[str]

FORMATS = ("ckpt", "safetensors")

_log = logging.getLogger("mindcc")
_writer = ThreadPoolExecutor(1, "mindcc-checkpoint")  # Python waits for it before it exits
_pending: list[Future[None]] = []


def as_path(name: PathLike) -> Path:
    if not isinstance(name, str | os.PathLike) or not os.fspath(name) or "\0" in os.fspath(name):
        raise ArgumentError(f"Expected the name of a file or a folder, not {name!r}.")
    return Path(name).absolute()


def named_format(path: Path) -> str | None:
    """That of the last suffix that names one, in any case."""
    return next((word for word in path.name.lower().split(".")[:0:-1] if word in FORMATS), None)


def resolve(name: PathLike, format: str | None) -> Path:
    """Where to save. A suffix is added, unless the name tells the format or is that of a checkpoint which has it."""
    path = as_path(name)
    own = named_format(path) or _format_held(path)
    wanted = check.choice("format", format or own or "ckpt", FORMATS)
    return path if own == wanted else Path(f"{path}.{wanted}")


def find(name: PathLike, format: str | None = None) -> Path:
    """Where to load from, once the saves under way are done: where a save would go, or else whatever has the name."""
    wait_for_saves()
    path = as_path(name)
    completed = Path(f"{path}.{check.choice('format', format or named_format(path) or 'ckpt', FORMATS)}")
    existing = [x for x in (path, completed) if x.is_file()]
    return existing[0] if len(existing) == 1 else resolve(path, format)


def write(path: Path, entries: Entries, with_crc: bool, author: str = "") -> None:
    """`author` is a word by which the writer can know the file again."""
    writer = safetensors if (named_format(path) or _format_held(path)) == "safetensors" else ckpt
    with replacing(path) as draft:
        writer.write(draft, entries, with_crc, author)


def author_of(path: Path) -> str:
    """Empty for a file that names none, or is not there."""
    try:
        return (safetensors if safetensors.is_format_of(path) else ckpt).author_of(path) if path.is_file() else ""
    except (OSError, DamageError):
        return ""


def _format_held(path: Path) -> str | None:
    try:
        read(path)
    except CheckpointError:
        return None
    return "safetensors" if safetensors.is_format_of(path) else "ckpt"


def read(path: Path, expects_crc: bool = False) -> Entries:
    """The content tells the format. A CRC is checked wherever there is one."""
    if not path.is_file():
        raise CheckpointError(f"There is no checkpoint {str(path)!r}. Check the name.")
    try:
        entries, has_crc = (safetensors.read if safetensors.is_format_of(path) else ckpt.read)(path)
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
    is_forked_worker = multiprocessing.parent_process() and multiprocessing.get_start_method() != "spawn"
    if in_background and not is_forked_worker:  # which ends without a call of `_report_failures`
        _pending.append(_writer.submit(job))
    else:
        job()


def wait_for_saves() -> None:
    """Raises what went wrong in the background."""
    while _pending:
        _pending[0].exception()  # an interrupted wait leaves the save in the list
        _pending.pop(0).result()


def async_ckpt_thread_status() -> bool:
    """Whether a checkpoint is still being written. If that has failed, this raises the error."""
    if all(save.done() for save in _pending):
        wait_for_saves()
    return bool(_pending)


@atexit.register
def _report_failures() -> None:
    """Python ignores what is raised here. So the C library sets the status, after all of Python's own cleaning up."""
    errors = [*filter(None, (save.exception() for save in _pending))]
    for error in errors:
        _log.error("A checkpoint was not saved. %s", error)
    if errors and sys.platform == "win32":  # whose handlers take no argument
        sys.stdout.flush()
        os._exit(1)
    if errors:
        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(libc._exit, ctypes.c_void_p(1), None)
        libc.__cxa_atexit(libc.fflush, None, None)
