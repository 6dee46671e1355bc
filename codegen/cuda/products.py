"""Matrix products, convolutions and attention. The headers do the tiling; a plan says how to load and to store."""

from dataclasses import dataclass

from mindcc.codegen.cuda.builder import Builder
from mindcc.codegen.cuda_ops import Tiling
from mindcc.codegen.indexing import Index, broadcast_index
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.scalar.expression import Expression, Load, Variable
from mindcc.codegen.scalar.printer import print_stores
from mindcc.codegen.scalar.scores import logit
from mindcc.ir import dims, dtypes

_DEPTH_STEP = 32  # a multiple of what any unit takes at once
_QUERIES = 32  # of one block, as in cuda_attention.h


@dataclass(frozen=True)
class Product:
    tiling: Tiling
    batches: str
    rows: str
    depth: str
    columns: str
    share: str  # of the depth, for each part
    a: str
    b: str
    epilogue: str
    orders: tuple[bool, bool, bool]  # whether a and b are loaded along the depth, and results stored along a row


@dataclass(frozen=True)
class Attention:
    queries: str
    keys: str
    depth: int
    width: int
    q: str
    k: str
    v: str
    logit: str
    epilogue: str


def plan_product(builder: Builder) -> Kernel:
    (a, b), outer, tiling = builder.anchor.args, builder.anchor.attrs["outer"], builder.anchor.attrs["tiling"]
    is_row = [size == 1 for size in b.shape[:outer]]
    batch, of_batch = builder.flat("batch", b.shape[:outer])
    row, of_row = builder.flat("row", tuple(size if own else 1 for size, own in zip(a.shape, is_row, strict=False)))
    k, taps = builder.flat("k", a.shape[outer:])
    column, of_column = builder.flat("column", b.shape[-1:])
    _, of_part = builder.flat("part", (tiling.parts,))
    place: Index = tuple(x + y for x, y in zip(of_batch, of_row, strict=True))
    left, right = builder.element(a, (*place, *taps)), builder.element(b, (*of_batch, *taps, *of_column))
    stores = builder.stores((*of_part, *place, *of_column), "total")
    touched = [x for store in stores for x in (Load(store.value.dtype, store.offset, store.buffer), store.value)]
    plan = Product(
        tiling,
        batches=builder.extent(batch),
        rows=builder.extent(row),
        depth=builder.extent(k),
        columns=builder.extent(column),
        share=builder.scope.term(dims.ceil_div(k.high + 1, tiling.parts * _DEPTH_STEP) * _DEPTH_STEP),
        a=builder.declare("x", left),
        b=builder.declare("x", right),
        epilogue=print_stores(builder.scope, stores),
        orders=(
            builder.prefers(k, row, [left]),
            builder.prefers(k, column, [right]),
            builder.prefers(column, row, touched),
        ),
    )
    tiles = dims.ceil_div(row.high + 1, tiling.rows) * dims.ceil_div(column.high + 1, tiling.columns)
    blocks = tiling.parts * (batch.high + 1) * tiles
    return builder.finish("product", "product", plan, tasks=blocks, flops=2 * a.size * b.shape[-1])


def plan_attention(builder: Builder) -> Kernel:
    q, k, v, *others = builder.anchor.args
    batch, of_batch = builder.flat("batch", q.shape[:-2])
    query, key = builder.scope.counter("query", q.shape[-2]), builder.scope.counter("key", k.shape[-1])
    d, column = builder.scope.counter("d", q.shape[-1]), builder.scope.counter("column", v.shape[-1])

    def element(at: int, *last: dims.Symbol) -> Expression:
        x = builder.anchor.args[at]
        return builder.element(x, broadcast_index((*of_batch, *(symbol.dim for symbol in last)), x.shape))

    operands = [element(3 + at, key, query) for at in range(len(others))]
    plan = Attention(
        builder.extent(query),
        builder.extent(key),
        depth=int(q.shape[-1]),
        width=int(v.shape[-1]),
        q=builder.declare("x", element(0, query, d)),
        k=builder.declare("x", element(1, d, key)),
        v=builder.declare("x", element(2, key, column)),
        logit=builder.declare("x", logit(builder.anchor.attrs["steps"], Variable(dtypes.float32, "score"), operands)),
        epilogue=builder.epilogue(broadcast_index((*of_batch, query.dim, column.dim), builder.job.shape), "total"),
    )
    blocks = (batch.high + 1) * dims.ceil_div(q.shape[-2], _QUERIES)
    flops = 2 * dims.product(q.shape[:-1]) * k.shape[-1] * (plan.depth + plan.width)
    return builder.finish("attention", "attention", plan, tasks=blocks, flops=flops)
