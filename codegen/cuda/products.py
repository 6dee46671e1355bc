"""Matrix products, convolutions and attention. The headers do the tiling; a plan says how to load and to store."""

from dataclasses import dataclass, replace

from mindcc.codegen.cuda import sizing
from mindcc.codegen.cuda.builder import Builder
from mindcc.codegen.cuda.operands import Operand, as_bits, as_floats
from mindcc.codegen.indexing import Index, broadcast_index
from mindcc.codegen.kernels.builder import Kernel
from mindcc.codegen.scalar.expression import Load, Variable
from mindcc.codegen.scalar.printer import print_stores
from mindcc.codegen.scalar.scores import logit
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Symbol
from mindcc.ir.value import Value

_DEPTH_STEP = 64  # a multiple of what any unit takes at once
_QUERIES, _TENSOR_QUERIES = 32, 128  # of one block, as in the headers


@dataclass(frozen=True)
class Product:
    tile: str  # a type of the header's
    parts: int
    batches: str
    rows: str
    depth: str
    columns: str
    share: str  # of the depth, for each part
    a: Operand
    b: Operand
    epilogue: str


@dataclass(frozen=True)
class Attention:
    kind: str  # a type of the header's
    queries: str
    keys: str
    is_guarded: bool
    q: Operand
    k: Operand
    v: Operand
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
    read = as_bits if tiling.unit else as_floats
    left, right = read(builder, a, (*place, *taps), row, k), read(builder, b, (*of_batch, *taps, *of_column), column, k)
    stores = builder.stores((*of_part, *place, *of_column), "total")
    touched = [x for store in stores for x in (Load(store.value.dtype, store.offset, store.buffer), store.value)]
    shape = f"{tiling.rows}, {tiling.columns}, {left.order}, {right.order}"
    shape += f", {str(builder.prefers(column, row, touched)).lower()}"
    plan = Product(
        f"mc_tensor_tile<{tiling.unit}, {shape}>" if tiling.unit else f"mc_tile<{shape}>",
        tiling.parts,
        batches=builder.extent(batch),
        rows=builder.extent(row),
        depth=builder.extent(k),
        columns=builder.extent(column),
        share=builder.scope.term(dims.ceil_div(k.high + 1, tiling.parts * _DEPTH_STEP) * _DEPTH_STEP),
        a=left,
        b=right,
        epilogue=print_stores(builder.scope, stores),
    )
    tiles = dims.ceil_div(row.high + 1, tiling.rows) * dims.ceil_div(column.high + 1, tiling.columns)
    blocks = tiling.parts * (batch.high + 1) * tiles
    kernel = builder.finish("product", "product", plan, tasks=blocks, flops=2 * a.size * b.shape[-1])
    return replace(kernel, headers=("cuda_tensor_product.h" if tiling.unit else "cuda_product.h",))


def plan_attention(builder: Builder) -> Kernel:
    q, k, v, *others = builder.anchor.args
    batch, of_batch = builder.flat("batch", q.shape[:-2])
    query, key = builder.scope.counter("query", q.shape[-2]), builder.scope.counter("key", k.shape[-1])
    d, column = builder.scope.counter("d", q.shape[-1]), builder.scope.counter("column", v.shape[-1])

    unit, attrs, sizes = sizing.unit_for(q, k, v), builder.anchor.attrs, f"{q.shape[-1]}, {v.shape[-1]}"

    def index(x: Value, *last: Symbol) -> Index:
        return broadcast_index((*of_batch, *(symbol.dim for symbol in last)), x.shape)

    read = as_bits if unit else as_floats
    operands = (
        read(builder, q, index(q, query, d), query, d),
        read(builder, k, index(k, d, key), key, d),
        read(builder, v, index(v, key, column), column, key),
    )
    orders, masks = ", ".join(x.order for x in operands), [builder.element(x, index(x, key, query)) for x in others]
    plan = Attention(
        f"mc_tensor_attention<{unit}, {sizes}, {orders}>" if unit else f"mc_attention<{sizes}>",
        builder.extent(query),
        builder.extent(key),
        attrs["is_guarded"],
        *operands,
        logit=builder.declare("x", logit(attrs["steps"], Variable(dtypes.float32, "score"), masks)),
        epilogue=builder.epilogue(broadcast_index((*of_batch, query.dim, column.dim), builder.job.shape), "total"),
    )
    blocks = (batch.high + 1) * dims.ceil_div(q.shape[-2], _TENSOR_QUERIES if unit else _QUERIES)
    flops = 2 * dims.product(q.shape[:-1]) * k.shape[-1] * (q.shape[-1] + v.shape[-1])
    kernel = builder.finish("attention", "attention", plan, tasks=blocks, flops=flops)
    return replace(kernel, headers=("cuda_tensor_attention.h" if unit else "cuda_attention.h",))
