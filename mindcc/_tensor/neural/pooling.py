"""Pooling. An input may lack its batch axis."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import settings
from mindcc._tensor.functions.arguments import Axes, OneOrMore
from mindcc._tensor.neural.geometry import Geometry
from mindcc._tensor.neural.typed import exact, real
from mindcc._tensor.operation import named
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.formulas import pooling
from mindcc.ir.formulas.arithmetic import power
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.formulas.convolution import transposed_image
from mindcc.ir.formulas.indexing import scatter_elements
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.value import Value


@exact()
def max_pool(x: Value, geometry: Geometry, return_indices: bool = False, channels_last: bool = False) -> OneOrMore:
    batch = _batched(x, geometry.rank, channels_last)
    window = geometry.over(batch.shape[2:])
    if return_indices:
        return tuple(_like(x, part, channels_last) for part in pooling.max_pool_with_indices(batch, window))
    return _like(x, pooling.pool(batch, "maximum", window), channels_last)


@real()
def avg_pool(
    x: Value, geometry: Geometry, count_include_pad: bool, divisor: int | None = None, channels_last: bool = False
) -> Value:
    batch = _batched(x, geometry.rank, channels_last)
    window = geometry.over(batch.shape[2:])
    if divisor:
        return _like(x, pooling.pool(batch, "add", window) * (1 / divisor), channels_last)
    counted = (window if geometry.mode == "same" else geometry.window).padding if count_include_pad else None
    return _like(x, pooling.average_pool(batch, window, counted), channels_last)


@real()
def lp_pool(x: Value, norm_type: float, geometry: Geometry) -> Value:
    exponent = ops.scalar(settings.positive("norm_type", norm_type), x.dtype)
    return power(avg_pool(power(x, exponent), geometry, False, 1), 1 / exponent)


@real()
def adaptive_avg_pool(x: Value, output_size: int | Sequence[Dim | None], rank: int) -> Value:
    return pooling.adaptive_average_pool(x, _adaptive_image(x, output_size, rank))


@exact()
def adaptive_max_pool(
    x: Value, output_size: int | Sequence[Dim | None], rank: int, return_indices: bool = False
) -> OneOrMore:
    maxima, indices = pooling.adaptive_max_pool(x, _adaptive_image(x, output_size, rank))
    return (maxima, indices) if return_indices else maxima


@exact()
def max_unpool(x: Value, indices: Value, geometry: Geometry, output_size: Shape | None = None) -> Value:
    """Zeros, but for the elements of `x` at the `indices` that a max pool gave."""
    check_shape("The indices", indices, x.shape)
    values, places = (flatten(_batched(part, geometry.rank), 2) for part in (x, indices))
    image = (
        output_size[-geometry.rank :] if output_size else transposed_image(x.shape[-geometry.rank :], geometry.window)
    )
    spread = scatter_elements(ops.full((*values.shape[:2], dims.product(image)), 0, x.dtype), places, values, 2)
    return ops.reshape(spread, (*x.shape[: -geometry.rank], *image))


def max_pool2d(
    x: Tensor,
    kernel_size: Axes,
    stride: Axes | None = None,
    padding: Axes = 0,
    dilation: Axes = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Tensor | Any:
    """The greatest element of each window and, if asked, its index in the flattened image."""
    return max_pool(x, Geometry.of(2, kernel_size, stride, "pad", padding, dilation, ceil_mode), return_indices)


def max_pool3d(
    x: Tensor,
    kernel_size: Axes,
    stride: Axes | None = None,
    padding: Axes = 0,
    dilation: Axes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | Any:
    """The greatest element of each window and, if asked, its index in the flattened volume."""
    return max_pool(x, Geometry.of(3, kernel_size, stride, "pad", padding, dilation, ceil_mode), return_indices)


def _family(rank: int) -> tuple[Callable[..., Tensor], ...]:
    def average(
        input_x: Tensor,
        kernel_size: Axes = 1,
        stride: Axes = 1,
        padding: Axes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = 0,
    ) -> Tensor:
        geometry = Geometry.of(rank, kernel_size, stride, "pad", padding, 1, ceil_mode)
        return avg_pool(input_x, geometry, count_include_pad, divisor_override)

    def adaptive_average(input: Tensor, output_size: int | Sequence[Dim | None]) -> Tensor:
        return adaptive_avg_pool(input, output_size, rank)

    def adaptive_max(
        input: Tensor, output_size: int | Sequence[Dim | None], return_indices: bool = False
    ) -> Tensor | Any:
        return adaptive_max_pool(input, output_size, rank, return_indices)

    def lp(
        x: Tensor, norm_type: float, kernel_size: Axes, stride: Axes | None = None, ceil_mode: bool = False
    ) -> Tensor:
        return lp_pool(x, norm_type, Geometry.of(rank, kernel_size, stride, "pad", 0, 1, ceil_mode))

    def unpool(
        x: Tensor,
        indices: Tensor,
        kernel_size: Axes,
        stride: Axes | None = None,
        padding: Axes = 0,
        output_size: Shape | None = None,
    ) -> Tensor:
        return max_unpool(x, indices, Geometry.of(rank, kernel_size, stride or None, "pad", padding, 1), output_size)

    return (
        named(f"avg_pool{rank}d", average, "The mean of each window. The stride is 1 unless it is given."),
        named(f"adaptive_avg_pool{rank}d", adaptive_average, "The means of the windows that give `output_size`."),
        named(f"adaptive_max_pool{rank}d", adaptive_max, "The greatest in the windows that give `output_size`."),
        named(f"lp_pool{rank}d", lp, "The `norm_type`-th root of the sum of such powers in each window."),
        named(f"max_unpool{rank}d", unpool, "Zeros, but for the elements of `x` at the `indices` of a max pool."),
    )


avg_pool1d, adaptive_avg_pool1d, adaptive_max_pool1d, lp_pool1d, max_unpool1d = _family(1)
avg_pool2d, adaptive_avg_pool2d, adaptive_max_pool2d, lp_pool2d, max_unpool2d = _family(2)
avg_pool3d, adaptive_avg_pool3d, adaptive_max_pool3d, _, max_unpool3d = _family(3)


def _batched(x: Value, rank: int, channels_last: bool = False) -> Value:
    check_rank(f"The input of a {rank}-D pool", x, rank + 1, rank + 2)
    batch = ops.with_rank(x, rank + 2)
    return ops.channels_first(batch) if channels_last else batch


def _like(x: Value, result: Value, channels_last: bool) -> Value:
    result = ops.channels_last(result) if channels_last else result
    return ops.reshape(result, result.shape[-x.rank :])


def _adaptive_image(x: Value, output_size: Any, rank: int) -> Shape:
    """A size of None keeps its axis as it is."""
    check_rank(f"The input of a {rank}-D pool", x, rank + 1, rank + 2)
    sizes = tuple(output_size) if isinstance(output_size, Sequence) else (output_size,) * rank
    check_length("`output_size`", sizes, rank)
    return tuple(old if new is None else dims.as_dim(new) for old, new in zip(x.shape[-rank:], sizes, strict=True))
