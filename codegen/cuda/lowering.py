"""The graph passes for CUDA: those of the CPU, up to the choice of kernels."""

from dataclasses import replace

from mindcc.codegen.cuda import long_lines, multiplying, narrow, sizing
from mindcc.codegen.cuda_ops import partial_reduce
from mindcc.codegen.indexing import base_of
from mindcc.codegen.passes import attention, generic, layout, loops, quantized, simplify, updates
from mindcc.codegen.passes.operands import unwidened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.attention import Attention
from mindcc.ir.custom import routines
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.rewrite import IsPrivate, Rule, rewrite, rule
from mindcc.ir.value import Value

_WIDEST_HEAD = 128  # what fits in shared memory
_FEW_QUERIES = 2  # are better served by sums, which many blocks share

# Products and pools keep their half floats until they are claimed.
_WIDEN = replace(generic.widen_halves, ops=(ops.reduce, ops.accumulate, ops.softmax, ops.standardize))
_FIRST = tuple(_WIDEN if x is generic.widen_halves else x for x in generic.FIRST)


def lower(graph: Graph, target: Target) -> Graph:
    for routine in routines(graph):
        raise UnsupportedError(f"The custom operator {routine.name!r} is C for a CPU. Choose another target than CUDA.")
    graph = quantized.lower(graph, narrow.weight_rules(), narrow.integer_rules())
    graph = loops.merge_scans(rewrite(graph, (drop_marker, updates.scatter_once, *_FIRST, *layout.RULES)))
    graph = rewrite(graph, (*_FIRST, *simplify.RULES, *layout.RULES))
    graph = rewrite(rewrite(graph, [widen_activations]), [_attending()])
    claims = (*multiplying.rules(target.allows_tf32), pool_in_place)
    graph = rewrite(graph, (*_FIRST, *claims, generic.inline_unclaimed, split_reduction, *layout.RULES))
    return long_lines.spread(graph)


@rule(ops.matmul)
def widen_activations(value: Value, is_private: IsPrivate) -> Value | None:
    """Attention is recognised in float32. What is none finds its half floats again as it is claimed."""
    has_weights = any(base_of(x).is_constant for x in value.args)
    return None if has_weights else generic.widen_halves.function(value, is_private)


def _attending() -> Rule:
    fuse = attention.fuse(_suits_attention)

    @rule(ops.matmul)
    def attend(value: Value, is_private: IsPrivate) -> Value | None:
        """The tensor cores round the weights of the values, so they serve only where the model does too."""
        if (fused := fuse.function(value, is_private)) is None:
            return None
        operands = [*map(unwidened, fused.args[:3])]
        is_rounded = unwidened(value.args[0]).dtype == operands[0].dtype
        return fused.with_args([*operands, *fused.args[3:]]) if is_rounded else fused

    return attend


@rule(ops.pool)
def pool_in_place(value: Value, _: IsPrivate) -> Value:
    (x,), combiner = value.args, value.attrs["combiner"]
    patches = multiplying.patches_of(value, x, value.attrs["window"], ops.identity(combiner, x.dtype))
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
        dims.upper(found.result.shape[-2]) > _FEW_QUERIES
        and 0 < min(map(int, widths)) <= max(map(int, widths)) <= _WIDEST_HEAD
    )
