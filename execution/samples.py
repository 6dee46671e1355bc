"""Made-up inputs, for checking and timing a model without data."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from mindcc.ir.dtypes import Array
from mindcc.ir.errors import FAULT_ERRORS, ArgumentError
from mindcc.ir.evaluate import evaluate
from mindcc.ir.given_sizes import at_end, shapes_at
from mindcc.ir.graph import Graph
from mindcc.ir.ops.faults import can_fail

# Integer inputs are mostly indices, and small ones are the likeliest to be valid. Divisors must not be 0.
_INTEGER_RANGES = ((0, 8), (0, 2), (1, 8), (1, 2), (0, 1))


def made_up_inputs(graph: Graph, end: int = 1) -> list[Array]:
    """Seeded inputs that the model accepts, at the lower (0) or the upper (1) end of its ranged sizes."""
    unchanged = tuple(replace(kept, after=kept.before) for kept in graph.state)
    checks = replace(graph, outputs=tuple(filter(can_fail, graph.values)), state=unchanged)
    ranged = [value.shape for value in graph.inputs]
    shapes = shapes_at(ranged, at_end(ranged, is_upper=bool(end)))
    for low, high in _INTEGER_RANGES:
        rng, arrays = np.random.default_rng(0), []
        for value, shape in zip(graph.inputs, shapes, strict=True):
            kind = value.dtype.kind
            whole = (0, 2) if kind == "b" else (low, high)
            drawn = rng.integers(*whole, shape) if kind in "biu" else rng.standard_normal(shape, np.float32)
            arrays.append(np.asarray(drawn).astype(value.dtype))
        with suppress(*FAULT_ERRORS.values()):
            if checks.outputs:
                evaluate(checks, [*arrays, *(kept.initial for kept in unchanged)])
            return arrays
    raise ArgumentError("The model refuses made-up inputs. Give `verify` or `bench` files, and leave --tune out.")
