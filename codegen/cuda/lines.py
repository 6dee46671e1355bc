"""Kernels that work along one axis: running totals, sorting and scattering. None of them uses atomics."""

from dataclasses import dataclass

import numpy as np

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda.builder import Builder
from mindcc.codegen.cuda.simple import Combining, Team
from mindcc.codegen.indexing import Index
from mindcc.codegen.kernels import scattering
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.kernels.lines import ENTRY_BYTES, Line, Sorting, sorting, sorting_key
from mindcc.codegen.scalar.expression import Apply, Literal, Position
from mindcc.codegen.scalar.printer import print_stores
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Symbol
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value

_LONGEST_LONE_LINE = 512


@dataclass(frozen=True)
class Accumulation:
    team: Team
    combining: Combining
    length: str
    load: str
    store: str


@dataclass(frozen=True)
class TeamSorting:
    team: Team
    line: Sorting


@dataclass(frozen=True)
class Merging:
    """A thread finds entry `rank` of two runs, each of which has up to `held` positions of a `span`."""

    tasks: str
    length: str
    span: int
    held: int
    run: str
    rank: str
    position: str
    load: str
    key: str
    store: str


@dataclass(frozen=True)
class Totalling:
    tasks: str
    own: str
    length: str
    stride: int
    reach: int
    combining: Combining
    place: str
    term: str
    store: str


@dataclass(frozen=True)
class Scattering:
    """A thread has one update. With `rivals`, the first of a place applies all of that place in their order."""

    tasks: str
    own: str
    rivals: str
    place: str
    update: str


def plan_accumulate(builder: Builder) -> Kernel:
    line = Line(builder)
    is_shared = (
        dims.upper(line.x.shape[line.axis]) > _LONGEST_LONE_LINE and dims.upper(line.tasks) < sizing.BUSY_THREADS
    )
    plan = Accumulation(
        Team.of(builder, line.task, sizing.BLOCK if is_shared else 1),
        Combining.of(builder.anchor.attrs["combiner"], line.x.dtype),
        line.length,
        builder.declare("term", line.element()),
        builder.epilogue(line.each, "total"),
    )
    return builder.finish("accumulate", "accumulate", plan, tasks=plan.team.blocks, flops=line.x.size)


def plan_argsort(builder: Builder) -> Kernel:
    line = Line(builder)
    size = sizing.team_size(dims.upper(line.tasks), dims.upper(line.x.shape[line.axis]), adjacent=True)
    plan = TeamSorting(Team.of(builder, line.task, size), sorting(line))
    scratch = 2 * ENTRY_BYTES * dims.maximum(line.x.size, 1)
    return builder.finish("argsort", "argsort", plan, tasks=plan.team.blocks, flops=line.x.size, scratch=scratch)


def plan_merging(builder: Builder) -> Kernel:
    (x, order), attrs, scope = builder.anchor.args, builder.anchor.attrs, builder.scope
    (task, index), axis = builder.flat("task", builder.job.shape), attrs["axis"]
    pair, rank = dims.divide(index[axis], min(attrs["kept"], 2 * attrs["span"]))
    plan = Merging(
        builder.extent(task),
        scope.term(x.shape[axis]),
        attrs["span"],
        held=min(attrs["kept"], attrs["span"]),
        run=scope.dim(2 * pair),
        rank=scope.dim(rank),
        position=_along(builder, order, index, "entry"),
        load=_along(builder, x, index, "i"),
        key=sorting_key(builder.anchor),
        store=builder.epilogue(index, "found"),
    )
    return _by_threads(builder, plan, task)


def plan_segment_totals(builder: Builder) -> Kernel:
    (terms, places), attrs = builder.anchor.args, builder.anchor.attrs
    task, index = builder.flat("task", terms.shape)
    plan = Totalling(
        builder.extent(task),
        own=builder.scope.dim(index[attrs["axis"]]),
        length=builder.scope.dim(terms.shape[attrs["axis"]]),
        stride=attrs["stride"],
        reach=attrs["reach"],
        combining=Combining.of(attrs["combiner"], terms.dtype),
        place=_along(builder, places, index, "i"),
        term=_along(builder, terms, index, "i"),
        store=builder.epilogue(index, "total"),
    )
    return _by_threads(builder, plan, task)


def plan_scatter(builder: Builder) -> Kernel:
    """The result holds the old elements already, and `long_lines` has left many updates distinct."""
    shape, axis, scope = builder.anchor.args[2].shape, builder.anchor.attrs["axis"], builder.scope
    task, index = builder.flat("task", shape)
    _, update, place, valid = scattering.steps(builder, index)
    nowhere = Literal(dtypes.int64, np.array(-1, dtypes.int64))
    plan = Scattering(
        builder.extent(task),
        own=scope.dim(index[axis]),
        rivals=scope.dim(shape[axis]) if 1 < dims.upper(shape[axis]) <= sizing.MOST_RIVALS else "",
        place=builder.declare("x", Apply(dtypes.int64, "where", (valid, Position(dtypes.int64, place), nowhere))),
        update=print_stores(scope, [update]),
    )
    return _by_threads(builder, plan, task)


def _along(builder: Builder, value: Value, index: Index, name: str) -> str:
    """Declares as `x` the element `name` of the line through `index`."""
    axis = builder.anchor.attrs["axis"]
    at = builder.scope.counter(name, value.shape[axis]).dim
    return builder.declare("x", builder.element(value, replace_at(index, axis, at)))


def _by_threads(builder: Builder, plan: object, task: Symbol) -> Kernel:
    name, count = builder.anchor.op.name, task.high + 1
    return builder.finish(name, name, plan, tasks=dims.ceil_div(count, sizing.BLOCK), flops=count)
