"""Turns a graph's requirements into one more output: the number of the first that failed, or 0.

That is ordinary arithmetic, so no other pass and no kernel knows of faults. It runs first, since what it takes out
would stand in the way of the rules.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.value import Type, Value, origin

STATUS = Type(dtypes.int32, ())
_NONE = ops.constant(0, STATUS.dtype)


def with_status(graph: Graph, faults: Sequence[Fault], is_sticky: bool) -> Graph:
    """The status is the first output, if there are `faults`. A sticky one keeps the fault in its new first input."""
    if not (faults or _has_requirements(graph)):
        return graph
    graph, status = _Threader({fault: number for number, fault in enumerate(faults, 1)}).through(graph, _NONE)
    if not faults:
        return graph
    earlier = (ops.parameter(STATUS),) * is_sticky
    status = _first(earlier[0], status) if is_sticky else status
    return replace(graph, inputs=(*earlier, *graph.inputs), outputs=(status, *graph.outputs))


def may_never_end(value: Value) -> bool:
    return value.op is ops.while_loop or any(may_never_end(x) for body in subgraphs(value) for x in body.values)


class _Threader:
    def __init__(self, numbers: Mapping[Fault, int]) -> None:
        self.numbers = numbers

    def through(self, graph: Graph, status: Value) -> tuple[Graph, Value]:
        """`graph` without its requirements, and `status` after them."""
        new: dict[Value, Value] = {}
        for value in _loops_last(graph):
            args = [new[arg] for arg in value.args]
            with origin(value.origin):
                if value.op is ops.require:
                    status = _first(status, ops.where(args[0], _NONE, self.numbers[value.attrs["fault"]]))
                    new[value] = ops.constant(True)
                elif value.op is ops.provided:
                    new[value] = args[1]
                elif any(map(_has_requirements, subgraphs(value))) or (may_never_end(value) and status is not _NONE):
                    # After a fault, the values may be such that a `while` would never end. So it must know of one.
                    new[value] = self.control(value, args, status if may_never_end(value) else _NONE)
                    status = _first(status, ops.result(new[value], _slot(value)))
                elif value.op is ops.result and args[0].type != value.args[0].type:
                    index = value.attrs["index"]
                    new[value] = ops.result(args[0], index + (index >= _slot(value.args[0])))
                else:
                    new[value] = value.with_args(args)
        return graph.with_values(new), status

    def control(self, value: Value, args: list[Value], status: Value) -> Value:
        """The same branch or loop, with the status as a further operand and result."""
        attrs, slot = dict(value.attrs), _slot(value)
        for name, body in value.attrs.items():
            if isinstance(body, Graph):
                before = ops.parameter(STATUS)
                body, after = self.through(body, before)
                outputs = [*body.outputs[:slot], after, *body.outputs[slot:]]
                if value.op is ops.while_loop:
                    outputs[0] &= ops.equal(after, 0)
                inputs = (*body.inputs[:slot], before, *body.inputs[slot:])
                attrs[name] = replace(body, inputs=inputs, outputs=tuple(outputs))
        args.insert(slot + (value.op is ops.cond), status)
        if value.op is ops.while_loop:
            args[0] &= ops.equal(status, 0)
        if value.op is ops.scan:
            attrs["carried"] += 1
        return value.op(*args, **attrs)


def _loops_last(graph: Graph) -> list[Value]:
    """Its values, with each `while` after the checks that do not need it. Sizes fix the order in ways of their own."""
    loops: dict[Value, int] = {}
    for value in graph.values:
        loops[value] = max((loops[arg] for arg in value.args), default=0) + may_never_end(value)
    return graph.values if graph.sizes else sorted(graph.values, key=loops.__getitem__)


def _slot(control: Value) -> int:
    """Where the status goes among the inputs and outputs of a body. A `while` has its condition first."""
    return int(control.op is ops.while_loop)


def _has_requirements(graph: Graph) -> bool:
    return any(x.op in (ops.require, ops.provided) or any(map(_has_requirements, subgraphs(x))) for x in graph.values)


def _first(earlier: Value, later: Value) -> Value:
    return later if earlier is _NONE else ops.where(ops.equal(earlier, 0), later, earlier)
