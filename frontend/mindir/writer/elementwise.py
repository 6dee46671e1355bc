"""Elementwise operators and activations, and the detour for element types that MindSpore has no kernels for."""

from collections.abc import Sequence

from mindcc.frontend.mindir.writer.dialect import ARITHMETIC, MOVABLE, REALS, call, noted, type_id
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

_BOOL = (dtypes.bool_,)
_NUMBERS = (*dtypes.INTEGERS, *REALS)
_FUNCTIONS = (
    "Floor Ceil Trunc Rint Sqrt Exp Expm1 Log Log1p Sigmoid Erf Erfc Sin Cos Tan Asin ACos Atan Atan2 Sinh Cosh"
)

# For each of our operators, MindSpore's names and the element types that each takes.
_SPELLINGS: dict[str, dict[str, Sequence[DType]]] = {
    **{name.lower(): {name: REALS} for name in f"{_FUNCTIONS} Tanh Asinh Acosh Atanh ReLU SiLU Softplus".split()},
    "add": {"Add": _NUMBERS},
    "subtract": {"Sub": ARITHMETIC},
    "multiply": {"Mul": _NUMBERS},
    "divide": {"RealDiv": REALS, "TruncateDiv": ARITHMETIC},
    "fmod": {"Mod": ARITHMETIC},
    "power": {"Pow": ARITHMETIC},
    "maximum": {"Maximum": ARITHMETIC},
    "minimum": {"Minimum": (*ARITHMETIC, dtypes.uint64)},
    "negative": {"Neg": ARITHMETIC},
    "absolute": {"Abs": ARITHMETIC},
    "equal": {"Equal": MOVABLE},
    "not_equal": {"NotEqual": MOVABLE},
    "less": {"Less": _NUMBERS},
    "less_equal": {"LessEqual": _NUMBERS},
    "bitwise_and": {"LogicalAnd": _BOOL, "BitwiseAnd": dtypes.INTEGERS},
    "bitwise_or": {"LogicalOr": _BOOL, "BitwiseOr": dtypes.INTEGERS},
    "bitwise_xor": {"LogicalXor": _BOOL, "BitwiseXor": dtypes.INTEGERS},
    "bitwise_not": {"LogicalNot": _BOOL, "Invert": dtypes.INTEGERS},
    "where": {"Select": MOVABLE},
}
_WIDER = {
    **dict.fromkeys((dtypes.bool_, dtypes.int8, dtypes.int16, dtypes.uint8, dtypes.uint16), dtypes.int32),
    **dict.fromkeys(dtypes.HALVES, dtypes.float32),
    dtypes.uint32: dtypes.int64,
}


@rule(ops.divide)
def shift(value: Value, _: IsPrivate) -> Value | None:
    """Random numbers divide 64-bit words by powers of two, and MindSpore's division would round them to doubles."""
    x, divisor = value.args
    if value.dtype != dtypes.uint64 or divisor.data is None or divisor.rank or int(divisor.data).bit_count() != 1:
        return None
    bits = ops.scalar(int(divisor.data).bit_length() - 1, value.dtype)
    return noted(value, call("RightShift", value.type, x, bits))


@rule(ops.divide, ops.fmod)
def integer_division(value: Value, _: IsPrivate) -> Value | None:
    """Ours gives 0 for a divisor of 0, and is checked apart where that is a fault. The note keeps it so."""
    x, divisor = value.args
    if value.dtype not in (dtypes.int32, dtypes.int64) or (divisor.data is not None and divisor.data.all()):
        return None
    is_zero = ops.equal(divisor, 0)
    found = call("TruncateDiv" if value.op is ops.divide else "Mod", value.type, x, ops.where(is_zero, 1, divisor))
    return noted(value, ops.where(is_zero, 0, found))


@rule(ops.cast)
def cast(value: Value, _: IsPrivate) -> Value:
    return call("Cast", value.type, value.args[0], type_id(value.dtype))


@rule(ops.gelu)
def gelu(value: Value, _: IsPrivate) -> Value | None:
    is_native = value.attrs["approximate"] and value.dtype in (dtypes.float16, dtypes.float32)
    return call("GeLU", value.type, *value.args) if is_native else None


@rule(ops.Elementwise, ops.relu, ops.silu, ops.softplus)
def by_table(value: Value, _: IsPrivate) -> Value | None:
    for op_type, taken in _SPELLINGS.get(value.op.name, {}).items():
        if value.args[-1].dtype in taken:
            return call(op_type, value.type, *_unpadded(value.args))
    return widened(value, value.args[-1].dtype) if value.op.name in _SPELLINGS else None


def _unpadded(args: Sequence[Value]) -> list[Value]:
    """Operands that broadcast, without the leading axes that they were given only to have the rank of the others."""

    def source(x: Value) -> Value:
        inner = x.args[0] if x.op is ops.reshape else x
        is_padded = inner.rank < x.rank and x.shape == (1,) * (x.rank - inner.rank) + inner.shape
        return inner if is_padded else x

    sources = [source(arg) for arg in args]
    return sources if max(x.rank for x in sources) == max(x.rank for x in args) else list(args)


def widened(value: Value, dtype: DType) -> Value | None:
    """`value`, computed with its operands of `dtype` in a type that holds them all, if there is one."""
    if dtype not in _WIDER:
        return None
    args = [ops.cast(arg, _WIDER[dtype]) if arg.dtype == dtype else arg for arg in value.args]
    return noted(value, ops.cast(value.with_args(args), value.dtype))


RULES = (shift, integer_division, cast, gelu, by_table)
