"""What every CUDA kernel's plan is made with."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import ClassVar

import numpy as np

from mindcc.codegen.cuda_ops import surround
from mindcc.codegen.indexing import Index, source_index, unflatten
from mindcc.codegen.kernels import builder
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.render import render
from mindcc.codegen.scalar import elements
from mindcc.codegen.scalar.expression import Apply, Expression, Literal, Load, Position, nodes
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.dtypes import bool_, int64
from mindcc.ir.ops.movement import Padding
from mindcc.ir.value import Value

_NARROW_LIMIT = 1 << 30  # leaves room for the threads of a last block, which overshoot
_FAR = 32  # elements this far apart share no transaction


class Elements(elements.Elements):
    def at(self, value: Value, index: Index) -> Expression:
        """Fusion computes nothing under a `surround` that loads, so one guard on its element is enough."""
        if value.op is not surround or value in self.known or value in self.buffers:
            return super().at(value, index)
        (x,), fill = value.args, value.attrs["fill"]
        element, guard = self.at(x, source_index(value, index)), is_inside(index, x.shape, value.attrs["widths"])
        if isinstance(element, Load):
            element = replace(element, guard=guard)
            if fill == 0:
                return element
        return Apply(x.dtype, "where", (guard, element, Literal(x.dtype, np.array(fill, x.dtype))))


class Builder(builder.Builder):
    """A kernel is a `__global__` function and the C function that launches it. Its tasks are blocks."""

    elements = Elements
    headers: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "accumulate": ("cuda_lines.h",),
        "argsort": ("cuda_lines.h",),
        "attention": ("cuda_attention.h",),
        "product": ("cuda_product.h",),
        "rows": ("cuda_lines.h",),
    }

    def flat(self, name: str, shape: Shape) -> tuple[Symbol, Index]:
        """A variable that counts the elements of `shape`, and the index that it stands for."""
        symbol = self.scope.counter(name, dims.product(shape))
        return symbol, unflatten(symbol.dim, shape)

    def extent(self, symbol: Symbol) -> str:
        return self.scope.term(symbol.high + 1)

    def prefers(self, first: Symbol, second: Symbol, roots: Sequence[Expression]) -> bool:
        """Whether neighbouring threads, to touch neighbouring memory, should differ in `first` rather than `second`."""
        loads = [node.offset for node in nodes(roots) if isinstance(node, Load)]

        def spread(along: Symbol) -> float:
            return sum(min(self._step(x, along), _FAR) for x in loads) if dims.upper(along.high) else np.inf

        return spread(first) <= spread(second)

    def _step(self, offset: Dim, along: Symbol) -> int:
        start = {x: 0 if x in self.scope.counters else dims.upper(x.dim) for x in dims.symbols(offset)}
        return abs(int(dims.substitute(offset, start | {along: 1}) - dims.substitute(offset, start)))

    def finish(self, kind: str, template: str, plan: object, *, tasks: Dim, flops: Dim, scratch: Dim = 0) -> Kernel:
        """`scratch` is the number of bytes for all threads together."""
        index = "int" if self.scope.largest < _NARROW_LIMIT else "int64_t"
        status = self.job.status and self.scope.pointer(self.job.status)
        # Threads speak through scratch memory, and `restrict` would let its loads pass a barrier.
        shared = [("void *", "scratch")] * (scratch != 0)
        declared, restricted = (self.declared(qualifier, index) + shared for qualifier in ("", "__restrict__ "))
        parameters = ", ".join(["mc_queue *queue", "int64_t blocks", *(type + name for type, name in declared)])
        source = render(
            "cuda/kernel.cu.jinja",
            body=f"cuda/{template}.cu.jinja",
            plan=plan,
            status=status,
            index=index,
            name=self.job.name,
            parameters=parameters,
            restricted=", ".join(type + name for type, name in restricted),
            arguments=", ".join(name for _, name in declared),
        )
        return self.kernel(kind, template, parameters, source, tasks, flops, scratch)


def is_inside(index: Index, shape: Shape, widths: Padding) -> Expression:
    """Whether `index`, in a padded tensor, falls on the tensor of `shape` rather than on its border."""
    limits: list[tuple[Dim, Dim]] = []
    for at, size, (before, after) in zip(index, shape, widths, strict=True):
        limits += [(before, at)] * (before != 0) + [(at + 1, before + size)] * (after != 0)
    tests: list[Expression] = [Apply(bool_, "less_equal", (Position(int64, a), Position(int64, b))) for a, b in limits]
    return reduce(lambda a, b: Apply(bool_, "bitwise_and", (a, b)), tests)
