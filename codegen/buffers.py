"""Where tensors lie."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from mindcc.codegen.indexing import Index, address, dense_strides
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.operator import compact, replace_at
from mindcc.ir.value import Type

Space = Literal["arena", "weights", "shared", "state", "borrowed", "inputs", "outputs", "scratch", "status"]
CALLERS_SPACES = ("shared", "borrowed", "inputs", "outputs")
STATE_SPACES = ("state", "borrowed")


@dataclass(eq=False)
class Storage:
    """A block of memory. `place` is its offset in bytes, once planned; in the caller's spaces, a position."""

    space: Space
    bytes: int
    place: int = 0
    data: Array | None = None
    pieced: bool = False  # several kernels each write a part of their own


@dataclass(frozen=True)
class Buffer:
    """A tensor within a storage. Strides and offset count elements."""

    storage: Storage
    dtype: DType
    shape: Shape
    strides: Shape
    offset: Dim = 0
    wraps: tuple[tuple[int, Dim], ...] = ()  # (axis, n): only the n latest positions of that axis are kept

    @staticmethod
    def dense(type: Type, space: Space = "arena", place: int = 0) -> Buffer:
        return Buffer(Storage(space, type.max_bytes, place), type.dtype, type.shape, dense_strides(type.shape))

    @staticmethod
    def of_constant(data: Array) -> Buffer:
        stored = compact(data)
        strides = tuple(
            0 if size == 1 else stride for size, stride in zip(stored.shape, dense_strides(stored.shape), strict=True)
        )
        return Buffer(Storage("weights", stored.nbytes, data=stored), data.dtype, data.shape, strides)

    @property
    def type(self) -> Type:
        return Type(self.dtype, self.shape)

    def address(self, index: Index) -> Dim:
        """How far the element `index` lies from the first."""
        for axis, count in self.wraps:
            index = replace_at(index, axis, index[axis] % count)
        return address(index, self.strides)

    def reshaped(self, shape: Shape) -> Buffer:
        """Of a dense one."""
        return self if shape == self.shape else replace(self, shape=shape, strides=dense_strides(shape))

    def part(self, starts: Index, shape: Shape) -> Buffer:
        return replace(self, shape=shape, offset=self.offset + self.address(starts))

    def at(self, position: Dim) -> Buffer:
        """One position of the first axis."""
        offset = self.offset + position * self.strides[0]
        return replace(self, shape=self.shape[1:], strides=self.strides[1:], offset=offset)
