"""Stacks of recurrent layers, and their single steps."""

from dataclasses import dataclass

from mindcc._tensor.neural.dropping import dropout
from mindcc._tensor.neural.linear import check_same_type, dense
from mindcc._tensor.neural.typed import exact
from mindcc.ir import ops
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.formulas import recurrent
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64
from mindcc.ir.formulas.rearranging import select
from mindcc.ir.value import Value


@dataclass(frozen=True)
class Kind:
    name: str
    step: recurrent.Step
    gates: int = 1
    states: int = 1


def _tanh_step(inputs: Value, echo: Value, hidden: Value) -> tuple[Value]:
    return (ops.tanh(inputs + echo),)


def _relu_step(inputs: Value, echo: Value, hidden: Value) -> tuple[Value]:
    return (ops.relu(inputs + echo),)


LSTM = Kind("LSTM", recurrent.lstm_step, gates=4, states=2)
GRU = Kind("GRU", recurrent.gru_step, gates=3)
RNN = {"tanh": Kind("RNN", _tanh_step), "relu": Kind("RNN", _relu_step)}

_States = Value | tuple[Value, ...]


@exact()
def run_layers(
    x: Value,
    hx: _States | None,
    lengths: Value | None,
    layers: list[tuple[Value, ...]],
    kind: Kind,
    directions: int,
    batch_first: bool,
    dropout_p: float,
) -> tuple[Value, _States]:
    """`layers` has, for each layer and direction, the weights of the input and the hidden state, and any biases."""
    _check_input(kind, x, layers[0][0], 3)
    dtype, x = x.dtype, ops.widen(ops.swap_axes(x, 0, 1) if batch_first else x)
    initial = _states(kind, hx, (len(layers), x.shape[1], layers[0][1].shape[1]), x)
    if lengths is not None:
        check_shape("`seq_length`", lengths, (x.shape[1],))
    finals = []
    for first in range(0, len(layers), directions):
        x, sequences = dropout(x, dropout_p, first > 0), []
        for at in range(first, first + directions):
            across, onward, *biases = map(ops.widen, layers[at])
            states = [select(state, 0, at) for state in initial]
            sequence, *last = recurrent.recur(
                kind.step, x, states, (across, onward), _placed(kind, biases), at > first, lengths and as_int64(lengths)
            )
            sequences.append(sequence)
            finals.append(last)
        x = ops.concat(*sequences, axis=2)
    stacked = tuple(ops.cast(ops.stack(states, 0), dtype) for states in zip(*finals, strict=True))
    return ops.cast(ops.swap_axes(x, 0, 1) if batch_first else x, dtype), stacked if kind.states > 1 else stacked[0]


@exact("MatMul")
def run_step(x: Value, hx: _States | None, layer: tuple[Value, ...], kind: Kind) -> _States:
    _check_input(kind, x, layer[0], 2)
    across, onward, *biases = map(ops.widen, layer)
    states = _states(kind, hx, (x.shape[0], onward.shape[1]), across)
    products = dense(ops.widen(x), across, *biases[:1]), dense(states[0], onward, *biases[1:])
    new = tuple(ops.cast(state, x.dtype) for state in kind.step(*products, *states))
    return new if kind.states > 1 else new[0]


def _placed(kind: Kind, biases: list[Value]) -> tuple[Value | None, Value | None]:
    """Both biases can be added before the loop, unless a reset gate scales the second."""
    if not biases:
        return None, None
    return (biases[0], biases[1]) if kind == GRU else (biases[0] + biases[1], None)


def _check_input(kind: Kind, x: Value, weight: Value, rank: int) -> None:
    check_rank(f"The input of the {kind.name}", x, rank)
    check_same_type(kind.name, x, weight)
    if not agree(x.shape[-1], weight.shape[1]):
        raise ShapeError(f"{kind.name} expects {weight.shape[1]} input features but got {x.shape[-1]}.")


def _states(kind: Kind, hx: _States | None, shape: Shape, like: Value) -> list[Value]:
    if hx is None:
        return [ops.full(shape, 0, like.dtype)] * kind.states
    states = list(hx) if isinstance(hx, tuple | list) else [hx]
    if len(states) != kind.states or not all(isinstance(state, Value) for state in states):
        raise ArgumentError(
            f"`hx` of the {kind.name} must be {'a pair of tensors' if kind.states > 1 else 'one tensor'}."
        )
    for state in states:
        check_shape(f"A state of the {kind.name}", state, shape)
    return [ops.cast(state, like.dtype) for state in states]
