"""Convolutions. The bias is added by an operation of its own, which under mixed precision promotes."""

from collections.abc import Callable

from mindcc._tensor import settings
from mindcc._tensor.functions.arguments import Axes
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.neural.linear import add_bias, check_same_type
from mindcc._tensor.neural.typed import exact
from mindcc._tensor.operation import Lifted
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.checks import check_divides, check_rank
from mindcc.ir.formulas.convolution import convolve, convolve_transposed, transposed_image
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.value import Value


def _convolution(x: Value, weight: Value, geometry: Geometry, groups: int, channels_last: bool = False) -> Value:
    """A 1-D convolution is a 2-D one of a single row, and its weights may have that axis already."""
    name = f"Conv{geometry.rank}d"
    check_rank(f"The input of {name}", x, geometry.rank + 2)
    if channels_last:
        return ops.channels_last(_convolution(ops.channels_first(x), ops.channels_first(weight), geometry, groups))
    _check_channels(name, x, weight, weight.shape[1] * settings.whole("groups", groups))
    if geometry.rank == 1:
        return ops.squeeze(_convolution(_as_row(x), _as_row(weight), geometry.as_row(), groups), 2)
    return convolve(x, weight, geometry.over(x.shape[2:]), groups)


def _transposed(x: Value, weight: Value, geometry: Geometry, groups: int, extras: tuple[int, ...]) -> Value:
    """`extras` lengthen the end of each axis of the result."""
    name = f"Conv{geometry.rank}dTranspose"
    check_rank(f"The input of {name}", x, geometry.rank + 2)
    _check_channels(name, x, weight, weight.shape[0])
    check_divides("The number of groups", groups, weight.shape[0])
    if geometry.rank == 1:
        return ops.squeeze(_transposed(_as_row(x), _as_row(weight), geometry.as_row(), groups, (0, *extras)), 2)
    grown = tuple(size * stride for size, stride in zip(x.shape[2:], geometry.window.strides, strict=True))
    image = grown if geometry.mode == "same" else transposed_image(x.shape[2:], geometry.window)
    if geometry.mode == "valid" and geometry.rank == 2:
        image = tuple(map(dims.maximum, image, grown))
    image = tuple(size + extra for size, extra in zip(image, extras, strict=True))
    return convolve_transposed(x, weight, geometry.over(image), groups, image)


CONVOLUTION: dict[int, Lifted[..., Value, Tensor]] = {
    rank: exact(f"Conv{max(rank, 2)}D")(_convolution) for rank in (1, 2, 3)
}
TRANSPOSED: dict[int, Lifted[..., Value, Tensor]] = {
    rank: exact(f"Conv{max(rank, 2)}DTranspose")(_transposed) for rank in (1, 2, 3)
}


def _by_mode(rank: int) -> Callable[..., Tensor]:
    def conv(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: Axes = 1,
        pad_mode: str = "valid",
        padding: Axes = 0,
        dilation: Axes = 1,
        groups: int = 1,
    ) -> Tensor:
        """Convolves a batch. `weight` is [filters, channels / groups, *window]."""
        geometry = Geometry.of(rank, window_sizes(weight, rank), stride, pad_mode, padding, dilation)
        result = CONVOLUTION[rank](input, weight, geometry, groups)
        return result if bias is None else add_bias(result, bias, 1)

    conv.__name__ = conv.__qualname__ = f"conv{rank}d"
    return conv


conv1d, conv2d, conv3d = map(_by_mode, (1, 2, 3))


@exact("ConvTranspose2D")
def conv_transpose2d(
    input: Value,
    weight: Value,
    bias: Value | None = None,
    stride: Axes = 1,
    padding: Axes = 0,
    output_padding: Axes = 0,
    groups: int = 1,
    dilation: Axes = 1,
) -> Value:
    """The gradient of a convolution by its input. `weight` is [channels, filters / groups, height, width]."""
    geometry = Geometry.of(2, window_sizes(weight, 2), stride, "pad", padding, dilation)
    extras = output_extras(output_padding, geometry)
    result = channel_affine(_transposed(ops.with_rank(input, 4), weight, geometry, groups, extras), None, bias)
    return ops.squeeze(result, 0) if input.rank == 3 else result


def conv3d_transpose(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Axes = 0,
    stride: Axes = 1,
    dilation: Axes = 1,
    group: int = 1,
    output_padding: Axes = 0,
) -> Tensor:
    """The gradient of `conv3d` by its input. `weight` is [channels, filters / groups, *window]."""
    geometry = Geometry.of(3, window_sizes(weight, 3), stride, pad_mode, padding, dilation)
    return TRANSPOSED[3](inputs, weight, geometry, group, output_extras(output_padding, geometry))


def window_sizes(weight: Tensor | Value, rank: int) -> tuple[int, ...]:
    if len(weight.shape) != rank + 2:
        settings.reject(f"The weight of a {rank}-D convolution must have {rank + 2} axes, not {list(weight.shape)}.")
    return tuple(map(int, weight.shape[2:]))


def output_extras(output_padding: Axes, geometry: Geometry) -> tuple[int, ...]:
    extras, window = settings.wholes("output_padding", output_padding, geometry.rank, least=0), geometry.window
    if any(extras) and geometry.mode != "pad":
        settings.reject(f"`output_padding` needs pad_mode='pad', but the mode is {geometry.mode!r}.")
    if any(extra >= max(steps) for extra, *steps in zip(extras, window.strides, window.dilations, strict=True)):
        settings.reject(f"`output_padding` of {output_padding} must be less than the stride or the dilation.")
    return extras


def _as_row(x: Value) -> Value:
    return x if x.rank == 4 else ops.expand_dims(x, 2)


def _check_channels(name: str, x: Value, weight: Value, channels: Dim) -> None:
    check_same_type(name, x, weight)
    if not agree(x.shape[1], channels):
        order = (0, x.rank - 1, *range(1, x.rank - 1))
        hint = f" The input looks channels-last: transpose it with {order}." if x.shape[-1] == channels else ""
        raise ShapeError(f"{name} expects {channels} input channels but got {x.shape[1]}.{hint}")
