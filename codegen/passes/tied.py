"""An embedding that is tied to an output layer is looked up in that layer's packed weights, and so stored once."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from mindcc.codegen.kernel_ops import contract
from mindcc.ir import dtypes, ops
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Type, Value

_LARGE_BYTES = 1 << 20


def share_tables(graph: Graph) -> Graph:
    values = list(_values(graph))
    products = [x for x in values if x.op is contract and x.args[1].is_constant]

    @cache
    def twin(table: Value) -> Value | None:
        candidates = (x.args[1] for x in products if x.shape[-1] == table.shape[0])
        return next((panels for panels in candidates if _holds(panels, table)), None)

    @rule(ops.gather)
    def look_up_in_panels(value: Value, _: IsPrivate) -> Value | None:
        table, ids = value.args
        if not _is_look_up(value) or (table.rank, value.attrs["axis"], ids.shape[-1]) != (2, 0, 1):
            return None
        if (panels := twin(table)) is None:
            return None
        (count, depth), width, ids = table.shape, panels.shape[-1], ops.cast(ids, dtypes.int64)
        rows = ops.where(ids < 0, ids + count, ids)
        starts = ops.where(
            (rows >= 0) & (rows < count), rows / width * (depth * width) + ops.fmod(rows, width), panels.size
        )
        places = starts + ops.expand_dims(ops.iota(length=depth) * width, 0)
        # Folded, this view would be another constant.
        flat = Value(ops.reshape, Type(panels.dtype, (panels.size, 1)), (panels,), {"shape": (panels.size, 1)})
        return ops.cast(ops.gather(flat, places, 0), value.dtype)

    return rewrite(graph, (look_up_in_panels,)) if any(map(_is_look_up, values)) else graph


def _is_look_up(value: Value) -> bool:
    return value.op is ops.gather and value.args[0].is_constant and value.args[0].type.max_bytes >= _LARGE_BYTES


def _values(graph: Graph) -> Iterator[Value]:
    for value in graph.values:
        yield value
        for body in subgraphs(value):
            yield from _values(body)


def _holds(panels: Value, table: Value) -> bool:
    assert panels.data is not None and table.data is not None
    depth, width = panels.data.shape[-2:]
    if depth != table.shape[1] or panels.size != panels.shape[-3] * depth * width:
        return False
    rows = table.data
    return all(
        np.array_equal(panel.T[: len(rows) - at * width].astype(rows.dtype), rows[at * width : (at + 1) * width])
        for at, panel in enumerate(panels.data.reshape(-1, depth, width))
    )
