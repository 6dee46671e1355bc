"""The schedule for a GPU: one thread of the host launches kernels in a stream, and decides all control flow."""

from collections.abc import Callable, Iterator, Sequence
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
from mindcc.codegen.kernels.scattering import is_in_place
from mindcc.codegen.program import Function, Options
from mindcc.codegen.render import render
from mindcc.codegen.schedule import driver, scheduler
from mindcc.codegen.schedule.driver import Statement
from mindcc.codegen.schedule.polls import with_polls
from mindcc.codegen.schedule.steps import Branch, Call, Choice, Gate, Measure, Repeat, Step, While, flattened
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.dims import Symbol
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
    cuda_ops.merged: lines.plan_merging,
    cuda_ops.segment_totals: lines.plan_segment_totals,
    ops.scatter: lines.plan_scatter,
}


class Scheduler(scheduler.Scheduler):
    def __init__(self, target: Target, max_threads: int, constants: Constants) -> None:
        super().__init__(target, max_threads, constants)
        self.pointwise: dict[Call, Job] = {}
        self.status: Buffer | None = None
        self.has_measured = False

    def whole_run(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        """A run that can be a CUDA graph does not wait at the gate: its kernels look at the status themselves.

        That is for those that write state, or whose sizes a fault could leave beyond their bounds.
        """
        self.status = next((buffer for buffer in results if buffer.storage.space == "status"), None)
        steps = self.schedule(graph, parameters, results)
        launches: list[Step] = [step for step in steps if not isinstance(step, Gate)]
        if _launches(launches) <= _MOST_CAPTURED_LAUNCHES:
            return launches
        # After a fault that nobody has taken yet, the host would decide by results that were never computed.
        return with_polls([*[Gate()] * bool(self.status and self.has_measured), *steps])

    def schedule(self, graph: Graph, parameters: Sequence[Buffer], results: Sequence[Buffer]) -> list[Step]:
        def join(jobs: list[Job]) -> Call:
            layers = tuple(dict.fromkeys(layer for job in jobs for layer in job.layers))
            joint = replace(jobs[0], layers=layers, status=self.status if any(job.status for job in jobs) else None)
            return self.call(simple.plan_bundle(Builder(joint, self.target), jobs))

        self.has_measured |= bool(graph.sizes)
        return bundled(super().schedule(graph, parameters, results), self.pointwise, join)

    def chained(self, graph: Graph, groups: Sequence[Group]) -> Sequence[Group | Chain]:
        return groups

    def launch(self, job: Job) -> Iterator[Call]:
        if self.has_measured or any(buffer.storage.space in STATE_SPACES for _, buffer in job.writes):
            job = replace(job, status=self.status)
        if job.anchor and job.anchor.op is ops.scatter and not is_in_place(job):
            yield from self.launch(replace(job, anchor=None, writes=[(job.anchor.args[0], job.writes[0][1])]))
        call = self.call(_PLANS[job.anchor.op if job.anchor else None](Builder(job, self.target)))
        if job.anchor is None:
            self.pointwise[call] = job
        yield call

    def call(self, kernel: Kernel) -> Call:
        return Call(kernel, True, Storage("arena", kernel.scratch_bytes) if kernel.scratch_bytes else None)


class Driver(driver.Driver):
    """Kernels read their sizes on the device. The host needs one only for a grid, which may be any, or to decide."""

    template, context = "cuda/schedule.c.jinja", "queue"
    status = "run->status"

    def __init__(
        self,
        steps: Sequence[Step],
        sizes: Sequence[Symbol],
        options: Options,
        target: Target,
        lesser: Sequence[driver.Driver],
    ) -> None:
        self.slots, self.set_size = {symbol: at for at, symbol in enumerate(sizes)}, f"{options.name}_set_size"
        self.deciding = _deciding(steps)
        self.measured = {x.symbol for x in flattened(steps) if isinstance(x, Measure)}
        super().__init__(steps, sizes, options, target, lesser)

    @property
    def can_capture(self) -> bool:
        return _launches(self.steps) <= _MOST_CAPTURED_LAUNCHES

    @property
    def keys(self) -> list[str]:
        """For each size, what tells whether a recorded graph serves it."""
        ranges = {x: ends for step in self.steps if isinstance(step, Choice) for x, ends in step.ranges.items()}

        def key(symbol: Symbol) -> str:
            size = self.symbols[symbol]
            if symbol in self.measured or symbol in self.deciding:
                return "0" if symbol in self.measured else size
            side = f" * 2 + ({size} < {ranges[symbol][0]} || {size} > {ranges[symbol][1]})" if symbol in ranges else ""
            return f"mc_magnitude({size}){side}"

        return [*map(key, self.slots)]

    def functions(self) -> tuple[Function, ...]:
        prototype = f"void {self.set_size}(mc_queue *queue, int64_t *place, const int64_t *source, int64_t size)"
        source = render("cuda/set_size.cu.jinja", name=self.set_size, prototype=prototype)
        return (*super().functions(), *[Function(self.set_size, prototype, source, (), self.target)] * bool(self.slots))

    def statement(self, step: Step, turns: tuple[str, ...]) -> Statement:
        match step:
            case Gate():
                return Statement("exit", "mc_read_fault(queue, run->status)")
            case Measure():
                source = self.pointer(step.source)
                head = f"{self.set_size}(queue, {self.place(step.symbol)}, {source}, 0)"
                known = f"mc_read_size(queue, {source})" if step.formula is None else self.dim(step.formula)
                head += f", {self.symbols[step.symbol]} = {known}" * (step.symbol in self.deciding)
                return Statement("shared", head, layers="A size that depends on the data")
            case Branch() | While():
                kind = "if" if isinstance(step, Branch) else "while"
                condition = f"mc_read_flag(queue, {self.pointer(step.source)})"
                return Statement(kind, condition, [self.block(body, turns) for body in step.bodies])
        return super().statement(step, turns)

    def call(self, call: Call, turns: tuple[str, ...]) -> str:
        kernel = call.kernel
        arguments = [self.pointer(buffer, written) for buffer, written in kernel.buffers]
        arguments += [self.place(symbol) if symbol in self.slots else self.symbols[symbol] for symbol in kernel.sizes]
        arguments += [f"run->arena + {call.scratch.place}"] if call.scratch else []
        is_measured = not dims.symbols(kernel.tasks).isdisjoint(self.measured)
        blocks = self.dim(dims.upper(kernel.tasks) if is_measured else kernel.tasks)
        return f"{self.names[kernel.source]}({', '.join(['queue', blocks, *arguments])})"

    def place(self, symbol: Symbol) -> str:
        return f"run->device_sizes + {self.slots[symbol]}"


def _deciding(steps: Sequence[Step]) -> set[Symbol]:
    """The sizes on which the host's own steps depend."""
    lengths = [x.length for x in flattened(steps) if isinstance(x, Repeat)]
    places = [x.source.offset for x in flattened(steps) if isinstance(x, Measure | Branch | While)]
    found = {symbol for size in (*lengths, *places) for symbol in dims.symbols(size)}
    for step in reversed([*flattened(steps)]):
        if isinstance(step, Measure) and step.symbol in found:
            found |= dims.symbols(0 if step.formula is None else step.formula)
    return found


def _launches(steps: Sequence[Step]) -> float:
    """How many nodes a CUDA graph of `steps` can have. There is none if the host must look at a result."""
    count, deciding = 0.0, _deciding(steps)
    for step in steps:
        if isinstance(step, Repeat):
            count += max(dims.upper(step.length), 1) * _launches(step.bodies[0])
        elif isinstance(step, Choice):
            count += max(map(_launches, step.bodies))
        else:
            is_launch = isinstance(step, Call) or (
                isinstance(step, Measure) and (step.formula is not None or step.symbol not in deciding)
            )
            count += 1 if is_launch else float("inf")
    return count
