"""The graph passes for CUDA: those of the CPU, up to the choice of kernels."""

from dataclasses import replace

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda_ops import partial_reduce, product, surround
from mindcc.codegen.passes import attention, generic, layout, loops, simplify, updates
from mindcc.codegen.passes.operands import unwidened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.attention import Attention
from mindcc.ir.custom import routines
from mindcc.ir.dims import Shape
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.ops.linear import crop_to_padding
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import IsPrivate, Rule, rewrite, rule
from mindcc.ir.value import Value

_HALF_UNITS = {dtypes.float16: "MC_FLOAT16", dtypes.bfloat16: "MC_BFLOAT16"}
_SMALLEST_MATRIX = 64  # results; below it, a block would be mostly idle
_WIDEST_HEAD = 128  # what fits in shared memory

# Products and pools keep their half floats until they are claimed.
_WIDEN = replace(generic.widen_halves, ops=(ops.reduce, ops.accumulate, ops.softmax, ops.standardize))
_FIRST = tuple(_WIDEN if x is generic.widen_halves else x for x in generic.FIRST)


def lower(graph: Graph, target: Target) -> Graph:
    for routine in routines(graph):
        raise UnsupportedError(f"The custom operator {routine.name!r} is C for a CPU. Choose another target than CUDA.")
    graph = loops.merge_scans(rewrite(graph, (drop_marker, updates.scatter_once, *_FIRST, *layout.RULES)))
    graph = rewrite(graph, (*_FIRST, *simplify.RULES, *layout.RULES))
    graph = rewrite(graph, (attention.fuse(_suits_attention),))
    claims = (*_Products(target).rules(), pool_in_place)
    return rewrite(graph, (*_FIRST, *claims, generic.inline_unclaimed, split_reduction, *layout.RULES))


class _Products:
    """Each is one `product` of views, so that a convolution's patches are never stored."""

    def __init__(self, target: Target) -> None:
        self.float_unit = "MC_TF32" if target.allows_tf32 else sizing.FLOAT_UNIT

    def rules(self) -> list[Rule]:
        gradient = rule(ops.conv_weight_grad)(self.weight_gradient)
        return [rule(ops.matmul)(self.matmul), rule(ops.conv)(self.conv), gradient]

    def matmul(self, value: Value, _: IsPrivate) -> Value:
        a, b = value.args
        return self.multiply(value, ops.broadcast(a, (*value.shape[:-1], a.shape[-1])), ops.expand_dims(b, -3), 1)

    def conv(self, value: Value, _: IsPrivate) -> Value:
        (x, w), rank, groups = value.args, value.rank - 2, value.attrs["groups"]
        patches = _in_groups(_patches(value, x, w.shape[:-2], 0), groups)
        weights = ops.with_rank(ops.move_axis(_in_groups(w, groups), -2, 0), 2 * rank + 4)
        return self.multiply(value, ops.move_axis(patches, -2, rank + 1), weights, rank + 1)

    def weight_gradient(self, value: Value, _: IsPrivate) -> Value:
        (x, grad), rank, groups = value.args, value.rank - 2, value.attrs["groups"]
        patches = _in_groups(_patches(value, x, value.attrs["window"], 0), groups)
        rows = ops.transpose(patches, (*range(rank + 1, 2 * rank + 1), -1, -2, *range(rank + 1)))
        columns = ops.with_rank(ops.move_axis(_in_groups(grad, groups), -2, 0), 2 * rank + 4)
        return self.multiply(value, rows, columns, rank + 1)

    def multiply(self, value: Value, a: Value, b: Value, depth_axes: int) -> Value:
        """Depthwise convolutions, products with a vector and those of other types are sums instead."""
        a, b, outer = unwidened(a), unwidened(b), a.rank - depth_axes
        batch, depth, columns = (dims.upper(dims.product(x)) for x in (b.shape[:outer], a.shape[outer:], b.shape[-1:]))
        rows = dims.upper(
            dims.product(size for size, other in zip(a.shape[:outer], b.shape, strict=False) if other == 1)
        )
        is_matrix = min(rows, columns) > 1 and rows * columns >= _SMALLEST_MATRIX
        if is_matrix and dtypes.working(value.dtype) == dtypes.float32:
            unit = _HALF_UNITS.get(a.dtype, self.float_unit) if a.dtype == b.dtype else self.float_unit
            total = ops.sum(product(a, b, outer=outer, tiling=sizing.tiling(unit, batch, rows, depth, columns)), 0)
        else:
            left, right = (ops.broadcast(x, (*a.shape, b.shape[-1])) for x in (ops.expand_dims(a, -1), b))
            total = ops.sum(ops.widen(left) * ops.widen(right), range(outer, a.rank))
        return ops.cast(ops.reshape(total, value.shape), value.dtype)


@rule(ops.pool)
def pool_in_place(value: Value, _: IsPrivate) -> Value:
    (x,), combiner = value.args, value.attrs["combiner"]
    patches = _patches(value, x, value.attrs["window"], ops.identity(combiner, x.dtype))
    return ops.cast(ops.combine(ops.widen(patches), combiner, range(x.rank - 1, patches.rank - 1)), x.dtype)


@rule(ops.reduce)
def split_reduction(value: Value, _: IsPrivate) -> Value | None:
    (x,), combiner, axes = value.args, value.attrs["combiner"], value.attrs["axes"]
    terms = dims.upper(dims.product(x.shape[axis] for axis in axes))
    if (parts := sizing.reduction_parts(max(dims.upper(value.size), 1), terms)) == 1:
        return None
    return ops.combine(partial_reduce(x, combiner=combiner, axes=axes, parts=parts), combiner, 0)


def _suits_attention(found: Attention) -> bool:
    widths = found.product.args[0].shape[-1], found.result.shape[-1]
    return (
        not found.is_guarded and dims.bounds(found.product.shape[-1])[0] > 0 and max(map(int, widths)) <= _WIDEST_HEAD
    )


def _patches(value: Value, x: Value, window: Shape, fill: float) -> Value:
    x, widths = crop_to_padding(x, value.attrs["padding"], fill)
    padded = surround(x, widths=((0, 0), *widths, (0, 0)), fill=fill)
    return ops.windows(padded, [*map(int, window)], value.attrs["strides"], value.attrs["dilations"])


def _in_groups(x: Value, groups: int) -> Value:
    return ops.reshape(x, (*x.shape[:-1], groups, x.shape[-1] // groups))
