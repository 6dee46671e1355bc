"""Finds the values that are better computed as soon as they can be, because one tensor then waits in place of several.

The slope of GELU is one. Left to the backward pass, it would keep both the layer's result and its sigmoid in memory.
"""

from collections import defaultdict

from mindcc.codegen.indexing import base_of
from mindcc.ir import ops
from mindcc.ir.graph import Graph, walk
from mindcc.ir.value import Value


def early_values(graph: Graph) -> set[Value]:
    origins: dict[Value, Value] = {}
    users: defaultdict[Value, set[Value]] = defaultdict(set)
    for value in graph.values:
        origins[value] = _origin(value, origins)
        for arg in value.args:
            users[arg].add(value)
    stored = {*graph.roots, *(x for x in users if any(origins[user] is not origins[x] for user in users[x]))}

    def frees_several(value: Value) -> bool:
        formula, waiting = {value}, set[Value]()
        for part in reversed(list(walk(value.args, stop=lambda x: x in stored or origins[x] is x))):
            if origins[part] is origins[value] and part not in stored and users[part] & formula:
                (formula if users[part] <= formula else waiting).add(part)
        return len(waiting) > 1

    return {value for value in stored if origins[value] is not value and frees_several(value)}


def _origin(value: Value, origins: dict[Value, Value]) -> Value:
    """The one tensor from which `value` follows element for element, given what is there from the start; or itself."""
    if not (isinstance(value.op, ops.Elementwise) or value.op is ops.reshape):
        return value
    computed = [arg for arg in value.args if not (arg.is_constant or base_of(arg).op is ops.parameter)]
    is_single = len({origins[arg] for arg in computed}) == 1 and all(arg.size == value.size for arg in computed)
    return origins[computed[0]] if is_single else value
