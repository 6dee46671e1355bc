"""Writing files so that nobody sees them half done."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mindcc.ir.errors import BuildError


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Reports a failure of the operating system as "Cannot `action`: reason."."""
    try:
        yield
    except OSError as error:
        raise BuildError(f"Cannot {action}: {error.strerror or error}.") from None


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=".mindcc-", dir=parent)).absolute()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if nothing goes wrong."""
    with explained(f"write {str(path)!r}"):
        if path.exists() and not path.is_file():
            raise BuildError(f"Cannot write {str(path)!r}: it exists and is not a regular file. Choose another path.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(path.parent) as folder:
            yield folder / path.name
            (folder / path.name).replace(path)
