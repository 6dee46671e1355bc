"""Recurrent layers."""

from typing import Annotated

from mindcc.ir import ops
from mindcc.ir.formulas.checks import check_positive, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, select, split
from mindcc.ir.formulas.recurrent import lstm
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Only, Real
from mindcc.primitives.table import translates


@translates("LSTM")
def lstm_layer(
    x: Real,
    h: Real,
    c: Real,
    weights: Real,
    *,
    hidden_size: int,
    has_bias: bool = True,
    bidirectional: bool = False,
    num_layers: Annotated[int, Only(1)] = 1,
    proj_size: Annotated[int, Only(0)] = 0,
) -> tuple[Value, Value, Value, None, None]:
    """`nn.LSTM` exports one of these per layer. The last two results are scratch space, and cannot be used."""
    check_rank("The input of LSTM", x, 3)
    check_positive("`hidden_size`", hidden_size)
    directions, gates = 1 + bidirectional, 4 * hidden_size
    for state in h, c:
        check_shape("A state of the LSTM", state, (directions, x.shape[1], hidden_size))
    widths = (x.shape[2], hidden_size, int(has_bias))
    packed = split(flatten(weights), 0, [directions * gates * width for width in widths])

    def run(direction: int) -> tuple[Value, Value, Value]:
        across, onward, bias = (
            select(ops.reshape(part, (directions, gates, width)), 0, direction)
            for part, width in zip(packed, widths, strict=True)
        )
        hidden, cell = select(h, 0, direction), select(c, 0, direction)
        return lstm(x, hidden, cell, across, onward, flatten(bias) if has_bias else None, reverse=direction == 1)

    sequences, hiddens, cells = zip(*map(run, range(directions)), strict=True)
    return ops.concat(*sequences, axis=2), ops.stack(hiddens, 0), ops.stack(cells, 0), None, None
