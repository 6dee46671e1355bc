"""Softmax and standardisation of trailing axes: a few passes over one row, which stays in the cache between them."""

from dataclasses import dataclass

import numpy as np

from mindcc.codegen import c_syntax, kernel_ops
from mindcc.codegen.indexing import unflatten
from mindcc.codegen.kernels.builder import Builder, Kernel
from mindcc.ir import dims, dtypes, ops

FLOPS_PER_ELEMENT = {ops.softmax: 20, ops.standardize: 6}


@dataclass(frozen=True)
class Plan:
    columns: str
    lanes: str
    load: str
    epilogue: str
    epsilon: str


def plan(builder: Builder) -> Kernel:
    value, scope, cut = builder.anchor, builder.scope, kernel_ops.first_row_axis(builder.anchor)
    outer, inner = value.shape[:cut], value.shape[cut:]
    task, column = scope.counter("task", dims.product(outer)), scope.counter("column", dims.product(inner))
    index = (*unflatten(task.dim, outer), *unflatten(column.dim, inner))
    plan = Plan(
        columns=scope.term(dims.product(inner)),
        lanes=builder.live_lanes(column),
        load=builder.declare("x", builder.element(value.args[0], index), column),
        epilogue=builder.epilogue(index, "result", column),
        epsilon=c_syntax.literal(np.array(value.attrs.get("epsilon", 0), dtypes.float32)),
    )
    name, flops = value.op.name, value.size * FLOPS_PER_ELEMENT[value.op]
    scratch = 4 * (dims.product(inner) + builder.target.lanes)
    return builder.finish(name, name, plan, tasks=dims.product(outer), flops=flops, scratch=scratch)
