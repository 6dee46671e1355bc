"""Kernels that go through one axis in order: running totals, sorting and scattering. None of them uses atomics."""

from dataclasses import dataclass

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda.builder import Builder
from mindcc.codegen.cuda.simple import Combining, Team
from mindcc.codegen.kernels import scattering
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.kernels.lines import ENTRY_BYTES, Line, Sorting, sorting
from mindcc.codegen.scalar.expression import Position
from mindcc.codegen.scalar.printer import print_stores
from mindcc.ir import dims, dtypes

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
class SegmentScattering:
    """A thread owns `span` places of a line, and looks through all its updates for those that fall there."""

    threads: str
    lines: str
    span: str
    length: str
    copy: str
    updates: str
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


def plan_scatter(builder: Builder) -> Kernel:
    line, scope = Line(builder), builder.scope
    length, updates = line.x.shape[line.axis], builder.anchor.args[2].shape[line.axis]
    worthwhile = min(
        4 * dims.upper(length) // max(dims.upper(updates), 4), sizing.BUSY_THREADS // dims.upper(line.tasks)
    )
    segments = max(worthwhile, 1)
    copy, update, place, _ = scattering.steps(builder, line.start)
    plan = SegmentScattering(
        threads=scope.term(line.tasks * segments),
        lines=scope.term(line.tasks),
        span=scope.term(dims.ceil_div(length, segments)),
        length=line.length,
        copy="" if scattering.is_in_place(builder) else print_stores(scope, [copy]),
        updates=scope.dim(updates),
        place=builder.declare("place", Position(dtypes.int64, place)),
        update=print_stores(scope, [update]),
    )
    blocks = dims.ceil_div(line.tasks * segments, sizing.BLOCK)
    return builder.finish("scatter", "scatter", plan, tasks=blocks, flops=line.x.size)
