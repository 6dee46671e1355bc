"""Checks the arguments of a call, and turns them into what C takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.execution.described import Described
from mindcc.ir import dims
from mindcc.ir.dims import Symbol
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError
from mindcc.ir.given_sizes import Reading, conditions, describe, read, readings, shapes_at
from mindcc.ir.ranging import Call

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


def in_order(parameters: Sequence[Described], first: Sequence[object], named: Mapping[str, object]) -> list[object]:
    """The arguments of a call that gives the `first` by position, and the rest by name."""
    names = [parameter.name for parameter in parameters]
    rest = dict.fromkeys(names[len(first) :])
    if rest.keys() == named.keys():
        return [*first, *(named[name] for name in rest)]
    if stray := [name for name in named if name not in rest]:
        problem = f"is given {stray[0]!r} twice" if stray[0] in names else f"has no input {stray[0]!r}"
    else:
        problem = f"lacks its input {next(name for name in rest if name not in named)!r}"
    raise ArgumentError(f"The model {problem}. It takes: {', '.join(map(repr, names)) or 'none'}.")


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


def infer_sizes(tensors: Sequence[Tensor], shapes: Call, found: Sequence[Reading] | None = None) -> dict[Symbol, int]:
    """The ranged sizes that give `tensors` these shapes. `found` are their readings, for a caller that has them."""

    def misfit(at: int, why: str = "") -> ShapeError:
        return ShapeError(
            f"Input {tensors[at].name!r} expects {tensors[at]}, but got the shape {list(shapes[at])}{why}."
        )

    ranged = [tensor.shape for tensor in tensors]
    for at, (wanted, shape) in enumerate(zip(ranged, shapes, strict=True)):
        if len(wanted) != len(shape) or any(type(a) is int and a != b for a, b in zip(wanted, shape, strict=True)):
            raise misfit(at)
    found = readings(ranged) if found is None else found
    sizes = read(found, shapes)
    for symbol, at, axis, slope, _ in found:
        is_in_range = symbol.low <= sizes[symbol] <= dims.upper(symbol.high)
        is_whole = abs(slope) == 1 or dims.value_at(ranged[at][axis], sizes) == shapes[at][axis]
        pairs = conditions(symbol) if is_in_range else ()
        if not (is_in_range and is_whole and all(dims.value_at(b - a, sizes) >= 0 for a, b in pairs)):
            raise misfit(at, f": {symbol} is {describe(symbol)}")
    for at, (expected, shape) in enumerate(zip(shapes_at(ranged, sizes), shapes, strict=True)):
        if expected != tuple(shape):
            size, length = next((x, a) for x, a, b in zip(ranged[at], expected, shape, strict=True) if a != b)
            raise misfit(at, f": another axis makes {size} {length}")
    return sizes


def takes(signature: Signature, shapes: Call) -> bool:
    try:
        infer_sizes(signature.inputs, shapes, signature.readings)
    except ShapeError:
        return False
    return True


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
