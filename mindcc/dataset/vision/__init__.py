"""Transforms of images, which are [height, width] or [..., height, width, channels], or images of Pillow's."""

from mindcc._absent import refuse_absent
from mindcc.dataset.vision.base import Border, Inter
from mindcc.dataset.vision.colours import (
    AutoContrast, Equalize, GaussianBlur, Grayscale, Invert, Posterize, RandomColor, RandomColorAdjust, RandomGrayscale,
    RandomPosterize, RandomSharpness, RandomSolarize, Solarize,
)  # fmt: skip
from mindcc.dataset.vision.geometry import (
    CenterCrop, Crop, HorizontalFlip, Pad, RandomCrop, RandomHorizontalFlip, RandomVerticalFlip, VerticalFlip,
)  # fmt: skip
from mindcc.dataset.vision.pictures import Decode, ToNumpy, ToPIL
from mindcc.dataset.vision.resizing import RandomCropDecodeResize, RandomResizedCrop, Resize
from mindcc.dataset.vision.values import HWC2CHW, Normalize, RandomErasing, Rescale, ToTensor, ToType
from mindcc.dataset.vision.warping import RandomAffine, RandomRotation, Rotate

__all__ = [
    "HWC2CHW", "AutoContrast", "Border", "CenterCrop", "Crop", "Decode", "Equalize", "GaussianBlur", "Grayscale",
    "HorizontalFlip", "Inter", "Invert", "Normalize", "Pad", "Posterize", "RandomAffine", "RandomColor",
    "RandomColorAdjust", "RandomCrop", "RandomCropDecodeResize", "RandomErasing", "RandomGrayscale",
    "RandomHorizontalFlip", "RandomPosterize", "RandomResizedCrop", "RandomRotation", "RandomSharpness",
    "RandomSolarize", "RandomVerticalFlip", "Rescale", "Resize", "Rotate", "Solarize", "ToNumpy", "ToPIL", "ToTensor",
    "ToType", "VerticalFlip",
]  # fmt: skip
refuse_absent(__name__)
