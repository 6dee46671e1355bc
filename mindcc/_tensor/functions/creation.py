"""Tensors made from shapes and numbers."""

import math
from collections.abc import Callable
from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value, run, type_or
from mindcc.ir import dtypes, ops
from mindcc.ir.value import Value


def _arange(start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Any = None) -> Any:
    start, end = (0, start) if end is None else (start, end)
    is_float = any(as_value(x).dtype in dtypes.FLOATS for x in (start, end, step))
    return run("Arange", start, end, step, type_or(dtype, dtypes.float32 if is_float else dtypes.int64))


def evenly_spaced(start: Any, end: Any, steps: Any, dtype: Any = None) -> Any:
    """Computed in float64, so that the ends are rounded only once."""
    natural = start.dtype if isinstance(start, Value) and start.dtype in dtypes.FLOATS else dtypes.float32
    return run("LinSpace", F.cast(start, dtypes.float64), end, steps, type_or(dtype, natural))


def _tuple_to_array(input_x: Any) -> Value:
    x = as_value(input_x)
    return x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.int32)


def window(shape_of: Callable[[Value], Value], length: int, periodic: bool, dtype: Any) -> Value:
    """`shape_of` takes angles that go once round the circle."""
    angles = ops.cast(ops.iota(length=length), dtypes.float64) * (2 * math.pi / max(length - (not periodic), 1))
    return ops.cast(F.ones(1) if length == 1 else shape_of(angles), type_or(dtype, dtypes.float32))


def _hamming_window(
    window_length: int, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, *, dtype: Any = None
) -> Value:
    return window(lambda angles: alpha - beta * ops.cos(angles), window_length, periodic, dtype)


def _triangle_indices(triangle: str) -> Callable[..., Value]:
    return lambda row, col, offset=0, *, dtype=dtypes.int64: F.cast(
        F.t(F.nonzero(F[triangle](F.ones((row, col), dtypes.bool_), offset))), dtype
    )


F.define(
    zeros=lambda size, dtype=None: F.full(size, 0.0, dtype=dtype),
    ones=lambda shape, dtype=None: F.full(shape, 1.0, dtype=dtype),
    full=lambda size, fill_value, *, dtype=None: run("FillV2", size, fill_value, dtype),
    fill=lambda type, shape, value: F.full(shape, value, dtype=type),
    zeros_like=lambda input, *, dtype=None: run("ZerosLike", input, dtype),
    ones_like=lambda input, *, dtype=None: run("OnesLike", input, dtype),
    full_like=lambda input, fill_value, *, dtype=None: run("FullLike", input, fill_value, dtype),
    eye=lambda n, m=None, dtype=None: run("Eye", n, n if m is None else m, type_or(dtype, dtypes.float32)),
    arange=_arange,
    range=lambda start, end, step, maxlen=1_000_000: run("Range", start, end, step, maxlen),
    linspace=lambda start, end, steps: evenly_spaced(start, end, steps),
    logspace=lambda start, end, steps, base=10, *, dtype=dtypes.float32: F.cast(
        F.pow(base, evenly_spaced(start, end, steps, dtypes.float64)), dtype
    ),
    scalar_to_tensor=lambda input_x, dtype=dtypes.float32: F.cast(input_x, dtype),
    tuple_to_array=_tuple_to_array,
    hamming_window=_hamming_window,
    hann_window=lambda window_length, periodic=True, *, dtype=None: _hamming_window(
        window_length, periodic, 0.5, 0.5, dtype=type_or(dtype, dtypes.float64)
    ),
    tril_indices=_triangle_indices("tril"),
    triu_indices=_triangle_indices("triu"),
)
