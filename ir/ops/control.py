"""Branches and loops. Their bodies are closed graphs, and each has several results, which `result` takes apart."""

from collections.abc import Callable, Sequence

from mindcc.ir import dims, dtypes
from mindcc.ir.assumptions import agree, conditionally
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ShapeError
from mindcc.ir.graph import Graph, close
from mindcc.ir.operator import Primitive, bind, check_dtype, check_limits, parameter
from mindcc.ir.ops.creation import iota, scalar
from mindcc.ir.ops.elementwise import where
from mindcc.ir.ops.indexing import measure, take
from mindcc.ir.ops.movement import reshape
from mindcc.ir.substitution import inline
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
    if not all(agree(x.shape[:1], (length,)) for x in operands[carried : carried + sliced]):
        raise ShapeError(f"A loop of {length} turns needs sequences of that length.")
    types[carried:] = [Type(type.dtype, (length, *type.shape)) for type in types[carried:]]
    for type in types:
        check_limits(type)
    return bind(scan, Type.several(types), *operands, body=body, length=length, carried=carried, sliced=sliced)


def results(several: Value) -> list[Value]:
    return [result(several, index) for index in range(len(several.type.parts))]


def trace_cond(condition: Value, if_true: Sequence[Value], if_false: Sequence[Value], since: int) -> list[Value]:
    """Chooses between two lists of values. What was made from serial `since` on is computed only if it is chosen.

    A size that is not the same on both ways is measured first, and both then give their elements at that size.
    """
    (first, second), captured = close([Graph.of((), outputs, since=since) for outputs in (if_true, if_false)], since)
    if all(a.rank == b.rank for a, b in zip(if_true, if_false, strict=False)) and len(if_true) == len(if_false):
        pairs = [[*zip(a.shape, b.shape, strict=True)] for a, b in zip(if_true, if_false, strict=True)]
        if sizes := _chosen_sizes(condition, (first, second), captured, [pair for axes in pairs for pair in axes]):
            since, shapes = next_serial(), [[sizes.get(pair, pair[0]) for pair in axes] for axes in pairs]
            sides = [[*map(_at_shape, inline(graph, captured), shapes)] for graph in (first, second)]
            return trace_cond(condition, sides[0], sides[1], since)
    return results(cond(condition, *captured, if_true=first, if_false=second))


def _chosen_sizes(
    condition: Value, graphs: Sequence[Graph], captured: Sequence[Value], pairs: Sequence[tuple[Dim, Dim]]
) -> dict[tuple[Dim, Dim], Dim]:
    own, since = {symbol for graph in graphs for symbol, _ in graph.sizes}, next_serial()
    inner = list(dict.fromkeys(pair for pair in pairs if any(own & dims.symbols(size) for size in pair)))
    outer = [(a, b) for a, b in dict.fromkeys(pairs) if a != b and (a, b) not in inner]
    sides = [
        inline(graph, captured, [scalar(x, dtypes.int64) for x in side])
        for graph, side in zip(graphs, zip(*inner, strict=True), strict=False)
    ]
    counts = trace_cond(condition, sides[0], sides[1], since) if inner else []
    counts += [where(reshape(condition, ()), scalar(a, dtypes.int64), b) for a, b in outer]
    bounds = [*(max(map(dims.upper, pair)) for pair in inner), *(dims.maximum(*pair) for pair in outer)]
    return dict(zip(inner + outer, map(measure, counts, bounds), strict=True))


def _at_shape(x: Value, shape: Sequence[Dim]) -> Value:
    for axis, size in enumerate(shape):
        x = x if x.shape[axis] == size else take(x, iota(length=size), axis)
    return x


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
    with conditionally():
        (graph,), captured = close([Graph.of(inputs, body(*inputs), since=since)], since)
    return graph, captured


def _fixed_types(graph: Graph) -> list[Type]:
    measured = {symbol for symbol, _ in graph.sizes}
    if any(dims.symbols(size) & measured for output in graph.outputs for size in output.shape):
        raise ShapeError("A size that depends on the data cannot leave the loop that measures it.")
    return [output.type for output in graph.outputs]


def _check_same(subject: str, first: Sequence[Type], second: Sequence[Type]) -> None:
    if list(first) != list(second):
        raise ShapeError(f"{subject} {Type.several(first)} and {Type.several(second)}, which must be the same.")
