"""The lowering of quantised tensors, which comes before all else. An integer `q` stands for `(q - zero) * scale`.

1. `qdq` turns float operators between `dequantize` and `quantize` into integer ones, and drops a ReLU that saturation
   makes needless. `narrow_weights` claims the float products whose weights alone are narrow.
2. The remaining conversions become float32 steps that no target may fuse, so all round alike. They end up in epilogues.
3. `integers` selects the kernels, and folds zero points into the bias. `integer_weights` packs the weights for `vdot`
   (`runtime_c/vec_integer.h`), and finds each pair that could pass the target's `pair_limit`.

What no kernel claims is left to its formula. CUDA has its own rules for both claims.
"""

from collections.abc import Sequence

from mindcc.codegen.passes import generic, layout, qdq
from mindcc.codegen.quantized_ops import lone_product, saturate
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import float32
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.operator import Composite
from mindcc.ir.ops.markers import drop_marker
from mindcc.ir.ops.quantization import BYTES, Quantized
from mindcc.ir.rewrite import IsPrivate, Rule, rewrite, rule
from mindcc.ir.value import Value

_ROUNDER = 1.5 * 2**23  # adding it rounds to a whole number whatever is small enough to matter


def lower(graph: Graph, for_narrow_weights: Sequence[Rule], for_integers: Sequence[Rule]) -> Graph:
    """An equal graph in which a back end's rules have claimed what they can. The rest is left to its formula."""
    if not _is_quantized(graph):
        return graph
    graph = rewrite(graph, (drop_marker, unpack_weights, *qdq.rules(), *for_narrow_weights))
    graph = rewrite(graph, (spell_quantize, spell_dequantize, inline_others, *layout.RULES))
    return rewrite(graph, (*layout.RULES, *for_integers))


@rule(ops.unpack_nibbles)
def unpack_weights(value: Value, _: IsPrivate) -> Value:
    return value.op.function(*value.args)


@rule(ops.quantize, ops.requantize)
def spell_quantize(value: Value, _: IsPrivate) -> Value | None:
    x, scale, zero = value.args
    if value.dtype not in BYTES or scale.dtype != float32:
        return None
    if value.op is ops.requantize:
        x = lone_product(ops.cast(x, float32), scale)
    elif not _is_all(scale, 1):
        x = x / scale
    if not _is_all(zero, 0):  # as subtractions, which nothing fuses with a product or merges with a bias
        x = (x - -_ROUNDER) - (_ROUNDER - ops.cast(zero, float32))
    return saturate(x, value.dtype)


@rule(ops.dequantize)
def spell_dequantize(value: Value, _: IsPrivate) -> Value | None:
    q, scale, zero = value.args
    if value.dtype != float32 or (q.dtype == dtypes.int32 and not _is_all(zero, 0)):
        return None
    x = ops.cast(q, float32) if _is_all(zero, 0) else ops.cast(q, float32) - ops.cast(zero, float32)
    return x if _is_all(scale, 1) else lone_product(x, scale)


@rule(Composite)
def inline_others(value: Value, is_private: IsPrivate) -> Value | None:
    """So that transposes can sink through them."""
    is_product = value.op in (ops.integer_matmul, ops.integer_conv)
    return None if is_product else generic.inline_formula.function(value, is_private)


def _is_all(value: Value, number: float) -> bool:
    return value.data is not None and bool((value.data == number).all())


def _is_quantized(graph: Graph) -> bool:
    return any(isinstance(value.op, Quantized) or any(map(_is_quantized, subgraphs(value))) for value in graph.values)
