"""Writes and reads MindRecord files, which `dataset.MindDataset` reads too."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._checkpoint.files import PathLike, as_path
from mindcc._records.packing import TYPES, Field
from mindcc._records.reading import shards_of
from mindcc._records.writing import Draft
from mindcc._tensor import settings as check
from mindcc.execution.files import explained
from mindcc.ir.errors import ArgumentError

__all__ = ["FileReader", "FileWriter"]
refuse_absent(__name__)

_SCALARS: dict[str, Any] = {"int": (Integral, int), "flo": (Real, float), "str": (str, str), "byt": (bytes, bytes)}


class FileWriter:
    """Writes rows to `file_name`, or to that plus 0, 1 and so on. Nothing is replaced before `commit`."""

    def __init__(self, file_name: PathLike, shard_num: int = 1, overwrite: bool = False) -> None:
        path, count = as_path(file_name), check.whole("shard_num", shard_num)
        self.__paths = [path] if count == 1 else [Path(f"{path}{at:0{len(str(count - 1))}}") for at in range(count)]
        if not overwrite and (taken := next(filter(Path.exists, self.__paths), None)):
            raise ArgumentError(f"{str(taken)!r} exists. Pass overwrite=True, or choose another name.")
        self.__fields: dict[str, Field] = {}
        self.__keys: list[str] | None = None
        self.__drafts: list[Draft] = []
        self.__description, self.__header_size, self.__page_size = "", 1 << 24, 1 << 25

    def add_schema(self, content: Mapping[str, Mapping[str, Any]], desc: str | None = None) -> int:
        """Gives each field its `type`: int32, int64, float32, float64, string or bytes; and an array its `shape`."""
        self.__check_unwritten("add_schema")
        for name, entry in content.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or not {"type"} <= entry.keys() <= {"type", "shape"}:
                raise ArgumentError(f"The field {name!r} needs a plain name, a `type`, and at most a `shape`.")
            check.choice(f"The type of {name!r}", entry["type"], TYPES[:4] if "shape" in entry else TYPES)
        self.__fields, self.__description = {name: Field(**entry) for name, entry in content.items()}, desc or ""
        return 0

    def add_index(self, index_fields: Sequence[str]) -> None:
        """The numbers and texts that the index repeats. By default it has all."""
        self.__check_unwritten("add_index")
        self.__keys = [check.choice("A field of the index", name, self.__scalars()) for name in index_fields]

    def set_header_size(self, header_size: int) -> None:
        """The bytes that are kept for the header; 16 MiB by default."""
        self.__check_unwritten("set_header_size")
        self.__header_size = check.whole("header_size", header_size, 1 << 14)

    def set_page_size(self, page_size: int) -> None:
        """The bytes of a page, which must hold the largest row; 32 MiB by default."""
        self.__check_unwritten("set_page_size")
        self.__page_size = check.whole("page_size", page_size, 1 << 15)

    def write_raw_data(self, raw_data: Sequence[Mapping[str, Any]], parallel_writer: bool = False) -> None:
        """Adds rows, a run of them to each file. If one does not fit the schema, none is written."""
        records = [{name: _fitted(row, name, field) for name, field in self.__fields.items()} for row in raw_data]
        with explained(f"write {str(self.__paths[0])!r}"):
            drafts = self.__drafts or self.__begin()
            for at, draft in enumerate(drafts):
                draft.add(records[at * len(records) // len(drafts) : (at + 1) * len(records) // len(drafts)])

    def commit(self) -> None:
        """Puts the files, and an index beside each, in their places."""
        with explained(f"write {str(self.__paths[0])!r}"):
            for at, draft in enumerate(self.__drafts or self.__begin()):
                draft.finish([path.name for path in self.__paths], at, self.__description)
            for draft, path in zip(self.__drafts, self.__paths, strict=True):
                Path(f"{draft.path}.db").replace(f"{path}.db")
                draft.path.replace(path)
            self.__folder.cleanup()

    def __scalars(self) -> list[str]:
        return sorted(name for name, field in self.__fields.items() if not field.is_blob)

    def __check_unwritten(self, method: str) -> None:
        if self.__drafts:
            raise ArgumentError(f"{method} must come before write_raw_data.")

    def __begin(self) -> list[Draft]:
        if not self.__fields:
            raise ArgumentError("The writer has no schema. Call add_schema first.")
        self.__folder = tempfile.TemporaryDirectory(prefix=".mindcc-", dir=self.__paths[0].parent)
        settings = self.__fields, self.__keys or self.__scalars(), (self.__header_size, self.__page_size)
        self.__drafts = [Draft(Path(self.__folder.name, path.name), *settings) for path in self.__paths]
        return self.__drafts


class FileReader:
    """Reads the rows of a file and those that were written with it, or of a list of files."""

    def __init__(
        self, file_name: PathLike | Sequence[PathLike], num_consumer: int = 4, columns: Sequence[str] | None = None
    ) -> None:
        self.__shards = shards_of(file_name)
        fields = self.__shards[0].fields
        self.__columns = [check.choice("A column", name, list(fields)) for name in columns or fields]

    def get_next(self) -> Iterator[dict[str, Any]]:
        """Each row in turn, as a dict."""
        records = (shard.record(at) for shard in self.__shards for at in range(len(shard)))
        return ({name: record[name] for name in self.__columns} for record in records)

    def len(self) -> int:
        """The number of rows."""
        return sum(map(len, self.__shards))

    def schema(self) -> dict[str, dict[str, Any]]:
        """What `add_schema` was given."""
        fields = self.__shards[0].fields.items()
        return {name: {key: x for key, x in field._asdict().items() if x is not None} for name, field in fields}

    def close(self) -> None:
        """No file stays open between rows."""


def _fitted(row: Mapping[str, Any], name: str, field: Field) -> Any:
    kind, convert = _SCALARS[field.type[:3]]
    try:
        value = row[name]
        if field.shape is not None:
            array = np.asarray(value).reshape(field.shape)
            if (exact := array.astype(field.type, casting="same_kind")).dtype.kind == "f" or (exact == array).all():
                return exact
        elif isinstance(value, kind) and (kind is not Integral or np.array(int(value), field.type) == value):
            return convert(value)
    except (KeyError, ValueError, TypeError, OverflowError):
        pass
    wanted = f"{field.type}{field.shape or ''}"
    raise ArgumentError(f"A row needs {wanted} for {name!r}, but has {row.get(name)!r:.60}. Correct it, or the schema.")
