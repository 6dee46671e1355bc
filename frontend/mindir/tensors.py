"""The types and elements of tensors, which lie in the model file or in files beside it."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from mindcc.frontend.data_files import DataFiles
from mindcc.frontend.mindir.records import TensorType, quote
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.operator import check_limits
from mindcc.ir.value import Type

DATA_TYPES: dict[int, DType] = {
    1: dtypes.float32, 2: dtypes.uint8, 3: dtypes.int8, 4: dtypes.uint16, 5: dtypes.int16, 6: dtypes.int32,
    7: dtypes.int64, 9: dtypes.bool_, 10: dtypes.float16, 11: dtypes.float64, 12: dtypes.uint32, 13: dtypes.uint64,
    16: dtypes.bfloat16, 17: dtypes.float64,
}  # fmt: skip
_OTHER_TYPES = {8: "string", 14: "complex64", 15: "complex128", 18: "int4"}
_UNKNOWN_RANK = (-2,)
_HEADER_BYTES = 64


def element_type(tensor: Any, name: str) -> DType:
    if tensor.data_type in _OTHER_TYPES:
        found = _OTHER_TYPES[tensor.data_type]
        raise UnsupportedError(f"{quote(name)} holds {found}. Only bool, integer and float tensors are supported.")
    if tensor.data_type not in DATA_TYPES:
        raise ModelError(f"{quote(name)} has the unknown element type {tensor.data_type}.")
    return DATA_TYPES[tensor.data_type]


def tensor_type(tensor: Any, name: str) -> TensorType:
    dtype, sizes = element_type(tensor, name), tuple(tensor.dims)
    return TensorType(dtype, None if sizes == _UNKNOWN_RANK else tuple(None if size < 0 else size for size in sizes))


def check_size(dtype: DType, shape: tuple[int, ...], name: str) -> None:
    try:
        check_limits(Type(dtype, shape))
    except (ModelError, ValueError) as error:
        raise ModelError(f"{quote(name)}: {error}") from None


class TensorReader:
    def __init__(self, model: Path) -> None:
        self.files = DataFiles(model)

    def read(self, tensor: Any, name: str) -> Array:
        if tensor.compression_type or tensor.quant_params:
            raise UnsupportedError(f"{quote(name)} is compressed or quantised. Export the model with plain weights.")
        dtype, shape = element_type(tensor, name), tuple(tensor.dims)
        check_size(dtype, shape, name)
        is_external = tensor.HasField("external_data")
        raw = b"" if is_external else tensor.raw_data
        found, needed = tensor.external_data.length if is_external else len(raw), math.prod(shape) * dtype.itemsize
        if found != needed:
            raise ModelError(f"{quote(name)} is {Type(dtype, shape)}, which takes {needed} bytes, but it has {found}.")
        if is_external:
            raw = self._read_external(tensor.external_data, name)
        if dtype == dtypes.bool_:  # generated code counts on a bool being 0 or 1
            return np.frombuffer(raw, np.uint8).astype(dtype).reshape(shape)
        return np.frombuffer(raw, dtype).reshape(shape)

    def _read_external(self, place: Any, name: str) -> bytes:
        location = os.fsdecode(place.location)
        subject = f"The data of {quote(name)} should be in {quote(location)}"
        with self.files.opened(location, place.offset, place.length, subject) as file:
            if place.offset >= _HEADER_BYTES and file.read(1) != b"\1":
                raise ModelError(f"{subject}, which is not a file of little-endian weights.")
            file.seek(place.offset)
            return file.read(place.length)
