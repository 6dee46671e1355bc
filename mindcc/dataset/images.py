"""Sources of images: a folder for each class, and CIFAR's binary files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc.dataset.chunks import Row, from_file, reading
from mindcc.dataset.sources import FileSource, NumpySlicesDataset
from mindcc.dataset.vision.pictures import decoded
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DataError

_LEFT_BY_SYSTEMS = ("thumbs.db", "desktop.ini", "__macosx")
_CIFAR_SHAPE = (3, 32, 32)


class ImageFolderDataset(FileSource):
    """The columns "image" and "label", int32, from a folder with a subfolder for each class. It shuffles by default.

    Classes are numbered in the order of their names, or by `class_indexing`, which also selects them. An image is its
    file's bytes or, with `decode`, uint8[height, width, 3]. Hidden files and folders are passed over.
    Decoding needs the extra `vision`, and ignores EXIF's orientation, as MindSpore does.
    """

    def __init__(
        self,
        dataset_dir: PathLike,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        extensions: Sequence[str] | None = None,
        class_indexing: Mapping[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        **others: Any,
    ) -> None:
        check.refuse_options("ImageFolderDataset", others)
        root, endings = as_path(dataset_dir), tuple(x.lower() for x in check.as_list(extensions)) or ("",)
        with reading(root):
            folders = [x.name for x in _visible(root) if x.is_dir()]
            self.__classes = dict(class_indexing or {name: at for at, name in enumerate(folders)})
            self.__files = [
                (file, self.__classes[name])
                for name in folders
                if name in self.__classes
                for file in _visible(root / name)
                if file.name.lower().endswith(endings) and not file.is_dir()
            ]
        if not self.__files:
            raise DataError(f"{str(root)!r} has no images in subfolders. Give the folder that has one for each class.")
        self.__decodes = check.flag("decode", decode)
        options = num_samples, shuffle, sampler, num_shards, shard_id
        super().__init__(["image", "label"], len(self.__files), num_parallel_workers, *options)

    def _mc_row(self, at: int) -> Row:
        path, label = self.__files[at]
        with reading(path):
            data = from_file(np.frombuffer(path.read_bytes(), np.uint8), repr(str(path)))
        return np.asarray(decoded(data)) if self.__decodes else data, np.array(label, np.int32)

    def get_class_indexing(self) -> dict[str, int]:
        return dict(self.__classes)


class Cifar10Dataset(NumpySlicesDataset):
    """The columns "image", uint8[32, 32, 3], and "label", uint32, from the files of CIFAR-10's binary version.

    `usage` is "train", "test", or "all" for whatever the folder holds. It shuffles by default.
    """

    _mc_labels: tuple[str, ...] = ("label",)
    _mc_patterns = ("data_batch*.bin", "test_batch*.bin")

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
        folder, usage = as_path(dataset_dir), check.choice("usage", usage or "all", ("train", "test", "all"))
        patterns = [x for x, part in zip(self._mc_patterns, ("train", "test"), strict=True) if usage in (part, "all")]
        if not (paths := sorted(path for pattern in patterns for path in folder.glob(pattern))):
            raise DataError(f"{str(folder)!r} has no file {patterns[0]}. Give the folder of the binary version.")
        records, count = np.concatenate([self.__records(path) for path in paths]), len(self._mc_labels)
        data = {"image": np.ascontiguousarray(records[:, count:].reshape(-1, *_CIFAR_SHAPE).transpose(0, 2, 3, 1))}
        data |= {name: records[:, at].astype(np.uint32) for at, name in enumerate(self._mc_labels)}
        super().__init__(data, None, num_samples, 1, shuffle, sampler, num_shards, shard_id)

    def __records(self, path: Path) -> Array:
        with reading(path):
            data, size = np.fromfile(path, np.uint8), len(self._mc_labels) + int(np.prod(_CIFAR_SHAPE))
        if not data.size or data.size % size:
            raise DataError(
                f"{str(path)!r} is damaged: it does not hold whole records of {size} bytes. Fetch it again."
            )
        return data.reshape(-1, size)


class Cifar100Dataset(Cifar10Dataset):
    """CIFAR-100, whose columns are "image", "coarse_label" and "fine_label"."""

    _mc_labels = ("coarse_label", "fine_label")
    _mc_patterns = ("train*.bin", "test*.bin")


def _visible(folder: Path) -> list[Path]:
    return sorted(x for x in folder.iterdir() if x.name[0] != "." and x.name.lower() not in _LEFT_BY_SYSTEMS)
