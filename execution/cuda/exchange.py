"""How arrays on a GPU pass between libraries without a copy: DLPack, and `__cuda_array_interface__`."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc.ir.errors import ArgumentError, DTypeError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import DType

DLPACK_CUDA, DEFAULT_STREAM = 2, 1
_DLPACK_MANAGED, _DLPACK_BFLOAT = 13, 4
_DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 6: "b"}

_address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


@dataclass(frozen=True)
class Borrowed:
    """A dense array on a GPU. Its elements are ready once `stream` is, and stay for as long as `owner` does."""

    address: int
    dtype: DType
    shape: tuple[int, ...]
    stream: int
    owner: object


def is_on_device(value: Any) -> bool:
    if hasattr(value, "__dlpack_device__"):
        return value.__dlpack_device__()[0] in (DLPACK_CUDA, _DLPACK_MANAGED)
    return hasattr(value, "__cuda_array_interface__")


def borrow(value: Any) -> Borrowed:
    try:
        array, strides = _from_dlpack(value) if hasattr(value, "__dlpack__") else _from_interface(value)
    except (BufferError, RuntimeError, KeyError) as error:
        raise ArgumentError(f"A {type(value).__name__} on the GPU cannot be borrowed: {error}") from None
    step = array.dtype.itemsize
    is_dense = array.address % step == 0
    for size, stride in zip(reversed(array.shape), reversed(strides), strict=False):
        is_dense, step = is_dense and (size == 1 or stride == step), step * size
    if not is_dense and 0 not in array.shape:
        raise ArgumentError("An array on the GPU must be dense, aligned and row-major. Pass a contiguous copy of it.")
    return array


def as_dlpack(array: Borrowed, device: int) -> object:
    """NumPy makes the capsule, and keeps the owner alive for it, without touching an element."""
    is_bfloat = array.dtype.name == "bfloat16"
    description = interface(array.address, np.dtype(np.uint16) if is_bfloat else array.dtype, array.shape)
    capsule = np.asarray(SimpleNamespace(__array_interface__=description, owner=array.owner)).__dlpack__()
    tensor = _tensor_in(capsule)
    tensor.device_type, tensor.device_id = DLPACK_CUDA, device
    tensor.code = _DLPACK_BFLOAT if is_bfloat else tensor.code
    return capsule


def interface(address: int, dtype: DType, shape: tuple[int, ...]) -> dict[str, Any]:
    return {"data": (address, False), "typestr": dtype.str, "shape": shape, "strides": None, "version": 3}


def _from_dlpack(value: Any) -> tuple[Borrowed, tuple[int, ...]]:
    """The producer makes the default stream wait. The capsule stays unconsumed, and so releases the array itself."""
    capsule = value.__dlpack__(stream=DEFAULT_STREAM)
    tensor = _tensor_in(capsule)
    dtype = _dlpack_dtype(tensor)
    strides = tuple(step * dtype.itemsize for step in tensor.strides[: tensor.ndim]) if tensor.strides else ()
    shape = tuple(tensor.shape[: tensor.ndim]) if tensor.ndim else ()
    return Borrowed(tensor.data + tensor.byte_offset, dtype, shape, DEFAULT_STREAM, capsule), strides


def _from_interface(value: Any) -> tuple[Borrowed, tuple[int, ...]]:
    given = value.__cuda_array_interface__
    if given.get("mask") is not None:
        raise BufferError("it has a mask.")
    stream = given.get("stream") or DEFAULT_STREAM
    array = Borrowed(given["data"][0] or 0, np.dtype(given["typestr"]), tuple(given["shape"]), stream, value)
    return array, tuple(given.get("strides") or ())


def _dlpack_dtype(tensor: _DLTensor) -> DType:
    from mindcc.ir.dtypes import bfloat16

    if (tensor.code, tensor.bits, tensor.lanes) == (_DLPACK_BFLOAT, 16, 1):
        return bfloat16
    if tensor.code not in _DLPACK_KINDS or tensor.lanes != 1 or tensor.bits not in (8, 16, 32, 64):
        raise DTypeError(f"DLPack's type {tensor.code} of {tensor.bits} bits is not supported. Cast the array first.")
    return np.dtype(f"{_DLPACK_KINDS[tensor.code]}{tensor.bits // 8}")


def _tensor_in(capsule: object) -> _DLTensor:
    return _DLTensor.from_address(_address_in(capsule, b"dltensor"))
