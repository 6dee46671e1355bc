"""Transforms of images, which are [height, width] or [..., height, width, channels]."""

from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc._tensor.settings import Sizes
from mindcc.dataset.transforms import Transform, TypeCast
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError

__all__ = [
    "HWC2CHW", "Border", "CenterCrop", "Inter", "Normalize", "Pad", "RandomCrop", "RandomHorizontalFlip",
    "RandomVerticalFlip", "Rescale", "Resize", "ToTensor", "ToType",
]  # fmt: skip
refuse_absent(__name__)


class Inter(IntEnum):
    """How `Resize` interpolates."""

    NEAREST = 0
    BILINEAR = LINEAR = 2


class Border(Enum):
    """What `Pad` and `RandomCrop` pad with: a value, the edge, or a mirror image without or with the edge."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class ToType(TypeCast):
    """Converts an image to `data_type`, without scaling it."""


class Rescale(Transform):
    """`image * rescale + shift`, in float32."""

    def __init__(self, rescale: float, shift: float) -> None:
        self.rescale, self.shift = check.finite("rescale", rescale, -np.inf), check.finite("shift", shift, -np.inf)

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        result: Array = np.multiply(rows, self.rescale, dtype=np.float32)
        result += self.shift
        return result


class Normalize(Transform):
    """`(image - mean) / std` for each channel, in float32."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], is_hwc: bool = True) -> None:
        self.mean, self.std, self.is_hwc = np.array(mean, np.float32), np.array(std, np.float32), is_hwc
        if self.mean.ndim != 1 or self.mean.shape != self.std.shape or not (self.std > 0).all():
            raise ArgumentError(f"Normalize takes a mean and a positive std for each channel, not {mean} and {std}.")

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        channels = 1 if rows.ndim <= 3 else rows.shape[-1 if self.is_hwc else -3]
        if len(self.mean) not in (1, channels):
            problem = f"Normalize has {len(self.mean)} channels, but an image has the shape {rows.shape[1:]}."
            raise ShapeError(f"{problem} Is is_hwc={self.is_hwc} right?")
        shape = (-1,) if self.is_hwc or channels == 1 else (-1, 1, 1)
        result: Array = np.subtract(rows, self.mean.reshape(shape), dtype=np.float32)
        result /= self.std.reshape(shape)
        return result


class HWC2CHW(Transform):
    """Puts the channels before the height and the width. An image without channels stays as it is."""

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        return rows if rows.ndim == 3 else np.ascontiguousarray(np.moveaxis(_checked(self, rows), -1, -3))


class ToTensor(Transform):
    """Divides by 255, and puts the channels first."""

    def __init__(self, output_type: DTypeLike = np.float32) -> None:
        self.output_type = numpy_type(output_type)

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        planes = rows[:, None] if rows.ndim == 3 else np.moveaxis(_checked(self, rows), -1, -3)
        result: Array = (planes / np.float32(255)).astype(self.output_type, order="C")
        return result


class _Spatial(Transform):
    """Moves or mixes pixels."""

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        if _checked(self, rows).ndim == 3:
            return self._mc_change(rows[..., None], rng)[..., 0]
        changed = self._mc_change(rows.reshape(-1, *rows.shape[-3:]), rng)
        return changed.reshape(*rows.shape[:-3], *changed.shape[1:])

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        """For [images, height, width, channels]."""
        raise NotImplementedError


class Resize(_Spatial):
    """Resizes to (height, width); or, given one number, so that the shorter side has that. It does not antialias."""

    def __init__(self, size: Sizes, interpolation: Inter = Inter.BILINEAR) -> None:
        self.size, self.__keeps_ratio = _pair(size), len(check.as_list(size)) == 1
        self.interpolation = check.choice("interpolation", interpolation, list(Inter))

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        old, new = images.shape[1:3], self.size
        if self.__keeps_ratio:
            new = (old[0] * new[0] // min(old), old[1] * new[1] // min(old))
        if self.interpolation == Inter.NEAREST:
            rows, columns = (np.arange(to) * size // to for size, to in zip(old, new, strict=True))
            return images[:, rows[:, None], columns]
        blended = _blend(_blend(images.astype(np.result_type(images, np.float32)), 1, new[0]), 2, new[1])
        return np.asarray(np.rint(blended) if images.dtype.kind in "biu" else blended, images.dtype)


class Pad(_Spatial):
    """Pads an image. `padding` is one number, (left and right, top and bottom), or (left, top, right, bottom)."""

    def __init__(
        self, padding: Sizes, fill_value: float | Sequence[float] = 0, padding_mode: Border = Border.CONSTANT
    ) -> None:
        sides = [check.whole("padding", side, 0) for side in check.as_list(padding)]
        self.padding = sides * (4 // check.choice("The length of padding", len(sides), (1, 2, 4)))
        self.fill_value, self.padding_mode = fill_value, check.choice("padding_mode", padding_mode, list(Border))

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        left, top, right, bottom = self.padding
        count, height, width, channels = images.shape
        if self.padding_mode != Border.CONSTANT:
            mode: Any = self.padding_mode.value
            return np.pad(images, ((0, 0), (top, bottom), (left, right), (0, 0)), mode)
        shape = (count, top + height + bottom, left + width + right, channels)
        padded = np.full(shape, np.resize(self.fill_value, channels), images.dtype)
        padded[:, top : top + height, left : left + width] = images
        return padded


class CenterCrop(_Spatial):
    """The middle of an image. One that is too small is padded with zeros."""

    def __init__(self, size: Sizes) -> None:
        self.size = _pair(size)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        tall, wide = (max(to - size, 0) for size, to in zip(images.shape[1:3], self.size, strict=True))
        if tall or wide:
            images = Pad((wide - wide // 2, tall - tall // 2, wide // 2, tall // 2))._mc_change(images, rng)
        top, left = ((size - to) // 2 for size, to in zip(images.shape[1:3], self.size, strict=True))
        return images[:, top : top + self.size[0], left : left + self.size[1]]


class RandomCrop(_Spatial):
    """A part of `size` from a random place in the image, after that has been padded as by `Pad`."""

    def __init__(
        self,
        size: Sizes,
        padding: Sizes | None = None,
        pad_if_needed: bool = False,
        fill_value: float | Sequence[float] = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        self.size, self.pad_if_needed = _pair(size), pad_if_needed
        self.__pad = Pad(padding or 0, fill_value, padding_mode)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        images = self.__pad._mc_change(images, rng)
        tall, wide = (max(to - size, 0) for size, to in zip(images.shape[1:3], self.size, strict=True))
        if tall or wide:
            if not self.pad_if_needed:
                raise ShapeError(f"Cannot crop {self.size} from {images.shape[1:3]}. Pass pad_if_needed=True.")
            images = Pad((wide, tall), self.__pad.fill_value, self.__pad.padding_mode)._mc_change(images, rng)
        crops = np.lib.stride_tricks.sliding_window_view(images, self.size, (1, 2))
        top, left = (rng.integers(places, size=len(images)) for places in crops.shape[1:3])
        return np.moveaxis(crops[np.arange(len(images)), top, left], 1, -1)


class _Flip(_Spatial):
    _mc_axis: int

    def __init__(self, prob: float = 0.5) -> None:
        self.prob = check.share("prob", prob)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        chosen, result = rng.random(len(images)) < self.prob, images.copy()
        result[chosen] = np.flip(images[chosen], self._mc_axis)
        return result


class RandomHorizontalFlip(_Flip):
    """Swaps left and right, with probability `prob`."""

    _mc_axis = 2


class RandomVerticalFlip(_Flip):
    """Swaps top and bottom, with probability `prob`."""

    _mc_axis = 1


def _checked(transform: Transform, rows: Array) -> Array:
    if rows.ndim < 3 or not rows.size:
        raise ShapeError(f"{type(transform).__name__} takes images, not rows of the shape {rows.shape[1:]}.")
    return rows


def _pair(size: Sizes) -> tuple[int, int]:
    sides = [check.whole("size", side) for side in check.as_list(size)]
    check.choice("The length of size", len(sides), (1, 2))
    return sides[0], sides[-1]


def _blend(images: Array, axis: int, length: int) -> Array:
    """Linear interpolation along one axis, with pixels at the centres of their cells."""
    old = images.shape[axis]
    places = np.clip((np.arange(length) + 0.5) * old / length - 0.5, 0, old - 1)
    below = places.astype(np.int64)
    share = (places - below).astype(images.dtype).reshape(-1, *[1] * (images.ndim - 1 - axis))
    low, high = images.take(below, axis), images.take(np.minimum(below + 1, old - 1), axis)
    blended: Array = low + (high - low) * share
    return blended
