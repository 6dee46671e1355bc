"""Kernels with a formula for each element."""

from dataclasses import dataclass

from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels import transposing
from mindcc.codegen.kernels.builder import Builder, Kernel, merge_axes
from mindcc.codegen.scalar.expression import Apply, Store, nodes
from mindcc.codegen.scalar.printer import Lanes
from mindcc.ir import dims

_CHUNK = 2048  # elements of one task


@dataclass(frozen=True)
class Plan:
    columns: str
    whole_rows: bool  # each task is one
    chunk: int
    chunks: str
    step: str
    lanes: str
    body: str


def plan(builder: Builder) -> Kernel:
    shape, scope = builder.job.shape, builder.scope
    runs = merge_axes(shape, builder.store_offsets)
    inner = runs[-1]
    outer = shape[: len(shape) - len(inner)]
    row, column = scope.counter("row", dims.product(outer)), scope.counter("column", dims.product(inner))
    index = (*unflatten(row.dim, outer), *unflatten(column.dim, inner))
    stores = builder.stores(index)
    along = column if _vectors_pay(stores, Lanes(column, builder.target.lanes)) else None
    if (read_along := transposing.run_to_read_along(builder, runs, stores)) is not None:
        return transposing.plan(builder, runs, read_along)
    chunks = dims.ceil_div(dims.product(inner), _CHUNK)
    plan = Plan(
        columns=scope.dim(dims.product(inner)),
        whole_rows=chunks == 1,
        chunk=_CHUNK,
        chunks=scope.term(chunks),
        step="LANES" if along else "1",
        lanes=builder.live_lanes(column) if along else "1",
        body=builder.epilogue(index, along=along),
    )
    operations = sum(isinstance(node, Apply) for node in nodes(store.value for store in stores))
    kind = "elementwise" if operations else "copy"
    return builder.finish(
        kind, "pointwise", plan, tasks=dims.product(outer) * chunks, flops=dims.product(shape) * operations
    )


def _vectors_pay(stores: list[Store], lanes: Lanes) -> bool:
    """If nothing has to go lane by lane, or if a costly function makes up for what does."""
    everything = list(nodes(store.value for store in stores))
    whole = all(map(lanes.suit_store, stores))
    varying = [node for node in everything if isinstance(node, Apply) and lanes.along in node.symbols]
    return (whole and all(map(lanes.suit, everything))) or any(n.is_costly and lanes.suit(n) for n in varying)
