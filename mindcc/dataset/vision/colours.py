"""Transforms of the colours of an image: from 0 to 255 in uint8, and from 0 to 1 in floats."""

from collections.abc import Sequence

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.settings import Sizes
from mindcc.dataset.vision.base import OfImages, like, pair, span
from mindcc.dataset.vision.resizing import mixed
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DTypeError

Range = float | Sequence[float]
_LUMINANCE = np.array([[0.299], [0.587], [0.114]], np.float32)


class RandomColorAdjust(OfImages):
    """Multiplies brightness, contrast and saturation by factors, and adds a share of a turn to the hue, in any order.

    Each is drawn from its range. One number `x` stands for `1 - x` to `1 + x`; for the hue, `-x` to `x`.
    """

    _mc_is_costly = True

    def __init__(
        self, brightness: Range = (1, 1), contrast: Range = (1, 1), saturation: Range = (1, 1), hue: Range = (0, 0)
    ) -> None:
        self.brightness, self.contrast = span("brightness", brightness, 1, 0), span("contrast", contrast, 1, 0)
        self.saturation, self.hue = span("saturation", saturation, 1, 0), span("hue", hue, 0, -0.5)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        factors = {_brightened: self.brightness, _contrasted: self.contrast, _saturated: self.saturation}
        steps = [step for step in factors.items() if step[1] != (1, 1)] + [(_turned, self.hue)] * (self.hue != (0, 0))
        result = images.copy()
        for image in result[:, None]:
            for change, ends in (steps[at] for at in rng.permutation(len(steps))):
                image[...] = change(image, rng.uniform(*ends))
        return result


class RandomColor(OfImages):
    """Multiplies the saturation by a factor within `degrees`."""

    def __init__(self, degrees: Sequence[float] = (0.1, 1.9)) -> None:
        self.degrees = span("degrees", degrees, 1, 0)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        return _saturated(images, _each(self.degrees, images, rng))


class RandomSharpness(RandomColor):
    """Smooths by a factor under 1, and sharpens by one above, within `degrees`."""

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        smooth = images.astype(np.float32)
        if min(images.shape[1:3]) > 2:
            around = np.lib.stride_tricks.sliding_window_view(smooth, (3, 3), (1, 2)).sum((-1, -2))
            smooth[:, 1:-1, 1:-1] = like(images, (around + 4 * smooth[:, 1:-1, 1:-1]) / 13)
        return _blended(images, smooth, _each(self.degrees, images, rng))


class GaussianBlur(OfImages):
    """Blurs with a window of `kernel_size`. It and `sigma` are one number, or one along x and one along y."""

    _mc_is_costly = True

    def __init__(self, kernel_size: Sizes, sigma: Range | None = None) -> None:
        self.kernel_size, sigmas = pair(kernel_size), np.resize(sigma or 0, 2)
        if not all(size % 2 for size in self.kernel_size):
            check.reject(f"`kernel_size` must be odd, not {kernel_size}.")
        self.sigma = [
            check.finite("sigma", x) or 0.15 * size + 0.35 for x, size in zip(sigmas, self.kernel_size, strict=True)
        ]

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        blurred = images
        for axis, size, sigma in zip((2, 1), self.kernel_size, self.sigma, strict=True):
            bell = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
            places = np.pad(np.arange(images.shape[axis]), size // 2, "reflect")
            taps = np.lib.stride_tricks.sliding_window_view(places, images.shape[axis])
            blurred = mixed(blurred, axis, taps, (bell / bell.sum())[:, None])
        return like(images, blurred)


class Invert(OfImages):
    """The negative."""

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        return np.asarray(_white(images) - images)


class Solarize(OfImages):
    """Inverts the values within `threshold`, or from that one number up."""

    def __init__(self, threshold: Range) -> None:
        self.threshold = span("threshold", threshold if isinstance(threshold, Sequence) else (threshold, threshold))

    def _mc_ends(self, images: Array, rng: np.random.Generator) -> Array:
        return np.array(self.threshold)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        low, high = self._mc_ends(images, rng)
        return np.where((images >= low) & ((images <= high) | (low == high)), _white(images) - images, images)


class RandomSolarize(Solarize):
    """`Solarize`, for a random part of the range `threshold`."""

    def __init__(self, threshold: Sequence[int] = (0, 255)) -> None:
        super().__init__(threshold)

    def _mc_ends(self, images: Array, rng: np.random.Generator) -> Array:
        low, high = map(int, self.threshold)
        return np.sort(rng.integers(low, high + 1, (2, len(images), 1, 1, 1)), 0)


class RandomPosterize(OfImages):
    """Keeps the leading bits of each value. Their number lies within `bits`."""

    def __init__(self, bits: Sizes = (8, 8)) -> None:
        self.bits = [int(check.number("bits", x, 0, 8)) for x in check.wholes("bits", bits, 2, least=0)]

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        kept = rng.integers(self.bits[0], self.bits[1] + 1, (len(images), 1, 1, 1))
        return np.asarray(_bytes(self, images) & (0xFF00 >> kept).astype(np.uint8))


class Posterize(RandomPosterize):
    """Keeps so many leading bits of each value."""


class _ByHistogram(OfImages):
    def _mc_table(self, counts: Array) -> Array:
        raise NotImplementedError

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        result = _bytes(self, images).copy()
        for image in result:
            for plane in np.moveaxis(image, 2, 0):
                plane[...] = like(plane, self._mc_table(np.bincount(plane.ravel(), minlength=256)))[plane]
        return result


class AutoContrast(_ByHistogram):
    """Stretches each channel over the whole range, but for `cutoff` percent at each end and the values in `ignore`."""

    def __init__(self, cutoff: float = 0.0, ignore: Sizes | None = None) -> None:
        self.cutoff, self.ignore = check.number("cutoff", cutoff, 0, 50), check.as_list(ignore)

    def _mc_table(self, counts: Array) -> Array:
        counts[self.ignore] = 0
        cut = int(counts.sum() * self.cutoff / 100)
        low, high = np.argmax(counts.cumsum() > cut), 255 - np.argmax(counts[::-1].cumsum() > cut)
        return (np.arange(256) - low) * 255 // (high - low) if high > low else np.arange(256)


class Equalize(_ByHistogram):
    """Spreads the values of each channel, so that all are about as frequent."""

    def _mc_table(self, counts: Array) -> Array:
        above = counts.cumsum() - counts[np.argmax(counts > 0)]
        return np.asarray(above * 255 / above[-1] if above[-1] else np.arange(256))


class Grayscale(OfImages):
    """The luminance: without an axis of channels, or in three equal ones."""

    def __init__(self, num_output_channels: int = 1) -> None:
        self.num_output_channels = check.choice("num_output_channels", num_output_channels, (1, 3))

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        grey = like(rows, _grey(rows[..., None] if rows.ndim == 3 else rows))
        return grey[..., 0] if self.num_output_channels == 1 else grey.repeat(3, -1)


class RandomGrayscale(OfImages):
    """Takes the colour out, with probability `prob`."""

    def __init__(self, prob: float = 0.1) -> None:
        self.prob = check.share("prob", prob)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        return _saturated(images, _each((0, 1), images, rng) >= self.prob)


def _each(ends: tuple[float, float], images: Array, rng: np.random.Generator) -> Array:
    return rng.uniform(*ends, (len(images), 1, 1, 1)).astype(np.float32)


def _bytes(transform: OfImages, images: Array) -> Array:
    if images.dtype != np.uint8:
        raise DTypeError(f"{type(transform).__name__} takes images of uint8, not {images.dtype}. Put it earlier.")
    return images


def _white(images: Array) -> int:
    return 1 if images.dtype.kind == "f" and images.max() <= 1 else 255


def _grey(images: Array) -> Array:
    return images[..., :3] @ _LUMINANCE if images.shape[-1] >= 3 else images[..., :1].astype(np.float32)


def _blended(images: Array, other: Array | float, factor: Array | float) -> Array:
    return like(images, np.clip(other + (images.astype(np.float32) - other) * factor, 0, _white(images)))


def _brightened(images: Array, factor: float) -> Array:
    return _blended(images, 0, factor)


def _contrasted(images: Array, factor: float) -> Array:
    return _blended(images, float(_grey(images).mean()), factor)


def _saturated(images: Array, factor: Array | float) -> Array:
    return _blended(images, like(images, _grey(images)), factor)


def _turned(images: Array, share: float) -> Array:
    if images.shape[-1] != 3:
        return images
    red, green, blue = planes = np.moveaxis(images, -1, 0).astype(np.float32)
    most, chroma = planes.max(0), np.ptp(planes, 0)
    sixths = np.select([most == red, most == green], [green - blue, blue - red + 2 * chroma], red - green + 4 * chroma)
    places = ((sixths / np.maximum(chroma, 1e-30) + 6 * share)[..., None] + np.array([5, 3, 1], np.float32)) % 6
    return like(images, most[..., None] - chroma[..., None] * np.clip(np.minimum(places, 4 - places), 0, 1))
