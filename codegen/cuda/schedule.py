"""The schedule for a GPU: one thread of the host launches kernels in a stream, and decides all control flow."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mindcc.codegen import cuda_ops, kernel_ops
from mindcc.codegen.buffers import STATE_SPACES, Buffer, Storage
from mindcc.codegen.chains import Chain
from mindcc.codegen.constants import Constants
from mindcc.codegen.cuda import lines, products, simple
from mindcc.codegen.cuda.builder import Builder
from mindcc.codegen.cuda.bundles import bundled
from mindcc.codegen.fusion import Group
from mindcc.codegen.kernels.builder import Job, Kernel
from mindcc.codegen.schedule import driver, scheduler
from mindcc.codegen.schedule.driver import Statement
from mindcc.codegen.schedule.polls import with_polls
from mindcc.codegen.schedule.steps import Branch, Call, Gate, Measure, Repeat, Step, While
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.graph import Graph

_MOST_CAPTURED_LAUNCHES = 20_000

_PLANS: dict[object, Callable[[Builder], Kernel]] = {
    None: simple.plan_pointwise,
    cuda_ops.product: products.plan_product,
    kernel_ops.attention: products.plan_attention,
    cuda_ops.partial_reduce: simple.plan_reduction,
    ops.reduce: simple.plan_reduction,
    ops.softmax: simple.plan_rows,
    ops.standardize: simple.plan_rows,
    ops.pad: simple.plan_border,
    ops.accumulate: lines.plan_accumulate,
    ops.argsort: lines.plan_argsort,
    ops.scatter: lines.plan_scatter,
}


class Scheduler(scheduler.Scheduler):
    def __init__(self, target: Target, max_threads: int, constants: Constants) -> None:
        super().__init__(target, max_threads, constants)
        self.pointwise: dict[Call, Job] = {}
        self.status: Buffer | None = None

    def whole_run(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        """A run that can be a CUDA graph does not wait at the gate: what writes state looks at the status itself."""
        self.status = next((buffer for buffer in results if buffer.storage.space == "status"), None)
        steps = self.schedule(graph, parameters, results)
        launches: list[Step] = [step for step in steps if not isinstance(step, Gate)]
        return launches if _launches(launches) <= _MOST_CAPTURED_LAUNCHES else with_polls(steps)

    def schedule(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        def join(jobs: list[Job]) -> Call:
            layers = tuple(dict.fromkeys(layer for job in jobs for layer in job.layers))
            joint = replace(jobs[0], layers=layers, status=self.status if any(job.status for job in jobs) else None)
            return self.call(simple.plan_bundle(Builder(joint, self.target), jobs))

        return bundled(super().schedule(graph, parameters, results), self.pointwise, join)

    def chained(self, graph: Graph, groups: Sequence[Group]) -> Sequence[Group | Chain]:
        return groups

    def launch(self, job: Job) -> Call:
        if any(buffer.storage.space in STATE_SPACES for _, buffer in job.writes):
            job = replace(job, status=self.status)
        call = self.call(_PLANS[job.anchor.op if job.anchor else None](Builder(job, self.target)))
        if job.anchor is None:
            self.pointwise[call] = job
        return call

    def call(self, kernel: Kernel) -> Call:
        return Call(kernel, True, Storage("arena", kernel.scratch_bytes) if kernel.scratch_bytes else None)


class Driver(driver.Driver):
    template, context = "cuda/schedule.c.jinja", "queue"
    status = "run->status"

    @property
    def can_capture(self) -> bool:
        return _launches(self.steps) <= _MOST_CAPTURED_LAUNCHES

    def statement(self, step: Step, turns: tuple[str, ...]) -> Statement:
        match step:
            case Gate():
                return Statement("exit", "mc_read_fault(queue, run->status)")
            case Measure():
                assignment = f"{self.symbols[step.symbol]} = mc_read_size(queue, {self.pointer(step.source)})"
                return Statement("shared", assignment, layers="A size that depends on the data")
            case Branch() | While():
                kind = "if" if isinstance(step, Branch) else "while"
                condition = f"mc_read_flag(queue, {self.pointer(step.source)})"
                return Statement(kind, condition, [self.block(body, turns) for body in step.bodies])
        return super().statement(step, turns)

    def call(self, call: Call, turns: tuple[str, ...]) -> str:
        kernel = call.kernel
        arguments = [self.pointer(buffer, written) for buffer, written in kernel.buffers]
        arguments += [self.symbols[symbol] for symbol in kernel.sizes]
        arguments += [f"run->arena + {call.scratch.place}"] if call.scratch else []
        return f"{self.names[kernel.source]}({', '.join(['queue', self.dim(kernel.tasks), *arguments])})"


def _launches(steps: Sequence[Step]) -> float:
    """How many nodes a CUDA graph of `steps` can have. There is none if the host must look at a result."""
    count = 0.0
    for step in steps:
        if isinstance(step, Repeat):
            count += max(dims.upper(step.length), 1) * _launches(step.bodies[0])
        else:
            count += 1 if isinstance(step, Call) else float("inf")
    return count
