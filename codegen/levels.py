"""The order in which a training step computes its values.

Depth first, the first weight's update would pull in the whole backward pass, and every cotangent would wait in memory
for its own weight's turn. Level by level, each is used up while it is in the cache.
"""

from collections.abc import Callable

from mindcc.ir import dims, ops
from mindcc.ir.graph import Graph, walk
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.value import Value


def by_level(graph: Graph, state: set[Value], is_heavy: Callable[[Value], bool], status: Value | None) -> list[Value]:
    """Each heavy value as soon as it can be computed, and every other one just before it is needed.

    Within a level, the value with the longest way ahead goes first. So a layer's input gradient precedes its weight
    gradient, whose kernel can then update the weights in place. No update can be in place before `status` is known.
    """
    levels: dict[Value, int] = {}  # of what depends on an input, or on another rank
    for value in graph.values:
        above = [levels[arg] for arg in value.args if arg in levels]
        if above or (value.op is ops.parameter and value not in state) or isinstance(value.op, Collective):
            levels[value] = max(above, default=0) + is_heavy(value)
    ahead = dict.fromkeys(graph.values, 0)
    for value in reversed(graph.values):
        for arg in value.args:
            ahead[arg] = max(ahead[arg], ahead[value] + is_heavy(value))
    heavy = sorted(filter(is_heavy, levels), key=lambda value: (levels[value], -ahead[value]))
    # Rates and corrections come first, or no update could join the kernel of its gradient.
    factors = [value for value in graph.values if value not in levels and dims.upper(value.size) == 1]
    if status:
        awaited = set(walk([status]))
        heavy.insert(max((at + 1 for at, value in enumerate(heavy) if value in awaited), default=0), status)
    return list(walk([*factors, *heavy, *graph.roots]))
