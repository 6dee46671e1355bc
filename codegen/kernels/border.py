"""Fills the border of a padded tensor. Whichever kernel computes the interior writes that in place."""

from dataclasses import dataclass

from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.codegen.scalar.expression import Store
from mindcc.codegen.scalar.printer import print_stores
from mindcc.codegen.scalar.spelling import VECTOR_TYPES
from mindcc.ir import dims
from mindcc.ir.dims import Dim


@dataclass(frozen=True)
class Slab:
    rows: str
    columns: str
    step: str
    lanes: str
    body: str


def plan(builder: Builder) -> Kernel:
    (x, fill), widths = builder.anchor.args, builder.anchor.attrs["widths"]
    ((_, whole),), scope = builder.job.writes, builder.scope

    def slab(axis: int, start: Dim, width: Dim) -> Slab:
        """The part of the border that lies beside the interior along `axis`, and within it along earlier axes."""
        rows, columns = dims.product(x.shape[:axis]), width * whole.strides[axis]
        row, column = scope.counter("row", rows), scope.counter("column", columns)
        corner = [at + before for at, (before, _) in zip(unflatten(row.dim, x.shape[:axis]), widths, strict=False)]
        offset = whole.address((*corner, start, *[0] * (x.rank - axis - 1))) + column.dim
        along = column if x.dtype in VECTOR_TYPES else None
        body = print_stores(scope, [Store(whole, offset, builder.element(fill, ()))], builder.lanes(along))
        step, lanes = ("LANES", builder.live_lanes(column)) if along else ("1", "1")
        return Slab(scope.dim(rows), scope.dim(columns), step, lanes, body)

    slabs = [
        slab(axis, start, width)
        for axis, (before, after) in enumerate(widths)
        for start, width in ((0, before), (before + x.shape[axis], after))
        if width != 0
    ]
    return builder.finish("border", "border", slabs, tasks=len(slabs), flops=0)
