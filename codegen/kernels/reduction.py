"""Reductions. Vectors run across neighbouring results, or along the reduced axis, whichever lies adjacent in memory."""

from dataclasses import dataclass

from mindcc.codegen import c_syntax
from mindcc.codegen.indexing import Index, counter, unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel, Loop, merge_axes
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.expression import Expression, offsets
from mindcc.codegen.tiles import evened
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Symbol

_ACCUMULATORS = 8  # enough to hide the latency of adding
_HORIZONTAL = {"add": "vsum", "maximum": "vlargest", "minimum": "vsmallest"}


@dataclass(frozen=True)
class Across:
    """Each lane, or each scalar accumulator, belongs to a result of its own."""

    type: str
    identity: str
    combined: str
    accumulators: int
    step: str
    blocks: str
    lanes: str
    loops: list[Loop]
    term: str
    epilogue: str


@dataclass(frozen=True)
class Along:
    """All lanes belong to one result, and are combined at the end."""

    identity: str
    combine: str
    horizontal: str
    accumulators: int
    lanes: str
    loops: list[Loop]
    term: str
    epilogue: str


def plan(builder: Builder) -> Kernel:
    return _Reduction(builder).plan()


class _Reduction:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.shape = builder, builder.job.shape
        (self.x,), attrs = builder.anchor.args, builder.anchor.attrs
        self.axes, self.combiner = attrs["axes"], attrs["combiner"]
        self.identity = spelling.identity(self.combiner, self.x.dtype)
        anywhere = tuple(counter("at", size).dim for size in self.shape)
        runs = merge_axes(
            tuple(self.x.shape[axis] for axis in self.axes), lambda taps: offsets([self.term(anywhere, taps)])
        )
        self.counters, self.taps = builder.loops("k", runs)

    def term(self, index: Index, taps: Index) -> Expression:
        reduced = dict(zip(self.axes, taps, strict=True))
        return self.builder.element(self.x, tuple(reduced.get(axis, at) for axis, at in enumerate(index)))

    def plan(self) -> Kernel:
        builder, scope = self.builder, self.builder.scope
        inner = merge_axes(self.shape, lambda index: offsets([self.term(index, self.taps)]))[-1]
        if builder.job.is_banded:
            inner = self.shape[max(len(self.shape) - len(inner), 2) :]
        outer = self.shape[: len(self.shape) - len(inner)]
        row, column = scope.counter("row", dims.product(outer)), scope.counter("column", dims.product(inner))
        index = (*unflatten(row.dim, outer), *unflatten(column.dim, inner))

        def suits(along: Symbol) -> bool:
            is_long = dims.upper(along.high) > 0
            return (
                self.x.dtype == dtypes.float32
                and is_long
                and builder.suits_vectors([self.term(index, self.taps)], along)
            )

        if not suits(column) and suits(self.counters[-1]) and self.combiner in _HORIZONTAL:
            return self.along()
        return self.across(index, row, column, vectors=suits(column))

    def across(self, index: Index, row: Symbol, column: Symbol, vectors: bool) -> Kernel:
        builder, dtype, along = self.builder, self.x.dtype, column if vectors else None
        width, columns = builder.target.lanes if vectors else 1, column.high + 1
        steps = dims.upper(dims.ceil_div(columns, width))
        accumulators = evened(steps, _ACCUMULATORS)
        blocks, step = dims.ceil_div(columns, width * accumulators), "LANES" if vectors else "1"
        operands = ["totals[v]", "term"]
        plan = Across(
            type="vf32" if vectors else c_syntax.value_type(dtype),
            identity=f"vsplat({self.identity})" if vectors else self.identity,
            combined=f"{self.vector_function}({', '.join(operands)})"
            if vectors
            else spelling.scalar(self.combiner, operands, dtype, dtype),
            accumulators=accumulators,
            step=step,
            blocks=builder.scope.term(blocks),
            lanes=step
            if blocks * width * accumulators == columns
            else f"mc_min({step}, {builder.scope.dim(columns)} - column)",
            loops=[builder.loop(symbol) for symbol in self.counters],
            term=builder.declare("term", self.term(index, self.taps), along),
            epilogue=builder.epilogue(index, "totals[v]", along),
        )
        return builder.finish("reduce", "reduce_across", plan, tasks=(row.high + 1) * blocks, flops=self.x.size)

    def along(self) -> Kernel:
        builder, last = self.builder, self.counters[-1]
        index = unflatten(builder.scope.counter("task", dims.product(self.shape)).dim, self.shape)
        accumulators = min(_ACCUMULATORS // 2, dims.upper(last.high) // builder.target.lanes + 1)
        exact = (last.high + 1) % (accumulators * builder.target.lanes) == 0
        plan = Along(
            identity=self.identity,
            combine=self.vector_function,
            horizontal=_HORIZONTAL[self.combiner],
            accumulators=accumulators,
            lanes="LANES" if exact else f"mc_min(LANES, {builder.scope.dim(last.high + 1)} - {last})",
            loops=[builder.loop(symbol) for symbol in self.counters],
            term=builder.declare("term", self.term(index, self.taps), last),
            epilogue=builder.epilogue(index, "total"),
        )
        return builder.finish("reduce", "reduce_along", plan, tasks=dims.product(self.shape), flops=self.x.size)

    @property
    def vector_function(self) -> str:
        return spelling.VECTOR_FUNCTIONS[dtypes.float32][self.combiner]
