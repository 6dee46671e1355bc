"""From the bytes of files to images, and between arrays and Pillow's images."""

import io
from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc.dataset.chunks import origin_of
from mindcc.dataset.transforms import OfOneRow
from mindcc.dataset.vision.base import is_picture, pillow
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DataError


def decoded(data: Array | bytes) -> Any:
    """An image of Pillow's, in RGB. Like MindSpore, it leaves a camera's note on the orientation aside."""
    Image, content = pillow(), data if isinstance(data, bytes) else data.tobytes()
    try:
        picture = Image.open(io.BytesIO(content))
        if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture.load()
        return picture if picture.mode == "RGB" else picture.convert("RGBA").convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "it is in no format that Pillow knows" if isinstance(error, Image.UnidentifiedImageError) else error
        raise DataError(f"Cannot decode the image in {origin_of(data)}: {cause}. Replace or remove it.") from None


class Decode(OfOneRow):
    """The bytes of an image's file as uint8[height, width, 3] in RGB or, with `to_pil`, as an image of Pillow's."""

    _mc_is_costly = True

    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = check.flag("to_pil", to_pil)

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Any:
        return decoded(row) if self.to_pil else np.array(decoded(row))


class ToPIL(OfOneRow):
    """An array of uint8 as an image of Pillow's."""

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Any:
        return row if is_picture(row) else pillow().fromarray(row[..., 0] if row.shape[2:] == (1,) else row)


class ToNumpy(OfOneRow):
    """An image of Pillow's as an array."""

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        return np.array(row)
