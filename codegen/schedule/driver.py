"""Prints a schedule as the C function that every thread runs, and names the kernels that it calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import CALLERS_SPACES, Buffer
from mindcc.codegen.kernels.builder import PLACEHOLDER, Kernel
from mindcc.codegen.program import Function, Options
from mindcc.codegen.render import render
from mindcc.codegen.schedule.steps import (
    Barrier,
    Branch,
    Call,
    Choice,
    Gate,
    Measure,
    Poll,
    Repeat,
    Step,
    While,
    calls,
    flattened,
)
from mindcc.codegen.targets import Target
from mindcc.ir.dims import Dim, Symbol

_STEPS_PER_FUNCTION = 100  # C compilers take more than linear time over one long function
_LAYERS_PER_COMMENT = 8
_ZIGZAG_PIECES = 16
_LEAST_DEALT_CYCLES = 200_000  # for two threads; pool.h asks as much of more


@dataclass(frozen=True)
class Statement:
    """`kind` is a keyword of C, says which threads take part, or is "exit": the run ends if the condition holds.

    `head` is the call, condition or assignment.
    """

    kind: str
    head: str = ""
    bodies: Sequence[Sequence["Statement"]] = ()
    layers: str = ""
    number: int | None = None


@dataclass(frozen=True)
class Part:
    """A function of some statements, which tells whether the run is to end. `turns` count the loops around them."""

    name: str
    turns: tuple[str, ...]
    statements: Sequence[Statement]


class Driver:
    """Prints the steps for one of the instruction sets of `options`."""

    template, context = "cpu/schedule.c.jinja", "worker"  # the latter is what every part takes after the frame
    status = "&run->status"

    def __init__(
        self,
        steps: Sequence[Step],
        sizes: Sequence[Symbol],
        options: Options,
        target: Target,
        lesser: Sequence["Driver"],
    ) -> None:
        """`lesser` are the drivers of the instruction sets after this one, whose kernels it may call."""
        self.steps, self.target, self.threads = steps, target, options.max_threads
        self.suffix = f"_{target.name}" if len(options.target.instruction_sets) > 1 else ""
        self.routine = f"run_schedule{self.suffix}"
        self.parts: list[Part] = []
        self.numbers = {call: number for number, call in enumerate(calls(steps))}
        turns = [step.turn for step in flattened(steps) if isinstance(step, Repeat)]
        self.symbols = {symbol: f"run->sizes[{at}]" for at, symbol in enumerate(sizes)}
        self.symbols |= {turn: f"turn{at}" for at, turn in enumerate(turns)}
        self.names = _inherited(target, lesser)
        self.users: dict[str, list[Kernel]] = {}
        for call in self.numbers:
            if call.kernel.source not in self.names:
                self.users.setdefault(call.kernel.source, []).append(call.kernel)
        counts: Counter[str] = Counter()
        for source, (kernel, *_) in self.users.items():
            self.names[source] = f"{options.name}_{kernel.kind}_{counts[kernel.kind]}{self.suffix}"
            counts[kernel.kind] += 1
        self.statements = self.block(steps, ())

    def functions(self) -> tuple[Function, ...]:
        """Each distinct kernel, once, under a comment that says which layers it computes."""
        found = []
        for source, kernels in self.users.items():
            name, uses = self.names[source], list(dict.fromkeys(map(_describe, kernels)))
            text = render(
                "cpu/function.c.jinja",
                uses=uses[:_LAYERS_PER_COMMENT],
                more=len(uses) - _LAYERS_PER_COMMENT,
                source=source.replace(PLACEHOLDER, name),
            )
            found.append(Function(name, f"void {name}({kernels[0].parameters})", text, kernels[0].headers, self.target))
        return tuple(found)

    def block(self, steps: Sequence[Step], turns: tuple[str, ...]) -> list[Statement]:
        statements = [self.statement(step, turns) for step in steps]
        if len(statements) <= _STEPS_PER_FUNCTION:
            return statements
        first = len(self.parts)
        for at in range(0, len(statements), _STEPS_PER_FUNCTION):
            self.parts.append(
                Part(f"run_part_{len(self.parts)}{self.suffix}", turns, statements[at : at + _STEPS_PER_FUNCTION])
            )
        return [
            Statement("exit", f"{part.name}({', '.join(('run', self.context, *turns))})") for part in self.parts[first:]
        ]

    def statement(self, step: Step, turns: tuple[str, ...]) -> Statement:
        match step:
            case Barrier():
                return Statement("plain", "mc_barrier(worker)")
            case Poll():
                return Statement("exit", f"mc_is_cancelled({self.context}, &run->watch, {step.cycles})")
            case Gate():
                return Statement("exit", "run->status")
            case Call():
                kind = "shared" if step.shared else "alone"
                call = Statement(kind, self.call(step, turns), layers=_describe(step.kernel), number=self.numbers[step])
                if step.pieces == 1:
                    return call
                poll = self.statement(Poll(step.cycles // step.pieces), turns)
                return Statement("for", f"int part = 0; part < {step.pieces}; part++", [[call, poll]])
            case Measure():
                assignment = f"{self.symbols[step.symbol]} = *{self.pointer(step.source)}"
                return Statement("alone", assignment, layers="A size that depends on the data")
            case Branch() | While():
                kind, condition = "if" if isinstance(step, Branch) else "while", f"*{self.pointer(step.source)}"
                return Statement(kind, condition, [self.block(body, turns) for body in step.bodies])
            case Choice():
                ends = [(self.symbols[symbol], low, high) for symbol, (low, high) in step.ranges.items()]
                tests = (f"{x} != {a}" if a == b else f"{x} < {a} || {x} > {b}" for x, a, b in ends)
                return Statement("if", " || ".join(tests), [self.block(body, turns) for body in step.bodies])
            case Repeat():
                turn = self.symbols[step.turn]
                head = f"int64_t {turn} = 0; {turn} < {self.dim(step.length)}; {turn}++"
                return Statement("for", head, [self.block(body, (*turns, turn)) for body in step.bodies])

    def call(self, call: Call, turns: tuple[str, ...]) -> str:
        kernel, tasks, loop = call.kernel, self.dim(call.kernel.tasks), ""
        arguments = [f"mc_share(worker, {tasks})" if call.shared else f"(mc_span){{0, {tasks}}}"]
        if call.pieces > 1:
            arguments[0] = f"mc_zigzag({arguments[0]}, {call.pieces}, part, 0)"
        if turns and kernel.kind == "matmul" and kernel.bytes > self.target.l2_bytes // 2:
            # Each turn of a recurrence starts with the weights that the one before left in the cache.
            loop = f"for (int piece = 0; piece < {_ZIGZAG_PIECES}; piece++)\n  "
            arguments[0] = f"mc_zigzag({arguments[0]}, {_ZIGZAG_PIECES}, piece, {turns[-1]})"
        elif self.threads > 1 and call.shared and call.pieces == 1 and call.cycles >= _LEAST_DEALT_CYCLES:
            loop, arguments[0] = f"while (mc_take(worker, {tasks}, {call.cycles}))\n  ", "worker->taken"
        arguments += [self.pointer(buffer, written) for buffer, written in kernel.buffers]
        arguments += [self.symbols[symbol] for symbol in kernel.sizes]
        if call.scratch:
            # There is a block for each thread that can get a task, and those come first.
            blocks = call.scratch.bytes // kernel.scratch_bytes
            own = f" + (size_t)(worker->index % {blocks}) * {kernel.scratch_bytes}" if blocks > 1 else ""
            arguments.append(f"run->arena + {call.scratch.place}{own}")
        return f"{loop}{self.names[kernel.source]}({', '.join(arguments)})"

    def pointer(self, buffer: Buffer, written: bool = False) -> str:
        storage, type = buffer.storage, f"{'' if written else 'const '}{c_syntax.storage_type(buffer.dtype)}"
        if storage.space == "status":
            return self.status
        if storage.space in CALLERS_SPACES:
            start = f"({type} *)run->{storage.space}[{storage.place}]"
        else:
            start = f"{storage.space.upper()}({type}, {storage.place})"
        return start if buffer.offset == 0 else f"({start} + {c_syntax.operand(self.dim(buffer.offset))})"

    def dim(self, dim: Dim) -> str:
        return c_syntax.format_dim(dim, self.symbols)


def _inherited(target: Target, lesser: Sequence[Driver]) -> dict[str, str]:
    """The names, by source, of the kernels that would compile to the same code for `target`."""
    base = target.refines
    while base and all(x.target != base for x in lesser):
        base = base.refines
    names = next((x.names for x in lesser if x.target == base), {})
    return {
        source: x for source, x in names.items() if base and (base.header == target.header or "vdot(" not in source)
    }


def print_schedule(drivers: Sequence[Driver], options: Options, inputs: int, outputs: int, sizes: int) -> str:
    counts = {"inputs": max(inputs, 1), "outputs": max(outputs, 1), "sizes": max(sizes, 1)}
    return render(drivers[0].template, drivers=drivers, options=options, **counts)


def results_of(kernel: Kernel) -> str:
    return ", ".join(str(buffer.type) for buffer, written in kernel.buffers if written)


def _describe(kernel: Kernel) -> str:
    return f"{', '.join(kernel.layers) or kernel.kind} -> {results_of(kernel)}"
