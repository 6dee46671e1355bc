"""Sources over lines of text, CSV files and MindRecord files."""

import bisect
import csv
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._records.reading import Shard, shards_of
from mindcc._tensor import settings as check
from mindcc.dataset.chunks import Row, from_file, reading
from mindcc.dataset.sources import FileSource, NumpySlicesDataset
from mindcc.ir.errors import ArgumentError, DataError

_NUMBERS = {int: np.int32, float: np.float32}


class TextFileDataset(FileSource):
    """The column "text": each line that is not empty, of files in UTF-8. It shuffles by default."""

    def __init__(
        self,
        dataset_files: PathLike | Sequence[PathLike],
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        self.__paths = _matching(dataset_files)
        starts = ((at, start) for at, path in enumerate(self.__paths) for start in _line_starts(path))
        self.__lines = np.fromiter(starts, (np.int64, 2))
        super().__init__(["text"], len(self.__lines), 1, num_samples, shuffle, None, num_shards, shard_id)

    def _mc_row(self, at: int) -> Row:
        number, start = self.__lines[at]
        with reading(path := self.__paths[number]), path.open("rb") as file:
            file.seek(start)
            return (np.array(file.readline().rstrip(b"\r\n").decode("utf-8-sig")),)


class CSVDataset(NumpySlicesDataset):
    """The columns of CSV files in UTF-8, named by `column_names` or else by each first line. It shuffles by default.

    A column is int32 or float32 if its entry in `column_defaults` is such a number, which also fills empty fields.
    A line of nothing but empty fields is no row.
    """

    def __init__(
        self,
        dataset_files: PathLike | Sequence[PathLike],
        field_delim: str = ",",
        column_defaults: Sequence[object] | None = None,
        column_names: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        names, rows = check.as_list(column_names), list[list[object]]()
        for path in _matching(dataset_files):
            with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
                reader = csv.reader(file, delimiter=field_delim)
                lines = (line for line in reader if "".join(line).strip())
                own = names if column_names else [name.strip() for name in next(lines, names)]
                if (names := names or own) != own:
                    raise DataError(f"{str(path)!r} has the columns {own}, and an earlier file {names}.")
                defaults = column_defaults or [""] * len(names)
                rows += (_fields(line, names, defaults, f"Line {reader.line_num} of {str(path)!r}") for line in lines)
        if not rows:
            raise DataError(f"There is no row of data in {dataset_files!r}.")
        columns = tuple(np.array(x, _NUMBERS.get(type(x[0]), object)) for x in zip(*rows, strict=True))
        super().__init__(columns, names, num_samples, 1, shuffle, None, num_shards, shard_id)

    def _mc_fetch(self, order: Any, rng: np.random.Generator) -> Any:
        """Text waits as objects, since an array of it would be as wide as the longest field."""
        for chunk in super()._mc_fetch(order, rng):
            yield tuple(x.astype(str) if x.dtype == object else x for x in chunk)


class MindDataset(FileSource):
    """The columns of MindRecord files, by default all in the order of their names. It shuffles by default.

    One path brings along the files that were written with it; a list is taken as it is. Bytes come as an array that
    holds one string of them.
    """

    def __init__(
        self,
        dataset_files: PathLike | Sequence[PathLike],
        columns_list: Sequence[str] | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Iterable[int] | None = None,
        *,
        num_samples: int | None = None,
        **others: Any,
    ) -> None:
        check.refuse_options("MindDataset", others)
        self.__shards: list[Shard] = shards_of(dataset_files)
        self.__starts = list(itertools.accumulate(map(len, self.__shards), initial=0))
        fields = self.__shards[0].fields
        if unknown := [name for name in columns_list or () if name not in fields]:
            raise ArgumentError(f"The files have no column {unknown[0]!r}. They have {', '.join(sorted(fields))}.")
        names = list(columns_list or sorted(fields))
        super().__init__(names, self.__starts[-1], 1, num_samples, shuffle, sampler, num_shards, shard_id)

    def _mc_row(self, at: int) -> Row:
        number = bisect.bisect(self.__starts, at) - 1
        shard, at = self.__shards[number], at - self.__starts[number]
        record, origin = shard.record(at), f"row {at} of {str(shard.path)!r}"
        return tuple(
            from_file(np.array([x]), origin) if isinstance(x, bytes) else np.array(x, shard.fields[name].dtype)
            for name, x in ((name, record[name]) for name in self._mc_names)
        )


def _fields(line: Sequence[str], names: Sequence[str], defaults: Sequence[Any], place: str) -> list[object]:
    if not len(line) == len(names) == len(defaults):
        counts = f"{len(line)} fields, for the columns {names} and {len(defaults)} defaults"
        raise DataError(f"{place} has {counts}. Check `field_delim`, and that the table starts with its header.")
    fields = []
    for field, name, default in zip(line, names, defaults, strict=True):
        try:
            fields.append(type(default)(field) if field else default)
        except ValueError:
            problem = f"{field!r} in the column {name!r} is no {type(default).__name__}"
            raise DataError(f"{place}: {problem}. Correct it, or its entry in `column_defaults`.") from None
    return fields


def _matching(patterns: PathLike | Sequence[PathLike]) -> list[Path]:
    found = []
    for path in map(as_path, check.as_list(patterns)):
        root = Path(path.anchor)
        if not (paths := [path] if path.exists() else list(root.glob(str(path.relative_to(root))))):
            raise DataError(f"There is no file {str(path)!r}. Check the path.")
        found += paths
    return sorted(found)


def _line_starts(path: Path) -> Iterable[int]:
    with reading(path), path.open("rb") as file:
        start = 0
        for line in file:
            if line.rstrip(b"\r\n").decode("utf-8-sig"):
                yield start
            start += len(line)
