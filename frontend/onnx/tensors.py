"""The types and elements of tensors, which lie in the model's file or in files beside it."""

import math
import re
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto

from mindcc.frontend.data_files import DataFiles
from mindcc.frontend.mindir.records import quote
from mindcc.frontend.mindir.tensors import check_size
from mindcc.frontend.model_file import Input
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.value import Type

DATA_TYPES: dict[int, DType] = {
    TensorProto.BOOL: dtypes.bool_,
    TensorProto.INT8: dtypes.int8, TensorProto.INT16: dtypes.int16,
    TensorProto.INT32: dtypes.int32, TensorProto.INT64: dtypes.int64,
    TensorProto.UINT8: dtypes.uint8, TensorProto.UINT16: dtypes.uint16,
    TensorProto.UINT32: dtypes.uint32, TensorProto.UINT64: dtypes.uint64,
    TensorProto.FLOAT16: dtypes.float16, TensorProto.BFLOAT16: dtypes.bfloat16,
    TensorProto.FLOAT: dtypes.float32, TensorProto.DOUBLE: dtypes.float64,
}  # fmt: skip
TYPE_NUMBERS = {dtype: number for number, dtype in DATA_TYPES.items()}
NIBBLES = (TensorProto.INT4, TensorProto.UINT4)
_NOT_TENSORS = {"sequence_type": "a sequence", "map_type": "a map", "optional_type": "an optional"}


def element_type(number: int, subject: str) -> DType:
    if number in DATA_TYPES:
        return DATA_TYPES[number]
    if not number or number not in TensorProto.DataType.values():
        raise ModelError(f"{subject} has the unknown element type {number}.")
    found = TensorProto.DataType.Name(number).lower()
    raise UnsupportedError(f"{subject} holds {found}. Tensors must be bool, or integers or floats of 8 to 64 bits.")


def declared(info: onnx.ValueInfoProto, role: str) -> Input:
    subject, kind = f"The {role} {quote(info.name)}", info.type.WhichOneof("value")
    if kind is None:
        raise ModelError(f"{subject} has no type.")
    if kind != "tensor_type":
        raise UnsupportedError(f"{subject} is {_NOT_TENSORS.get(kind, 'no dense tensor')}. Only tensors are supported.")
    tensor = info.type.tensor_type
    sizes = tuple(x.dim_value if x.HasField("dim_value") and x.dim_value >= 0 else None for x in tensor.shape.dim)
    labels = tuple(size.dim_param.strip("?") for size in tensor.shape.dim)
    return Input(
        info.name, element_type(tensor.elem_type, subject), sizes if tensor.HasField("shape") else None, labels
    )


def read_nibbles(tensor: TensorProto, external: "ExternalData") -> Array:
    """A tensor of one of the `NIBBLES`, as int8."""
    shape = tuple(tensor.dims)
    check_size(dtypes.int8, shape, tensor.name)
    pairs = TensorProto()
    pairs.CopyFrom(tensor)
    pairs.data_type, pairs.dims[:] = TensorProto.UINT8, [(math.prod(shape) + 1) // 2]
    packed = read_tensor(pairs, external)
    upper = np.stack([packed << 4, packed & 0xF0], -1).view(
        np.int8 if tensor.data_type == TensorProto.INT4 else np.uint8
    )
    return np.asarray(upper >> 4).view(np.int8).ravel()[: math.prod(shape)].reshape(shape)


def read_tensor(tensor: TensorProto, external: "ExternalData | None" = None) -> Array:
    type = _type_of(tensor)
    shape, dtype = tuple(tensor.dims), type.dtype
    if external and tensor.data_location == TensorProto.EXTERNAL:
        raw = external.read(tensor)
    elif tensor.HasField("raw_data"):
        raw = tensor.raw_data
    else:
        field = getattr(tensor, onnx.helper.tensor_dtype_to_field(tensor.data_type))
        # Half floats are listed as the integers that have their bits.
        stored = dtypes.uint16 if dtype in dtypes.HALVES else dtype
        raw = np.array(field, stored if stored.itemsize == 8 else None).astype(stored).tobytes()
    if len(raw) != type.max_bytes:
        raise ModelError(f"{quote(tensor.name)} is {type}, which takes {type.max_bytes} bytes, but it has {len(raw)}.")
    if dtype == dtypes.bool_:  # generated code counts on a bool being 0 or 1
        return np.frombuffer(raw, np.uint8).astype(dtype).reshape(shape)
    return np.frombuffer(raw, dtype).reshape(shape)


class ExternalData:
    def __init__(self, model: Path) -> None:
        self.files = DataFiles(model)
        self._ranges: dict[tuple[str, int, int], bytes] = {}  # tied weights name one range

    def read(self, tensor: TensorProto) -> bytes:
        place, type = {entry.key: entry.value for entry in tensor.external_data}, _type_of(tensor)
        location, numbers = place.get("location", ""), (place.get("offset", "0"), place.get("length", type.max_bytes))
        subject = f"The data of {quote(tensor.name)} should be in {quote(location)}"
        if not all(re.fullmatch("[0-9]{1,18}", str(number)) for number in numbers):
            raise ModelError(f"{subject}, but its offset or length is not a number.")
        offset, length = map(int, numbers)
        if (location, offset, length) not in self._ranges:
            with self.files.opened(location, offset, length, subject) as file:
                file.seek(offset)
                self._ranges[location, offset, length] = file.read(length)
        return self._ranges[location, offset, length]

    def inline(self, tensor: TensorProto) -> None:
        if tensor.data_location == TensorProto.EXTERNAL:
            tensor.raw_data, tensor.data_location = self.read(tensor), TensorProto.DEFAULT
            self._ranges.clear()  # this is a copy, so each must count against the size of its file


def _type_of(tensor: TensorProto) -> Type:
    dtype, shape = element_type(tensor.data_type, quote(tensor.name) if tensor.name else "A tensor"), tuple(tensor.dims)
    check_size(dtype, shape, tensor.name)
    return Type(dtype, shape)
