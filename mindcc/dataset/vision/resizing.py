"""Transforms that resample an image."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.settings import Sizes
from mindcc.dataset.vision.base import Inter, OfImages, is_picture, like, pair, pillow, span
from mindcc.dataset.vision.pictures import decoded
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DTypeError

_PILLOWS = {Inter.NEAREST: 0, Inter.ANTIALIAS: 1, Inter.BILINEAR: 2, Inter.BICUBIC: 3, Inter.PILCUBIC: 3, Inter.AREA: 4}
_CUBIC = -0.75


class Resize(OfImages):
    """Resizes to (height, width); or, given one number, so that the shorter side has that.

    An image of Pillow's is resized by Pillow, which smooths what it shrinks.
    """

    _mc_minds_pictures = True

    def __init__(self, size: Sizes, interpolation: Inter = Inter.BILINEAR) -> None:
        self.size, self.__keeps_ratio = pair(size), len(check.as_list(size)) == 1
        self.interpolation = check.choice("interpolation", interpolation, list(Inter))

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        if len(values) == 1 and is_picture(picture := values[0]):
            return picture.resize(self.__size_for(picture.size[::-1])[::-1], _PILLOWS[self.interpolation])
        return super()._mc_one(*values, rng=rng)

    def __size_for(self, old: Sequence[int]) -> tuple[int, int]:
        new = self.size
        return (old[0] * new[0] // min(old), old[1] * new[1] // min(old)) if self.__keeps_ratio else new

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        old, new = images.shape[1:3], self.__size_for(images.shape[1:3])
        if self.interpolation == Inter.NEAREST:
            rows, columns = (np.arange(to) * size // to for size, to in zip(old, new, strict=True))
            return images[:, rows[:, None], columns]
        if self.interpolation in (Inter.ANTIALIAS, Inter.PILCUBIC):
            return np.stack([by_planes(x, "resize", new[::-1], _PILLOWS[self.interpolation]) for x in images])
        if self.interpolation == Inter.BILINEAR and images.dtype == np.uint8:
            return _in_fixed_point(images, new)
        lower = mixed(images, 1, *_taps(old[0], new[0], self.interpolation))
        return like(images, mixed(lower, 2, *_taps(old[1], new[1], self.interpolation)))


class RandomResizedCrop(OfImages):
    """A random part, resized to `size`. Its share of the area is within `scale`, its width over height in `ratio`."""

    _mc_is_costly = _mc_minds_pictures = True

    def __init__(
        self,
        size: Sizes,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        self.scale, self.ratio = span("scale", scale, least=0), span("ratio", ratio, least=1e-9)
        self.max_attempts, self.__resize = check.whole("max_attempts", max_attempts), Resize(pair(size), interpolation)

    def __part(self, height: int, width: int, rng: np.random.Generator) -> tuple[slice, slice]:
        if part := random_part(height, width, self.scale, self.ratio, self.max_attempts, rng):
            return part
        high, wide = min(height, round(width / self.ratio[0])), min(width, round(height * self.ratio[1]))
        return slice((height - high) // 2, (height + high) // 2), slice((width - wide) // 2, (width + wide) // 2)

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        if len(values) == 1 and is_picture(picture := values[0]):
            rows, columns = self.__part(picture.height, picture.width, rng)
            return self.__resize._mc_one(picture.crop((columns.start, rows.start, columns.stop, rows.stop)), rng=rng)
        return super()._mc_one(*values, rng=rng)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        parts = (image[self.__part(image.shape[0], image.shape[1], rng)] for image in images)
        return np.concatenate([self.__resize._mc_change(part[None], rng) for part in parts])


class RandomCropDecodeResize(RandomResizedCrop):
    """`Decode`, and then `RandomResizedCrop`."""

    _mc_takes_chunks = False

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        return super()._mc_one(*(np.asarray(decoded(data)) for data in values), rng=rng)


def random_part(
    height: int, width: int, scale: Sequence[float], ratio: Sequence[float], attempts: int, rng: np.random.Generator
) -> tuple[slice, slice] | None:
    for _ in range(attempts):
        area, shape = height * width * rng.uniform(scale[0], scale[1]), math.exp(rng.uniform(*np.log(ratio)))
        high, wide = round(math.sqrt(area / shape)), round(math.sqrt(area * shape))
        if 0 < high <= height and 0 < wide <= width:
            top, left = int(rng.integers(height - high + 1)), int(rng.integers(width - wide + 1))
            return slice(top, top + high), slice(left, left + wide)
    return None


def mixed(images: Array, axis: int, places: Array, weights: Array) -> Array:
    """Along one axis, each new pixel is the sum of the old ones at its `places` times its `weights`."""
    shares = weights.astype(np.result_type(images, np.float32)).reshape(*weights.shape, *[1] * (3 - axis))
    total: Array = images.take(places[0], axis) * shares[0]
    for tap, share in zip(places[1:], shares[1:], strict=True):
        total += images.take(tap, axis) * share
    return total


def by_planes(image: Array, method: str, *arguments: object, fill: Array | None = None) -> Array:
    """A method of Pillow's images, on each channel of [height, width, channels]."""
    if image.dtype not in (np.uint8, np.float32):
        raise DTypeError(f"Pillow takes images of uint8 or float32, not {image.dtype}. Cast them first.")
    planes = [pillow().fromarray(np.ascontiguousarray(plane)) for plane in np.moveaxis(image, 2, 0)]
    options = [{} if fill is None else {"fillcolor": fill[at].item()} for at in range(len(planes))]
    return np.dstack([getattr(plane, method)(*arguments, **more) for plane, more in zip(planes, options, strict=True)])


def _in_fixed_point(images: Array, size: tuple[int, int]) -> Array:
    """Bilinear, with weights of 11 bits. It rounds where OpenCV does, and so gives MindSpore's very pixels."""
    count, height, width, channels = images.shape
    (rows, down), (columns, across) = _taps(height, size[0], Inter.BILINEAR), _taps(width, size[1], Inter.BILINEAR)
    down, across = (np.rint(2048 * weights).astype(np.int32) for weights in (down, across))
    places, across = (columns[..., None] * channels + np.arange(channels)).reshape(2, -1), across.repeat(channels, 1)
    total: Array = np.full((), 2, np.int32)
    for row, share in zip(rows, down, strict=True):
        lines = images[:, row].reshape(count, size[0], -1)
        blended = lines.take(places[0], 2) * across[0] + lines.take(places[1], 2) * across[1]
        total = total + ((blended >> 4) * share[:, None] >> 16)
    return (total >> 2).astype(np.uint8).reshape(count, *size, channels)


def _taps(old: int, new: int, method: Inter) -> tuple[Array, Array]:
    """Places and weights, [taps, new], with pixels at the centres of their cells."""
    if method == Inter.AREA:
        starts = np.arange(new) * old / new
        places = np.floor(starts) + np.arange(math.ceil(old / new) + 1)[:, None]
        weights = np.maximum(np.minimum(places + 1, starts + old / new) - np.maximum(places, starts), 0) * new / old
    else:
        centres, reach = (np.arange(new) + 0.5) * old / new - 0.5, 1 if method == Inter.BILINEAR else 2
        places = np.floor(centres) + np.arange(1 - reach, 1 + reach)[:, None]
        gaps = np.abs(places - centres)
        near, far = ((_CUBIC + 2) * gaps - (_CUBIC + 3)) * gaps**2 + 1, _CUBIC * (gaps - 1) * (gaps - 2) ** 2
        weights = 1 - gaps if reach == 1 else np.where(gaps <= 1, near, far)
    return np.clip(places, 0, old - 1).astype(np.int64), weights
