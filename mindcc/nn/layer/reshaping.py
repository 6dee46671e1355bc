"""Layers that pad, resize and rearrange."""

from collections.abc import Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.dtype import DTypeLike, float32
from mindcc._tensor.neural import images, linear, resizing
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.nn.layer.applied import Applied


class Identity(Cell):
    """Returns its input. It is made with any arguments, so that it can stand in for any layer."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def construct(self, input: Any) -> Any:
        return input


class Flatten(Applied, function=images.flatten):
    """Merges the axes from `start_dim` to `end_dim`, both included."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__(start_dim=start_dim, end_dim=end_dim)


class Unflatten(Applied, function=images.unflatten):
    """Splits `axis` into axes of the lengths `unflattened_size`."""

    def __init__(self, axis: int, unflattened_size: Sequence[int]) -> None:
        super().__init__(axis=axis, unflattened_size=unflattened_size)


class Upsample(Applied, function=resizing.interpolate):
    """Resizes the axes after the channels, to `size` or by `scale_factor`, as `ops.interpolate` does."""

    def __init__(
        self,
        size: Sizes | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        options = {"size": size, "scale_factor": scale_factor, "mode": mode, "align_corners": align_corners}
        super().__init__(**options, recompute_scale_factor=recompute_scale_factor)


class PixelShuffle(Applied, function=images.pixel_shuffle):
    """Spreads each `upscale_factor ** 2` channels over a square of pixels."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__(upscale_factor=settings.whole("upscale_factor", upscale_factor))


class PixelUnshuffle(Applied, function=images.pixel_unshuffle):
    """Stacks each square of `downscale_factor ** 2` pixels along the channels."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__(downscale_factor=settings.whole("downscale_factor", downscale_factor))


class ChannelShuffle(Applied, function=images.channel_shuffle):
    """Interleaves `groups` equal runs of channels."""

    def __init__(self, groups: int) -> None:
        super().__init__(groups=settings.whole("groups", groups))


class Unfold(Cell):
    """Stacks the cells of each window along the channels. Each argument is [1, rows, columns, 1]."""

    def __init__(
        self, ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int], padding: str = "valid"
    ) -> None:
        super().__init__()
        for name, given in ("ksizes", ksizes), ("strides", strides), ("rates", rates):
            if not (isinstance(given, Sequence) and len(given) == 4 and given[0] == given[3] == 1):
                settings.reject(f"`{name}` must be [1, rows, columns, 1], not {given!r}.")
        self.__geometry = Geometry.of(2, ksizes[1:3], strides[1:3], padding, 0, rates[1:3])

    def construct(self, input_x: Tensor) -> Tensor:
        return images.patches(input_x, self.__geometry)


class OneHot(Applied, function=linear.one_hot):
    """Adds an `axis` of length `depth`, with `on_value` at each index and `off_value` elsewhere."""

    def __init__(
        self, axis: int = -1, depth: int = 1, on_value: float = 1.0, off_value: float = 0.0, dtype: DTypeLike = float32
    ) -> None:
        super().__init__(depth=depth, on_value=Tensor(on_value, dtype), off_value=Tensor(off_value, dtype), axis=axis)


class Pad(Applied, function=images.pad_axes):
    """Pads with zeros, or by mirroring. `paddings` has a pair of widths for each axis, from the first on."""

    def __init__(self, paddings: Sequence[Sequence[int]], mode: str = "CONSTANT") -> None:
        super().__init__(paddings=paddings, mode=settings.choice("mode", mode, images.PAD_MODES))


class _Pad(Applied, function=images.pad):
    """`padding` is one width for all ends, or two for each axis from the last on."""

    def __init__(self, padding: Sizes, **options: Any) -> None:
        lengths = range(2 * self._mc_rank, 0, -2)
        super().__init__(padding=settings.wholes("padding", padding, *lengths, least=-float("inf")), **options)


class _ConstantPad(_Pad):
    def __init__(self, padding: Sizes, value: float) -> None:
        super().__init__(padding, mode="constant", value=value)


class _ReflectionPad(_Pad):
    def __init__(self, padding: Sizes) -> None:
        super().__init__(padding, mode="reflect")


class _ReplicationPad(_Pad):
    def __init__(self, padding: Sizes) -> None:
        super().__init__(padding, mode="replicate")


class ZeroPad2d(_Pad, rank=2):
    """Pads with zeros: by one width at all four ends, or by (left, right, top, bottom)."""

    def __init__(self, padding: Sizes) -> None:
        super().__init__(padding)


class ConstantPad1d(_ConstantPad, rank=1):
    """Pads the last axis with `value`: by one width at both ends, or by (left, right)."""


class ConstantPad2d(_ConstantPad, rank=2):
    """Pads with `value`: by one width at all four ends, or by (left, right, top, bottom)."""


class ConstantPad3d(_ConstantPad, rank=3):
    """Pads with `value`: by one width at all six ends, or by two for each axis from the last on."""


class ReflectionPad1d(_ReflectionPad, rank=1):
    """Pads the last axis with its mirror image, in which the edge is not repeated."""


class ReflectionPad2d(_ReflectionPad, rank=2):
    """`ReflectionPad1d` for two axes: by one width, or by (left, right, top, bottom)."""


class ReflectionPad3d(_ReflectionPad, rank=3):
    """`ReflectionPad1d` for three axes: by one width, or by two for each axis from the last on."""


class ReplicationPad1d(_ReplicationPad, rank=1):
    """Pads the last axis with copies of its first and last element."""


class ReplicationPad2d(_ReplicationPad, rank=2):
    """`ReplicationPad1d` for two axes: by one width, or by (left, right, top, bottom)."""


class ReplicationPad3d(_ReplicationPad, rank=3):
    """`ReplicationPad1d` for three axes: by one width, or by two for each axis from the last on."""
