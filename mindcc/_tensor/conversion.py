"""The elements of a new tensor, from Python's and NumPy's data or from an initializer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import is_complex
from mindcc._tensor.trees import Bundle
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ShapeError
from mindcc.ir.value import Value


def holds_complex(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return not {int, float}.issuperset(map(type, data)) and any(map(holds_complex, data))
    if isinstance(data, np.ndarray | np.generic):
        return data.dtype.kind == "c"
    return isinstance(data, complex) or (isinstance(data, Bundle) and is_complex(getattr(data, "dtype", None)))


def from_plain(data: Any, dtype: DType | None) -> Value:
    """From data that holds no tensor."""
    try:
        array = np.array(data)
    except ValueError as error:
        raise blamed(ShapeError(f"The data of a Tensor must be rectangular: {error}")) from None
    if dtype is None and array.dtype == dtypes.float64 and not _is_typed(data):
        dtype = dtypes.float32
    if array.dtype == object and dtype is not None:
        return ops.constant(array, dtype)
    value = ops.constant(array.astype(array.dtype.newbyteorder("="), copy=False))
    return ops.cast(value, dtype or value.dtype)


def _is_typed(data: Any) -> bool:
    return hasattr(data, "dtype") or (isinstance(data, list | tuple) and bool(data) and _is_typed(data[0]))


def initialised(shape: Sequence[Any] | int, dtype: DType, init: Callable[[Array], object]) -> Value:
    shape = [shape] if isinstance(shape, int) else shape
    if not all(isinstance(size, int | np.integer) and size >= 0 for size in shape):
        raise ShapeError(f"A tensor to be initialised needs whole, fixed sizes, not {list(shape)}.")
    array = np.zeros(shape, dtype)
    init(array)
    return ops.constant(array)
