"""`ComplexTensor`: a pair of real tensors. Graphs and kernels know only the two parts.

It is no `Tensor`, so that whatever has not been taught about it refuses it. The teaching is in `functions/`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mindcc._tensor import dtype as types
from mindcc._tensor.blame import blamed
from mindcc._tensor.tensor import METHODS, UNKNOWN, Tensor
from mindcc._tensor.trees import Bundle, leaves
from mindcc.ir import eager
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import DTypeError, Error

ADVICE = "Take its real(), imag() or abs() first."


class NotForComplexError(Error, AttributeError, TypeError):
    """Only real tensors have this member."""


def _forwarded(name: str) -> Callable[..., Any]:
    return lambda *args: METHODS[name](*args)


class ComplexTensor(Bundle):
    """What `Tensor` gives for complex data. Its two parts have one shape, and are both float32 or both float64.

    `astype(complex64)`, `ops.complex` and `ops.polar` make one too. It takes only these:

    - `+ - * / ** @ == !=`, `exp`, `log`, `sqrt`, `square`, `reciprocal`, `dot`, `outer`, `sum`, `mean`, `cumsum`,
      `where`;
    - `real()`, `imag()`, `conj()`, `angle()` and `abs()`;
    - subscripts and assignment, reshaping, transposing, joining, splitting, `flip`, `roll` and `tile`;
    - `jit`, `vmap` and `vjp`, and captured branches and loops.
    """

    __array_priority__ = 100
    __hash__ = object.__hash__

    _parts: tuple[Tensor, Tensor]

    @classmethod
    def _from(cls, data: Any, dtype: Any = None) -> ComplexTensor:
        """From any data that `Tensor` takes. Python's numbers give complex64, and arrays keep their precision."""
        if isinstance(data, ComplexTensor):
            parts = data._parts
        elif isinstance(data, Tensor):
            parts = data, data.new_zeros(data.shape)
        elif isinstance(data, list | tuple) and any(isinstance(x, Tensor) for x in leaves(data)):
            members = [cls._from(member, dtype)._parts for member in data]
            parts = Tensor([real for real, _ in members]), Tensor([imag for _, imag in members])
        else:
            array = np.asarray(data, None if hasattr(data, "dtype") or dtype is not None else np.complex64)
            parts = Tensor(array.real), Tensor(array.imag)
        if dtype is not None and not types.is_complex(dtype):
            raise blamed(DTypeError(f"A cast to {dtype} would drop the imaginary part of a tensor. {ADVICE}"))
        is_double = parts[0].dtype is types.float64 if dtype is None else types.part_type(dtype) is types.float64
        return cls._joined([Tensor(part, types.float64 if is_double else types.float32) for part in parts])

    @property
    def dtype(self) -> types.Type:
        return types.complex128 if self._parts[0].dtype is types.float64 else types.complex64

    @property
    def shape(self) -> tuple[Any, ...]:
        return self._parts[0].shape

    @property
    def ndim(self) -> int:
        return self._parts[0].ndim

    @property
    def size(self) -> Any:
        return self._parts[0].size

    @property
    def T(self) -> ComplexTensor:
        return self._joined([part.T for part in self._parts])

    def asnumpy(self) -> Array:
        array = np.empty(self.shape, types.dtype_to_nptype(self.dtype))
        array.real, array.imag = (part._array() for part in self._parts)
        return array

    numpy = asnumpy

    def tolist(self) -> Any:
        return self.asnumpy().tolist()

    def item(self) -> complex:
        return complex(*(part.item() for part in self._parts))

    __complex__ = item

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.asnumpy(), dtype)

    def __len__(self) -> int:
        return len(self._parts[0])

    def __iter__(self) -> Iterator[ComplexTensor]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, key: Any) -> ComplexTensor:
        return self._joined([part[key] for part in self._parts])

    def __setitem__(self, key: Any, value: Any) -> None:
        for part, new in zip(self._parts, self._from(value, self.dtype)._parts, strict=True):
            part[key] = new

    def __str__(self) -> str:
        return UNKNOWN if any(eager.concrete(part._value) is None for part in self._parts) else str(self.asnumpy())

    def __repr__(self) -> str:
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={self})"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name.endswith("_") or name not in METHODS:
            raise NotForComplexError(f"A complex tensor has no attribute {name!r}. {ADVICE}")
        return METHODS[name].__get__(self)

    __neg__, __pos__, __abs__ = map(_forwarded, ("__neg__", "__pos__", "__abs__"))
    __add__, __radd__, __sub__, __rsub__ = map(_forwarded, ("__add__", "__radd__", "__sub__", "__rsub__"))
    __mul__, __rmul__, __pow__, __rpow__ = map(_forwarded, ("__mul__", "__rmul__", "__pow__", "__rpow__"))
    __truediv__, __rtruediv__ = map(_forwarded, ("__truediv__", "__rtruediv__"))
    __matmul__, __rmatmul__ = map(_forwarded, ("__matmul__", "__rmatmul__"))
    __lt__, __le__, __gt__, __ge__ = map(_forwarded, ("__lt__", "__le__", "__gt__", "__ge__"))

    def __eq__(self, other: object) -> Any:
        return NotImplemented if isinstance(other, str | None) else METHODS["eq"](self, other)

    def __ne__(self, other: object) -> Any:
        return NotImplemented if isinstance(other, str | None) else METHODS["ne"](self, other)


Tensor._complex = ComplexTensor._from
