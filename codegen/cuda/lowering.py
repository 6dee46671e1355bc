"""The graph passes for CUDA: those of the CPU, up to the choice of kernels."""

from dataclasses import replace

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda_ops import ScoreStep, attention, partial_reduce, product, surround
from mindcc.codegen.passes import generic, layout, loops, simplify
from mindcc.codegen.passes.operands import unwidened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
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
_MOST_SCORE_STEPS = 8

# Products and pools keep their half floats until they are claimed.
_WIDEN = replace(generic.widen_halves, ops=(ops.reduce, ops.accumulate, ops.softmax, ops.standardize))
_FIRST = tuple(_WIDEN if x is generic.widen_halves else x for x in generic.FIRST)


def lower(graph: Graph, target: Target) -> Graph:
    for routine in routines(graph):
        raise UnsupportedError(f"The custom operator {routine.name!r} is C for a CPU. Choose another target than CUDA.")
    graph = loops.merge_scans(rewrite(graph, (drop_marker, *_FIRST, *layout.RULES)))
    graph = rewrite(graph, (*_FIRST, *simplify.RULES, *layout.RULES))
    graph = rewrite(graph, (fuse_attention,))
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


@rule(ops.matmul)
def fuse_attention(value: Value, is_private: IsPrivate) -> Value | None:
    """Where nothing else needs the scores, they are never stored. Any chain of scales and masks may act on them."""
    weights, v = value.args
    if weights.op is not ops.softmax or weights.attrs["axis"] % value.rank != value.rank - 1 or not is_private(weights):
        return None
    found = _scores(weights.args[0], is_private, _MOST_SCORE_STEPS)
    if found is None or weights.shape[:-2] != value.shape[:-2] or dims.bounds(weights.shape[-1])[0] < 1:
        return None
    (q, k), steps, others = found[0].args, found[1], found[2]
    if any(not isinstance(size, int) or size > _WIDEST_HEAD for size in (q.shape[-1], v.shape[-1])):
        return None
    operands = [ops.broadcast(x, (*value.shape[:-2], *x.shape[-2:])) for x in (q, k, v)]
    return attention(*operands, *(ops.broadcast(x, weights.shape) for x in others), steps=steps)


def _scores(
    x: Value, is_private: IsPrivate, room: int
) -> tuple[Value, tuple[ScoreStep, ...], tuple[Value, ...]] | None:
    """The float32 product from which `x` follows element for element, the steps between, and their other operands."""
    if x.dtype != dtypes.float32 or not is_private(x):
        return None
    if x.op is ops.matmul:
        return x, (), ()
    if isinstance(x.op, ops.Elementwise) and room:
        for at, arg in enumerate(x.args):
            if arg.shape == x.shape and x.args.count(arg) == 1 and (found := _scores(arg, is_private, room - 1)):
                step = ScoreStep(x.op, at, len(x.args))
                return found[0], (*found[1], step), (*found[2], *x.args[:at], *x.args[at + 1 :])
    return None


def _patches(value: Value, x: Value, window: Shape, fill: float) -> Value:
    x, widths = crop_to_padding(x, value.attrs["padding"], fill)
    padded = surround(x, widths=((0, 0), *widths, (0, 0)), fill=fill)
    return ops.windows(padded, [*map(int, window)], value.attrs["strides"], value.attrs["dilations"])


def _in_groups(x: Value, groups: int) -> Value:
    return ops.reshape(x, (*x.shape[:-1], groups, x.shape[-1] // groups))
