"""Transforms that move the pixels of an image as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.settings import Sizes
from mindcc.dataset.vision.base import Border, OfImages, pair
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ShapeError


class Pad(OfImages):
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


class Crop(OfImages):
    """The part of `size` whose corner lies at `coordinates`: (top, left)."""

    def __init__(self, coordinates: Sequence[int], size: Sizes) -> None:
        self.coordinates, self.size = check.wholes("coordinates", coordinates, 2, least=0), pair(size)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        (top, left), (high, wide) = self.coordinates, self.size
        if (part := images[:, top : top + high, left : left + wide]).shape[1:3] != self.size:
            raise ShapeError(f"An image of {images.shape[1:3]} has no part of {self.size} at {self.coordinates}.")
        return part


class CenterCrop(OfImages):
    """The middle of an image. One that is too small is padded with zeros."""

    def __init__(self, size: Sizes) -> None:
        self.size = pair(size)

    def _mc_change(self, images: Array, rng: np.random.Generator) -> Array:
        tall, wide = (max(to - size, 0) for size, to in zip(images.shape[1:3], self.size, strict=True))
        if tall or wide:
            images = Pad((wide - wide // 2, tall - tall // 2, wide // 2, tall // 2))._mc_change(images, rng)
        top, left = ((size - to) // 2 for size, to in zip(images.shape[1:3], self.size, strict=True))
        return images[:, top : top + self.size[0], left : left + self.size[1]]


class RandomCrop(OfImages):
    """A part of `size` from a random place in the image, after that has been padded as by `Pad`."""

    def __init__(
        self,
        size: Sizes,
        padding: Sizes | None = None,
        pad_if_needed: bool = False,
        fill_value: float | Sequence[float] = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        self.size, self.pad_if_needed = pair(size), pad_if_needed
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


class _Flip(OfImages):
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


class HorizontalFlip(RandomHorizontalFlip):
    """Swaps left and right."""

    def __init__(self) -> None:
        super().__init__(1)


class VerticalFlip(RandomVerticalFlip):
    """Swaps top and bottom."""

    def __init__(self) -> None:
        super().__init__(1)
