"""How a kernel reads one operand of a product: as floats or, for the tensor cores, by the addresses of its bits."""

from typing import NamedTuple

from mindcc.codegen.cuda.builder import Builder, Elements
from mindcc.codegen.indexing import Index, counter, stride_along
from mindcc.codegen.scalar.expression import Load, offsets
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Symbol
from mindcc.ir.value import Value

_CHUNK_BYTES = 16


class Operand(NamedTuple):
    statements: str  # that declare `x`
    type: str
    order: str  # as its header's template takes it


def as_floats(builder: Builder, value: Value, index: Index, line: Symbol, k: Symbol) -> Operand:
    element = builder.element(value, index)
    return Operand(builder.declare("x", element), "float", str(builder.prefers(k, line, [element])).lower())


def as_bits(builder: Builder, value: Value, index: Index, line: Symbol, k: Symbol) -> Operand:
    load = Elements(builder.job.reads).locate(value, index)
    if _comes_in_chunks(load, k):
        order = "MC_DEPTH_CHUNKS"
    elif value.dtype in dtypes.HALVES and _comes_in_chunks(load, line):
        order = "MC_LINE_CHUNKS"
    else:
        order = "MC_DEPTH_ELEMENTS" if builder.prefers(k, line, [load]) else "MC_LINE_ELEMENTS"
    address = builder.address(load)
    check = f"{builder.declare('inside', load.guard)}\nif (!inside) return nullptr;\n" if load.guard else ""
    return Operand(f"{check}const void *const x = {address};", "const void *", order)


def _comes_in_chunks(load: Load, along: Symbol) -> bool:
    """Whether each run of 16 bytes `along` a counter is adjacent and aligned, and either all padding or none."""
    count = _CHUNK_BYTES // load.dtype.itemsize
    if (along.high + 1) % count != 0:
        return False
    within, chunk = counter("within", count), counter("chunk", dims.upper(along.high) // count + 1)
    split = {along: chunk.dim * count + within.dim}
    offset = dims.substitute(load.offset, split) + load.buffer.offset
    limits = (dims.substitute(x, split) for x in offsets([load.guard] if load.guard else []))
    is_aligned = all(factor % count == 0 for _, factor in dims.terms(offset - within.dim))
    return stride_along(offset, within) == 1 and is_aligned and not any(within in dims.symbols(x) for x in limits)
