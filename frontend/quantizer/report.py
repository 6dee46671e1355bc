"""How far the quantised model strays from the original, layer by layer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindcc.frontend.quantizer.calibration import Sample, observe
from mindcc.frontend.quantizer.layers import Quantization
from mindcc.ir import dtypes, ops
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph
from mindcc.ir.value import Value

_MOST_SAMPLES = 8


@dataclass(frozen=True)
class Row:
    """Errors are root mean squares, as a part of the original's. That of a result includes all that comes before it."""

    name: str
    shape: str = ""
    weight_error: float | None = None
    result_error: float | None = None


def report(quantization: Quantization, samples: Sequence[Sample]) -> list[Row]:
    """A row for each layer and, given `samples`, for each output."""
    original, rounded, layers = quantization.original, quantization.rounded, quantization.layers
    outputs = list(zip(original.outputs, rounded.outputs, strict=True))
    results = [(old, new.result) for old, new in layers.items()]
    pairs = {old: new for old, new in (*results, *outputs) if old.dtype in dtypes.FLOATS}
    squares = {old: np.zeros(2) for old in pairs}
    samples = samples[:_MOST_SAMPLES]
    for exact, found in zip(observe(original, samples, pairs), observe(rounded, samples, pairs.values()), strict=True):
        for old, new in pairs.items():
            squares[old] += _squares(exact[old], found[new]) if exact[old].shape == found[new].shape else np.nan
    errors = {old: _ratio(sums) for old, sums in squares.items() if samples}
    rows = [_layer_row(old, new.weights, errors.get(old)) for old, new in layers.items()]
    return rows + [
        Row(f"output {at}", result_error=errors[old]) for at, (old, _) in enumerate(outputs) if old in errors
    ]


def _layer_row(old: Value, rounded: Value, result_error: float | None) -> Row:
    w, (found,) = old.args[old.op is not ops.gather], evaluate(Graph.of([], [rounded]), [])
    return Row(old.origin, str(list(w.shape)), _ratio(_squares(w.data, found)), result_error)


def _squares(exact: object, found: object) -> dtypes.Array:
    wanted = np.asarray(exact, np.float32)
    with np.errstate(all="ignore"):
        return np.array([np.square(x).sum(dtype=np.float64) for x in (np.asarray(found, np.float32) - wanted, wanted)])


def _ratio(squares: dtypes.Array) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(squares[0] / squares[1])) if squares[0] else 0.0
