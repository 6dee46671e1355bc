"""Finds the composites that exporters spell out, since kernels, chains and derivatives know only the composites.

Half floats round after each step, where a composite would round once. So they count only where `widening` lifts them.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.ops.layers import GELU_CUBIC, GELU_SCALE
from mindcc.ir.rewrite import Rule, rewrite
from mindcc.ir.value import Value

Polynomial: TypeAlias = dict[tuple[int, ...], float]
"""The coefficient of each product of unknowns, which are listed by number in rising order."""

_DEPTH = 5  # of the arithmetic around an `erf` or a `tanh`, and of that within it
_DIGITS = 1e-5  # exporters write the constants of GELU with six digits or more
_ARITHMETIC = (ops.add, ops.multiply, ops.divide)
_GELU_ARGUMENTS: dict[object, Polynomial] = {
    ops.erf: {(0,): math.sqrt(0.5)},
    ops.tanh: {(0,): GELU_SCALE / 2, (0, 0, 0): GELU_SCALE / 2 * GELU_CUBIC},
}


def recognise(graph: Graph) -> Graph:
    """An equal graph with layer norms, GELUs and softmaxes as one node each."""
    if not _spells_any(graph):
        return graph
    return rewrite(graph, [Rule(lambda value, _: composite_for(value), (ops.multiply, ops.divide))])


def composite_for(value: Value) -> Value | None:
    """The composite whose formula ends with `value`."""
    if value.op not in (ops.multiply, ops.divide) or value.dtype not in (dtypes.float32, dtypes.float64):
        return None
    quotient = _quotient(value)
    found = (quotient and (_standardize(*quotient) or softmax_of(*quotient))) or _gelu(value)
    return found if found and found.type == value.type else None


def _spells_any(graph: Graph) -> bool:
    return any(composite_for(value) or any(map(_spells_any, subgraphs(value))) for value in graph.values)


def _standardize(centred: Value, deviation: Value) -> Value | None:
    """(x - mean(x)) / sqrt(mean((x - mean(x)) ** 2) + epsilon)"""
    match centred, deviation:
        case Value(ops.subtract), Value(ops.sqrt, (Value(ops.add, addends),)):
            variance, epsilon = sorted(addends, key=lambda addend: addend.is_constant)
        case _:
            return None
    x, mean = centred.args
    match _mean_of(mean), _mean_of(variance), _number(epsilon):
        case (averaged, axes), (Value(ops.multiply, factors), same_axes), float() as number:
            is_square = all(_is_same(factor, centred) for factor in factors)
            if averaged is x and axes == same_axes and is_square:
                return ops.standardize(x, axes=axes, epsilon=number)
    return None


def softmax_of(weights: Value, total: Value) -> Value | None:
    """The softmax that `weights / total` is, if that reads exp(x - max(x)) / sum(exp(x - max(x)))."""
    match weights, total:
        case Value(ops.exp, (Value(ops.subtract, (x, Value(ops.reduce) as peak)),)), Value(ops.reduce, (summed,)):
            is_sum = total.attrs["combiner"] == "add" and _is_same(summed, weights)
            is_peak = peak.attrs["combiner"] == "maximum" and peak.args[0] is x
            if is_sum and is_peak and peak.attrs["axes"] == total.attrs["axes"] and len(peak.attrs["axes"]) == 1:
                return ops.softmax(x, axis=peak.attrs["axes"][0])
    return None


def _gelu(value: Value) -> Value | None:
    """x / 2 + x / 2 * gate(p(x)), with the factors in any order."""
    operands = list(dict.fromkeys(_operands(value, 3)))
    for gate in (gate for gate in _operands(value, _DEPTH) if gate.op in _GELU_ARGUMENTS):
        for x in operands:
            is_gated = _is_about(_polynomial(value, (x, gate), _DEPTH), {(0,): 0.5, (0, 1): 0.5})
            if is_gated and _is_about(_polynomial(gate.args[0], (x,), _DEPTH), _GELU_ARGUMENTS[gate.op]):
                return ops.gelu(x, approximate=gate.op is ops.tanh)
    return None


def _quotient(value: Value) -> tuple[Value, Value] | None:
    """`a / b` or `a * (1 / b)`."""
    if value.op is ops.divide:
        return value.args[0], value.args[1]
    for a, other in (value.args, value.args[::-1]):
        if other.op is ops.divide and _number(other.args[0]) == 1:
            return a, other.args[1]
    return None


def _mean_of(value: Value) -> tuple[Value, tuple[int, ...]] | None:
    """What `value` averages, and over which axes, which it must keep."""
    match value:
        case Value(ops.divide, (Value(ops.reduce, (x,)) as total, count)) if total.attrs["combiner"] == "add":
            axes = total.attrs["axes"]
            divisor = count.attrs["size"] if count.op is ops.dimension else _number(count)
            if value.shape == total.shape and divisor == dims.product(x.shape[axis] for axis in axes):
                return x, axes
    return None


def _is_same(a: Value, b: Value, depth: int = _DEPTH) -> bool:
    """Whether they are one value, or computed alike: exporters repeat themselves."""
    if a is b or a.is_constant or a.op is ops.parameter or not depth:
        return a is b or (a.type == b.type and _number(a) is not None and _number(a) == _number(b))
    is_alike = (a.op, a.attrs, len(a.args)) == (b.op, b.attrs, len(b.args))
    return is_alike and all(_is_same(x, y, depth - 1) for x, y in zip(a.args, b.args, strict=True))


def _number(value: Value) -> float | None:
    return float(value.data.item()) if value.data is not None and value.data.size == 1 else None


def _operands(value: Value, depth: int) -> Iterator[Value]:
    for arg in value.args if depth and value.op in _ARITHMETIC else ():
        yield arg
        yield from _operands(arg, depth - 1)


def _polynomial(value: Value, unknowns: Sequence[Value], depth: int) -> Polynomial | None:
    if value in unknowns:
        return {(unknowns.index(value),): 1.0}
    if (number := _number(value)) is not None:
        return {(): number}
    if not depth or value.op not in _ARITHMETIC:
        return None
    left, right = (_polynomial(arg, unknowns, depth - 1) for arg in value.args)
    if value.op is ops.divide:
        right = {(): 1 / divisor} if (divisor := _number(value.args[1])) else None
    if left is None or right is None:
        return None
    if value.op is ops.add:
        terms = [*left.items(), *right.items()]
    else:
        terms = [(tuple(sorted(a + b)), i * j) for a, i in left.items() for b, j in right.items()]
    total: Polynomial = defaultdict(float)
    for product, coefficient in terms:
        total[product] += coefficient
    return total


def _is_about(found: Polynomial | None, wanted: Polynomial) -> bool:
    if found is None or found.keys() != wanted.keys():
        return False
    return all(math.isclose(found[product], wanted[product], rel_tol=_DIGITS) for product in wanted)
