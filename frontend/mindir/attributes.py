"""Decodes attributes: the values of constants and settings, and the declared types of nodes."""

import re
from collections.abc import Iterable
from typing import Any

from mindcc.frontend.mindir.records import Declared, Literal, TensorType, Token, Unreadable, quote
from mindcc.frontend.mindir.schema import Kind, text
from mindcc.frontend.mindir.tensors import DATA_TYPES, TensorReader, tensor_type
from mindcc.ir import limits
from mindcc.ir.errors import ModelError, UnsupportedError

_INTEGERS = {Kind.INT8, Kind.INT16, Kind.INT32, Kind.INT64, Kind.UINT8, Kind.UINT16, Kind.UINT32, Kind.UINT64}
_SCALARS = {*_INTEGERS, Kind.BOOL, Kind.FLOAT, Kind.DOUBLE, Kind.STRING}
_SEQUENCES = {Kind.TUPLE, Kind.LIST}

# Operators know an element type by its "type id"; older releases give it as a tensor without data.
_TYPE_IDS = {9: 30, 3: 32, 5: 33, 6: 34, 7: 35, 2: 37, 4: 38, 12: 39, 13: 40, 10: 42, 1: 43, 11: 44, 17: 44, 16: 45}


def read_value(attribute: Any, name: str, tensors: TensorReader, depth: int = 0) -> Literal:
    _check_depth(depth, name)
    kind, layout = attribute.type, attribute.ref_attr_name
    if kind in (Kind.UMONAD, Kind.IOMONAD) or layout.startswith(b"Monad:"):
        return Token.TOKEN
    if kind == Kind.NONE or layout == b"none":
        return None
    if kind in _SEQUENCES:
        return tuple(read_value(element, name, tensors, depth + 1) for element in attribute.values)
    if kind in _SCALARS:
        elements = _scalars(attribute)
    else:
        elements = [_tensor(tensor, name, tensors) for tensor in attribute.tensors if kind == Kind.TENSORS or layout]
    if b"[" in layout:
        nested: Literal = _nest(layout, elements, name)
        return nested
    return elements[0] if len(elements) == 1 else Unreadable(f"{quote(name)} is a value of the unknown kind {kind}.")


def is_type(attribute: Any) -> bool:
    """Whether an attribute of a node declares its result, rather than being a setting."""
    layout: bytes = attribute.ref_attr_name
    return layout.startswith(b"shape:") if layout else bool(attribute.name == b"shape")


def read_type(attribute: Any, name: str, depth: int = 0) -> Declared:
    _check_depth(depth, name)
    if attribute.type in _SEQUENCES:
        return tuple(read_type(element, name, depth + 1) for element in attribute.values)
    types = [tensor_type(tensor, name) if tensor.data_type in DATA_TYPES else None for tensor in attribute.tensors]
    if b"[" in attribute.ref_attr_name:
        # The oldest layout leaves out the elements that are not tensors, so the rest cannot always be placed.
        try:
            nested: Declared = _nest(attribute.ref_attr_name, types, name)
        except ModelError:
            return None
        return nested
    if not types or types[0] is None:
        return None
    return TensorType(types[0].dtype, (), is_host_scalar=True) if attribute.type == Kind.SCALAR else types[0]


def _scalars(attribute: Any) -> list[Literal]:
    """A scalar lies in the singular field, or in the repeated one if it is part of a sequence."""
    match attribute.type:
        case Kind.STRING:
            return [text(raw) for raw in attribute.strings or [attribute.s]]
        case Kind.FLOAT:
            return list(attribute.floats or [attribute.f])
        case Kind.DOUBLE:
            return list(attribute.doubles or [attribute.d])
        case Kind.BOOL:
            return [bool(number) for number in attribute.ints or [attribute.i]]
        case Kind.UINT64:
            return [number % 2**64 for number in attribute.ints or [attribute.i]]
    return list(attribute.ints or [attribute.i])


def _tensor(tensor: Any, name: str, tensors: TensorReader) -> Literal:
    if not (tensor.dims or tensor.HasField("raw_data") or tensor.HasField("external_data")):
        return _TYPE_IDS.get(tensor.data_type, Unreadable(f"{quote(name)} names an unsupported element type."))
    try:
        return tensors.read(tensor, name)
    except UnsupportedError as error:
        return Unreadable(str(error))


def _nest(layout: bytes, elements: Iterable[Any], name: str) -> Any:
    """Groups flat `elements` as the oldest releases describe it: `scalar:Tuple[value1,Tuple[value2,],],`."""
    remaining = list(elements)[::-1]
    open_groups: list[list[Any]] = [[]]
    for mark in re.findall(rb"[\[\]]|(?:value|shape|tensor)\d+", layout):
        if mark == b"[":
            _check_depth(len(open_groups), name)
            open_groups.append([])
        elif mark == b"]" and len(open_groups) > 1:
            group = tuple(open_groups.pop())
            open_groups[-1].append(group)
        elif mark != b"]" and remaining:
            open_groups[-1].append(remaining.pop())
        else:
            break
    else:
        if len(open_groups) == len(open_groups[0]) == 1:
            return open_groups[0][0]
    raise ModelError(f"The elements of {quote(name)} do not fit their layout {quote(text(layout))}.")


def _check_depth(depth: int, name: str) -> None:
    if depth > limits.MAX_NESTING:
        raise ModelError(f"{quote(name)} nests tuples more than {limits.MAX_NESTING} deep, which is the limit.")
