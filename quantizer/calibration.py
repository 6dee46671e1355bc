"""What a graph makes of sample inputs."""

from collections.abc import Callable, Collection, Iterator, Sequence

from mindcc.ir.dtypes import Array
from mindcc.ir.evaluate import evaluate_each
from mindcc.ir.graph import Graph
from mindcc.ir.ops.quantization import Widening
from mindcc.ir.value import Value, origin

Sample = Sequence[Array]
"""The inputs of one call."""


def observe(graph: Graph, samples: Sequence[Sample], watched: Collection[Value]) -> Iterator[dict[Value, Array]]:
    """The `watched` values in each call. State passes from one call to the next."""
    new = rebuilt(graph, _with_wide_weights)
    graph = graph.with_values(new)
    state, wanted = [entry.initial for entry in graph.state], {*map(new.get, watched), *graph.results}
    for sample in samples:
        found = {value: array for value, array in evaluate_each(graph, [*sample, *state]) if value in wanted}
        state = [found[entry.after] for entry in graph.state]
        yield {value: found[new[value]] for value in watched}


def rebuilt(graph: Graph, rebuild: Callable[[Value, list[Value]], Value]) -> dict[Value, Value]:
    """What `rebuild` makes of each value, given its new arguments."""
    new: dict[Value, Value] = {}
    for value in graph.values:
        with origin(value.origin):
            new[value] = rebuild(value, [new[arg] for arg in value.args])
    return new


def _with_wide_weights(value: Value, args: list[Value]) -> Value:
    """They are then widened once, and not in each call."""
    is_narrow = isinstance(value.op, Widening) and args[0].is_constant
    return value.op.function(*args) if is_narrow else value.with_args(args)
