"""Writing files so that nobody sees them half done."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from mindcc.execution.scratch import scratch_folder
from mindcc.ir.errors import BuildError

_check: ContextVar[Callable[[Path], object] | None] = ContextVar("check", default=None)


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Reports a failure of the operating system as "Cannot `action`: reason."."""
    try:
        yield
    except OSError as error:
        raise BuildError(f"Cannot {action}: {error.strerror or error}.") from None


@contextmanager
def vetting(check: Callable[[Path], object]) -> Iterator[None]:
    """Lets `check` refuse each file that is about to be replaced or removed, whichever code has chosen its name."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def vet(path: Path) -> None:
    if check := _check.get():
        check(path)


def starts_with(path: Path, start: bytes) -> bool:
    """Never true of what is not a readable, regular file."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(start)) == start
    return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path of the same name to write to, which takes the place of `path` if nothing goes wrong.

    It is on the disk before it does, and has the permissions of the earlier file. A link stays, and leads to it.
    """
    with explained(f"write {str(path)!r}"), replacing_all([path]) as (draft,):
        yield draft


@contextmanager
def replacing_all(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """`replacing`, for files that belong together: none moves until all are whole."""
    places = [place_of(path) for path in paths]
    with ExitStack() as stack:
        scratch, drafts = dict[Path, Path](), []
        for at, (path, place) in enumerate(zip(paths, places, strict=True)):
            with explained(f"write {str(path)!r}"):
                if place.parent not in scratch:
                    place.parent.mkdir(parents=True, exist_ok=True)
                    scratch[place.parent] = stack.enter_context(scratch_folder(place.parent))
                drafts.append(scratch[place.parent] / str(at) / path.name)
                drafts[-1].parent.mkdir()
        yield drafts
        for path, draft, place in zip(paths, drafts, places, strict=True):
            with explained(f"write {str(path)!r}"):
                finish(draft, place)
        for path, draft, place in zip(paths, drafts, places, strict=True):
            with explained(f"write {str(path)!r}"):
                draft.replace(place)
    for folder in scratch:
        _sync_names(folder)


def finish(draft: Path, place: Path) -> None:
    """Makes `draft` ready to be renamed to `place`."""
    with draft.open("r+b") as file:
        _inherit_permissions(draft, place)
        os.fsync(file.fileno())


def write_npy(path: Path, array: np.ndarray) -> None:
    """Given a real file, NumPy writes through a stream of its own, and overlooks a failure of its last block."""
    with path.open("wb") as file:
        np.lib.format.write_array(SimpleNamespace(write=file.write), array, allow_pickle=False)


def place_of(path: Path) -> Path:
    """Where the contents of `path` lie, or will. Refuses a path that cannot be replaced."""
    with explained(f"write {str(path)!r}"), suppress(FileNotFoundError):
        if not stat.S_ISREG(path.stat().st_mode):
            raise BuildError(f"Cannot write {str(path)!r}: it exists and is not a regular file. Choose another path.")
    vet(path)
    return path.resolve()


def _inherit_permissions(draft: Path, place: Path) -> None:
    """As far as this user and this file system can. A program can be run, even if the earlier file could not."""
    if sys.platform == "win32":  # where a file takes its folder's
        return
    with suppress(FileNotFoundError, PermissionError):
        old, new = place.stat(), draft.stat()
        for user in (-1, old.st_uid):
            with suppress(OSError):
                os.chown(draft, user, old.st_gid)
        shutil.copystat(place, draft)  # for the access lists
        os.utime(draft, ns=(new.st_atime_ns, new.st_mtime_ns))
        mode = old.st_mode & 0o777
        if draft.stat().st_gid != old.st_gid:
            mode &= 0o707 | mode << 3  # another group gets no more than everybody had
        draft.chmod(mode if mode & 0o111 else mode | (new.st_mode & 0o111 & mode >> 2))


def _sync_names(folder: Path) -> None:
    """So that a power cut cannot undo the renaming after an older checkpoint has been removed."""
    with suppress(OSError):  # not every folder can be opened or synced
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
