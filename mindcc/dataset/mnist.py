"""MNIST and its relatives, from their IDX files."""

import gzip
import math
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc.dataset.sources import NumpySlicesDataset
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DataError

_PARTS = {"train": ["train"], "test": ["t10k"], "all": ["t10k", "train"], None: ["t10k", "train"]}
_UNSIGNED_BYTES = b"\0\0\x08"


class MnistDataset(NumpySlicesDataset):
    """The columns "image", uint8[28, 28, 1], and "label", uint32, from a folder of IDX files, gzipped or not.

    `usage` is "train", "test", or "all" for whatever the folder holds. It shuffles by default.
    """

    def __init__(
        self,
        dataset_dir: PathLike,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        **others: Any,
    ) -> None:
        check.refuse_options(type(self).__name__, others)
        folder, parts = as_path(dataset_dir), _PARTS[check.choice("usage", usage, _PARTS)]
        present = [part for part in parts if _find(folder, part, "images", 3)] or parts[-1:]
        images, labels = zip(*(_read_part(folder, part) for part in present), strict=True)
        if len({part.shape[1:] for part in images}) > 1:
            raise DataError(f"The training and test images in {str(folder)!r} differ in size.")
        data = {"image": np.concatenate(images)[..., None], "label": np.concatenate(labels).astype(np.uint32)}
        super().__init__(data, None, num_samples, 1, shuffle, sampler, num_shards, shard_id)


class FashionMnistDataset(MnistDataset):
    """Fashion-MNIST, whose files have MNIST's names and form."""


def _read_part(folder: Path, part: str) -> tuple[Array, Array]:
    images, labels = _read(folder, part, "images", 3), _read(folder, part, "labels", 1)
    if len(images) != len(labels):
        raise DataError(f"{str(folder)!r} has {len(images)} {part} images, but {len(labels)} labels.")
    return images, labels


def _find(folder: Path, part: str, kind: str, rank: int) -> Path | None:
    names = (f"{part}-{kind}{dash}idx{rank}-ubyte{suffix}" for suffix in ("", ".gz") for dash in "-.")
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _read(folder: Path, part: str, kind: str, rank: int) -> Array:
    if (path := _find(folder, part, kind, rank)) is None:
        raise DataError(f"{str(folder)!r} has no file {part}-{kind}-idx{rank}-ubyte, gzipped or not. Check the folder.")
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"Cannot read {str(path)!r}: {error}.") from None
    start = 4 + 4 * rank
    shape = [int.from_bytes(data[at : at + 4]) for at in range(4, start, 4)]
    if data[:4] != _UNSIGNED_BYTES + bytes([rank]) or len(data) != start + math.prod(shape):
        raise DataError(f"{str(path)!r} is damaged, or is not an IDX file of {kind}. Fetch it again.")
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)
