"""Matrix products and normalisation, and the composites that MindSpore has no operator for."""

from mindcc.codegen.passes.generic import matmul_as_sum
from mindcc.frontend.mindir.writer.dialect import REALS, call, noted
from mindcc.frontend.mindir.writer.elementwise import widened
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.attention import attention_gradients
from mindcc.ir.operator import Composite, mentions_symbols
from mindcc.ir.ops.quantization import Quantized
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Type, Value


@rule(ops.matmul)
def matmul(value: Value, is_private: IsPrivate) -> Value | None:
    if value.dtype not in (dtypes.float32, dtypes.float64):
        formula = widened(value, value.dtype) if value.dtype in dtypes.HALVES else None
        return formula or noted(value, matmul_as_sum.function(value, is_private) or value)
    a, b = value.args
    if a.shape[:-2] == b.shape[:-2]:
        (a, transpose_a), (b, transpose_b) = _untransposed(a), _untransposed(b)
        return call("MatMul" if value.rank == 2 else "BatchMatMul", value.type, a, b, transpose_a, transpose_b)
    # MindSpore's CPU kernel does not broadcast.
    if set(b.shape[:-2]) == {1}:
        rows = ops.reshape(a, (dims.product(a.shape[:-1]), a.shape[-1]))
        product = ops.reshape(rows @ ops.reshape(b, b.shape[-2:]), value.shape)
        return noted(value, product) if a.op is ops.transpose else product
    a, b = (ops.broadcast(x, (*value.shape[:-2], *x.shape[-2:])) for x in (a, b))
    return noted(value, a @ b)


def _untransposed(x: Value) -> tuple[Value, bool]:
    """`x`, or its transpose if that is the way in which its rows lie."""
    is_transposed = x.op is ops.transpose and x.attrs["axes"][-2] == x.rank - 1
    return ops.swap_axes(x, -1, -2) if is_transposed else x, is_transposed


@rule(ops.add)
def bias_add(value: Value, _: IsPrivate) -> Value | None:
    x, bias = value.args
    if value.dtype != dtypes.float32 or not 2 <= x.rank <= 5 or x.shape != value.shape or mentions_symbols(bias.shape):
        return None
    if bias.rank == 0 or not bias.size == bias.shape[1] == x.shape[1] != 1:
        return None
    return call("BiasAdd", value.type, x, ops.reshape(bias, (bias.size,)), 0)


@rule(ops.add)
def affine_layer_norm(value: Value, _: IsPrivate) -> Value | None:
    match value:
        case Value(_, (Value(ops.multiply, (Value(ops.standardize) as unit, gamma)), beta)) if _is_layer_norm(unit):
            shape = unit.shape[-len(unit.attrs["axes"]) :]
            if gamma.shape == beta.shape == (1,) * (unit.rank - len(shape)) + shape:
                return _layer_norm(unit, ops.reshape(gamma, shape), ops.reshape(beta, shape))
    return None


@rule(ops.standardize)
def plain_layer_norm(value: Value, _: IsPrivate) -> Value | None:
    if not _is_layer_norm(value):
        return None
    shape = value.shape[-len(value.attrs["axes"]) :]
    return noted(value, _layer_norm(value, ops.full(shape, 1, value.dtype), ops.full(shape, 0, value.dtype)))


def _is_layer_norm(unit: Value) -> bool:
    first = unit.rank - len(unit.attrs["axes"])
    is_trailing = sorted(axis % unit.rank for axis in unit.attrs["axes"]) == list(range(first, unit.rank))
    is_fixed = not mentions_symbols(unit.shape[first:])
    return unit.dtype == dtypes.float32 and 0 < first < unit.rank and is_trailing and is_fixed and unit.size != 0


def _layer_norm(unit: Value, gamma: Value, beta: Value) -> Value:
    first = unit.rank - gamma.rank
    moment = Type(unit.dtype, unit.shape[:first] + (1,) * gamma.rank)
    types = Type.several([unit.type, moment, moment])
    return ops.result(
        call("LayerNorm", types, unit.args[0], gamma, beta, first, first, float(unit.attrs["epsilon"])), 0
    )


@rule(ops.softmax, ops.log_softmax)
def softmax(value: Value, _: IsPrivate) -> Value | None:
    if value.dtype not in REALS[:2]:
        return None
    if value.op is ops.softmax:
        return call("Softmax", value.type, *value.args, (value.attrs["axis"],))
    return call("LogSoftmax", value.type, *value.args, value.attrs["axis"])


@rule(Composite)
def inline(value: Value, _: IsPrivate) -> Value | None:
    if isinstance(value.op, Quantized):
        return None
    formula = value.op.function(*value.args, **value.attrs)
    return formula if value.op is attention_gradients else noted(value, formula)


WHOLE_LAYERS = (affine_layer_norm,)
"""These must see a graph before the parts of a layer are respelled."""

RULES = (matmul, bias_add, plain_layer_norm, softmax)
