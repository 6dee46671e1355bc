"""Pointwise kernels that read along one axis and write along another. Squares of vectors are turned in registers."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.codegen import tiles
from mindcc.codegen.indexing import Index, count_functions, counter, stride_along, unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar.expression import Store, Variable, offsets, operations
from mindcc.codegen.scalar.printer import Lanes, print_stores
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Shape

_WIDE_STRIP = 64  # for rows of which single lines would meet in a few sets of the caches


@dataclass(frozen=True)
class Plan:
    """A task is a strip of `columns`, wide enough to write whole cache lines, over all `rows`."""

    strip: int
    strips: str
    rows: str
    columns: str
    row_lanes: str
    column_lanes: str
    load: str
    store: str


def run_to_read_along(builder: Builder, runs: Sequence[Shape]) -> int | None:
    """Which of the `runs` of axes lies adjacent in all that is read, if the last one is not and this kernel pays."""
    width, sizes = builder.target.lanes, [dims.product(run) for run in runs]
    if len(builder.job.writes) != 1 or len(runs) == 1 or width == 1 or dims.upper(sizes[-1]) < width / 2:
        return None
    counters = [counter("at", size) for size in sizes]
    (store,) = builder.stores(_index([symbol.dim for symbol in counters], runs))
    if any(count_functions(offset) > 2 * len(runs) for offset in offsets([store.value])):
        return None  # such a tangle of views has no adjacent axis, and is slow to index again
    if dtypes.working(store.value.dtype) != dtypes.float32 or not Lanes(counters[-1], width).suit_store(store):
        return None
    fitting = [at for at, symbol in enumerate(counters) if builder.suits_vectors([store.value], symbol)]
    if len(runs) - 1 in fitting:
        return None
    return next((at for at in fitting if counters[at] in store.value.symbols and dims.upper(sizes[at]) >= width), None)


def plan(builder: Builder, runs: Sequence[Shape], read_along: int) -> Kernel:
    scope, sizes = builder.scope, [dims.product(run) for run in runs]
    others = [1 if at == read_along else size for at, size in enumerate(sizes[:-1])]
    outer, row, column = map(
        scope.counter, ("outer", "row", "column"), (dims.product(others), sizes[read_along], sizes[-1])
    )
    places = [*unflatten(outer.dim, others), column.dim]
    places[read_along] = row.dim
    (store,) = builder.stores(_index(places, runs))
    turned = Store(store.buffer, store.offset, Variable(store.value.dtype, "square[i]", column))
    pitch = stride_along(store.offset, row)
    collides = pitch is not None and tiles.rows_collide(builder.target, pitch * store.buffer.dtype.itemsize)
    strip = _WIDE_STRIP if collides else max(tiles.LINE_FLOATS, builder.target.lanes)
    strips = dims.ceil_div(sizes[-1], strip)
    plan = Plan(
        strip=strip,
        strips=scope.term(strips),
        rows=scope.dim(sizes[read_along]),
        columns=scope.dim(sizes[-1]),
        row_lanes=builder.live_lanes(row),
        column_lanes=builder.live_lanes(column),
        load=builder.declare("line", store.value, row),
        store=print_stores(scope, [turned], builder.lanes(column)),
    )
    flops = dims.product(sizes) * len(operations([store.value]))
    return builder.finish("transpose", "transposing", plan, tasks=dims.product(others) * strips, flops=flops)


def _index(places: Sequence[Dim], runs: Sequence[Shape]) -> Index:
    return tuple(at for place, run in zip(places, runs, strict=True) for at in unflatten(place, run))
