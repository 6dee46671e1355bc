"""RNN, GRU and LSTM."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from mindcc.frontend.onnx.operators.arguments import Floats, Texts
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas import activations, arithmetic
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.formulas.rearranging import select, split
from mindcc.ir.formulas.recurrent import Step, recur
from mindcc.ir.value import Value

Direction: TypeAlias = Literal["forward", "reverse", "bidirectional"]
Activation: TypeAlias = Callable[[Value], Value]

# Each with the defaults of the alpha and the beta that it takes.
_ACTIVATIONS: dict[str, tuple[Callable[..., Value], tuple[float, ...]]] = {
    "relu": (ops.relu, ()),
    "tanh": (ops.tanh, ()),
    "sigmoid": (ops.sigmoid, ()),
    "softsign": (activations.softsign, ()),
    "softplus": (ops.softplus, ()),
    "leakyrelu": (activations.leaky_relu, (0.01,)),
    "elu": (activations.elu, (1,)),
    "thresholdedrelu": (lambda x, alpha: ops.where(x > alpha, x, 0), (1,)),
    "affine": (lambda x, alpha, beta: x * alpha + beta, (1, 0)),
    "scaledtanh": (lambda x, alpha, beta: ops.tanh(x * beta) * alpha, (1, 1)),
    "hardsigmoid": (lambda x, alpha, beta: arithmetic.clip(x * alpha + beta, 0, 1), (0.2, 0.5)),
}


@dataclass(frozen=True)
class _Cell:
    """One direction of a layer: its step, and the weights and biases of the input and of the hidden state."""

    step: Step
    weights: tuple[Value, Value]
    biases: tuple[Value | None, Value | None]


@translates("RNN", widens=True)
def rnn(
    x: Value,
    w: Value,
    r: Value,
    b: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    *,
    hidden_size: int = 0,
    direction: Direction = "forward",
    layout: Literal[0, 1] = 0,
    clip: float | None = None,
    activations: Texts = (),
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
) -> Sequence[Value]:
    def cell(weights: tuple[Value, Value], biases: Sequence[Value], f: Activation) -> _Cell:
        return _Cell(lambda inputs, echo, _: [f(_clipped(echo + inputs, clip))], weights, _summed(biases))

    functions = _activations(activations, ("tanh",), activation_alpha, activation_beta, direction)
    cells = [cell(*given, *own) for given, own in zip(_parameters(x, w, r, b, 1, direction), functions, strict=True)]
    return layer(cells, x, [hidden], lengths, direction, layout)


@translates("GRU", widens=True)
def gru(
    x: Value,
    w: Value,
    r: Value,
    b: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    *,
    linear_before_reset: bool = False,
    hidden_size: int = 0,
    direction: Direction = "forward",
    layout: Literal[0, 1] = 0,
    clip: float | None = None,
    activations: Texts = (),
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
) -> Sequence[Value]:
    """The gates are in the order update, reset, candidate."""

    def cell(weights: tuple[Value, Value], biases: Sequence[Value], f: Activation, g: Activation) -> _Cell:
        size = weights[1].shape[1]
        of_gates, of_candidate = split(weights[1], 0, (2 * size, size))
        after_reset = ops.swap_axes(of_candidate, 0, 1)

        def step(inputs: Value, echo: Value, hidden: Value) -> list[Value]:
            gates, candidate = split(inputs, 1, (2 * size, size))
            update, reset = split(f(_clipped(gates + ops.narrow(echo, 1, 0, 2 * size), clip)), 1, (size, size))
            kept = (
                reset * ops.narrow(echo, 1, 2 * size, size) if linear_before_reset else (reset * hidden) @ after_reset
            )
            candidate = g(_clipped(candidate + kept, clip))
            return [candidate + update * (hidden - candidate)]

        if linear_before_reset:
            return _Cell(step, weights, (biases[0], biases[1]) if biases else (None, None))
        return _Cell(step, (weights[0], of_gates), _summed(biases))

    functions = _activations(activations, ("sigmoid", "tanh"), activation_alpha, activation_beta, direction)
    cells = [cell(*given, *own) for given, own in zip(_parameters(x, w, r, b, 3, direction), functions, strict=True)]
    return layer(cells, x, [hidden], lengths, direction, layout)


@translates("LSTM", widens=True)
def lstm(
    x: Value,
    w: Value,
    r: Value,
    b: Value | None = None,
    lengths: Value | None = None,
    hidden: Value | None = None,
    memory: Value | None = None,
    peepholes: Value | None = None,
    *,
    input_forget: bool = False,
    hidden_size: int = 0,
    direction: Direction = "forward",
    layout: Literal[0, 1] = 0,
    clip: float | None = None,
    activations: Texts = (),
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
) -> Sequence[Value]:
    named = activations, activation_alpha, activation_beta
    cells = lstm_cells(x, w, r, b, peepholes, input_forget, direction, clip, named)
    return layer(cells, x, [hidden, memory], lengths, direction, layout)


def lstm_cells(
    x: Value,
    w: Value,
    r: Value,
    b: Value | None,
    peepholes: Value | None,
    input_forget: bool,
    direction: Direction,
    clip: float | None,
    named: tuple[Texts, Floats, Floats],
) -> list[_Cell]:
    """The gates are in the order input, output, forget, candidate. `named` has the activations, alphas and betas."""

    def cell(at: int, weights: tuple[Value, Value], biases: Sequence[Value], *functions: Activation) -> _Cell:
        size, (f, g, h) = weights[1].shape[1], functions
        views = split(select(peepholes, 0, at), 0, [size] * 3) if peepholes else None

        def step(inputs: Value, echo: Value, _: Value, memory: Value) -> list[Value]:
            *sums, candidate = split(echo + inputs, 1, [size] * 4)

            def gate(which: int, seen: Value) -> Value:
                return f(_clipped(sums[which] + views[which] * seen if views else sums[which], clip))

            admit = gate(0, memory)
            memory = (1 - admit if input_forget else gate(2, memory)) * memory + admit * g(_clipped(candidate, clip))
            return [gate(1, memory) * h(memory), memory]

        return _Cell(step, weights, _summed(biases))

    functions = _activations(named[0], ("sigmoid", "tanh", "tanh"), *named[1:], direction)
    return [cell(at, *given, *functions[at]) for at, given in enumerate(_parameters(x, w, r, b, 4, direction))]


def layer(
    cells: Sequence[_Cell],
    x: Value,
    states: Sequence[Value | None],
    lengths: Value | None,
    direction: Direction,
    layout: int,
    rounded: Activation = lambda x: x,
) -> list[Value]:
    """All hidden states, and the last of each state. With `layout`, the batch is the first axis of each."""
    x = ops.swap_axes(x, 0, layout)
    shape: tuple[Dim, ...] = (len(cells), x.shape[1], cells[0].weights[1].shape[1])
    initial = [ops.swap_axes(state, 0, layout) if state else ops.full(shape, 0, x.dtype) for state in states]
    for state in initial:
        check_shape("An initial state", state, shape)
    if lengths:
        check_shape("The lengths", lengths, x.shape[1:2])
    runs = []
    for at, cell in enumerate(cells):
        start, is_reversed = [select(state, 0, at) for state in initial], at == 1 or direction == "reverse"
        counts = lengths and as_int64(lengths)
        runs.append(recur(cell.step, x, start, cell.weights, cell.biases, is_reversed, counts, rounded))
    sequences, *last = zip(*runs, strict=True)
    whole = ops.stack(sequences, 1)
    return [ops.move_axis(whole, 2, 0) if layout else whole, *(ops.stack(state, layout) for state in last)]


def _parameters(
    x: Value, w: Value, r: Value, b: Value | None, gates: int, direction: Direction
) -> Iterator[tuple[tuple[Value, Value], Sequence[Value]]]:
    """The two weights and, if there are any, the two biases of each direction."""
    check_rank("The input", x, 3)
    check_rank("The hidden weight", r, 3)
    count, size = 1 + (direction == "bidirectional"), r.shape[2]
    check_shape("The input weight", w, (count, gates * size, x.shape[2]))
    check_shape("The hidden weight", r, (count, gates * size, size))
    if b:
        check_shape("The bias", b, (count, 2 * gates * size))
    for at in range(count):
        yield (select(w, 0, at), select(r, 0, at)), split(select(b, 0, at), 0, [gates * size] * 2) if b else ()


def _activations(
    names: Texts, defaults: Texts, alphas: Floats, betas: Floats, direction: Direction
) -> list[list[Activation]]:
    """Those of each direction. Each takes the next alpha and the next beta, if it has a use for one."""
    count, settings = 1 + (direction == "bidirectional"), (iter(alphas), iter(betas))
    names = names or defaults * count
    check_length("The activations", names, *sorted({count * len(defaults), 2 * len(defaults)}))
    made = [activation(name, *settings) for name in names[: count * len(defaults)]]
    return [made[at * len(defaults) :][: len(defaults)] for at in range(count)]


def activation(name: str, alphas: Iterator[float], betas: Iterator[float]) -> Activation:
    if name.lower() not in _ACTIVATIONS:
        raise UnsupportedError(f"The activation {name!r:.60} is not one of {', '.join(_ACTIVATIONS)}.")
    function, usual = _ACTIVATIONS[name.lower()]
    numbers = list(map(next, (alphas, betas), usual))
    return lambda x: function(x, *numbers)


def _summed(biases: Sequence[Value]) -> tuple[Value | None, None]:
    return biases[0] + biases[1] if biases else None, None


def _clipped(x: Value, limit: float | None) -> Value:
    return x if limit is None else arithmetic.clip(x, -limit, limit)
