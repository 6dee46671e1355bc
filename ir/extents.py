"""What can be told of an integer tensor's elements without running it. It spares a check wherever that cannot fail."""

from functools import reduce

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.operator import View, compact
from mindcc.ir.ops.layers import at_least, at_most
from mindcc.ir.value import Value

_DEEPEST = 10


def lies_within(x: Value, least: Dim, greatest: Dim) -> bool:
    low, high = extent(x)
    return x.size == 0 or (dims.surely_at_most(least, low) and dims.surely_at_most(high, greatest))


def extent(x: Value, depth: int = _DEEPEST) -> tuple[Dim, Dim]:
    """No element of `x` lies below the first, or above the second."""
    least, greatest = map(int, dtypes.extremes(x.dtype))
    found = _from_operands(x, depth - 1) if depth else None
    is_unwrapped = found is not None and least <= dims.bounds(found[0])[0] and dims.upper(found[1]) <= greatest
    return found if found and is_unwrapped else (least, greatest)


def _from_operands(x: Value, depth: int) -> tuple[Dim, Dim] | None:
    op, args = x.op, x.args
    if x.data is not None:
        return (int(compact(x.data).min()), int(compact(x.data).max())) if x.size else None
    if op in (ops.iota, ops.argsort):
        return 0, x.shape[x.attrs.get("axis", 0)] - 1
    if op is ops.dimension:
        return x.attrs["size"], x.attrs["size"]
    if op is ops.provided:
        return extent(args[1], depth)
    if isinstance(op, View) or (op is ops.cast and args[0].dtype not in dtypes.FLOATS):
        return extent(args[0], depth)
    if op is ops.reduce and x.attrs["combiner"] in ("minimum", "maximum"):
        return extent(args[0], depth) if all(dims.bounds(args[0].shape[at])[0] for at in x.attrs["axes"]) else None
    if op is ops.reduce and x.attrs["combiner"] == "add":
        count = dims.product(args[0].shape[at] for at in x.attrs["axes"])
        low, high = extent(args[0], depth)
        return count * low, count * high
    if op in (at_least, at_most):
        return extent(op.function(*args), depth)
    if op not in (ops.add, ops.subtract, ops.minimum, ops.maximum, ops.where):
        return None
    lows, highs = zip(*(extent(arg, depth) for arg in args[-2:]), strict=True)
    if op in (ops.add, ops.subtract):
        return (sum(lows), sum(highs)) if op is ops.add else (lows[0] - highs[1], highs[0] - lows[1])
    lowest = dims.maximum if op is ops.maximum else dims.minimum
    highest = dims.minimum if op is ops.minimum else dims.maximum
    return reduce(lowest, lows), reduce(highest, highs)
