"""Finds the values that are cheaper to compute again, wherever they are needed, than to store.

A light value is a few quick operations away from a single tensor of its size, which is stored in any case. Widened half
floats are light, and so is all that a batch norm makes of its input.
"""

from mindcc.codegen.indexing import keeps_order
from mindcc.codegen.quantized_ops import lone_product
from mindcc.ir import dtypes, ops
from mindcc.ir.graph import Graph
from mindcc.ir.operator import View
from mindcc.ir.ops.quantization import BYTES
from mindcc.ir.value import Value

_QUICK = (ops.add, ops.subtract, ops.multiply, ops.negative, ops.maximum, ops.minimum, ops.cast, ops.less, lone_product)
_MOST_OPERATIONS = 8


def light_values(graph: Graph) -> set[Value]:
    reduced = {_source(value.args[0]) for value in graph.values if value.op is ops.reduce}
    costs: dict[Value, int] = {}
    for value in graph.values:
        sources = {_source(arg) for arg in value.args if arg.size == value.size}
        if value.op not in _QUICK or len(sources) != 1:
            continue
        (source,) = sources
        is_widening = value.op is ops.cast and source.dtype in (*dtypes.HALVES, *BYTES, dtypes.bool_)
        # What is summed up and then meets another tensor, such as its own mean, cannot be used as it is made.
        is_second_pass = source in reduced and any(arg.size != value.size and not arg.is_constant for arg in value.args)
        if is_widening or is_second_pass or source in costs:
            costs[value] = costs.get(source, 0) + 1
    return {value for value, cost in costs.items() if cost <= _MOST_OPERATIONS}


def _source(value: Value) -> Value:
    while isinstance(value.op, View) and keeps_order(value):
        value = value.args[0]
    return value
