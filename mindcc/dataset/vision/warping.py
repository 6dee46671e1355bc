"""Rotations and other affine maps. What comes from outside the image is `fill_value`."""

import math
from collections.abc import Sequence

import numpy as np

from mindcc._tensor import settings as check
from mindcc.dataset.vision.base import Inter, OfImages, span
from mindcc.dataset.vision.resizing import by_planes
from mindcc.ir.dtypes import Array

_AFFINE = 0  # Pillow's name for the method
Range = float | Sequence[float]


class _Warp(OfImages):
    _mc_is_costly = True

    def __init__(self, resample: Inter, fill_value: Range) -> None:
        self.resample = check.choice("resample", resample, (Inter.NEAREST, Inter.BILINEAR, Inter.BICUBIC))
        self.fill_value = fill_value

    def _mc_warped(self, image: Array, matrix: Array, centre: Array, moved: Array, size: Sequence[int]) -> Array:
        """`matrix` acts on (x, y) about `centre`, which lands at `moved` in an image of that width and height."""
        back = np.linalg.inv(matrix)
        numbers = np.column_stack([back, centre - back @ moved]).ravel().tolist()
        fill = np.resize(self.fill_value, image.shape[2]).astype(image.dtype)
        return by_planes(image, "transform", tuple(size), _AFFINE, numbers, int(self.resample), fill=fill)


class RandomRotation(_Warp):
    """Turns anticlockwise by an angle within `degrees`, about `center`. With `expand`, nothing is cut off."""

    def __init__(
        self,
        degrees: Range,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill_value: Range = 0,
    ) -> None:
        super().__init__(resample, fill_value)
        self.degrees, self.expand, self.center = span("degrees", degrees), check.flag("expand", expand), center
        self._mc_takes_chunks = not expand

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        size, turned = np.array(images.shape[2:0:-1]), []
        centre = size / 2 if self.center is None or self.expand else np.add(self.center, 0.5)
        for image in images:
            matrix = _turn(-rng.uniform(*self.degrees))
            new = np.ceil(np.abs(matrix) @ size - 1e-6).astype(int) if self.expand else size
            turned.append(self._mc_warped(image, matrix, centre, new / 2 if self.expand else centre, new.tolist()))
        return np.stack(turned)


class Rotate(RandomRotation):
    """`RandomRotation` by one angle."""

    def __init__(
        self,
        degrees: float,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill_value: Range = 0,
    ) -> None:
        super().__init__((degrees, degrees), resample, expand, center, fill_value)


class RandomAffine(_Warp):
    """Shears, scales and turns clockwise about the middle, and then shifts, each by an amount within its range.

    `translate` is in shares of the size, and `shear` in degrees. Each is a range along x, or that and one along y.
    """

    def __init__(
        self,
        degrees: Range,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Range | None = None,
        resample: Inter = Inter.NEAREST,
        fill_value: Range = 0,
    ) -> None:
        super().__init__(resample, fill_value)
        self.degrees, self.scale = span("degrees", degrees), span("scale", scale or (1, 1), least=1e-9)
        self.translate, self.shear = _along_both("translate", translate), _along_both("shear", shear)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        size, warped = np.array(images.shape[2:0:-1]), []
        for image in images:
            x, y = np.tan(np.radians(rng.uniform(*self.shear.T)))
            matrix = rng.uniform(*self.scale) * _turn(rng.uniform(*self.degrees)) @ [[1, -x], [-y, 1 + x * y]]
            moved = size / 2 + np.rint(size * rng.uniform(*self.translate.T))
            warped.append(self._mc_warped(image, matrix, size / 2, moved, size.tolist()))
        return np.stack(warped)


def _turn(degrees: float) -> Array:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def _along_both(name: str, given: Range | None) -> Array:
    ends = given if isinstance(given, Sequence) else span(name, given or 0)
    return np.array([span(name, ends[:2]), span(name, ends[2:] or (0, 0))])
