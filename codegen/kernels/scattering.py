"""Scatters. Where whole rows go to one place, as in an embedding's gradient, vectors run along those rows."""

from dataclasses import dataclass

from mindcc.codegen.fusion import without_reshapes
from mindcc.codegen.indexing import Index, counters_of, unflatten
from mindcc.codegen.kernels.builder import Builder, Job, Kernel
from mindcc.codegen.scalar.elements import resolve_index
from mindcc.codegen.scalar.expression import Apply, Expression, Load, Store
from mindcc.codegen.scalar.printer import print_stores
from mindcc.codegen.tiles import evened
from mindcc.ir import dims
from mindcc.ir.dims import Dim
from mindcc.ir.operator import replace_at

_MOST_VECTORS = 32  # of a row, in one task


@dataclass(frozen=True)
class Plan:
    """A task copies a strip of columns for each position of the axis, and then applies that strip of each update."""

    strip: int
    strips: str
    columns: str
    step: str
    lanes: str
    length: str
    copy: str  # empty if it works in place
    updates: str
    check: str
    update: str


def plan(builder: Builder) -> Kernel:
    scope, width, attrs = builder.scope, builder.target.lanes, builder.anchor.attrs
    (x, _, updates), axis = builder.anchor.args, attrs["axis"]
    cut = _start_of_rows(builder)
    others = (*x.shape[:axis], 1, *x.shape[axis + 1 : cut])
    outer, column = scope.counter("outer", dims.product(others)), scope.counter("column", dims.product(x.shape[cut:]))
    start = (*unflatten(outer.dim, others), *unflatten(column.dim, x.shape[cut:]))
    copy, update, _, valid = steps(builder, start)
    columns, lanes = column.high + 1, builder.lanes(column)
    if not (lanes and dims.upper(columns) > 1 and lanes.suit_store(copy) and lanes.suit_store(update)):
        lanes = None
    strip = width * evened(max(dims.upper(dims.ceil_div(columns, width)), 1), _MOST_VECTORS)
    strips = dims.ceil_div(columns, strip)
    plan = Plan(
        strip=strip,
        strips=scope.term(strips),
        columns=scope.dim(columns),
        step="LANES" if lanes else "1",
        lanes=builder.live_lanes(column) if lanes else "1",
        length=scope.dim(x.shape[axis]),
        copy="" if is_in_place(builder.job) else print_stores(scope, [copy], lanes),
        updates=scope.dim(updates.shape[axis]),
        check=builder.declare("valid", valid),
        update=print_stores(scope, [update], lanes),
    )
    work = x.size if plan.copy else updates.size
    return builder.finish("scatter", "scatter", plan, tasks=dims.product(others) * strips, flops=work)


def is_in_place(job: Job) -> bool:
    assert job.anchor
    source, ((_, result),) = job.reads.get(without_reshapes(job.anchor.args[0])), job.writes
    return source is not None and (source.storage, source.offset) == (result.storage, result.offset)


def steps(builder: Builder, start: Index) -> tuple[Store, Store, Dim, Expression]:
    """In the line through `start`: the copying of element `i`, update `u`, its place, and whether that is valid."""
    (x, indices, updates), ((_, result),), attrs = builder.anchor.args, builder.job.writes, builder.anchor.attrs
    axis = attrs["axis"]
    each = replace_at(start, axis, builder.scope.counter("i", x.shape[axis]).dim)
    each_update = replace_at(start, axis, builder.scope.counter("u", updates.shape[axis]).dim)
    position, valid = resolve_index(builder.element(indices, each_update), x.shape[axis])
    offset, value = result.address(replace_at(start, axis, position)), builder.element(updates, each_update)
    if combiner := attrs["combiner"]:
        value = Apply(x.dtype, combiner, (Load(x.dtype, offset, result), value))
    return Store(result, result.address(each), builder.element(x, each)), Store(result, offset, value), position, valid


def _start_of_rows(builder: Builder) -> int:
    """The first of the trailing axes along which the indices do not change."""
    indices = builder.anchor.args[1]
    counters, index = counters_of(indices.shape)
    used = builder.element(indices, index).symbols
    return 1 + max([builder.anchor.attrs["axis"], *(axis for axis, symbol in enumerate(counters) if symbol in used)])
