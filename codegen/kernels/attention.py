"""Attention and its gradient. A task is a band of queries, which lie in the lanes of three vectors.

Every product then broadcasts keys or values from wherever they lie, and the softmax needs no sums across lanes. Keys
come in blocks, from whose ends the hidden ones are trimmed. Of a few queries, each is a task with keys in the lanes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mindcc.codegen import kernel_ops, tiles
from mindcc.codegen.indexing import broadcast_index, stride_along, unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar.elements import Elements
from mindcc.codegen.scalar.expression import Expression, Literal, Variable
from mindcc.codegen.scalar.scores import logit, never_falls
from mindcc.ir import dims, dtypes
from mindcc.ir.attention import slope_steps
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.value import Value

_VECTORS, _KEYS = 3, 64


class Matrix(NamedTuple):
    """Where the first key or value of a batch lies, and the strides of a key and of a feature."""

    start: str
    key: str
    feature: str


@dataclass(frozen=True)
class Plan:
    queries: str
    keys: str
    bands: str
    depth: int
    width: int
    tile_rows: int
    k: Matrix
    v: Matrix
    loads: dict[str, str]  # each declares `x`, the features of a query from `d` on
    logit: str
    slope: str
    trims: bool
    is_guarded: bool
    parts: int
    epilogue: str


class _Planner:
    def __init__(self, builder: Builder, operands: int) -> None:
        self.builder, self.scope, self.value = builder, builder.scope, builder.anchor
        self.q, self.k, self.v = self.value.args[:3]
        self.others = self.value.args[operands:]
        self.batches, (self.queries, self.depth) = dims.product(self.q.shape[:-2]), self.q.shape[-2:]
        self.keys, self.width = self.v.shape[-2:]
        self.batch = unflatten(self.scope.counter("batch", self.batches).dim, self.q.shape[:-2])
        self.query, self.key = self.scope.counter("query", self.queries), self.scope.counter("key", self.keys)
        self.d, self.column = self.scope.counter("d", self.depth), self.scope.counter("column", self.width)
        self.parts = self.value.attrs.get("parts", 1)
        self.band = _VECTORS * builder.target.lanes
        self.bands = dims.ceil_div(self.queries, self.band)
        self.flops = 2 * self.batches * self.queries * self.keys * (self.depth + self.width)

    def padded(self, size: Dim) -> int:
        return dims.upper(dims.ceil_div(size, self.builder.target.lanes)) * self.builder.target.lanes

    def element(self, x: Value, row: Symbol, column: Symbol) -> Expression:
        return self.builder.element(x, broadcast_index((*self.batch, row.dim, column.dim), x.shape))

    def matrix(self, x: Value, first: Symbol, second: Symbol) -> Matrix:
        load = Elements(self.builder.job.reads).load(x, (*self.batch, first.dim, second.dim))
        start = self.scope.term(dims.substitute(load.offset, {first: 0, second: 0}))
        feature = second if first is self.key else first
        strides = (self.scope.term(stride_along(load.offset, symbol) or 0) for symbol in (self.key, feature))
        return Matrix(f"{self.scope.pointer(load.buffer)} + {start}", *strides)

    def plan(self, along: Symbol, loaded: dict[str, Value], row: Symbol) -> Plan:
        builder, steps, score = self.builder, self.value.attrs["steps"], Variable(dtypes.float32, "score", along)
        others = [self.element(x, self.key, self.query) for x in self.others]
        result, zero = logit(steps, score, others), Literal(dtypes.float32, np.zeros((), np.float32))
        slope = slope_steps(steps) if self.value.op is kernel_ops.attention_backward else None
        return Plan(
            queries=self.scope.term(self.queries),
            keys=self.scope.term(self.keys),
            bands=self.scope.term(self.bands),
            depth=int(self.depth),
            width=int(self.width),
            tile_rows=tiles.most_rows(builder.target, _VECTORS),
            k=self.matrix(self.k, self.d, self.key),
            v=self.matrix(self.v, self.key, self.column),
            loads={
                name: builder.declare("x", self.element(x, self.query, self.d), self.d) for name, x in loaded.items()
            },
            logit=builder.declare("logit", result, along),
            slope=builder.declare("share", logit(slope, score, [zero, *others]), along) if slope else "",
            trims=self.key in result.symbols and dims.upper(self.keys) > _KEYS // 2 and never_falls(result, score),
            is_guarded=self.value.attrs.get("is_guarded", False),
            parts=self.parts,
            epilogue=self.epilogue(row),
        )

    def epilogue(self, row: Symbol) -> str:
        part = [self.scope.counter("part", self.parts).dim] * (self.parts > 1)
        column = self.scope.counter("column", self.value.shape[-1])
        index = broadcast_index((*self.batch, row.dim, *part, column.dim), self.value.shape)
        return self.builder.epilogue(index, "result", column)


def plan(builder: Builder) -> Kernel:
    x = _Planner(builder, 3)
    if kernel_ops.has_few_queries(x.q, builder.target.lanes):
        found, tasks = x.plan(x.key, {"q": x.q}, x.query), x.batches * x.queries * x.parts
        return builder.finish(
            "attention",
            "attention_rows",
            found,
            tasks=tasks,
            flops=x.flops,
            scratch=4 * x.padded(x.keys + builder.target.lanes),
        )
    found, scratch = x.plan(x.query, {"q": x.q}, x.query), 4 * x.band * (x.padded(x.depth) + _KEYS + x.padded(x.width))
    return builder.finish("attention", "attention", found, tasks=x.batches * x.bands, flops=x.flops, scratch=scratch)


def plan_backward(builder: Builder) -> Kernel:
    """A task is a whole head, since all its queries add to the gradients of its keys and values."""
    x = _Planner(builder, 5)
    loaded = dict(zip(("q", "result", "grad"), (x.q, *x.value.args[3:5]), strict=True))
    found = x.plan(x.query, loaded, builder.scope.counter("row", x.value.shape[-2]))
    keys, depth = dims.upper(x.keys), x.padded(x.depth)
    floats = x.band * (5 * depth + _KEYS + keys) + 2 * keys * depth + 4 * (keys // _KEYS + 1)
    return builder.finish(
        "attention_backward", "attention_backward", found, tasks=x.batches, flops=x.flops * 5 // 2, scratch=4 * floats
    )
