"""Kernels with a formula for each element."""

import math
from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.indexing import Index, unflatten
from mindcc.codegen.kernel_ops import copy
from mindcc.codegen.kernels import transposing
from mindcc.codegen.kernels.builder import Builder, Kernel, merge_axes
from mindcc.codegen.scalar.expression import Apply, Store, nodes, operations
from mindcc.codegen.scalar.printer import Lanes
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol

_CHUNK = 2048  # elements of one task
_SUITED_FOR_EACH_OTHER = 5
_ROWS_IN_STEP = 8


@dataclass(frozen=True)
class Plan:
    columns: str
    whole_rows: int  # in each task, or 0 if a row is several
    chunk: int
    chunks: str
    step: str
    lanes: str
    body: str


def plan(builder: Builder) -> Kernel:
    shape, scope = builder.job.shape, builder.scope
    runs = merge_axes(shape, builder.store_offsets)
    if (read_along := transposing.run_to_read_along(builder, runs)) is not None:
        return transposing.plan(builder, runs, read_along)
    inner = runs[-1]
    outer = shape[: len(shape) - len(inner)]
    rows, columns = dims.product(outer), dims.product(inner)
    row, column = scope.counter("row", rows), scope.counter("column", columns)
    index = (*_row_index(builder, runs[:-1], row.dim), *unflatten(column.dim, inner))
    stores = builder.stores(index)
    along = column if _vectors_pay(stores, Lanes(column, builder.target.lanes)) else None
    chunks = dims.ceil_div(columns, _CHUNK)
    together = _rows_together(builder.store_offsets(index), row, _CHUNK // dims.upper(columns)) if chunks == 1 else 1
    if together > 1:
        place = scope.counter("task", rows // together).dim * together + scope.counter("member", together).dim
        index = (*_row_index(builder, runs[:-1], place), *unflatten(column.dim, inner))
    plan = Plan(
        columns=scope.dim(columns),
        whole_rows=together if chunks == 1 else 0,
        chunk=_CHUNK,
        chunks=scope.term(chunks),
        step="LANES" if along else "1",
        lanes=builder.live_lanes(column) if along else "1",
        body=builder.epilogue(index, along=along),
    )
    count = len(operations(store.value for store in stores))
    tasks, flops = rows // together * chunks, dims.product(shape) * count
    return builder.finish("elementwise" if count else "copy", "pointwise", plan, tasks=tasks, flops=flops)


def _rows_together(offsets: list[Dim], row: Symbol, most: int) -> int:
    """Dividing a short row's number takes longer than its work. Rows that have the same quotient can share that."""
    divisors = {
        atom.right
        for offset in offsets
        for atom in dims.atoms(offset)
        if isinstance(atom, dims.Function) and atom.kind == "//" and atom.left == row.dim
    }
    whole = [math.gcd(x, row.high + 1) for x in divisors if isinstance(x, int) and isinstance(row.high, int)]
    return max((tiles.largest_divisor(x, most) for x in whole), default=1)


def _row_index(builder: Builder, runs: list[Shape], row: Dim) -> Index:
    """Rows go in order. But packing, which swaps the last two runs, reads a few rows of its source in step."""
    outer = tuple(size for run in runs for size in run)
    is_large = any(buffer.type.max_bytes > builder.target.l2_bytes // 2 for _, buffer in builder.job.writes)
    if len(runs) < 2 or builder.job.writes[0][0].op is not copy or not is_large:
        return unflatten(row, outer)
    panels, depth = map(dims.product, runs[-2:])
    if depth % _ROWS_IN_STEP != 0 or dims.symbols(panels * depth):
        return unflatten(row, outer)
    front, group, panel, member = unflatten(
        row, (dims.product(outer) // (panels * depth), depth // _ROWS_IN_STEP, panels, _ROWS_IN_STEP)
    )
    places = (front, panel, group * _ROWS_IN_STEP + member)
    shapes = (outer[: len(outer) - len(runs[-2]) - len(runs[-1])], *runs[-2:])
    return tuple(at for place, shape in zip(places, shapes, strict=True) for at in unflatten(place, shape))


def _vectors_pay(stores: list[Store], lanes: Lanes) -> bool:
    """If little has to go lane by lane, or if a costly function makes up for what does."""
    varying = [node for node in nodes(store.value for store in stores) if lanes.along in node.symbols]
    suited = [node for node in varying if lanes.suit(node)]
    if any(isinstance(node, Apply) and node.is_costly for node in suited):
        return True
    return all(map(lanes.suit_store, stores)) and len(suited) >= _SUITED_FOR_EACH_OTHER * (len(varying) - len(suited))
