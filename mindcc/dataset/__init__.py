"""Datasets, and the transforms of their columns."""

from mindcc.dataset import config, text, transforms, vision
from mindcc._absent import refuse_absent
from mindcc.dataset.batching import BatchInfo
from mindcc.dataset.dataset import Dataset
from mindcc.dataset.dataset import zip_datasets as zip
from mindcc.dataset.images import Cifar10Dataset, Cifar100Dataset, ImageFolderDataset
from mindcc.dataset.mnist import FashionMnistDataset, MnistDataset
from mindcc.dataset.samplers import (
    DistributedSampler, RandomSampler, Sampler, SequentialSampler, Shuffle, SubsetRandomSampler, SubsetSampler,
    WeightedRandomSampler,
)  # fmt: skip
from mindcc.dataset.sources import GeneratorDataset, NumpySlicesDataset
from mindcc.dataset.tables import CSVDataset, MindDataset, TextFileDataset

__all__ = [
    "BatchInfo", "CSVDataset", "Cifar10Dataset", "Cifar100Dataset", "Dataset", "DistributedSampler",
    "FashionMnistDataset", "GeneratorDataset", "ImageFolderDataset", "MindDataset", "MnistDataset",
    "NumpySlicesDataset", "RandomSampler", "Sampler", "SequentialSampler", "Shuffle", "SubsetRandomSampler",
    "SubsetSampler", "TextFileDataset", "WeightedRandomSampler", "config", "text", "transforms", "vision", "zip",
]  # fmt: skip
refuse_absent(__name__)
