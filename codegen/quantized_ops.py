"""The kernel operators of quantised graphs. Like those of `kernel_ops`, they are never exported."""

import numpy as np

from mindcc.codegen.multipliers import Multiplier
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.operator import Primitive, bind
from mindcc.ir.ops.movement import broadcast_shapes
from mindcc.ir.value import Type, Value

WORD_NIBBLES = 8


@ops.Elementwise
def lone_product(a: Value, b: Value) -> Value:
    """A product that is rounded before anything is added to it, so that targets with and without FMA agree."""
    shape = broadcast_shapes(a.shape, b.shape)
    return bind(lone_product, Type(a.dtype, shape), *(ops.with_rank(x, len(shape)) if x.rank else x for x in (a, b)))


lone_product.evaluation(np.multiply)


@ops.Elementwise
def saturate(x: Value, dtype: DType) -> Value:
    """The 8-bit integer nearest to a float32. Ties go to even, and NaN to the lowest."""
    return bind(saturate, Type(dtype, x.shape), x, dtype=dtype)


@saturate.evaluation
def _(x: Array, dtype: DType) -> Array:
    low, high = dtypes.extremes(dtype)
    return np.asarray(np.minimum(np.fmax(np.rint(x), low), high))


@Primitive
def widened(weights: Value) -> Value:
    """Narrow constant weights as the float32 right-hand side of a product, which widens them as it loads."""
    return Value(widened, Type(dtypes.float32, weights.shape), (weights,))


@Primitive
def integer_contract(
    a: Value, panels: Value, bias: Value, *order: Value, columns: int, dtype: DType, multiplier: Multiplier, risky: int
) -> Value:
    """Levels [*rows, groups, *depth] times int8 weights, plus `bias`, give [*rows, groups * columns].

    `panels` is words [*ones, groups, panels, steps, width], and `bias` [groups, panels * width]. Each step takes four
    levels. The last `risky` steps in the `order` [groups, panels, steps] may pass the target's limit for a pair.
    """
    *rows, groups = a.shape[: panels.rank - 3]
    settings = {"columns": columns, "dtype": dtype, "multiplier": multiplier, "risky": risky}
    return bind(integer_contract, Type(dtype, (*rows, groups * columns)), a, panels, bias, *order, **settings)


@Primitive
def nibble_contract(a: Value, words: Value, scales: Value, *, columns: dims.Dim, rounds: bool) -> Value:
    """[*rows, depth] times 4-bit weights [*ones, panels, depth / 8, width] with `scales` [panels, blocks, width].

    A word holds the weights of eight successive depths from its low end on: seven plus 8, and the last with its sign.
    If it `rounds` `a` as `round_blocks` does, all are plus 8, and the first four are the low halves of the bytes.
    """
    type = Type(dtypes.float32, (*a.shape[:-1], columns))
    return bind(nibble_contract, type, a, words, scales, columns=columns, rounds=rounds)
