"""Recurrent layers, as loops over the first axis."""

from mindcc.ir import ops
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.value import Value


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
    steps = ops.flip(x, 0) if reverse else x
    projected = ops.reshape(steps, (x.shape[0] * x.shape[1], x.shape[2])) @ ops.swap_axes(input_weight, 0, 1)
    projected = ops.reshape(projected if bias is None else projected + bias, (*x.shape[:2], 4 * size))
    recurrence = ops.swap_axes(hidden_weight, 0, 1)

    def step(hidden: Value, cell: Value, inputs: Value) -> tuple[Value, Value, Value]:
        gates = hidden @ recurrence + inputs
        admit, forget, candidate, emit = (ops.narrow(gates, 1, gate * size, size) for gate in range(4))
        cell = ops.sigmoid(forget) * cell + ops.sigmoid(admit) * ops.tanh(candidate)
        hidden = ops.sigmoid(emit) * ops.tanh(cell)
        return hidden, cell, hidden

    hidden, cell, sequence = ops.trace_scan(step, (hidden, cell), (projected,))
    return ops.flip(sequence, 0) if reverse else sequence, hidden, cell
