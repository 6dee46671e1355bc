"""What every CUDA kernel's plan is made with."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import ClassVar

import numpy as np

from mindcc.codegen.cuda_ops import kept, surround
from mindcc.codegen.indexing import Index, source_index, unflatten
from mindcc.codegen.kernels import builder
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.render import render
from mindcc.codegen.scalar import elements
from mindcc.codegen.scalar.expression import Apply, Expression, Literal, Load, Position, nodes
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.dtypes import bool_, int64, uint8
from mindcc.ir.ops.movement import Padding
from mindcc.ir.value import Value

_NARROW_LIMIT = 1 << 30  # leaves room for the threads of a last block, which overshoot
_FAR = 32  # elements this far apart share no transaction


class Elements(elements.Elements):
    def at(self, value: Value, index: Index) -> Expression:
        """Fusion computes nothing under a `surround` that loads, so one guard on its element is enough."""
        if value in self.known or value in self.buffers:
            return super().at(value, index)
        if value.op is kept and value.attrs["in_nibbles"]:
            return _nibble(super().at(value, index), index[-2] % 2)
        if value.op is not surround:
            return super().at(value, index)
        (x,), fill = value.args, value.attrs["fill"]
        element, guard = self.at(x, source_index(value, index)), is_inside(index, x.shape, value.attrs["widths"])
        if isinstance(element, Load):
            element = replace(element, guard=guard)
            if fill == 0:
                return element
        return Apply(x.dtype, "where", (guard, element, Literal(x.dtype, np.array(fill, x.dtype))))

    def locate(self, value: Value, index: Index) -> Load:
        """`load`, with a guard where a `surround` gives zeros."""
        guards = []
        while value not in self.buffers:
            guards += [is_inside(index, value.args[0].shape, value.attrs["widths"])] if value.op is surround else []
            value, index = value.args[0], source_index(value, index)
        return replace(self.load(value, index), guard=_all(guards) if guards else None)


class Builder(builder.Builder):
    """A kernel is a `__global__` function and the C function that launches it. Its tasks are blocks."""

    elements = Elements
    headers: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "accumulate": ("cuda_lines.h",),
        "argsort": ("cuda_lines.h",),
        "merged": ("cuda_lines.h",),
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
        scope = self.scope
        status = self.job.status and scope.pointer(self.job.status)
        # Sizes lie on the device, so all that follows from them is worked out there. A tensor may turn out to be empty.
        blocks = scope.dim(tasks) if dims.symbols(tasks) else ""
        moved = {name: x for name, x in self.pointers if dims.symbols(x.offset) or (blocks and x.offset != 0)}
        offsets = {name: scope.dim(x.offset) for name, x in moved.items()}
        index = "int" if scope.largest < _NARROW_LIMIT else "int64_t"
        sizes = [name for symbol, name in scope.sizes.items() if not isinstance(symbol, dims.Position)]

        def declare(qualifier: str) -> list[tuple[str, str]]:
            """Threads speak through scratch memory, and `restrict` would let its loads pass a barrier."""
            own = [
                ("const int64_t *", f"{x}_at") if x in sizes else (type, x)
                for type, x in self.declared(qualifier, index)
            ]
            return own + [("void *", "scratch")] * (scratch != 0)

        parameters = ", ".join(["mc_queue *queue", "int64_t blocks", *(type + name for type, name in declare(""))])
        source = render(
            "cuda/kernel.cu.jinja",
            body=f"cuda/{template}.cu.jinja",
            plan=plan,
            status=status,
            index=index,
            name=self.job.name,
            sizes=sizes,
            offsets=offsets,
            blocks=blocks,
            parameters=parameters,
            restricted=", ".join(type + name for type, name in declare("__restrict__ ")),
            arguments=", ".join(name for _, name in declare("")),
        )
        kernel = self.kernel(kind, template, parameters, source, tasks, flops, scratch)
        buffers = [(replace(x, offset=0) if x in moved.values() else x, written) for x, written in kernel.buffers]
        return replace(kernel, buffers=tuple(buffers))


def is_inside(index: Index, shape: Shape, widths: Padding) -> Expression:
    """Whether `index`, in a padded tensor, falls on the tensor of `shape` rather than on its border."""
    limits: list[tuple[Dim, Dim]] = []
    for at, size, (before, after) in zip(index, shape, widths, strict=True):
        limits += [(before, at)] * (before != 0) + [(at + 1, before + size)] * (after != 0)
    tests: list[Expression] = [Apply(bool_, "less_equal", (Position(int64, a), Position(int64, b))) for a, b in limits]
    return _all(tests)


def _all(tests: Sequence[Expression]) -> Expression:
    return reduce(lambda a, b: Apply(bool_, "bitwise_and", (a, b)), tests)


def _nibble(byte: Expression, is_high: Dim) -> Expression:
    low, high = (
        Apply(uint8, op, (byte, Literal(uint8, np.array(x, uint8)))) for op, x in (("bitwise_and", 15), ("divide", 16))
    )
    return Apply(uint8, "where", (Apply(bool_, "cast", (Position(int64, is_high),)), high, low))
