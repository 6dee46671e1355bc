"""Values: immutable nodes of an SSA graph, each the result of one operator."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import Array, DType

if TYPE_CHECKING:
    from mindcc.ir.operator import Operator


@dataclass(frozen=True)
class Type:
    """A tensor's element type and shape or, for an operator with several results, their types as `parts`."""

    dtype: DType
    shape: Shape
    parts: tuple[Type, ...] = ()

    @staticmethod
    def several(parts: Sequence[Type]) -> Type:
        return Type(np.dtype("V"), (), tuple(parts))

    @property
    def size(self) -> Dim:
        return dims.product(self.shape)

    @property
    def max_bytes(self) -> int:
        return int(dims.product(map(dims.upper, self.shape))) * self.dtype.itemsize

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.parts))})" if self.parts else f"{self.dtype}{list(self.shape)}"


_NO_ATTRIBUTES: Mapping[str, Any] = {}
_serials = itertools.count()
ORIGIN: ContextVar[str] = ContextVar("origin", default="")


def next_serial() -> int:
    """A number above the serial of every existing value, and below that of all to come."""
    return next(_serials)


def current_origin() -> str:
    return ORIGIN.get()


@contextmanager
def origin(name: str) -> Iterator[None]:
    """Marks the values made inside as belonging to the user's layer `name`."""
    token = ORIGIN.set(name)
    try:
        yield
    finally:
        ORIGIN.reset(token)


class Value:
    """The result of `op(*args, **attrs)`. `data` holds its elements when they are known already.

    Values compare by identity; `ops.equal` compares elements. `serial` counts up in order of creation.
    """

    __slots__ = ("__weakref__", "args", "attrs", "data", "op", "origin", "serial", "type")
    __match_args__ = ("op", "args")
    __array_ufunc__ = None  # makes NumPy leave `array + value` to us

    def __init__(
        self,
        op: Operator[...],
        type: Type,
        args: tuple[Value, ...] = (),
        attrs: Mapping[str, Any] | None = None,
        data: Array | None = None,
    ) -> None:
        self.op, self.type, self.args, self.data = op, type, args, data
        self.attrs: Mapping[str, Any] = attrs or _NO_ATTRIBUTES
        self.origin = ORIGIN.get()
        self.serial = next(_serials)

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def shape(self) -> Shape:
        return self.type.shape

    @property
    def rank(self) -> int:
        return len(self.type.shape)

    @property
    def size(self) -> Dim:
        return self.type.size

    @property
    def is_constant(self) -> bool:
        return self.data is not None

    def with_args(self, args: Sequence[Value]) -> Value:
        """The same operation on other arguments."""
        if tuple(args) == self.args:
            return self
        with origin(self.origin):
            return self.op(*args, **self.attrs)

    def __repr__(self) -> str:
        return f"<{self.op.name} {self.type}>"

    def __add__(self, other: Operand) -> Value:
        return _call("add", self, other)

    def __radd__(self, other: Operand) -> Value:
        return _call("add", other, self)

    def __sub__(self, other: Operand) -> Value:
        return _call("subtract", self, other)

    def __rsub__(self, other: Operand) -> Value:
        return _call("subtract", other, self)

    def __mul__(self, other: Operand) -> Value:
        return _call("multiply", self, other)

    def __rmul__(self, other: Operand) -> Value:
        return _call("multiply", other, self)

    def __truediv__(self, other: Operand) -> Value:
        return _call("divide", self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return _call("divide", other, self)

    def __neg__(self) -> Value:
        return _call("negative", self)

    def __matmul__(self, other: Value) -> Value:
        return _call("matmul", self, other)

    def __lt__(self, other: Operand) -> Value:
        return _call("less", self, other)

    def __le__(self, other: Operand) -> Value:
        return _call("less_equal", self, other)

    def __gt__(self, other: Operand) -> Value:
        return _call("less", other, self)

    def __ge__(self, other: Operand) -> Value:
        return _call("less_equal", other, self)

    def __and__(self, other: Operand) -> Value:
        return _call("bitwise_and", self, other)

    def __or__(self, other: Operand) -> Value:
        return _call("bitwise_or", self, other)

    def __invert__(self) -> Value:
        return _call("bitwise_not", self)


Operand: TypeAlias = Value | float | dims.Formula
"""A value, or a Python number or dimension that takes the element type of the value it meets."""

OPERATORS: dict[str, Operator[...]] = {}
"""Every operator, by name."""


def _call(name: str, *operands: Operand) -> Value:
    return OPERATORS[name](*operands)
