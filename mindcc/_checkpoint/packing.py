"""Nested data as one entry of bytes: JSON, a zero, and the elements of its arrays. Unlike a pickle, it runs no code."""

import io
import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mindcc._checkpoint.entries import CheckpointError
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError

_TYPES = {dtype.name: dtype for dtype in dtypes.ALL}
_ARRAY_KINDS: dict[str, Callable[[Array], Any]] = {
    "tensor": Tensor._over,
    "array": np.asarray,
    "scalar": lambda x: x[()],
}


def pack(data: Any) -> Array:
    blocks: list[Array] = []
    text = json.dumps(_described(data, blocks), separators=(",", ":"))
    return np.concatenate([np.frombuffer(f"{text}\0".encode(), np.uint8), *blocks])


def can_pack(data: Any) -> bool:
    try:
        _described(data, [])
    except ArgumentError:
        return False
    return True


def unpack(name: str, entry: Tensor | str) -> Any:
    text, _, elements = (b"" if isinstance(entry, str) else entry._array().tobytes()).partition(b"\0")
    try:
        return _built(json.loads(text), io.BytesIO(elements))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise CheckpointError(f"The entry {name!r} is not as mindcc wrote it. Leave it out with choice_func.") from None


def _described(data: Any, blocks: list[Array]) -> Any:
    """All but plain values become lists that start with their kind."""
    array = data._array() if isinstance(data, Tensor) else data
    if isinstance(array, np.ndarray | np.generic) and array.dtype in dtypes.ALL:
        blocks.append(np.ravel(array).view(np.uint8))
        kind = "tensor" if isinstance(data, Tensor) else "array" if isinstance(data, np.ndarray) else "scalar"
        return [kind, array.dtype.name, *array.shape]
    if isinstance(data, Mapping):
        return ["dict", *(_described(item, blocks) for item in data.items())]
    if isinstance(data, list | tuple):
        return ["list" if isinstance(data, list) else "tuple", *(_described(item, blocks) for item in data)]
    if not isinstance(data, int | float | str | None):
        advice = "Let get_resume_state return numbers, strings, tensors and arrays, in lists, tuples and dicts."
        raise ArgumentError(f"A checkpoint cannot hold a {type(data).__name__}. {advice}")
    return data


def _built(description: Any, elements: io.BytesIO) -> Any:
    if not isinstance(description, list):
        return description
    kind, *rest = description
    if kind not in _ARRAY_KINDS:
        return {"dict": dict, "list": list, "tuple": tuple}[kind]([_built(item, elements) for item in rest])
    type_name, *shape = rest
    content = elements.read(math.prod(shape) * _TYPES[type_name].itemsize)
    return _ARRAY_KINDS[kind](np.frombuffer(content, _TYPES[type_name]).reshape(shape).copy())
