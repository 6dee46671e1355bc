"""Puts values and types into protobuf messages."""

from typing import Any

import numpy as np

from mindcc.frontend.mindir.records import Token
from mindcc.frontend.mindir.schema import Kind
from mindcc.frontend.mindir.tensors import DATA_TYPES
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Type

_DATA_TYPE = {dtype: number for number, dtype in reversed(DATA_TYPES.items())}


def raw(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def set_tensor_type(tensor: Any, type: Type) -> None:
    tensor.data_type = _DATA_TYPE[type.dtype]
    tensor.dims.extend(size if isinstance(size, int) else -1 for size in type.shape)


def set_tensor(tensor: Any, array: Array) -> None:
    set_tensor_type(tensor, Type(array.dtype, array.shape))
    tensor.raw_data = array.tobytes()


def set_type(attribute: Any, type: Type) -> None:
    if type.dtype.kind == "V" and type.dtype not in _DATA_TYPE:
        attribute.type = Kind.TUPLE
        for part in type.parts:
            set_type(attribute.values.add(), part)
    else:
        attribute.type = Kind.TENSORS
        set_tensor_type(attribute.tensors.add(), type)


def set_value(attribute: Any, value: Any, is_element: bool = False) -> None:
    def set_scalar(kind: Kind, singular: str, repeated: str, content: object) -> None:
        attribute.type = kind
        if is_element:
            getattr(attribute, repeated).append(content)
        else:
            setattr(attribute, singular, content)

    match value:
        case np.ndarray() | np.generic():
            attribute.type = Kind.TENSORS
            set_tensor(attribute.tensors.add(), np.asarray(value))
        case bool() | int():
            set_scalar(Kind.BOOL if isinstance(value, bool) else Kind.INT64, "i", "ints", int(value))
        case float():
            set_scalar(Kind.FLOAT, "f", "floats", value)
        case str():
            set_scalar(Kind.STRING, "s", "strings", raw(value))
        case tuple() | list():
            attribute.type = Kind.TUPLE
            for element in value:
                set_value(attribute.values.add(), element, is_element=True)
        case _:
            assert value is None or value is Token.TOKEN, f"{value!r} cannot be a constant"
            attribute.type = Kind.NONE if value is None else Kind.UMONAD
