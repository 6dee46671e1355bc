"""Datasets, and the transforms of their columns."""

from mindcc.dataset import config, transforms, vision
from mindcc._absent import refuse_absent
from mindcc.dataset.dataset import Dataset
from mindcc.dataset.dataset import zip_datasets as zip
from mindcc.dataset.mnist import FashionMnistDataset, MnistDataset
from mindcc.dataset.sources import GeneratorDataset, NumpySlicesDataset

__all__ = [
    "Dataset", "FashionMnistDataset", "GeneratorDataset", "MnistDataset", "NumpySlicesDataset", "config", "transforms",
    "vision", "zip",
]  # fmt: skip
refuse_absent(__name__)
