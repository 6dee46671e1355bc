"""Recurrent layers, as loops over the first axis."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from mindcc.ir import ops
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import valid_lengths
from mindcc.ir.formulas.rearranging import split
from mindcc.ir.value import Value

Step: TypeAlias = Callable[..., Sequence[Value]]
"""From the products of the input and of the hidden state with their weights, and the states, to the next states."""


def lstm_step(inputs: Value, echo: Value, hidden: Value, cell: Value) -> tuple[Value, Value]:
    admit, forget, candidate, emit = split(echo + inputs, -1, [hidden.shape[-1]] * 4)
    cell = ops.sigmoid(forget) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
    return ops.sigmoid(emit) * ops.tanh(cell), cell


def gru_step(inputs: Value, echo: Value, hidden: Value) -> tuple[Value]:
    """The gates are in the order reset, update, candidate."""
    resets, updates, candidates = zip(*(split(x, -1, [hidden.shape[-1]] * 3) for x in (inputs, echo)), strict=True)
    candidate = ops.tanh(candidates[0] + ops.sigmoid(ops.add(*resets)) * candidates[1])
    return (candidate + ops.sigmoid(ops.add(*updates)) * (hidden - candidate),)


def recur(
    step: Step,
    x: Value,
    states: Sequence[Value],
    weights: tuple[Value, Value],
    biases: tuple[Value | None, Value | None],
    reverse: bool = False,
    lengths: Value | None = None,
    rounded: Callable[[Value], Value] = lambda x: x,
) -> tuple[Value, ...]:
    """Takes `step` along `x` [time, batch, features], and returns all hidden states and then the last `states`.

    `weights` and `biases` are those of the input and of the hidden state; the former apply once, before the loop.
    From its entry in `lengths` on, a sequence keeps its states and gives zeros. What meets a weight is `rounded` first.
    """
    across, onward = (ops.swap_axes(weight, 0, 1) for weight in weights)
    steps = ops.flip(x, 0) if reverse else x
    projected = ops.reshape(rounded(steps), (x.shape[0] * x.shape[1], x.shape[2])) @ across
    sequences = [
        ops.reshape(projected if biases[0] is None else projected + biases[0], (*x.shape[:2], across.shape[1]))
    ]
    if lengths is not None:
        is_running = ops.along(ops.iota(length=x.shape[0]), 0, 3) < ops.along(valid_lengths(lengths, x.shape[0]), 1, 3)
        sequences.append(ops.flip(is_running, 0) if reverse else is_running)

    def turn(*values: Value) -> Sequence[Value]:
        old, inputs = values[: len(states)], values[len(states)]
        echo = rounded(old[0]) @ onward
        new = step(inputs, echo if biases[1] is None else echo + biases[1], *old)
        if lengths is None:
            return *new, new[0]
        return *(ops.where(values[-1], *pair) for pair in zip(new, old, strict=True)), ops.where(values[-1], new[0], 0)

    *last, sequence = ops.trace_scan(turn, states, sequences)
    return ops.flip(sequence, 0) if reverse else sequence, *last


def lstm(
    x: Value,
    hidden: Value,
    cell: Value,
    input_weight: Value,
    hidden_weight: Value,
    bias: Value | None,
    reverse: bool = False,
) -> tuple[Value, Value, Value]:
    """One layer in one direction over `x` [time, batch, features]: all hidden states, the last, and the last cell.

    The weights are [4 * size, features] and [4 * size, size], in the order input, forget, cell and output gate.
    """
    check_rank("The input of an LSTM", x, 3)
    check_rank("The hidden state of an LSTM", hidden, 2)
    size = hidden.shape[1]
    check_shape("The hidden state of the LSTM", hidden, (x.shape[1], size))
    check_shape("The cell state of the LSTM", cell, hidden.shape)
    check_shape("The input weight of the LSTM", input_weight, (4 * size, x.shape[2]))
    check_shape("The hidden weight of the LSTM", hidden_weight, (4 * size, size))
    sequence, hidden, cell = recur(lstm_step, x, (hidden, cell), (input_weight, hidden_weight), (bias, None), reverse)
    return sequence, hidden, cell
