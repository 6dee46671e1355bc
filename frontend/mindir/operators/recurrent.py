"""Recurrent layers."""

from typing import Annotated

from mindcc.frontend.mindir.operators.arguments import Only, Real
from mindcc.frontend.mindir.operators.table import translates
from mindcc.ir import ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.checks import check_parts, check_positive, check_rank, check_shape
from mindcc.ir.formulas.rearranging import flatten, select, split
from mindcc.ir.formulas.recurrent import lstm
from mindcc.ir.value import Value


@translates("LSTM")
def _lstm(
    x: Real,
    h: Real,
    c: Real,
    weights: Real,
    *,
    hidden_size: int,
    num_layers: int = 1,
    has_bias: bool = True,
    bidirectional: bool = False,
    dropout: float = 0.0,
    proj_size: Annotated[int, Only(0)] = 0,
) -> tuple[Value, Value, Value, None, None]:
    """`dropout` between layers is refused. The last two results are scratch space, and cannot be used."""
    if dropout and num_layers > 1:
        raise UnsupportedError(f"`dropout` of {dropout} between the layers of LSTM is not supported; only 0 is.")
    check_rank("The input of LSTM", x, 3)
    check_positive("`hidden_size` and `num_layers`", hidden_size, num_layers)
    check_parts("The LSTM", 64 * num_layers)
    directions, gates = 1 + bidirectional, 4 * hidden_size
    for state in h, c:
        check_shape("A state of the LSTM", state, (num_layers * directions, x.shape[1], hidden_size))
    hiddens, cells = [], []
    packed = _unpack(weights, x.shape[2], hidden_size, num_layers, directions, has_bias)
    for layer in range(num_layers):
        sequences = []
        for direction in range(directions):
            at = layer * directions + direction
            across, onward, bias = packed[at]
            across, onward = ops.reshape(across, (gates, x.shape[2])), ops.reshape(onward, (gates, hidden_size))
            sequence, hidden, cell = lstm(x, select(h, 0, at), select(c, 0, at), across, onward, bias, direction == 1)
            sequences.append(sequence)
            hiddens.append(hidden)
            cells.append(cell)
        x = ops.concat(*sequences, axis=2)
    return x, ops.stack(hiddens, 0), ops.stack(cells, 0), None, None


def _unpack(
    weights: Value, features: Dim, size: int, layers: int, directions: int, has_bias: bool
) -> list[tuple[Value, Value, Value | None]]:
    """The input weights, hidden weights and bias of each layer and direction. Within a layer, each kind lies together."""
    found: list[tuple[Value, Value, Value | None]] = []
    widths = [(features if layer == 0 else directions * size, size, int(has_bias)) for layer in range(layers)]
    parts = split(flatten(weights), 0, [4 * size * w for layer in widths for w in layer for _ in range(directions)])
    for start in range(0, len(parts), 3 * directions):
        for direction in range(directions):
            across, onward, bias = parts[start + direction : start + 3 * directions : directions]
            found.append((across, onward, bias if has_bias else None))
    return found
