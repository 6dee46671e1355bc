"""Checks the arguments of a call, and turns them into what C takes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from mindcc.codegen.project.signature import Tensor
from mindcc.ir import dims
from mindcc.ir.dims import Symbol
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array, DType


class Parameter(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def dtype(self) -> DType: ...


def wrong_count(parameters: Sequence[Parameter], values: Sequence[object]) -> ArgumentError:
    names = f" ({', '.join(repr(parameter.name) for parameter in parameters)})" if parameters else ""
    count = f"{len(parameters)} input{'s' * (len(parameters) != 1)}"
    return ArgumentError(f"The model takes {count}{names}, but got {len(values)}.")


def convert_all(parameters: Sequence[Parameter], values: Sequence[object]) -> list[Array]:
    if len(values) != len(parameters):
        raise wrong_count(parameters, values)
    return list(map(convert, parameters, values))


def convert(parameter: Parameter, value: object) -> Array:
    """`value` as a dense, aligned array of the parameter's type. It is copied only if it must be."""
    name, dtype = parameter.name, parameter.dtype
    try:
        array = np.asarray(value)
    except (ValueError, TypeError) as error:
        raise ArgumentError(f"Input {name!r} is not an array: {error}") from None
    if array.dtype == dtype:
        return array if array.flags.c_contiguous and array.flags.aligned else array.copy()
    # Python's own numbers have no declared type: 1 will do for 1.0, and an empty list for anything.
    untyped = isinstance(value, int | list | tuple) and (array.size == 0 or _kinds(array.dtype, dtype) == ("i", "f"))
    if not untyped and len(set(_kinds(array.dtype, dtype))) > 1:
        raise DTypeError(f"Input {name!r} expects {dtype}, but got {array.dtype}. Cast it, if that is what you mean.")
    with np.errstate(all="ignore"):
        converted = array.astype(dtype, order="C")
        if array.size:
            _check_fit(name, array, converted)
    return converted


def infer_sizes(tensors: Sequence[Tensor], shapes: Sequence[tuple[int, ...]]) -> dict[Symbol, int]:
    """The ranged sizes that give `tensors` these shapes."""
    sizes: dict[Symbol, int] = {}
    for tensor, shape in zip(tensors, shapes, strict=True):
        for size, length in zip(tensor.shape, shape, strict=False):
            sizes = {symbol: length for symbol in dims.symbols(size) if symbol.dim == size} | sizes
    for tensor, shape in zip(tensors, shapes, strict=True):
        mismatch = f"Input {tensor.name!r} expects {tensor}, but got the shape {list(shape)}"
        if len(shape) != len(tensor.shape):
            raise ShapeError(f"{mismatch}.")
        for size, length in zip(tensor.shape, shape, strict=True):
            low, high = dims.bounds(size)
            if not low <= length <= high:
                raise ShapeError(f"{mismatch}." if isinstance(size, int) else f"{mismatch}: {size} is {low}..{high}.")
            if (expected := dims.substitute(size, sizes)) != length:
                raise ShapeError(f"{mismatch}: another axis makes {size} {expected}.")
    return sizes


def _kinds(*types: DType) -> tuple[str, ...]:
    return tuple("f" if dtype.name == "bfloat16" else "i" if dtype.kind == "u" else dtype.kind for dtype in types)


def _check_fit(name: str, array: Array, converted: Array) -> None:
    if _kinds(converted.dtype) == ("f",):
        lost = np.isinf(converted) & ~np.isinf(array)
    else:
        limits = np.iinfo(converted.dtype)
        lost = (array < limits.min) | (array > limits.max)
    if lost.any():
        raise DTypeError(f"Input {name!r} expects {converted.dtype}, in which {array[lost][0]} does not fit.")
