"""No level stands for NaN or infinity. A tensor on its way to levels is checked, where that costs least.

What follows from levels by plain arithmetic is finite, so most models have only their inputs checked.
"""

import math

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.graph import walk
from mindcc.ir.operator import View, compact
from mindcc.ir.ops.layers import at_least, at_most
from mindcc.ir.value import Value

_NAN = Fault("value", "A quantised layer meets NaN, which no level stands for. Replace it, or run the float model.")
_NOT_FINITE = Fault(
    "value", "A quantised layer meets NaN or infinity, which no level stands for. Replace it, or run the float model."
)
_HUGE = 1e30  # a constant beyond it, such as a mask's, may well overflow
_PARTS, _FEWEST_FOR_PARTS = 16, 1 << 15  # so that threads can share a large check

_KEEP_FINITE = {
    *(ops.add, ops.subtract, ops.multiply, ops.negative, ops.absolute, ops.maximum, ops.minimum, ops.where),
    *(ops.relu, at_least, at_most, ops.gelu, ops.silu, ops.softplus, ops.sigmoid, ops.tanh, ops.erf, ops.sin, ops.cos),
    *(ops.softmax, ops.log_softmax, ops.standardize, ops.pool, ops.reduce, ops.matmul, ops.conv, ops.conv_input_grad),
    *(ops.concat, ops.pad, ops.gather, ops.dimension, ops.dequantize, ops.widen_half, ops.provided),
}


def finite(x: Value) -> Value:
    """`x`, or a fault if it holds NaN or infinity. So does the input of a float layer that leads to it."""
    doubts = _doubts(x)
    for source in [x] if doubts is None else doubts:
        x = ops.checked(x, ops.equal(ops.sum(zero_or_nan(_in_parts(_source(source)))), 0), _NOT_FINITE)
    return x


def without_nan(x: Value) -> Value:
    """`x`, or a fault if it holds NaN."""
    if _doubts(x) == ():
        return x
    peak = ops.combine(ops.combine(_in_parts(_source(x)), "maximum", -1), "maximum")
    return ops.checked(x, ops.equal(peak, peak), _NAN)


def refusing_nan(levels: Value) -> Value:
    """A `quantize` that a file holds, with the check that it may lack. A scale that follows the data passes NaN on."""
    x, scale, zero = levels.args
    if _is_checked(x) or not scale.is_constant or follows_cache(x):
        return levels
    return ops.quantize(without_nan(x), scale, zero)


def zero_or_nan(x: Value) -> Value:
    """For each row, whether it is finite."""
    return ops.reduce(x * 0, "add", -1)


def follows_cache(x: Value) -> bool:
    """A fault must come before any write of state. One that depends on `x` would have a cache copied in each call."""
    return any(value.op is ops.scatter and value.args[0].op is ops.parameter for value in walk([x]))


def _doubts(x: Value) -> tuple[Value, ...] | None:
    """The inputs of layers, such that `x` is finite if they are. None if only `x` itself can tell."""
    found: dict[Value, tuple[Value, ...] | None] = {}
    for value in walk([x], stop=lambda value: not _keeps_finite(value)):
        if value.dtype not in dtypes.FLOATS or _is_moderate(value):
            found[value] = ()
        elif not _keeps_finite(value):
            found[value] = None
        elif value.op in (ops.conv, ops.matmul) and found[value.args[0]] is None and _is_moderate(value.args[1]):
            found[value] = value.args[:1]
        elif any(found[arg] is None or (found[arg] and value.op is ops.where) for arg in value.args):
            found[value] = None  # a `where` may drop just what is not finite
        else:
            found[value] = tuple(dict.fromkeys(doubt for arg in value.args for doubt in found[arg] or ()))
    return found[x]


def _keeps_finite(value: Value) -> bool:
    """Whether it is a float that is finite if its arguments are, short of an overflow."""
    if value.dtype not in dtypes.FLOATS:
        return False
    if value.op is ops.cast:
        return value.dtype != dtypes.float16 and value.args[0].dtype != dtypes.float64
    if value.op is ops.divide:
        return _is_factor(value.args[1])
    return isinstance(value.op, View) or (value.op in _KEEP_FINITE and value.attrs.get("epsilon") != 0)


def _source(x: Value) -> Value:
    """What `x` merely moves, shifts or scales, and so need not be stored for its check."""
    while True:
        is_shift = x.op in (ops.add, ops.subtract) and _is_moderate(x.args[1])
        is_scaling = x.op in (ops.multiply, ops.divide) and _is_factor(x.args[1])
        if not (is_shift or is_scaling or x.op in (ops.transpose, ops.reshape)):
            return x
        x = x.args[0]


def _in_parts(x: Value) -> Value:
    known = math.prod(size for size in x.shape if isinstance(size, int))
    parts = math.gcd(known, _PARTS) if known >= _FEWEST_FOR_PARTS else 1
    return ops.reshape(ops.widen(x), (parts, x.size // parts))


def _is_checked(x: Value) -> bool:
    fault = x.args[0].attrs.get("fault") if x.op is ops.provided else None
    return fault is not None and fault.message in (_NAN.message, _NOT_FINITE.message)


def _is_moderate(x: Value) -> bool:
    return x.data is not None and float(np.abs(compact(x.data)).max(initial=0)) < _HUGE


def _is_factor(x: Value) -> bool:
    return _is_moderate(x) and x.data is not None and float(np.abs(compact(x.data)).min(initial=1)) > 1 / _HUGE
