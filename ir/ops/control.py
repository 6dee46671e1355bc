"""Branches and loops. Their bodies are closed graphs, and each has several results, which `result` takes apart."""

from collections.abc import Callable, Sequence

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError
from mindcc.ir.graph import Graph, close
from mindcc.ir.operator import Primitive, bind, check_dtype, check_limits, parameter
from mindcc.ir.ops.movement import reshape
from mindcc.ir.value import Type, Value, next_serial


@Primitive
def result(several: Value, index: int) -> Value:
    return bind(result, several.type.parts[index], several, index=index)


@Primitive
def cond(condition: Value, *operands: Value, if_true: Graph, if_false: Graph) -> Value:
    """The outputs of one of two graphs for `operands`."""
    check_dtype("A condition", [dtypes.bool_], condition)
    types = _fixed_types(if_true)
    _check_same("The two branches give", types, _fixed_types(if_false))
    return bind(cond, Type.several(types), reshape(condition, ()), *operands, if_true=if_true, if_false=if_false)


@Primitive
def while_loop(*operands: Value, body: Graph) -> Value:
    """Replaces the leading `operands` by the outputs of `body`, for as long as the first, a bool scalar, holds."""
    _check_same("A loop's condition and a bool scalar are", [operands[0].type], [Type(dtypes.bool_, ())])
    types = _fixed_types(body)
    _check_same("Before and after one turn, a loop holds", [x.type for x in operands[: len(types)]], types)
    return bind(while_loop, Type.several(types), *operands, body=body)


@Primitive
def scan(*operands: Value, body: Graph, length: Dim, carried: int, sliced: int) -> Value:
    """Runs `body` `length` times.

    Of `operands`, the first `carried` are replaced by its first outputs after each turn, the next `sliced` are given
    to it one leading index at a time, and the rest whole. Its remaining outputs are stacked along a new first axis.
    """
    types = _fixed_types(body)
    _check_same("Before and after one turn, a loop holds", [x.type for x in operands[:carried]], types[:carried])
    if any(x.shape[:1] != (length,) for x in operands[carried : carried + sliced]):
        raise ShapeError(f"A loop of {length} turns needs sequences of that length.")
    types[carried:] = [Type(type.dtype, (length, *type.shape)) for type in types[carried:]]
    for type in types:
        check_limits(type)
    return bind(scan, Type.several(types), *operands, body=body, length=length, carried=carried, sliced=sliced)


def results(several: Value) -> list[Value]:
    return [result(several, index) for index in range(len(several.type.parts))]


def trace_cond(condition: Value, if_true: Sequence[Value], if_false: Sequence[Value], since: int) -> list[Value]:
    """Chooses between two lists of values. What was made from serial `since` on is computed only if it is chosen."""
    (first, second), captured = close([Graph.of((), outputs, since=since) for outputs in (if_true, if_false)], since)
    return results(cond(condition, *captured, if_true=first, if_false=second))


def trace_while(body: Callable[..., Sequence[Value]], initial: Sequence[Value]) -> list[Value]:
    """`while values[0]: values = body(*values)`."""
    graph, captured = _trace(body, [x.type for x in initial])
    return results(while_loop(*initial, *captured, body=graph))


def trace_scan(
    body: Callable[..., Sequence[Value]], initial: Sequence[Value], sequences: Sequence[Value]
) -> list[Value]:
    """Calls `body(*carried, *elements)` along the first axis of `sequences`. It returns `(*carried, *to_stack)`."""
    graph, captured = _trace(body, [*(x.type for x in initial), *(Type(x.dtype, x.shape[1:]) for x in sequences)])
    length = sequences[0].shape[0]
    return results(
        scan(*initial, *sequences, *captured, body=graph, length=length, carried=len(initial), sliced=len(sequences))
    )


def _trace(body: Callable[..., Sequence[Value]], types: Sequence[Type]) -> tuple[Graph, list[Value]]:
    since = next_serial()
    inputs = [parameter(type) for type in types]
    (graph,), captured = close([Graph.of(inputs, body(*inputs), since=since)], since)
    return graph, captured


def _fixed_types(graph: Graph) -> list[Type]:
    measured = {symbol for symbol, _ in graph.sizes}
    if any(dims.symbols(size) & measured for output in graph.outputs for size in output.shape):
        raise ShapeError("A size that depends on the data cannot leave the branch or loop that measures it.")
    return [output.type for output in graph.outputs]


def _check_same(subject: str, first: Sequence[Type], second: Sequence[Type]) -> None:
    if list(first) != list(second):
        raise ShapeError(f"{subject} {Type.several(first)} and {Type.several(second)}, which must be the same.")
