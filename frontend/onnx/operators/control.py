"""If, Loop and Scan."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from mindcc.frontend.onnx.operators.arguments import Datum, Ints, Subgraph, Tensors, UnknownError, folded, unknown
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import conditionally
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Error, Fault, ModelError, OutOfRangeError, ShapeError, UndecidedError, UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.formulas.lengths import max_length, too_long
from mindcc.ir.graph import walk
from mindcc.ir.known_sizes import known_sizes
from mindcc.ir.operator import check_dtype
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Value, next_serial

_ENDLESS = 2**31 - 1  # from this count on, an exporter means "no limit"
_MOST_COUNTED_TURNS = 2**30


@translates("If")
def branch(condition: Value, *, then_branch: Subgraph, else_branch: Subgraph) -> Sequence[Value]:
    """A branch that does not fit the sizes is a fault if it is taken."""
    condition = _truth(condition)
    if condition.data is not None:
        return (then_branch if condition.data else else_branch).run()
    since = next_serial()
    match _tried(then_branch), _tried(else_branch):
        case Error() as misfit, Error():
            raise misfit
        case Error() as misfit, list(results):
            return [ops.checked(x, ~condition, Fault("size", str(misfit))) for x in results]
        case list(results), Error() as misfit:
            return [ops.checked(x, condition, Fault("size", str(misfit))) for x in results]
        case sides:
            return _either(condition, *sides, since)


def _tried(branch: Subgraph) -> Any:
    try:
        with conditionally():
            return _check_tensors(branch.run())
    except UndecidedError:
        raise
    except (ShapeError, OutOfRangeError) as error:
        return error


def _either(condition: Value, if_true: Sequence[Value], if_false: Sequence[Value], since: int) -> list[Value]:
    try:
        return ops.trace_cond(condition, if_true, if_false, since)
    except ShapeError as error:
        raise UnknownError(f"{error} So the condition decides a rank. {unknown(condition)}") from None


@translates("Loop")
def loop(
    count: Value | None = None, condition: Value | None = None, *initial: Datum, body: Subgraph
) -> Sequence[Value]:
    """A loop whose shapes change from turn to turn is unrolled, if its turns are known."""
    if count is None and condition is None:
        raise UnsupportedError("It has neither a count nor a condition, so it never ends.")
    if body.output_count <= len(initial):
        raise ModelError(f"Its body must give a condition and {len(initial)} values.")
    runner = _Loop(body, count and folded(as_int64(ops.reshape(count, ()))), condition and _truth(condition), initial)
    try:
        return runner.rolled()
    except (ShapeError, UnknownError) as error:
        if (results := runner.unrolled()) is not None:
            return results
        deciding = [x for x in (runner.count, runner.condition) if x and not x.is_constant]
        if not deciding or isinstance(error, UnknownError):
            raise
        raise UnknownError(f"{error} So the number of turns decides a shape. {unknown(*deciding)}") from None


class _Loop:
    def __init__(self, body: Subgraph, count: Value | None, condition: Value | None, initial: Sequence[Any]) -> None:
        self.body, self.count, self.condition, self.initial = body, count, condition, initial

    def turn(self, at: Value, *carried: Value) -> list[Value]:
        """Whether to go on, the new carried values, and those to stack."""
        again, *rest = self.body.run(at, ops.constant(True), *carried)
        return [_truth(again) if self.condition else ops.constant(True), *rest]

    def rolled(self) -> Sequence[Value]:
        _check_tensors(self.initial)
        start, kept = ops.scalar(0, dtypes.int64), len(self.initial)
        at, *carried = (ops.parameter(x.type) for x in (start, *self.initial))
        with conditionally():
            again, *example = self.turn(at, *carried)
        _check_tensors(example)
        ends, is_counted = _counted_ends(again, at, carried, example, self.initial)
        begins, limit = self.condition or ops.constant(True), self.limit(ends)
        is_counted &= self.count is None or known_sizes(self.count) is not None
        if limit is not None and is_counted and begins.data is not None and begins.data:

            def counted(*values: Value) -> list[Value]:
                return self.turn(values[-1], *values[:-1])[1:]

            return ops.trace_scan(counted, self.initial, [ops.iota(length=limit)])
        room = limit if limit is not None else max_length() if example[kept:] else 0
        stacks = [ops.full((room, *x.shape), 0, x.dtype) for x in example[kept:]]

        def step(_: Value, at: Value, *values: Value) -> list[Value]:
            again, *results = self.turn(at, *values[:kept])
            pairs = zip(values[kept:], results[kept:], strict=True)
            filled = [ops.scatter(stack, ops.with_rank(at, stack.rank), ops.expand_dims(x, 0), 0) for stack, x in pairs]
            following = ops.checked(at + 1, at < room, too_long()) if stacks and limit is None else at + 1
            return [self.goes_on(again, at + 1), following, *results[:kept], *filled]

        _, turns, *final = ops.trace_while(step, [self.goes_on(begins, start), start, *self.initial, *stacks])
        length = ops.measure(turns, room) if stacks else 0
        return [*final[:kept], *(ops.narrow(stack, 0, 0, length) for stack in final[kept:])]

    def unrolled(self) -> Sequence[Value] | None:
        again, carried = self.condition or ops.constant(True), list(self.initial)
        turns: list[list[Value]] = []
        while (holds := self.goes_on(again, ops.scalar(len(turns), dtypes.int64)).data) is not None and holds:
            again, *results = self.turn(ops.scalar(len(turns), dtypes.int64), *carried)
            carried = results[: len(carried)]
            turns.append(results[len(carried) :])
        stacks = [ops.stack(_check_tensors(parts), 0) for parts in zip(*turns, strict=True)]
        return None if holds is None or 1 + len(carried) + len(stacks) < self.body.output_count else carried + stacks

    def goes_on(self, condition: Value, at: Value) -> Value:
        return condition & (at < self.count) if self.count else condition

    def limit(self, ends: Sequence[Dim]) -> Dim | None:
        counts = [dims.maximum(count, 0) for count in (self.count and known_sizes(self.count)) or ()]
        limit = reduce(dims.minimum, [*counts, *ends] or [_ENDLESS])
        return limit if dims.upper(limit) < _ENDLESS else None


def _counted_ends(
    again: Value, at: Value, before: Sequence[Value], after: Sequence[Value], initial: Sequence[Value]
) -> tuple[list[Dim], bool]:
    """The turns after which a loop ends because a counter reaches a size, and whether nothing else can end it."""
    turn = dims.Position("turn", 0, _MOST_COUNTED_TURNS)
    known = {at: ops.dimension(size=turn.dim)}
    for old, new, first in zip(before, after, initial, strict=False):
        others = [arg for arg in new.args if arg is not old] if new.op is ops.add else []
        if new is old:
            known[old] = first
        elif len(others) == 1 and old.dtype in dtypes.INTEGERS and known_sizes(others[0]) == [1]:
            known[old] = first + ops.dimension(size=turn.dim, dtype=old.dtype)
    ends, is_counted = [], True
    for test in walk([again], stop=lambda value: value.op not in (ops.bitwise_and, ops.reshape)):
        if test.op in (ops.less, ops.less_equal):
            left, right = (known_sizes(x) for x in substitute(test.args, known))
            gap = right[0] - left[0] + turn.dim + (test.op is ops.less_equal) if left and right else turn.dim
            if turn not in dims.symbols(gap) and dims.upper(gap) < _MOST_COUNTED_TURNS:
                ends.append(dims.maximum(gap, 0) + 1)
                continue
        is_counted &= test.op in (ops.bitwise_and, ops.reshape) or bool(test.data is not None and test.data.all())
    return ends, is_counted


@translates("Scan")
def scan(
    *given: Value | None,
    body: Subgraph,
    num_scan_inputs: int,
    scan_input_axes: Ints = (),
    scan_input_directions: Ints = (),
    scan_output_axes: Ints = (),
    scan_output_directions: Ints = (),
    opset: int,
) -> Sequence[Value]:
    if opset < 9:
        raise UnsupportedError("Before opset 9, it runs over a batch. Export the model with a newer opset.")
    operands = [x for x in given if x]
    kept = len(operands) - num_scan_inputs
    if num_scan_inputs < 1 or not 0 <= kept <= body.output_count:
        raise ModelError(f"It cannot scan {num_scan_inputs} of its inputs, with {body.output_count} outputs.")
    ways = _ways(scan_input_axes, scan_input_directions, num_scan_inputs)
    sequences = [
        _turned(ops.move_axis(x, axis, 0), back) for x, (axis, back) in zip(operands[kept:], ways, strict=True)
    ]
    results = ops.trace_scan(lambda *values: _check_tensors(body.run(*values)), operands[:kept], sequences)
    ways = _ways(scan_output_axes, scan_output_directions, len(results) - kept)
    stacks = (ops.move_axis(_turned(x, back), 0, axis) for x, (axis, back) in zip(results[kept:], ways, strict=True))
    return [*results[:kept], *stacks]


def _ways(axes: Ints, directions: Ints, count: int) -> list[tuple[int, int]]:
    for entries in filter(None, (axes, directions)):
        check_length("The axes and directions of a scan", entries, count)
    return list(zip(axes or (0,) * count, directions or (0,) * count, strict=True))


def _check_tensors(data: Sequence[Any]) -> list[Value]:
    if any(isinstance(x, Tensors) for x in data):
        raise UnknownError("A sequence passes through it, so its condition or its turns must be known when compiling.")
    return list(data)


def _turned(x: Value, backward: int) -> Value:
    return ops.flip(x, 0) if backward else x


def _truth(condition: Value) -> Value:
    check_dtype("A condition", [dtypes.bool_], *_check_tensors([condition]))
    return ops.reshape(condition, ())
