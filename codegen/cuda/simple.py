"""Kernels in which a thread, or a team of threads, makes one element or one row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindcc.codegen import c_syntax, kernel_ops
from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda.builder import Builder, is_inside
from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels.builder import Job, Kernel
from mindcc.codegen.kernels.rows import FLOPS_PER_ELEMENT
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.expression import Store, operations
from mindcc.codegen.scalar.printer import print_stores
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.dtypes import DType
from mindcc.ir.ops.reduction import Combiner


@dataclass(frozen=True)
class Team:
    """The threads that share each of `tasks`."""

    size: int
    adjacent: bool
    tasks: str
    blocks: Dim

    @staticmethod
    def of(builder: Builder, task: Symbol, size: int = 1, adjacent: bool = True) -> "Team":
        return Team(size, adjacent, builder.extent(task), dims.ceil_div(task.high + 1, sizing.BLOCK // size))


@dataclass(frozen=True)
class Combining:
    """`combined` joins the variables `total` and `term`."""

    type: str
    identity: str
    combined: str

    @staticmethod
    def of(combiner: Combiner, dtype: DType) -> "Combining":
        combined = spelling.scalar(combiner, ["total", "term"], dtype, dtype)
        return Combining(c_syntax.value_type(dtype), spelling.identity(combiner, dtype), combined)


@dataclass(frozen=True)
class Pointwise:
    first: str  # of its threads
    tasks: str
    body: str
    inside: str = ""  # of a border: declares whether the element is none of its own


@dataclass(frozen=True)
class Reduction:
    team: Team
    combining: Combining
    first: str
    end: str
    unrolling: int
    term: str
    epilogue: str


@dataclass(frozen=True)
class Rows:
    team: Team
    columns: str
    load: str
    epilogue: str
    function: str
    arguments: str


def plan_pointwise(builder: Builder) -> Kernel:
    return plan_bundle(builder, [builder.job])


def plan_bundle(builder: Builder, jobs: Sequence[Job]) -> Kernel:
    """Elementwise jobs that depend on none of each other. Each has a run of blocks."""
    parts = []
    blocks: Dim = 0
    flops: Dim = 0
    for job in jobs:
        task, index = builder.flat("task", job.shape)
        stores = Builder(job, builder.target).stores(index)
        parts.append(
            Pointwise(
                builder.scope.term(blocks * sizing.BLOCK), builder.extent(task), print_stores(builder.scope, stores)
            )
        )
        blocks += dims.ceil_div(task.high + 1, sizing.BLOCK)
        flops += (task.high + 1) * len(operations(store.value for store in stores))
    return builder.finish("copy" if flops == 0 else "elementwise", "pointwise", parts, tasks=blocks, flops=flops)


def plan_border(builder: Builder) -> Kernel:
    (x, fill), ((_, whole),) = builder.anchor.args, builder.job.writes
    task, index = builder.flat("task", whole.shape)
    inside = builder.declare("inside", is_inside(index, x.shape, builder.anchor.attrs["widths"]))
    body = print_stores(builder.scope, [Store(whole, whole.address(index), builder.element(fill, ()))])
    plan = [Pointwise("0", builder.extent(task), body, inside)]
    return builder.finish("border", "pointwise", plan, tasks=dims.ceil_div(task.high + 1, sizing.BLOCK), flops=0)


def plan_reduction(builder: Builder) -> Kernel:
    """Also pools and depthwise convolutions, whose few taps one thread unrolls, beside those of the next channels."""
    (x,), attrs, scope = builder.anchor.args, builder.anchor.attrs, builder.scope
    task, index = builder.flat("task", builder.job.shape)
    k, taps = builder.flat("k", tuple(x.shape[axis] for axis in attrs["axes"]))
    reduced = dict(zip(attrs["axes"], taps, strict=True))
    term = builder.element(x, tuple(reduced.get(axis, at) for axis, at in enumerate(index[-x.rank :])))
    share = dims.ceil_div(k.high + 1, attrs.get("parts", 1))
    first = index[0] * share if "parts" in attrs else 0
    adjacent = not builder.prefers(task, k, [term])
    size = sizing.team_size(dims.upper(task.high) + 1, dims.upper(share), adjacent)
    plan = Reduction(
        Team.of(builder, task, size, adjacent),
        Combining.of(attrs["combiner"], x.dtype),
        first=scope.dim(first),
        end=scope.dim(dims.minimum(first + share, k.high + 1)),
        unrolling=share if isinstance(share, int) and size == 1 and 0 < share <= sizing.WARP else 4,
        term=builder.declare("term", term),
        epilogue=builder.epilogue(index, "total"),
    )
    return builder.finish("reduce", "reduce", plan, tasks=plan.team.blocks, flops=x.size)


def plan_rows(builder: Builder) -> Kernel:
    value, cut = builder.anchor, kernel_ops.first_row_axis(builder.anchor)
    task, outer = builder.flat("task", value.shape[:cut])
    column = builder.scope.counter("column", dims.product(value.shape[cut:]))
    index = (*outer, *unflatten(column.dim, value.shape[cut:]))
    size = sizing.team_size(dims.upper(task.high) + 1, dims.upper(column.high) + 1, adjacent=True)
    epsilon = [c_syntax.literal(np.array(value.attrs["epsilon"], dtypes.float32))] if "epsilon" in value.attrs else []
    plan = Rows(
        Team.of(builder, task, size if dims.upper(column.high) > 1024 else min(size, sizing.WARP)),
        columns=builder.extent(column),
        load=builder.declare("x", builder.element(value.args[0], index)),
        epilogue=builder.epilogue(index, "result"),
        function=value.op.name,
        arguments=", ".join(["columns", "load", "store", *epsilon]),
    )
    flops = value.size * FLOPS_PER_ELEMENT[value.op]
    return builder.finish(value.op.name, "rows", plan, tasks=plan.team.blocks, flops=flops)
