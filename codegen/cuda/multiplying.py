"""Makes each matrix product and convolution one `product` of views, so that patches are never stored."""

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda_ops import product, surround
from mindcc.codegen.passes.operands import unwidened
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.ops.linear import crop_to_padding
from mindcc.ir.ops.quantization import BYTES
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_SMALLEST_MATRIX = 64  # results; below it, a block would be mostly idle


def rules(allows_tf32: bool) -> tuple[Rule, ...]:
    @rule(ops.matmul)
    def multiply(value: Value, _: IsPrivate) -> Value:
        return matrix_product(value, *value.args, allows_tf32=allows_tf32)

    @rule(ops.conv)
    def convolve(value: Value, _: IsPrivate) -> Value:
        x, w = value.args
        return convolution(value, patches_of(value, x, w.shape[:-2], 0), w, allows_tf32)

    @rule(ops.conv_weight_grad)
    def weight_gradient(value: Value, _: IsPrivate) -> Value:
        (x, grad), rank, groups = value.args, value.rank - 2, value.attrs["groups"]
        patches = _in_groups(patches_of(value, x, value.attrs["window"], 0), groups)
        rows = ops.transpose(patches, (*range(rank + 1, 2 * rank + 1), -1, -2, *range(rank + 1)))
        columns = ops.with_rank(ops.move_axis(_in_groups(grad, groups), -2, 0), 2 * rank + 4)
        return _multiplied(value, rows, columns, rank + 1, allows_tf32)

    return multiply, convolve, weight_gradient


def matrix_product(value: Value, a: Value, b: Value, *, allows_tf32: bool = False) -> Value:
    return _multiplied(
        value, ops.broadcast(a, (*value.shape[:-1], a.shape[-1])), ops.expand_dims(b, -3), 1, allows_tf32
    )


def convolution(value: Value, patches: Value, w: Value, allows_tf32: bool = False) -> Value:
    rank, groups = value.rank - 2, value.attrs["groups"]
    weights = ops.with_rank(ops.move_axis(_in_groups(w, groups), -2, 0), 2 * rank + 4)
    return _multiplied(value, ops.move_axis(_in_groups(patches, groups), -2, rank + 1), weights, rank + 1, allows_tf32)


def patches_of(value: Value, x: Value, window: Shape, fill: float) -> Value:
    x, widths = crop_to_padding(x, value.attrs["padding"], fill)
    padded = surround(x, widths=((0, 0), *widths, (0, 0)), fill=fill)
    return ops.windows(padded, [*map(int, window)], value.attrs["strides"], value.attrs["dilations"])


def _multiplied(value: Value, a: Value, b: Value, depth_axes: int, allows_tf32: bool) -> Value:
    """Depthwise convolutions, float products with a vector and those of other types are sums instead."""
    a, b, outer = unwidened(a), unwidened(b), a.rank - depth_axes
    batch, depth, columns = (dims.upper(dims.product(x)) for x in (b.shape[:outer], a.shape[outer:], b.shape[-1:]))
    rows = dims.upper(dims.product(size for size, other in zip(a.shape[:outer], b.shape, strict=False) if other == 1))
    is_matrix = min(rows, columns) > 1 and rows * columns >= _SMALLEST_MATRIX
    if (is_matrix and dtypes.working(value.dtype) == dtypes.float32) or (a.dtype in BYTES and value.dtype != a.dtype):
        unit = "MC_TF32" if allows_tf32 and a.dtype == b.dtype == dtypes.float32 else sizing.unit_for(a, b)
        total = ops.sum(product(a, b, outer=outer, tiling=sizing.tiling(unit, batch, rows, depth, columns)), 0)
    else:
        left, right = (ops.broadcast(x, (*a.shape, b.shape[-1])) for x in (ops.expand_dims(a, -1), b))
        total = ops.sum(ops.widen(left) * ops.widen(right), range(outer, a.rank))
    return ops.cast(ops.reshape(total, value.shape), value.dtype)


def _in_groups(x: Value, groups: int) -> Value:
    return ops.reshape(x, (*x.shape[:-1], groups, x.shape[-1] // groups))
