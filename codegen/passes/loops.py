"""Merges loops that carry the same values. Differentiation makes such pairs: the second stacks more of each turn."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from mindcc.ir import ops
from mindcc.ir.graph import Graph
from mindcc.ir.rewrite import rewrite
from mindcc.ir.substitution import inline
from mindcc.ir.value import Value, next_serial, origin


def merge_scans(graph: Graph) -> Graph:
    alike: defaultdict[Hashable, list[Value]] = defaultdict(list)
    for value in graph.values:
        if value.op is ops.scan:
            alike[value.args, *(value.attrs[name] for name in ("length", "carried", "sliced"))].append(value)
    joint = {scan: merged for scans in alike.values() for scan, merged in _merged(scans).items()}
    if not joint:
        return graph
    new: dict[Value, Value] = {}
    loops: dict[Graph, Value] = {}
    for value in graph.values:
        args = [new[arg] for arg in value.args]
        with origin(value.origin):
            if value in joint:
                body, _ = joint[value]
                new[value] = loops[body] = loops.get(body) or ops.scan(*args, **{**value.attrs, "body": body})
            elif value.op is ops.result and value.args[0] in joint:
                new[value] = ops.result(args[0], joint[value.args[0]][1][value.attrs["index"]])
            else:
                new[value] = value.with_args(args)
    return graph.with_values(new)


def _merged(scans: Sequence[Value]) -> dict[Value, tuple[Graph, list[int]]]:
    """One body for all of `scans`, if they do carry the same, and where each finds its results in that."""
    if len(scans) < 2:
        return {}
    since, carried = next_serial(), scans[0].attrs["carried"]
    inputs = [ops.parameter(x.type) for x in scans[0].attrs["body"].inputs]
    together = Graph.of(inputs, [x for scan in scans for x in inline(scan.attrs["body"], inputs)], since=since)
    together = rewrite(together, [])
    remaining = iter(together.outputs)
    outputs = [[next(remaining) for _ in scan.type.parts] for scan in scans]
    if any(own[:carried] != outputs[0][:carried] for own in outputs):
        return {}
    stacked = list(dict.fromkeys(x for own in outputs for x in own[carried:]))
    body = Graph(together.inputs, (*outputs[0][:carried], *stacked), sizes=together.sizes)
    return {
        scan: (body, [*range(carried), *(carried + stacked.index(x) for x in own[carried:])])
        for scan, own in zip(scans, outputs, strict=True)
    }
