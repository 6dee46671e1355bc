"""Reads the rows of one file, in any order."""

import io
import json
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._records import packing
from mindcc.ir.errors import DataError

_PLACES = "SELECT PAGE_ID_RAW, PAGE_OFFSET_RAW, PAGE_ID_BLOB, PAGE_OFFSET_BLOB FROM INDEXES ORDER BY ROW_ID"


class Shard:
    def __init__(self, path: Path) -> None:
        self.path, index = path, Path(f"{path}.db")
        with self._opened() as file:
            header = json.loads(_sized(file))
            (schema,) = header["schema"]
            self.fields = {name: packing.Field(**field) for name, field in schema["schema"].items()}
            self.blobs: list[str] = schema["blob_fields"]
            self.siblings = [path.with_name(Path(name).name) for name in header["shard_addresses"]]
            if header["version"] != "3.0":
                raise ValueError(f"it is of version {header['version']}, not 3.0")
            if not index.exists():
                raise DataError(f"{str(path)!r} lacks its index, {index.name!r}. Copy that beside it.")
            with closing(sqlite3.connect(f"{index.resolve().as_uri()}?mode=ro", uri=True)) as database:
                places = np.fromiter(database.execute(_PLACES), (np.int64, 4))
            self._starts = header["header_size"] + places[:, ::2] * header["page_size"] + places[:, 1::2]
            if len(places) != max((page["end_row_id"] for page in header["page"] or ()), default=0):
                raise ValueError("its index is that of another file")

    def __len__(self) -> int:
        return len(self._starts)

    def record(self, at: int) -> dict[str, Any]:
        with self._opened() as file:
            raw, blob = (_sized(file, start) for start in self._starts[at].tolist())
            record = {name: x for name, x in packing.unpack(io.BytesIO(raw)).items() if name in self.fields}
            parts = io.BytesIO(blob)
            for name in self.blobs:
                data = blob if len(self.blobs) == 1 else _sized(parts, order=">")
                record[name] = packing.from_blob(data, self.fields[name])
            return {name: record[name] for name in self.fields}

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                yield file
        except DataError:
            raise
        except OSError as error:
            raise DataError(f"Cannot read {str(self.path)!r}: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, AttributeError, struct.error, sqlite3.Error) as error:
            raise DataError(f"{str(self.path)!r} is damaged, or is not a MindRecord file: {error}.") from None


def shards_of(files: PathLike | Sequence[PathLike]) -> list[Shard]:
    """One path stands for all the files that were written with it."""
    if isinstance(files, list | tuple):
        shards = [Shard(as_path(file)) for file in files]
    else:
        first = Shard(as_path(files))  # type: ignore[arg-type]
        shards = [first] if len(first.siblings) == 1 else list(map(Shard, first.siblings))
    if not shards or any(shard.fields != shards[0].fields for shard in shards):
        raise DataError(f"The files {[str(shard.path) for shard in shards]} must be some, and of one schema.")
    return shards


def _sized(file: BinaryIO, start: int | None = None, order: str = "<") -> bytes:
    start = file.tell() if start is None else start
    end = file.seek(0, io.SEEK_END)
    file.seek(start)
    (size,) = struct.unpack(f"{order}Q", file.read(8))
    if start + 8 + size > end:
        raise ValueError("it ends too soon")
    return file.read(size)
