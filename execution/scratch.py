"""Private folders to work in, which do not outlast their process for long even if it is killed."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SCRATCH_PREFIX = ".mindcc-draft-"  # runtime_c/files.h keeps its drafts in the same way
_LOCK = "lock"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty, private folder. If its process is killed, the next one that is made in `parent` clears it away."""
    parent = Path(parent or tempfile.gettempdir()).absolute()
    _clear_abandoned(parent)
    holder, lock = _locked_folder(parent)
    try:
        (holder / "files").mkdir()
        yield holder / "files"
    finally:
        os.close(lock)
        shutil.rmtree(holder, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    with suppress(OSError):
        for name in os.listdir(parent):  # noqa: PTH208 - a folder of dumps has too many files to make a Path of each
            if name.startswith(_SCRATCH_PREFIX):
                _clear_if_abandoned(parent / name)


if sys.platform == "win32":

    def _locked_folder(parent: Path) -> tuple[Path, int]:
        """A file that is open cannot be removed."""
        holder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent))
        return holder, os.open(holder / _LOCK, os.O_RDWR | os.O_CREAT)

    def _clear_if_abandoned(holder: Path) -> None:
        with suppress(OSError):
            if holder.resolve().parent == holder.parent.resolve():
                (holder / _LOCK).unlink()
                shutil.rmtree(holder)

else:
    import fcntl

    def _locked_folder(parent: Path) -> tuple[Path, int]:
        """The system releases the lock when its holder dies. Until it is taken, the folder may pass for abandoned."""
        while True:
            holder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent))
            with suppress(FileNotFoundError):
                lock = _open_lock(holder)
                with suppress(OSError):  # on a file system without locks, nothing is ever cleared
                    fcntl.flock(lock, fcntl.LOCK_EX)
                if (holder / _LOCK).exists():
                    return holder, lock
                os.close(lock)

    def _clear_if_abandoned(holder: Path) -> None:
        with suppress(OSError):
            if not holder.is_symlink() and holder.stat().st_uid == os.geteuid():
                with os.fdopen(_open_lock(holder), "wb") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(holder)

    def _open_lock(holder: Path) -> int:
        return os.open(holder / _LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
