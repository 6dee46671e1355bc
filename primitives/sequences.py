"""Python's tuples, ranges, `is` and f-strings. They stay in a file when they involve sizes that were open on export."""

from collections.abc import Iterable, Sequence
from functools import reduce

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault
from mindcc.ir.formulas.checks import check_positive
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand, Operands, to_host, to_value
from mindcc.primitives.data import Datum
from mindcc.primitives.promotion import Number
from mindcc.primitives.scalars import compute
from mindcc.primitives.table import translates

_RANGE = "<range>"


@translates("make_range")
def _range(first: Operand, stop: Operand | None = None, step: int = 1) -> tuple[Datum, ...]:
    """It can be looped over, indexed and asked for its length."""
    # Its length may be open, so it is kept as a marked tuple of start, step and length. No other operator takes that.
    start, stop = (0, first) if stop is None else (first, stop)
    check_positive("The size of the step of a range", abs(step))
    start, stop = (to_host(as_int64(to_value(end))) for end in (start, stop))
    span = compute(ops.subtract, *((stop, start) if step > 0 else (start, stop)))
    return _RANGE, start, step, compute(lambda x: ops.maximum(x + (abs(step) - 1), 0) / abs(step), span)


def is_range(sequence: Sequence[object]) -> bool:
    return len(sequence) == 4 and isinstance(sequence[0], str) and sequence[0] == _RANGE


def range_element(start: Value, step: Value, length: Value, index: Value) -> Operand:
    """Like an index into a tuple, `index` counts from the end if negative."""
    start, step, length, index = map(as_int64, (start, step, length, index))
    index = ops.checked(index, (index >= -length) & (index < length), Fault("index", "An index lies outside a range."))
    index = ops.maximum(ops.minimum(ops.where(index < 0, index + length, index), length - 1), 0)
    if isinstance(count := to_host(length), Dim) and isinstance(to_host(index), Value):
        # As a size it has bounds, which can show that `x[i:i + 1]` has the same length in every turn.
        index = ops.scalar(ops.measure(index, dims.maximum(count - 1, 0)), dtypes.int64)
    return to_host(start + index * step)


@translates("sequence_len")
def _length(sequence: tuple[Datum, ...]) -> Datum:
    return sequence[-1] if is_range(sequence) else len(sequence)


@translates("TupleToList", "ListToTuple")
def _same(sequence: tuple[Datum, ...]) -> tuple[Datum, ...]:
    return sequence


@translates("shape_mul")
def _product(sequence: Operands) -> Operand:
    return reduce(lambda x, y: compute(ops.multiply, x, y), sequence or (1,))


@translates("InSequence")
def _contains(x: Operand, sequence: Operands) -> Operand:
    return _any(compute(ops.equal, x, entry) for entry in sequence)


@translates("tuple_equal", "list_equal")
def _equal(x: Operands, y: Operands) -> Operand:
    if len(x) != len(y):
        return False
    differences = (compute(ops.not_equal, a, b) for a, b in zip(x, y, strict=True))
    return compute(ops.equal, _any(differences), False)


def _any(conditions: Iterable[Operand]) -> Operand:
    undecided = [condition for condition in conditions if condition is not False]
    if not undecided or any(condition is True for condition in undecided):
        return bool(undecided)
    return reduce(ops.bitwise_or, map(to_value, undecided))


@translates("is_")
def _is(x: Datum, y: bool | None) -> Operand:
    """The second operand is True, False or None."""
    if y is not None and isinstance(x, Value) and x.dtype == dtypes.bool_:
        return compute(ops.equal, x, y)
    return x is y


@translates("is_not")
def _is_not(x: Datum, y: bool | None) -> Operand:
    """The second operand is True, False or None."""
    return compute(ops.equal, _is(x, y), False)


@translates("JoinedStr")
def _join(*parts: Datum) -> str:
    """A part that is known only at run time is shown as `?`."""
    return "".join(str(part)[:200] if isinstance(part, str | Number | None) else "?" for part in parts[:100])
