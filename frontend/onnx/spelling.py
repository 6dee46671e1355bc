"""Respells a graph in those of our operators, and on those types, that the writer of ONNX takes."""

import math

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.operator import Composite
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

REDUCTIONS = {"add": "ReduceSum", "multiply": "ReduceProd", "maximum": "ReduceMax", "minimum": "ReduceMin"}
SCATTERS = {None: "none", "add": "add", "multiply": "mul", "maximum": "max", "minimum": "min"}

_ALIKE = "acos acosh add asin asinh atan atanh ceil cos cosh equal erf exp floor less log relu sigmoid sin sinh sqrt"
_NAMES = {name: name.capitalize() for name in [*_ALIKE.split(), "tan", "tanh", "where"]} | {
    "absolute": "Abs", "bitwise_and": "BitwiseAnd", "bitwise_not": "BitwiseNot", "bitwise_or": "BitwiseOr",
    "bitwise_xor": "BitwiseXor", "divide": "Div", "fmod": "Mod", "less_equal": "LessOrEqual", "matmul": "MatMul",
    "maximum": "Max", "minimum": "Min", "multiply": "Mul", "negative": "Neg", "power": "Pow", "rint": "Round",
    "subtract": "Sub",
}  # fmt: skip
_OF_BOOLS = {"bitwise_and": "And", "bitwise_not": "Not", "bitwise_or": "Or", "bitwise_xor": "Xor"}


def name_of(value: Value) -> str | None:
    """Of the operator that takes the same arguments, and no attribute."""
    return (_NAMES | _OF_BOOLS if value.dtype == dtypes.bool_ else _NAMES).get(value.op.name)


@rule(ops.conv, ops.pool)
def _pad_first(value: Value, _: IsPrivate) -> Value | None:
    """ONNX's own padding is fixed, and narrower than a pool's window."""
    (x, *weights), padding = value.args, value.attrs["padding"]
    pairs = zip(padding, value.attrs.get("window", [math.inf] * len(padding)), strict=True)
    if all(isinstance(width, int) and 0 <= width < size for pair, size in pairs for width in pair):
        return None
    fill = 0 if weights else ops.identity(value.attrs["combiner"], value.dtype)
    padded = ops.pad(x, fill, widths=[(0, 0), *padding, (0, 0)])
    # A window may now hold nothing but an infinity, for which MaxPool gives the least finite number.
    apply = ops.conv if weights else ops.pool.function
    return apply(padded, *weights, **{**value.attrs, "padding": ((0, 0),) * len(padding)})


@rule(Composite)
def _inline(value: Value, _: IsPrivate) -> Value | None:
    attrs, is_kept = value.attrs, value.op in (ops.softmax, ops.relu)
    if value.op is ops.pool:
        is_kept = attrs["combiner"] == "maximum" or (attrs["combiner"], {*attrs["dilations"]}) == ("add", {1})
    if value.op is ops.standardize:
        last = range(value.rank - len(attrs["axes"]), value.rank)
        is_kept = attrs["axes"] == tuple(last) and not dims.symbols(dims.product(value.shape[last.start :]))
    return None if is_kept and value.dtype == dtypes.float32 else value.op.function(*value.args, **attrs)


@rule(ops.where, ops.reduce, ops.gather, ops.scatter, ops.pad, ops.less, ops.less_equal, ops.maximum, ops.minimum)
def _bools_as_numbers(value: Value, _: IsPrivate) -> Value | None:
    start = int(value.op is ops.where)
    if value.args[start].dtype != dtypes.bool_:
        return None
    numbers = [ops.cast(x, dtypes.int32) if x.dtype == dtypes.bool_ else x for x in value.args[start:]]
    return ops.cast(value.op(*value.args[:start], *numbers, **value.attrs), dtypes.bool_)


@rule(ops.cast)
def _wrap_around(value: Value, _: IsPrivate) -> Value | None:
    """ONNX leaves open what a negative float becomes without a sign."""
    (x,) = value.args
    if x.dtype.kind == "f" and value.dtype in (dtypes.uint8, dtypes.uint16, dtypes.uint32):
        return ops.cast(ops.cast(x, dtypes.int64), value.dtype)
    return None


@rule(ops.accumulate)
def _accumulate_in_a_loop(value: Value, _: IsPrivate) -> Value | None:
    if (combiner := value.attrs["combiner"]) == "add":
        return None
    lines, combine = ops.move_axis(value.args[0], value.attrs["axis"], 0), getattr(ops, combiner)
    start = ops.full(lines.shape[1:], ops.identity(combiner, value.dtype), value.dtype)
    return ops.move_axis(ops.trace_scan(lambda a, b: [combine(a, b)] * 2, [start], [lines])[1], 0, value.attrs["axis"])


@rule(ops.not_equal, ops.trunc, ops.erfc, ops.expm1, ops.log1p, ops.atan2)
def _by_formula(value: Value, _: IsPrivate) -> Value:
    x, y = value.args[0], value.args[-1]
    match value.op:
        case ops.not_equal:
            return ~ops.equal(x, y)
        case ops.trunc:
            return ops.where(x < 0, ops.ceil(x), ops.floor(x))
        case ops.erfc:
            return 1 - ops.erf(x)
        case ops.expm1:
            return ops.where(ops.absolute(x) < 1, ops.tanh(x * 0.5) * (ops.exp(x) + 1), ops.exp(x) - 1)
        case ops.log1p:
            return ops.where(ops.absolute(x) < 0.5, ops.atanh(x / (x + 2)) * 2, ops.log(x + 1))
    angle = ops.where(ops.equal(x, 0) & ops.equal(y, 0), 0, ops.atan(x / y))
    return ops.where(y < 0, angle + ops.where(x < 0, ops.scalar(-math.pi, x.dtype), math.pi), angle)


RULES = (_pad_first, _inline, _bools_as_numbers, _wrap_around, _accumulate_in_a_loop, _by_formula)
