"""Writing through a view."""

from collections.abc import Callable

from mindcc.ir import ops
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.value import Value


def written_through(whole: Value, selection: Callable[[Value], Value], part: Value) -> Value:
    """`whole`, with `part` in place of the elements that `selection` picks by moving them only."""
    source = ops.parameter(whole.type)
    steps = [selection(source)]
    while _can_be_undone(steps[0]):
        steps.insert(0, steps[0].args[0])
    if steps[0] is source:
        return _undone(whole, steps[1:], part)
    places = selection(ops.reshape(ops.iota(length=whole.size), whole.shape))
    return ops.reshape(ops.scatter(flatten(whole), flatten(places), flatten(part), axis=0), whole.shape)


def _can_be_undone(step: Value) -> bool:
    if step.op is ops.section:
        return set(step.attrs["steps"]) == {1} and step.size != 0
    return step.op in (ops.reshape, ops.transpose)


def _undone(old: Value, steps: list[Value], part: Value) -> Value:
    if not steps:
        return part
    step = steps[0]
    new = _undone(step.with_args([old]), steps[1:], part)
    if step.op is ops.reshape:
        return ops.reshape(new, old.shape)
    if step.op is ops.transpose:
        return ops.transpose(new, [step.attrs["axes"].index(axis) for axis in range(old.rank)])
    starts = step.attrs["starts"]
    for axis in reversed(range(old.rank)):
        band = ops.section(
            old, (*starts[:axis], *[0] * (old.rank - axis)), [1] * old.rank, new.shape[:axis] + old.shape[axis:]
        )
        stop = starts[axis] + new.shape[axis]
        before, after = ops.narrow(band, axis, 0, starts[axis]), ops.narrow(band, axis, stop, old.shape[axis] - stop)
        new = ops.concat(before, new, after, axis=axis)
    return new
