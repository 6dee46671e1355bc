"""The cache: *blobs* named by the hash of their contents, and *records*, small JSON files that point at them.

Every file arrives by a rename and is checked whenever it is read. So a killed build, a race or a damaged disk can
only cause a miss, and locks serve merely to save duplicate work.
"""

import hashlib
import json
import os
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from mindcc.execution.files import explained
from mindcc.execution.scratch import scratch_folder
from mindcc.ir.errors import BuildError

MAX_BYTES = 4 << 30
_IN_USE_SECONDS = 600  # another process may be about to open what was touched this recently

Record = dict[str, Any]
Stamp = tuple[int, int, int, int]


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(facts: os.stat_result) -> Stamp:
    """Differs for another file, and for this one once it has been written."""
    return facts.st_dev, facts.st_ino, facts.st_size, facts.st_ctime_ns


class Cache:
    def __init__(self) -> None:
        self._chosen = os.environ.get("MINDCC_CACHE")
        self.root = Path(self._chosen or platformdirs.user_cache_path("mindcc")).absolute()
        # The folder may be one that the user also keeps other things in, so only these are ever cleaned.
        self._entries, self._scratch = self.root / "mindcc-entries", self.root / "mindcc-scratch"
        if _is_open_to_strangers(self._entries):
            raise BuildError(
                f"The cache in {str(self.root)!r} holds code that will be run, and other users could change it. "
                "Take their right to write away (chmod -R o-w), or set $MINDCC_CACHE to a folder of your own."
            )

    def record(self, key: str) -> Record | None:
        path = self._entries / f"{key}.json"
        try:
            checksum, record = json.loads(path.read_bytes())
        except (OSError, ValueError, TypeError):
            return None
        _touch(path)
        return dict(record) if checksum == key_of(key, record) else None

    def put_record(self, key: str, record: Record) -> None:
        with self.scratch() as folder:
            (folder / key).write_text(json.dumps([key_of(key, record), record]))
            self._take(folder / key, f"{key}.json")

    def blob(self, name: str) -> Path | None:
        """The file of that name, which is its digest and perhaps a suffix, if it is here and whole."""
        with suppress(OSError):
            if file_digest(path := self.unchecked_blob(name)) == path.stem:
                return path
        return None

    def unchecked_blob(self, digest: str) -> Path:
        """For a caller that checks the contents as it reads them."""
        _touch(self._entries / digest)
        return self._entries / digest

    def put_blobs(self, digests: Mapping[Path, str]) -> None:
        """Takes over files from a scratch folder."""
        for path, digest in digests.items():
            try:
                self._take(path, digest)
            except PermissionError:  # Windows keeps a file that is in use
                if not self.blob(digest):
                    raise
        self.trim()

    def _take(self, path: Path, name: str) -> None:
        path.chmod(path.stat().st_mode & 0o775)
        path.replace(self._entries / name)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with explained(f"write to the cache in {str(self.root)!r} (set $MINDCC_CACHE to move it)"):
            for needed in (self.root, self._entries, self._scratch):
                needed.mkdir(0o775, parents=True, exist_ok=True)
            if not self._chosen:  # it holds copies of weights, which their own files may keep private
                with suppress(PermissionError):
                    self.root.chmod(0o700)
            with scratch_folder(self._scratch) as folder:
                yield folder

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        """The system releases it when its holder dies. Keys share a few lock files, which so need no cleaning."""
        import filelock

        with filelock.FileLock(self.root / "mindcc-locks" / key[:2]):
            yield

    def trim(self) -> None:
        """Removes the least recently used entries beyond MAX_BYTES."""
        now, total = time.time(), 0
        for used, size, path in sorted(_survey(self._entries), reverse=True):
            total += size
            if total > MAX_BYTES and now - used > _IN_USE_SECONDS:
                with suppress(OSError):
                    Path(path).unlink()


def _is_open_to_strangers(entries: Path) -> bool:
    """Whether everybody may write to it, or somebody else has taken its name in a place such as /tmp."""
    if sys.platform == "win32":  # whose access lists the modes say nothing of
        return False
    with suppress(OSError):
        if entries.stat().st_mode & stat.S_IWOTH:
            return True
    for folder in (entries, entries.parent):
        with suppress(OSError):
            if folder.parent.stat().st_mode & stat.S_IWOTH and folder.lstat().st_uid not in (0, os.geteuid()):
                return True
    return False


def _survey(folder: Path) -> Iterator[tuple[float, int, str]]:
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            yield entry.stat().st_mtime, entry.stat().st_size, entry.path


def _touch(path: Path) -> None:
    with suppress(OSError):  # a read-only cache still serves
        os.utime(path)
