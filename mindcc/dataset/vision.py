"""Transforms of images."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._data.vision import (
    HWC2CHW,
    Border,
    CenterCrop,
    Inter,
    Normalize,
    Pad,
    RandomCrop,
    RandomHorizontalFlip,
    RandomVerticalFlip,
    Rescale,
    Resize,
    ToTensor,
    ToType,
)

__all__ = [
    "HWC2CHW",
    "Border",
    "CenterCrop",
    "Inter",
    "Normalize",
    "Pad",
    "RandomCrop",
    "RandomHorizontalFlip",
    "RandomVerticalFlip",
    "Rescale",
    "Resize",
    "ToTensor",
    "ToType",
]
__getattr__ = _refusing(__name__)
