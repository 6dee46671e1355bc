"""Runs the kernels of a chain by turns. What passes between them lies in a ring of a few bands, in scratch memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import Buffer, Storage
from mindcc.codegen.chains import Chain, Link
from mindcc.codegen.indexing import dense_strides
from mindcc.codegen.kernels.builder import PLACEHOLDER, Builder, Job, Kernel
from mindcc.codegen.kernels.dispatch import plan_kernel
from mindcc.codegen.scalar.scope import Scope
from mindcc.codegen.targets import Target, aligned
from mindcc.ir import dims
from mindcc.ir.value import Type


@dataclass(frozen=True)
class Member:
    """`span` is its tasks for the band `band` of the image or batch `outer`."""

    name: str
    source: str
    bands: str
    span: str
    arguments: str
    link: Link | None  # to the member before


def ring(link: Link) -> Buffer:
    """A buffer that holds only as much of the link's value as one band of its reader needs."""
    value = link.value
    held = (1, link.window, *value.shape[2:])
    storage = Storage("scratch", Type(value.dtype, held).max_bytes)
    return Buffer(storage, value.dtype, value.shape, dense_strides(held), wraps=tuple(enumerate(held[:2])))


def plan(chain: Chain, jobs: Sequence[Job], target: Target) -> Kernel:
    """`jobs` are those of the chain's groups, with rings for buffers where the links allow."""
    jobs = [replace(job, is_banded=True, name=f"{PLACEHOLDER}_part{at}") for at, job in enumerate(jobs)]
    kernels = [plan_kernel(job, target) for job in jobs]
    layers = tuple(dict.fromkeys(layer for job in jobs for layer in job.layers))
    builder = Builder(Job(None, (), {}, (), layers), target)
    rings_end = _place_rings(kernels)
    members = [
        _member(builder.scope, at, job, kernel, link, rings_end)
        for at, (job, kernel, link) in enumerate(zip(jobs, kernels, (None, *chain.links), strict=True))
    ]
    whole = builder.finish(
        "_".join(dict.fromkeys(kernel.kind for kernel in kernels)),
        "chain",
        members,
        tasks=dims.product(jobs[-1].shape[:2]),
        flops=sum(kernel.flops for kernel in kernels),
        scratch=rings_end + max(kernel.scratch_bytes for kernel in kernels),
    )
    headers = tuple(header for kernel in kernels for header in kernel.headers)
    return replace(whole, headers=headers, largest_index=max(kernel.largest_index for kernel in [whole, *kernels]))


def _place_rings(kernels: Sequence[Kernel]) -> int:
    """Lays the rings out at the start of the scratch memory. What follows them is the members' own."""
    end = 0
    for storage in dict.fromkeys(buffer.storage for kernel in kernels for buffer, _ in kernel.buffers):
        if storage.space == "scratch":
            storage.place, end = end, end + aligned(storage.bytes)
    return end


def _member(scope: Scope, at: int, job: Job, kernel: Kernel, link: Link | None, rings_end: int) -> Member:
    def pointer(buffer: Buffer, written: bool) -> str:
        if buffer.storage.space != "scratch":
            return scope.pointer(buffer, written)
        return f"({c_syntax.storage_type(buffer.dtype)} *)mc_within(scratch, {buffer.storage.place})"

    outer, bands = job.shape[:2]
    span = f"mc_run_of(outer * {scope.term(bands)} + band{at}, {scope.dim(kernel.tasks // (outer * bands))})"
    arguments = [pointer(*use) for use in kernel.buffers] + [scope.dim(size.dim) for size in kernel.sizes]
    arguments += [f"mc_within(scratch, {rings_end})"] * bool(kernel.scratch_bytes)
    return Member(job.name, kernel.source, scope.term(bands), span, ", ".join(arguments), link)
