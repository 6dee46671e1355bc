"""Kernels that go through one axis in order: running totals and sorting. Each line of it is a task."""

from dataclasses import dataclass

from mindcc.codegen import c_syntax
from mindcc.codegen.indexing import Index, unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar import spelling
from mindcc.codegen.scalar.expression import Expression
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value

ENTRY_BYTES = 16  # of an mc_entry


@dataclass(frozen=True)
class Accumulation:
    length: str
    type: str
    load: str
    combined: str
    store: str


@dataclass(frozen=True)
class Sorting:
    length: str
    load: str
    key: str
    store: str


class Line:
    def __init__(self, builder: Builder) -> None:
        self.builder, self.axis, self.x = builder, builder.anchor.attrs["axis"], builder.anchor.args[0]
        others = replace_at(self.x.shape, self.axis, 1)
        self.tasks = dims.product(others)
        self.task = builder.scope.counter("task", self.tasks)
        self.start = unflatten(self.task.dim, others)
        self.length = builder.scope.dim(self.x.shape[self.axis])
        self.each = self.at(builder.scope.counter("i", self.x.shape[self.axis]).dim)

    def at(self, position: Dim) -> Index:
        return replace_at(self.start, self.axis, position)

    def element(self) -> Expression:
        return self.builder.element(self.x, self.each)

    def finish(self, plan: object, scratch: Dim = 0) -> Kernel:
        name = self.builder.anchor.op.name
        return self.builder.finish(name, name, plan, tasks=self.tasks, flops=self.x.size, scratch=scratch)


def plan_accumulate(builder: Builder) -> Kernel:
    line, dtype = Line(builder), builder.anchor.dtype
    combined = spelling.scalar(builder.anchor.attrs["combiner"], ["total", "term"], dtype, dtype)
    load = builder.declare("term", line.element())
    return line.finish(
        Accumulation(line.length, c_syntax.value_type(dtype), load, combined, builder.epilogue(line.each, "total"))
    )


def plan_argsort(builder: Builder) -> Kernel:
    line = Line(builder)
    return line.finish(sorting(line), scratch=2 * ENTRY_BYTES * dims.maximum(line.x.shape[line.axis], 1))


def sorting(line: Line) -> Sorting:
    load, store = line.builder.declare("x", line.element()), line.builder.epilogue(line.each, "sorted[i].position")
    return Sorting(line.length, load, sorting_key(line.builder.anchor), store)


def sorting_key(sort: Value) -> str:
    """An unsigned number that rises in the order of the elements `x`."""
    dtype = sort.args[0].dtype
    key = (
        "mc_float_key(x)" if dtype in dtypes.FLOATS else "mc_signed_key(x)" if dtype in dtypes.SIGNED else "(uint64_t)x"
    )
    return f"~{key}" if sort.attrs["descending"] else key
