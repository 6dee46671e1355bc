"""Datasets, and the transforms of their columns."""

from mindcc.dataset import config, transforms, vision
from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._data.dataset import Dataset
from mindcc.train._data.dataset import zip_datasets as zip
from mindcc.train._data.mnist import FashionMnistDataset, MnistDataset
from mindcc.train._data.sources import GeneratorDataset, NumpySlicesDataset

__all__ = [
    "Dataset",
    "FashionMnistDataset",
    "GeneratorDataset",
    "MnistDataset",
    "NumpySlicesDataset",
    "config",
    "transforms",
    "vision",
    "zip",
]
__getattr__ = _refusing(__name__)
