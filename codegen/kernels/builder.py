"""What every kernel's plan is made with."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import ClassVar

from mindcc.codegen import c_syntax, subnormals
from mindcc.codegen.buffers import STATE_SPACES, Buffer
from mindcc.codegen.indexing import Index, counters_of, reshape_index, stride_along, unflatten
from mindcc.codegen.render import render
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Expression, Load, Store, Variable, computed_in, nodes, offsets
from mindcc.codegen.scalar.printer import Lanes, print_stores, print_value
from mindcc.codegen.scalar.scope import Scope
from mindcc.codegen.targets import Target, aligned
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.graph import walk
from mindcc.ir.value import Value

PLACEHOLDER = "KERNEL"
"""Stands for the function's name in its source, so that equal kernels are equal text."""

_NEUTRAL = re.compile(r" [*/] 1(?![\w.])| [-+] 0(?=[;,)\]])")  # what a template's constants leave, as in `y * 1 - 0`


@dataclass(frozen=True)
class Job:
    """What one kernel must do: for each element of `shape`, compute `anchor`, if any, and then each of `writes`."""

    anchor: Value | None
    shape: Shape
    reads: Mapping[Value, Buffer]
    writes: Sequence[tuple[Value, Buffer]]
    layers: tuple[str, ...] = ()
    is_banded: bool = False  # within a chain: its tasks must come row by row of its images
    name: str = PLACEHOLDER
    threads: int = 1  # that may share its tasks
    status: Buffer | None = None  # on a GPU: the kernel does nothing if this tells of a fault

    @cached_property
    def keeps_subnormals(self) -> bool:
        buffers = [*self.reads.values(), *(buffer for _, buffer in self.writes)]
        with_state = any(buffer.storage.space in STATE_SPACES for buffer in buffers)
        written = walk([value for value, _ in self.writes], stop=lambda x: x in self.reads or x.op is ops.pad)
        computed = [value for value in written if value not in self.reads] or filter(None, [self.anchor])
        return any(subnormals.matter_to(value, with_state=with_state) for value in computed)


@dataclass(frozen=True)
class Kernel:
    """A C function of a span of tasks, then `buffers`, `sizes` and scratch memory. Tasks are independent."""

    kind: str
    parameters: str
    source: str
    buffers: tuple[tuple[Buffer, bool], ...]  # each with whether it is written
    sizes: tuple[Symbol, ...]
    scratch_bytes: int
    tasks: Dim
    flops: int
    bytes: int
    layers: tuple[str, ...]
    headers: tuple[str, ...]  # of runtime_c/, beyond those that all kernels have
    largest_index: int


@dataclass(frozen=True)
class Loop:
    name: str
    extent: str


class Builder:
    elements = Elements
    headers: ClassVar[Mapping[str, tuple[str, ...]]] = {  # by template
        **dict.fromkeys(("attention", "attention_rows", "attention_backward"), ("attention.h",)),
        "argsort": ("sort.h",),
        "winograd": ("winograd_outliers.h",),
        "winograd_weights": ("winograd_outliers.h",),
    }

    def __init__(self, job: Job, target: Target) -> None:
        self.job, self.target, self.scope = job, target, Scope()

    @property
    def anchor(self) -> Value:
        assert self.job.anchor
        return self.job.anchor

    def element(self, value: Value, index: Index) -> Expression:
        """An element of one of the anchor's arguments."""
        return self.elements(self.job.reads).at(value, index)

    def stores(self, index: Index, result: str = "", along: Symbol | None = None) -> list[Store]:
        """What is written for the element `index`, given the anchor's in the C variable `result`."""
        anchor = self.job.anchor
        elements = self.elements(self.job.reads, {anchor: Variable(anchor.dtype, result, along)} if anchor else None)
        places = [
            (value, buffer, reshape_index(index, self.job.shape, value.shape)) for value, buffer in self.job.writes
        ]
        return [Store(buffer, buffer.address(at), elements.at(value, at)) for value, buffer, at in places]

    def store_offsets(self, index: Index) -> list[Dim]:
        stores = self.stores(index)
        return [*(store.offset for store in stores), *offsets(store.value for store in stores)]

    def epilogue(self, index: Index, result: str = "", along: Symbol | None = None) -> str:
        """`stores` in C: for one vector `along` a counter, or for one element."""
        return print_stores(self.scope, self.stores(index, result, along), self.lanes(along))

    def far_addresses(self, index: Index, varying: Sequence[Symbol]) -> list[str]:
        """What the epilogue of `index` loads and stores in tensors that outgrow L2, as arguments of `mc_prefetch`."""
        stores = self.stores(index)
        loads = [node for node in nodes(store.value for store in stores) if isinstance(node, Load)]
        places = [(store.buffer, store.offset, True) for store in stores] + [(x.buffer, x.offset, False) for x in loads]
        found = [
            f"{self.scope.pointer(buffer, written)}, {self.scope.dim(offset * buffer.dtype.itemsize)}"
            for buffer, offset, written in places
            if buffer.storage.bytes > self.target.l2_bytes
            and dims.symbols(offset) >= set(varying)
            and not computed_in(offset)
        ]
        return list(dict.fromkeys(found))

    def declare(self, name: str, value: Expression, along: Symbol | None = None) -> str:
        return print_value(self.scope, name, value, self.lanes(along))

    def address(self, load: Load) -> str:
        return f"{self.scope.pointer(load.buffer)} + {self.scope.term(load.offset)}"

    def lanes(self, along: Symbol | None) -> Lanes | None:
        return Lanes(along, self.target.lanes) if along else None

    def suits_vectors(self, roots: Iterable[Expression], along: Symbol) -> bool:
        return all(map(Lanes(along, self.target.lanes).suit, nodes(roots)))

    def live_lanes(self, along: Symbol) -> str:
        """How many lanes of the vector at `along` lie within its extent."""
        extent = along.high + 1
        return "LANES" if extent % self.target.lanes == 0 else f"mc_min(LANES, {self.scope.dim(extent)} - {along})"

    def loops(self, prefix: str, runs: Sequence[Shape]) -> tuple[list[Symbol], Index]:
        """A counter for each run of axes, and the index over all those axes."""
        counters = [self.scope.counter(f"{prefix}{at}", dims.product(run)) for at, run in enumerate(runs)]
        return counters, tuple(
            at for symbol, run in zip(counters, runs, strict=True) for at in unflatten(symbol.dim, run)
        )

    def loop(self, symbol: Symbol) -> Loop:
        return Loop(symbol.name, self.scope.term(symbol.high + 1))

    def finish(self, kind: str, template: str, plan: object, *, tasks: Dim, flops: Dim, scratch: Dim = 0) -> Kernel:
        """Renders `template`. `scratch` is the number of bytes that each thread needs."""
        declared = self.declared("restrict ", "mc_index")
        declared += [("void *restrict ", "scratch")] * (scratch != 0)
        parameters = ", ".join(type + name for type, name in declared)
        arguments = ", ".join(name for _, name in declared)
        name = self.job.name
        head = f"{'static MC_NOINLINE ' if self.job.is_banded else ''}void {name}(mc_span tasks, {parameters})"
        laid_out = partial(render, plan=plan, name=name, parameters=parameters, arguments=arguments)
        inner = f"static MC_NOINLINE void {name}_unflushed(mc_span tasks, {parameters})"
        source = laid_out(f"cpu/{template}.c.jinja", head=inner if self.job.keeps_subnormals else head)
        if self.job.keeps_subnormals:
            source = laid_out("cpu/unflushed.c.jinja", head=head, source=source)
        return self.kernel(
            kind, template, f"mc_span tasks, {parameters}", _NEUTRAL.sub("", source), tasks, flops, scratch
        )

    @property
    def pointers(self) -> list[tuple[str, Buffer]]:
        return sorted(self.scope.pointers.values(), key=lambda pointer: pointer[0] in self.scope.written)

    def declared(self, qualifier: str, size_type: str) -> list[tuple[str, str]]:
        """The type and the name of each pointer and size that the kernel takes."""
        written = self.scope.written
        return [
            (f"{'' if name in written else 'const '}{c_syntax.storage_type(buffer.dtype)} *{qualifier}", name)
            for name, buffer in self.pointers
        ] + [(f"{size_type} ", name) for name in self.scope.sizes.values()]

    def kernel(
        self, kind: str, template: str, parameters: str, source: str, tasks: Dim, flops: Dim, scratch: Dim
    ) -> Kernel:
        scope, pointers = self.scope, self.pointers
        return Kernel(
            kind,
            parameters,
            source,
            tuple((buffer, name in scope.written) for name, buffer in pointers),
            tuple(scope.sizes),
            aligned(dims.upper(scratch)),
            tasks,
            dims.upper(flops),
            sum(min(buffer.type.max_bytes, buffer.storage.bytes) for _, buffer in pointers),
            self.job.layers,
            self.headers.get(template, ()),
            max(scope.largest, dims.upper(tasks), dims.upper(scratch), *(x.storage.bytes for _, x in pointers)),
        )


def merge_axes(shape: Shape, offsets_at: Callable[[Index], Sequence[Dim]]) -> list[Shape]:
    """Cuts `shape` into the longest runs of axes that one loop can walk with a constant stride in every offset."""
    counters, index = counters_of(shape)
    found = offsets_at(index)

    def are_one_run(outer: int, inner: int) -> bool:
        strides = [(stride_along(offset, counters[outer]), stride_along(offset, counters[inner])) for offset in found]
        return all(b is not None and a == b * shape[inner] for a, b in strides)

    long_axes = [axis for axis, size in enumerate(shape) if size != 1]
    cuts = [inner for outer, inner in pairwise(long_axes) if not are_one_run(outer, inner)]
    return [shape[start:end] for start, end in zip([0, *cuts], [*cuts, len(shape)], strict=True)]
