"""Transforms that make the input of a network from an image."""

from collections.abc import Sequence

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc.dataset.transforms import Transform, TypeCast
from mindcc.dataset.vision.base import checked, span
from mindcc.dataset.vision.resizing import random_part
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError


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
        return rows if rows.ndim == 3 else np.ascontiguousarray(np.moveaxis(checked(self, rows), -1, -3))


class ToTensor(Transform):
    """Divides by 255, and puts the channels first."""

    def __init__(self, output_type: DTypeLike = np.float32) -> None:
        self.output_type = numpy_type(output_type)

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        planes = rows[:, None] if rows.ndim == 3 else np.moveaxis(checked(self, rows), -1, -3)
        result: Array = (planes / np.float32(255)).astype(self.output_type, order="C")
        return result


class RandomErasing(Transform):
    """With probability `prob`, fills a random part of [channels, height, width] with `value`, or "random" numbers."""

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: float | str | Sequence[float] = 0,
        inplace: bool = False,
        max_attempts: int = 10,
    ) -> None:
        self.prob, self.max_attempts = check.share("prob", prob), check.whole("max_attempts", max_attempts)
        self.scale, self.ratio = span("scale", scale, least=0), span("ratio", ratio, least=1e-9)
        self.value = check.choice("value", value, ["random"]) if isinstance(value, str) else value

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        result, tall = checked(self, rows).copy(), (1 / self.ratio[1], 1 / self.ratio[0])
        for image in result:
            if rng.random() < self.prob and (
                part := random_part(image.shape[-2], image.shape[-1], self.scale, tall, self.max_attempts, rng)
            ):
                area = image[..., part[0], part[1]]
                area[...] = (
                    rng.normal(size=area.shape) if self.value == "random" else np.reshape(self.value, (-1, 1, 1))
                )
        return result
