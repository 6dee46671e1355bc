"""Respells a graph in MindSpore's operators. What no rule takes is written as one of our own."""

from dataclasses import replace

from mindcc.codegen.passes.generic import drop_empty_work
from mindcc.frontend.mindir.writer import elementwise, images, indexing, layers, markers, movement
from mindcc.frontend.mindir.writer.dialect import bundle, call, function_call, noted, noted_formula
from mindcc.frontend.mindir.writer.nodes import shows_layers
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.graph import Graph
from mindcc.ir.operator import View
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Type, Value


def respell(graph: Graph) -> Graph:
    graph = rewrite(graph, (*markers.RULES, drop_empty_work, *layers.WHOLE_LAYERS))
    families = (*images.RULES, *layers.RULES, *elementwise.RULES, *movement.RULES, *indexing.RULES)
    return rewrite(graph, (drop_empty_work, _drop_empty_view, *families, _check, _scan, layers.inline))


@rule(View, ops.accumulate, ops.argsort)
def _drop_empty_view(value: Value, _: IsPrivate) -> Value | None:
    """MindSpore's kernels seldom take an empty tensor."""
    if value.size != 0:
        return None
    empty = ops.full(value.shape, 0, value.dtype)
    return empty if empty.is_constant else None


@rule(ops.require, ops.provided)
def _check(value: Value, _: IsPrivate) -> Value:
    """To MindSpore it is an identity. Only an assertion needs the user's line of Python to be told from others."""
    attrs = {name: x if x.kind == "assertion" else replace(x, line="") for name, x in value.attrs.items()}
    attrs = {name: x if shows_layers.get() else Fault(x.kind, "A check has failed.") for name, x in attrs.items()}
    return noted_formula(value.args[-1], *value.args, stands_for=value.op, transposed=False, **attrs)


@rule(ops.scan)
def _scan(value: Value, _: IsPrivate) -> Value:
    """A `while` over a counter, which picks the slices and fills in the stacks."""
    body, length, carried, sliced = (value.attrs[name] for name in ("body", "length", "carried", "sliced"))
    initial, sequences, whole = (
        value.args[:carried],
        value.args[carried : carried + sliced],
        value.args[carried + sliced :],
    )
    if not sliced:  # a reader takes the length from the sequences
        inputs = (*body.inputs[:carried], ops.parameter(Type(dtypes.int64, ())), *body.inputs[carried:])
        settings = {"body": replace(body, inputs=inputs), "length": length, "carried": carried, "sliced": 1}
        return ops.scan(*initial, ops.iota(length=length), *whole, **settings)
    stacks = [ops.full(type.shape, 0, type.dtype) for type in value.type.parts[carried:]]
    if length == 0:
        return bundle([*initial, *stacks])

    def turn(_: Value, at: Value, *variables: Value) -> list[Value]:
        slices = [_slice_at(sequence, at) for sequence in sequences]
        results = ops.results(function_call(*variables[:carried], *slices, *whole, body=body))
        filled = [_with_slice_at(*pair, at) for pair in zip(variables[carried:], results[carried:], strict=True)]
        return [at + 1 < length, at + 1, *results[:carried], *filled]

    start = ops.scalar(0, dtypes.int64)
    return noted(value, bundle(ops.trace_while(turn, [start < length, start, *initial, *stacks])[2:]))


def _slice_at(x: Value, at: Value) -> Value:
    if x.dtype == dtypes.bfloat16 or x.size == 0:
        return ops.take(x, at, 0)
    return call("Gather", Type(x.dtype, x.shape[1:]), x, at, 0, 0)


def _with_slice_at(x: Value, part: Value, at: Value) -> Value:
    if x.dtype == dtypes.bfloat16 or x.size == 0:
        return ops.scatter(x, ops.with_rank(at, x.rank), ops.expand_dims(part, 0), 0)
    return call("TensorScatterUpdate", x.type, x, ops.reshape(at, (1, 1)), ops.expand_dims(part, 0))
