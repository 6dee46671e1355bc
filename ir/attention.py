"""Recognises `softmax(f(q @ k)) @ v`, however a model spells it. `f` is any chain of scales, masks and biases."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from itertools import pairwise
from typing import TypeVar

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.extents import lies_within
from mindcc.ir.operator import Composite, View
from mindcc.ir.value import OPERATORS, Value

Term = TypeVar("Term")

_MOST_STEPS, _DEEPEST_MASK = 10, 4
_EXACT = 2**24 - 1  # a float32 that is compared with such a number decides as the integer would
_COMPARISONS = (ops.less, ops.less_equal, ops.equal, ops.not_equal)


@dataclass(frozen=True)
class Step:
    """An elementwise operator. Operand 0 is the product, n the result of the nth step, and -n the nth other tensor."""

    op: str
    dtype: str
    operands: tuple[int, ...]


def run_steps(
    steps: Sequence[Step], product: Term, others: Sequence[Term], apply: Callable[[Step, list[Term]], Term]
) -> Term:
    results = [product]
    for step in steps:
        results.append(apply(step, [results[at] if at >= 0 else others[-1 - at] for at in step.operands]))
    return results[-1]


def slope_steps(steps: Sequence[Step]) -> tuple[Step, ...] | None:
    """Steps that multiply by the slope of `steps`, if that is the same for all scores. They take 0 as a first other."""
    found: list[Step] = []
    places, follows = [0], {0}
    for number, (op, dtype, operands) in enumerate(map(astuple, steps), 1):
        moved = [places[at] if at >= 0 else at - 1 for at in operands]
        position = next((position for position, at in enumerate(operands) if at in follows), None)
        if position is not None:
            follows.add(number)
            if op == "add" or (op, position) == ("subtract", 0):
                places.append(moved[position])
                continue
            if op == "where":
                moved[3 - position] = -1
            elif op != "multiply" and (op, position) != ("divide", 0):
                return None
        found.append(Step(op, dtype, tuple(moved)))
        places.append(len(found))
    return (*found, Step("cast", "float32", (places[-1],)))


@dataclass
class Attention:
    """With `is_guarded`, a query that sees no key gives zeros. Each of `others` comes with the scores' shape."""

    result: Value
    product: Value
    is_guarded: bool
    between: list[Value] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    others: list[tuple[Value, Shape]] = field(default_factory=list)

    def operands(self, k: Value | None = None) -> list[Value]:
        """q, k and v, each with the whole batch."""
        pairs = (self.product.args[0], self.product), (k or self.product.args[1], self.product)
        return [self.batched(x, like.shape) for x, like in (*pairs, (self.result.args[1], self.result))]

    def turned_others(self, turn: Callable[[Value], Value]) -> list[Value]:
        """Each as [*batch, keys, queries], where those two may have the length 1. `turn` swaps them."""
        return [self.batched(turn(x), shape) if x.rank else x for x, shape in self.others]

    def batched(self, x: Value, shape: Shape) -> Value:
        return ops.reshape(ops.broadcast(x, (*shape[:-2], *x.shape[-2:])), (*self.result.shape[:-2], *x.shape[-2:]))

    def add_step(self, value: Value, operands: Sequence[int]) -> int:
        self.steps.append(Step(value.op.name, value.dtype.name, tuple(operands)))
        return len(self.steps)

    def add_other(self, x: Value, shape: Shape) -> int:
        """A mask that is made of a vector for the queries and one for the keys is never stored."""
        if x.rank and (operands := _parts_of_mask(mask := _unrepeated(x), _DEEPEST_MASK)):
            return self.add_step(mask, [self.add_other(operand, shape) for operand in operands])
        self.others.append((x, shape))
        return -len(self.others)


def attention_of(value: Value, is_private: Callable[[Value], bool]) -> Attention | None:
    """The attention that ends with the product `value`, if nothing else needs its scores."""
    if value.op is not ops.matmul or value.dtype != dtypes.float32 or value.args[0].shape[:-1] != value.shape[:-1]:
        return None
    weights, between, is_guarded = value.args[0], [], False
    while weights.op is not ops.softmax:
        between.append(weights)
        if not is_private(weights):
            return None
        if guarded := _guarded(weights):
            weights, is_guarded = guarded, True
        elif _regroups(weights) or (weights.op is ops.cast and weights.args[0].dtype in dtypes.FLOATS):
            weights = weights.args[0]
        else:
            return None
    if weights.attrs["axis"] % weights.rank != weights.rank - 1 or not (is_guarded or is_private(weights)):
        return None
    if not (path := _path_from_product(weights.args[0], is_private, _MOST_STEPS)):
        return None
    found, latest = Attention(value, path[0], is_guarded, [*path, weights, *between]), 0
    for before, x in pairwise(path):
        if not _regroups(x):
            latest = found.add_step(x, [latest if arg is before else found.add_other(arg, x.shape) for arg in x.args])
    return found if all(isinstance(x.shape[-1], int) for x in (path[0].args[0], value)) else None


def _guarded(weights: Value) -> Value | None:
    """x, if it is `where(x != x, 0, x)`."""
    match weights:
        case Value(ops.where, (Value(ops.not_equal, (a, b)), zero, x)) if a is b is x and zero.data is not None:
            return None if zero.data.any() or x.op is not ops.softmax else x
    return None


def _regroups(value: Value) -> bool:
    return value.op is ops.reshape and value.shape[-2:] == value.args[0].shape[-2:]


def _path_from_product(x: Value, is_private: Callable[[Value], bool], room: int) -> list[Value] | None:
    """The values that lead from a float32 product to `x`, element for element."""
    if x.dtype not in (dtypes.float32, *dtypes.HALVES) or not is_private(x):
        return None
    if x.op is ops.matmul:
        return [x] if x.dtype == dtypes.float32 else None
    if room and (_is_plain(x) or _regroups(x)):
        for arg in (arg for arg in x.args if arg.size == x.size and x.args.count(arg) == 1):
            if path := _path_from_product(arg, is_private, room - 1):
                return [*path, x]
    return None


def _is_plain(x: Value) -> bool:
    return isinstance(x.op, ops.Elementwise) and (x.op is ops.cast or not x.attrs)


def _is_matrix(x: Value) -> bool:
    return x.rank > 1 and 1 not in x.shape[-2:]


def _parts_of_mask(x: Value, depth: int) -> Sequence[Value] | None:
    """The operands of a matrix that follows from vectors in a few steps, which vectors of floats can take."""
    if not (depth and _is_matrix(x) and _is_plain(x) and x.dtype in (dtypes.bool_, dtypes.float32)):
        return None
    operands = [_unrepeated(arg) for arg in x.args]
    if x.op in _COMPARISONS and operands[0].dtype in dtypes.INTEGERS and not any(map(_is_matrix, operands)):
        is_exact = any(lies_within(arg, -_EXACT, _EXACT) for arg in operands)
        return [ops.cast(arg, dtypes.float32) for arg in operands] if is_exact else None
    are_vectors = (not _is_matrix(arg) or _parts_of_mask(arg, depth - 1) for arg in operands)
    return (
        operands if all(arg.dtype in (dtypes.bool_, dtypes.float32) for arg in operands) and all(are_vectors) else None
    )


def _unrepeated(x: Value) -> Value:
    """An operand, in which broadcasting and new leading axes have gone to the operands of an elementwise value."""
    if x.op is ops.broadcast:
        return _unrepeated(x.args[0])
    source = x.args[0] if isinstance(x.op, View) else x
    if x.op is ops.reshape and _is_plain(source) and x.shape == (1,) * (x.rank - source.rank) + source.shape:
        return source.with_args([ops.with_rank(arg, x.rank) if arg.rank else arg for arg in source.args])
    return x


@Composite
def attention_gradients(
    q: Value, k: Value, v: Value, result: Value, grad: Value, *others: Value, steps: tuple[Step, ...]
) -> Value:
    """Those of q, of the transposed k and of v, one below the other. The `others` are turned."""

    def apply(step: Step, args: list[Value]) -> Value:
        return ops.cast(args[0], np.dtype(step.dtype)) if step.op == "cast" else OPERATORS[step.op](*args)

    def turned(x: Value) -> Value:
        return ops.swap_axes(x, -1, -2) if x.rank else x

    operands = [*map(turned, others)]
    weights = ops.softmax(run_steps(steps, q @ k, operands, apply), axis=q.rank - 1)
    of_scores = weights * (grad @ turned(v) - ops.reduce(grad * result, "add", -1))
    of_product = run_steps(slope_steps(steps) or (), of_scores, [ops.scalar(0, q.dtype), *operands], apply)
    return ops.concat(of_product @ turned(k), turned(of_product) @ q, turned(weights) @ grad, axis=q.rank - 2)
