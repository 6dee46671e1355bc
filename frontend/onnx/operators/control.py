"""If, Loop and Scan."""

from collections.abc import Sequence

from mindcc.frontend.onnx.operators.arguments import Ints, Subgraph, UnknownError, folded, read_size, unknown
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ModelError, ShapeError, UnsupportedError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value, next_serial

_ENDLESS = 2**31 - 1  # from this count on, an exporter means "no limit"


@translates("If")
def branch(condition: Value, *, then_branch: Subgraph, else_branch: Subgraph) -> Sequence[Value]:
    condition = _truth(condition)
    if condition.data is not None:
        return (then_branch if condition.data else else_branch).run()
    since = next_serial()
    if_true, if_false = then_branch.run(), else_branch.run()
    try:
        return ops.trace_cond(condition, if_true, if_false, since)
    except ShapeError as error:
        raise UnknownError(f"{error} So the condition decides a shape. {unknown(condition)}") from None


@translates("Loop")
def loop(
    count: Value | None = None, condition: Value | None = None, *initial: Value, body: Subgraph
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
    def __init__(self, body: Subgraph, count: Value | None, condition: Value | None, initial: Sequence[Value]) -> None:
        self.body, self.count, self.condition, self.initial = body, count, condition, initial

    def turn(self, at: Value, *carried: Value) -> list[Value]:
        """Whether to go on, the new carried values, and those to stack."""
        again, *rest = self.body.run(at, ops.constant(True), *carried)
        return [_truth(again) if self.condition else ops.constant(True), *rest]

    def rolled(self) -> Sequence[Value]:
        start, kept = ops.scalar(0, dtypes.int64), len(self.initial)
        again, *example = self.turn(*(ops.parameter(x.type) for x in (start, *self.initial)))
        begins, limit = self.condition or ops.constant(True), self.limit()
        if limit is not None and all(x.data is not None and x.data for x in (begins, again)):

            def counted(*values: Value) -> list[Value]:
                return self.turn(values[-1], *values[:-1])[1:]

            return ops.trace_scan(counted, self.initial, [ops.iota(length=limit)])
        if example[kept:] and limit is None:
            if self.count and not self.count.is_constant:
                raise UnknownError(f"Its count is the length of the values that it stacks. {unknown(self.count)}")
            raise UnsupportedError("It stacks values for as long as the data say, with no bound. Give it a count.")
        stacks = [ops.full((limit or 0, *x.shape), 0, x.dtype) for x in example[kept:]] if limit is not None else []

        def step(_: Value, at: Value, *values: Value) -> list[Value]:
            again, *results = self.turn(at, *values[:kept])
            pairs = zip(values[kept:], results[kept:], strict=True)
            filled = [ops.scatter(stack, ops.with_rank(at, stack.rank), ops.expand_dims(x, 0), 0) for stack, x in pairs]
            return [self.goes_on(again, at + 1), at + 1, *results[:kept], *filled]

        _, turns, *final = ops.trace_while(step, [self.goes_on(begins, start), start, *self.initial, *stacks])
        length = ops.measure(turns, limit) if limit is not None and stacks else 0
        return [*final[:kept], *(ops.narrow(stack, 0, 0, length) for stack in final[kept:])]

    def unrolled(self) -> Sequence[Value] | None:
        again, carried = self.condition or ops.constant(True), list(self.initial)
        turns: list[list[Value]] = []
        while (holds := self.goes_on(again, ops.scalar(len(turns), dtypes.int64)).data) is not None and holds:
            again, *results = self.turn(ops.scalar(len(turns), dtypes.int64), *carried)
            carried = results[: len(carried)]
            turns.append(results[len(carried) :])
        stacks = [ops.stack(parts, 0) for parts in zip(*turns, strict=True)]
        return None if holds is None or 1 + len(carried) + len(stacks) < self.body.output_count else carried + stacks

    def goes_on(self, condition: Value, at: Value) -> Value:
        return condition & (at < self.count) if self.count else condition

    def limit(self) -> Dim | None:
        try:
            count = dims.maximum(read_size(self.count), 0) if self.count else _ENDLESS
        except UnknownError:
            return None
        return count if dims.upper(count) < _ENDLESS else None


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
    results = ops.trace_scan(body.run, operands[:kept], sequences)
    ways = _ways(scan_output_axes, scan_output_directions, len(results) - kept)
    stacks = (ops.move_axis(_turned(x, back), 0, axis) for x, (axis, back) in zip(results[kept:], ways, strict=True))
    return [*results[:kept], *stacks]


def _ways(axes: Ints, directions: Ints, count: int) -> list[tuple[int, int]]:
    for entries in filter(None, (axes, directions)):
        check_length("The axes and directions of a scan", entries, count)
    return list(zip(axes or (0,) * count, directions or (0,) * count, strict=True))


def _turned(x: Value, backward: int) -> Value:
    return ops.flip(x, 0) if backward else x


def _truth(condition: Value) -> Value:
    check_dtype("A condition", [dtypes.bool_], condition)
    return ops.reshape(condition, ())
