"""Tensors made from shapes and numbers."""

import math
from collections.abc import Callable, Sequence

from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Size, as_value, type_or
from mindcc._tensor.functions.elementwise import cast, pow
from mindcc._tensor.functions.layout import t, tril, triu
from mindcc._tensor.operation import Lifted, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.value import Value
from mindcc.primitives import creation, indexing
from mindcc.primitives.arguments import Operand
from mindcc.primitives.promotion import Number
from mindcc.primitives.table import run


@operation
def full(size: Size | Value, fill_value: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """A tensor of one value throughout, by default in that value's type."""
    return run(creation.fill, size, fill_value, dtype)


@operation
def fill(type: DTypeLike, shape: Size, value: Operand) -> Value:
    """`full`, with the element type first."""
    return full(shape, value, dtype=type)


@operation
def zeros(size: Size | Value, dtype: DTypeLike | None = None) -> Value:
    """Zeros, by default in float32."""
    return full(size, 0.0, dtype=dtype)


@operation
def ones(shape: Size | Value, dtype: DTypeLike | None = None) -> Value:
    """Ones, by default in float32."""
    return full(shape, 1.0, dtype=dtype)


@operation
def full_like(input: Value, fill_value: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """One value throughout, in the shape and by default the type of `input`."""
    return run(creation.fill_like, input, fill_value, dtype)


@operation
def zeros_like(input: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """Zeros in the shape, and by default the type, of `input`."""
    return run(creation.zeros_like, input, dtype)


@operation
def ones_like(input: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """Ones in the shape, and by default the type, of `input`."""
    return run(creation.ones_like, input, dtype)


@operation
def eye(n: Dim, m: Dim | None = None, dtype: DTypeLike | None = None) -> Value:
    """A matrix of `n` rows and `m` or `n` columns, with ones on its diagonal and zeros elsewhere."""
    return run(creation.eye, n, n if m is None else m, type_or(dtype, dtypes.float32))


@operation
def arange(
    start: Operand = 0, end: Operand | None = None, step: Operand = 1, *, dtype: DTypeLike | None = None
) -> Value:
    """The numbers from `start` in steps up to, but without, `end`. A lone argument is the end."""
    start, end = (0, start) if end is None else (start, end)
    is_float = any(as_value(x).dtype in dtypes.FLOATS for x in (start, end, step))
    return run(creation.arange, start, end, step, type_or(dtype, dtypes.float32 if is_float else dtypes.int64))


@operation
def range(start: Operand, end: Operand, step: Operand, maxlen: int = 1_000_000) -> Value:
    """`arange`, whose length may depend on the data, up to `maxlen`."""
    return run(creation.bounded_range, start, end, step, maxlen)


def evenly_spaced(start: Operand, end: Operand, steps: Operand, dtype: DTypeLike | None = None) -> Value:
    """Computed in float64, so that the ends are rounded only once."""
    natural = start.dtype if isinstance(start, Value) and start.dtype in dtypes.FLOATS else dtypes.float32
    return run(creation.linear_space, cast(start, dtypes.float64), end, steps, type_or(dtype, natural))


@operation
def linspace(start: Operand, end: Operand, steps: Dim | Value) -> Value:
    """`steps` evenly spaced numbers, with both ends among them."""
    return evenly_spaced(start, end, steps)


@operation
def logspace(start: Operand, end: Operand, steps: Dim, base: float = 10, *, dtype: DTypeLike = dtypes.float32) -> Value:
    """`base` to the powers that `linspace` gives."""
    return cast(pow(base, evenly_spaced(start, end, steps, dtypes.float64)), dtype)


@operation
def scalar_to_tensor(input_x: Number, dtype: DTypeLike = dtypes.float32) -> Value:
    """A number as a tensor without axes."""
    return cast(input_x, dtype)


@operation
def tuple_to_array(input_x: Sequence[Number]) -> Value:
    """Numbers as a vector of float32, or of int32 if all are integers."""
    x = as_value(input_x)
    return x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.int32)


def window(shape_of: Callable[[Value], Value], length: int, periodic: bool, dtype: DTypeLike | None) -> Value:
    """`shape_of` takes angles that go once round the circle."""
    angles = ops.cast(ops.iota(length=length), dtypes.float64) * (2 * math.pi / max(length - (not periodic), 1))
    return ops.cast(ones(1) if length == 1 else shape_of(angles), type_or(dtype, dtypes.float32))


@operation
def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: DTypeLike | None = None,
) -> Value:
    """`alpha - beta * cos` over one turn. A periodic window leaves the turn's last point out."""
    return window(lambda angles: alpha - beta * ops.cos(angles), window_length, periodic, dtype)


@operation
def hann_window(window_length: int, periodic: bool = True, *, dtype: DTypeLike | None = None) -> Value:
    """The `hamming_window` that falls to 0 at its ends, by default in float64."""
    return hamming_window(window_length, periodic, 0.5, 0.5, dtype=type_or(dtype, dtypes.float64))


def _triangle_indices(name: str, triangle: Callable[..., Value], doc: str) -> Lifted[..., Value, Tensor]:
    def function(row: Dim, col: Dim, offset: int = 0, *, dtype: DTypeLike = dtypes.int64) -> Value:
        return cast(t(run(indexing.nonzero, triangle(ones((row, col), dtypes.bool_), offset))), dtype)

    return operation(named(name, function, doc))


tril_indices = _triangle_indices("tril_indices", tril, "The rows, and below them the columns, of what `tril` keeps.")
triu_indices = _triangle_indices("triu_indices", triu, "The rows, and below them the columns, of what `triu` keeps.")
