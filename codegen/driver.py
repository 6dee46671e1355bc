"""Prints a schedule as the C function that every thread runs, and names the kernels that it calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mindcc.codegen import c_syntax
from mindcc.codegen.buffers import Buffer
from mindcc.codegen.kernels.builder import PLACEHOLDER, Kernel
from mindcc.codegen.program import Function, Options
from mindcc.codegen.render import render
from mindcc.codegen.steps import Barrier, Branch, Call, Measure, Repeat, Step, While, calls, flattened
from mindcc.ir.dims import Dim, Symbol

_STEPS_PER_FUNCTION = 100  # C compilers take more than linear time over one long function
_LAYERS_PER_COMMENT = 8


@dataclass(frozen=True)
class Statement:
    """`kind` names the step; `head` is its call, condition or assignment."""

    kind: str
    head: str = ""
    bodies: Sequence[Sequence["Statement"]] = ()
    layers: str = ""
    number: int = 0


class Driver:
    def __init__(self, steps: Sequence[Step], sizes: Sequence[Symbol], options: Options) -> None:
        self.steps, self.options = steps, options
        self.numbers = {call: number for number, call in enumerate(calls(steps))}
        turns = [step.turn for step in flattened(steps) if isinstance(step, Repeat)]
        self.symbols = {symbol: f"run->sizes[{at}]" for at, symbol in enumerate(sizes)}
        self.size_count = len(sizes)
        self.symbols |= {turn: f"turn{at}" for at, turn in enumerate(turns)}
        self.users: dict[str, list[Kernel]] = {}
        for call in self.numbers:
            self.users.setdefault(call.kernel.source, []).append(call.kernel)
        counts: Counter[str] = Counter()
        self.names: dict[str, str] = {}
        for source, (kernel, *_) in self.users.items():
            self.names[source] = f"{options.name}_{kernel.kind}_{counts[kernel.kind]}"
            counts[kernel.kind] += 1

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
            found.append(Function(name, f"void {name}({kernels[0].parameters})", text))
        return tuple(found)

    def schedule(self, inputs: int, outputs: int) -> str:
        statements = self.statements(self.steps)
        parts = [statements[at : at + _STEPS_PER_FUNCTION] for at in range(0, len(statements), _STEPS_PER_FUNCTION)]
        counts = {"inputs": inputs, "outputs": outputs, "sizes": self.size_count}
        return render(
            "cpu/schedule.c.jinja",
            parts=parts,
            profile=self.options.profile,
            **{name: max(count, 1) for name, count in counts.items()},
        )

    def statements(self, steps: Sequence[Step]) -> list[Statement]:
        return [self.statement(step) for step in steps]

    def statement(self, step: Step) -> Statement:
        match step:
            case Barrier():
                return Statement("barrier")
            case Call():
                kind = "shared" if step.shared else "alone"
                return Statement(kind, self.call(step), layers=_describe(step.kernel), number=self.numbers[step])
            case Measure():
                return Statement(
                    "alone",
                    f"{self.symbols[step.symbol]} = *{self.pointer(step.source)}",
                    layers="A size that depends on the data",
                    number=-1,
                )
            case Branch() | While():
                kind = "branch" if isinstance(step, Branch) else "while"
                return Statement(
                    kind, f"*{c_syntax.operand(self.pointer(step.source))}", [*map(self.statements, step.bodies)]
                )
            case Repeat():
                turn = self.symbols[step.turn]
                head = f"int64_t {turn} = 0; {turn} < {self.dim(step.length)}; {turn}++"
                return Statement("repeat", head, [*map(self.statements, step.bodies)])

    def call(self, call: Call) -> str:
        kernel, tasks = call.kernel, self.dim(call.kernel.tasks)
        arguments = [f"mc_share(worker, {tasks})" if call.shared else f"(mc_span){{0, {tasks}}}"]
        arguments += [self.pointer(buffer, written) for buffer, written in kernel.buffers]
        arguments += [self.symbols[symbol] for symbol in kernel.sizes]
        if call.scratch:
            arguments.append(
                f"run->arena + {call.scratch.place}" + f" + (size_t)worker->index * {call.scratch.bytes}" * call.shared
            )
        return f"{self.names[kernel.source]}({', '.join(arguments)})"

    def pointer(self, buffer: Buffer, written: bool = False) -> str:
        storage, type = buffer.storage, f"{'' if written else 'const '}{c_syntax.storage_type(buffer.dtype)}"
        if storage.space in ("inputs", "outputs"):
            start = f"({type} *)run->{storage.space}[{storage.place}]"
        else:
            start = f"{storage.space.upper()}({type}, {storage.place})"
        return start if buffer.offset == 0 else f"({start} + {c_syntax.operand(self.dim(buffer.offset))})"

    def dim(self, dim: Dim) -> str:
        return c_syntax.format_dim(dim, self.symbols)


def results_of(kernel: Kernel) -> str:
    return ", ".join(str(buffer.type) for buffer, written in kernel.buffers if written)


def _describe(kernel: Kernel) -> str:
    return f"{', '.join(kernel.layers) or kernel.kind} -> {results_of(kernel)}"
