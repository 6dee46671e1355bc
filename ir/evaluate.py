"""Runs a graph in NumPy. It is the meaning of a graph, against which compiled code is checked."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mindcc.ir import dims, ops
from mindcc.ir.custom import Routine, Settings, custom
from mindcc.ir.dtypes import Array
from mindcc.ir.given_sizes import read, readings
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Composite, Primitive, parameter, run
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.ops.markers import custom_gradient
from mindcc.ir.value import Type, Value

Sizes = Mapping[dims.Symbol, int]


def evaluate(graph: Graph, arrays: Sequence[Array], sizes: Sizes | None = None) -> list[Array]:
    """`graph.results` for `graph.parameters`: the outputs and the new state, from the inputs and the old state."""
    wanted = set(graph.results)
    found = {value: array for value, array in evaluate_each(graph, arrays, sizes) if value in wanted}
    return [found[value] for value in graph.results]


def evaluate_each(graph: Graph, arrays: Sequence[Array], sizes: Sizes | None = None) -> Iterator[tuple[Value, Any]]:
    """Every value of `graph` with its array (a list of them, for a branch or loop), in order."""
    known: dict[Value, Any] = dict(zip(graph.parameters, map(np.asarray, arrays), strict=True))
    shapes = [array.shape for array in known.values()]
    lengths = read(readings([value.shape for value in known]), shapes) if sizes is None else dict(sizes)
    uses = Counter(arg for value in graph.values for arg in value.args)
    for value in graph.values:
        if value not in known:
            known[value] = compute(value, [known[arg] for arg in value.args], lengths)
        lengths |= {symbol: int(known[value]) for symbol, count in graph.sizes if count is value}
        yield value, known[value]
        for arg in value.args:
            uses[arg] -= 1
            if not uses[arg]:
                del known[arg]


def compute(value: Value, arrays: list[Any], sizes: Sizes) -> Any:
    if value.data is not None:
        return value.data
    attrs = {name: _resolve(setting, sizes) for name, setting in value.attrs.items()}
    if value.op in _CONTROL:
        return _CONTROL[value.op](arrays, sizes, **attrs)
    if isinstance(value.op, Collective):
        return value.op.exchange(arrays, **attrs)
    if isinstance(value.op, Composite):
        inputs = [parameter(Type(array.dtype, array.shape)) for array in arrays]
        return evaluate(Graph.of(inputs, [value.op.function(*inputs, **attrs)]), arrays)[0]
    assert isinstance(value.op, Primitive)
    if value.type.parts and value.op.evaluate:
        return value.op.evaluate(*arrays, **attrs)
    return run(value.op, value.dtype, arrays, attrs)


def _resolve(setting: Any, sizes: Sizes) -> Any:
    if isinstance(setting, tuple):
        return tuple(_resolve(part, sizes) for part in setting)
    return dims.substitute(setting, sizes) if isinstance(setting, dims.Formula) else setting


def _result(arrays: list[Any], sizes: Sizes, index: int) -> Any:
    return arrays[0][index]


def _custom_gradient(arrays: list[Array], sizes: Sizes, count: int, pullback: object) -> list[Array]:
    return arrays[:count]


def _custom(arrays: list[Array], sizes: Sizes, routine: Routine, settings: Settings) -> list[Array]:
    return routine.run(arrays, settings)


def _cond(arrays: list[Array], sizes: Sizes, if_true: Graph, if_false: Graph) -> list[Array]:
    return evaluate(if_true if arrays[0] else if_false, arrays[1:], sizes)


def _while_loop(arrays: list[Array], sizes: Sizes, body: Graph) -> list[Array]:
    count = len(body.outputs)
    while arrays[0]:
        arrays[:count] = evaluate(body, arrays, sizes)
    return arrays[:count]


def _scan(arrays: list[Array], sizes: Sizes, body: Graph, length: int, carried: int, sliced: int) -> list[Array]:
    carry, sequences, rest = arrays[:carried], arrays[carried : carried + sliced], arrays[carried + sliced :]
    stacks = [np.empty((length, *_resolve(output.shape, sizes)), output.dtype) for output in body.outputs[carried:]]
    for turn in range(length):
        outputs = evaluate(body, [*carry, *(sequence[turn] for sequence in sequences), *rest], sizes)
        carry = outputs[:carried]
        for stack, output in zip(stacks, outputs[carried:], strict=True):
            stack[turn] = output
    return carry + stacks


_CONTROL: dict[object, Callable[..., Any]] = {
    ops.result: _result,
    custom_gradient: _custom_gradient,
    custom: _custom,
    ops.cond: _cond,
    ops.while_loop: _while_loop,
    ops.scan: _scan,
}
