"""Which plan serves which anchor."""

from collections.abc import Callable

from mindcc.codegen import kernel_ops, quantized_ops
from mindcc.codegen.kernels import (
    attention,
    blocked,
    border,
    contraction,
    convolve,
    lines,
    nibbles,
    pointwise,
    reduction,
    rows,
    scattering,
    sliding,
    winograd,
    winograd_weights,
)
from mindcc.codegen.kernels.builder import Builder, Job, Kernel
from mindcc.codegen.targets import Target
from mindcc.ir import ops

_PLANS: dict[object, Callable[[Builder], Kernel]] = {
    None: pointwise.plan,
    kernel_ops.attention: attention.plan,
    kernel_ops.attention_backward: attention.plan_backward,
    kernel_ops.contract: contraction.plan,
    kernel_ops.convolve: convolve.plan,
    kernel_ops.slide: sliding.plan,
    kernel_ops.winograd: winograd.plan,
    kernel_ops.winograd_weights: winograd_weights.plan,
    quantized_ops.integer_contract: blocked.plan,
    quantized_ops.nibble_contract: nibbles.plan,
    ops.reduce: reduction.plan,
    ops.softmax: rows.plan,
    ops.standardize: rows.plan,
    ops.pad: border.plan,
    ops.accumulate: lines.plan_accumulate,
    ops.argsort: lines.plan_argsort,
    ops.scatter: scattering.plan,
}


def plan_kernel(job: Job, target: Target) -> Kernel:
    return _PLANS[job.anchor.op if job.anchor else None](Builder(job, target))
