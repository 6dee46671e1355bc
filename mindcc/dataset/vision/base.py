"""What the transforms of images share."""

from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.settings import Sizes
from mindcc.dataset.transforms import Transform
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError, UnsupportedError


class Inter(IntEnum):
    """How pixels are interpolated. Only `AREA`, and Pillow's `ANTIALIAS` and `PILCUBIC`, smooth what they shrink."""

    NEAREST = 0
    ANTIALIAS = 1
    BILINEAR = LINEAR = 2
    BICUBIC = CUBIC = 3
    AREA = 4
    PILCUBIC = 5


class Border(Enum):
    """What `Pad` and `RandomCrop` pad with: a value, the edge, or a mirror image without or with the edge."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class OfImages(Transform):
    """Makes images of images, with or without an axis of channels; and of an image of Pillow's, another such."""

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        if checked(self, rows).ndim == 3:
            return self._mc_change(rows[..., None], rng)[..., 0]
        changed = self._mc_change(rows.reshape(-1, *rows.shape[-3:]), rng)
        return changed.reshape(*rows.shape[:-3], *changed.shape[1:])

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        result = super()._mc_one(*values, rng=rng)
        return pillow().fromarray(result) if is_picture(values[0]) else result

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        """For [images, height, width, channels]."""
        raise NotImplementedError


def pillow() -> Any:
    try:
        from PIL import Image
    except ImportError:
        raise UnsupportedError("Images need Pillow: pip install 'mindcc[vision]'.") from None
    return Image


def is_picture(value: object) -> bool:
    return hasattr(value, "getbands")


def checked(transform: Transform, rows: Array) -> Array:
    if rows.ndim < 3 or not rows.size:
        problem = f"{type(transform).__name__} takes images, not rows of the shape {rows.shape[1:]}."
        raise ShapeError(problem + " Put Decode before it." * (rows.ndim == 2))
    return rows


def pair(size: Sizes) -> tuple[int, int]:
    sides = [check.whole("size", side) for side in check.as_list(size)]
    check.choice("The length of size", len(sides), (1, 2))
    return sides[0], sides[-1]


def span(name: str, given: float | Sequence[float], centre: float = 0, least: float = -np.inf) -> tuple[float, float]:
    """The ends of a range. One number is how far they lie from `centre`."""
    if not isinstance(given, Sequence):
        return max(centre - check.finite(name, given), least), centre + given
    check.choice(f"The length of {name}", len(given), (2,))
    low = check.finite(name, given[0], least)
    return low, check.finite(name, given[1], low)


def like(images: Array, values: Array) -> Array:
    """`values` in the type of `images`: for integers, the nearest that it has."""
    if images.dtype.kind in "iu":
        values = np.clip(np.rint(values), np.iinfo(images.dtype).min, np.iinfo(images.dtype).max)
    return np.asarray(np.rint(values) if images.dtype.kind == "b" else values, images.dtype)
