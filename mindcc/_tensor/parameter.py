"""Named tensors that last from step to step: weights, statistics, and the state of optimizers."""

from __future__ import annotations

import copy
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from mindcc._tensor import scope, settings
from mindcc._tensor.dtype import DTypeLike, float32, numpy_type
from mindcc._tensor.initializers import Init, Uniform, initializer
from mindcc._tensor.recording import record
from mindcc._tensor.recording.calls import held
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError
from mindcc.ir.value import Value

UNNAMED = "Parameter"

_ON_HOST = (np.ndarray, type(None))


class Spellings(NamedTuple):
    """Of the end of a name, which an optimizer's state shares with its weight. See `naming`."""

    current: str = ""
    usual: str = ""
    regular: str = ""


class Parameter(Tensor):
    """A named tensor that lasts from step to step. Compiled code sees its current elements, and writes it in place."""

    _follows_to_float = True
    _has_row_gradient = False  # `grad` gives a RowTensor for it
    _is_volatile = False  # it is expected to change, so compiled code never builds it in
    _follows: Parameter | None = None  # the weight whose state in an optimizer it is
    _shards = 1  # so many ranks have equal runs of its rows
    _stage: int | None = None  # of a pipeline: only the ranks of that stage keep it up to date
    _clock: Parameter | None = None  # counts the steps in which other ranks train it
    _as_of = 0  # that count, when it was last set here
    _peers: tuple[int, ...] | None = None  # the ranks over which its gradient is reduced
    _edits = 0  # how often Python has set it
    _is_replayed = True  # see `replay`
    _spellings = Spellings()

    def __init__(self, default_input: Tensor | ArrayLike, name: str | None = None, requires_grad: bool = True) -> None:
        super().__init__(default_input)
        if self._stored and not scope.current():
            self._array()  # no parameter begins as pending
        if not isinstance(name, str | None) or (name is not None and not name.strip()):
            raise ArgumentError(f"The name of a Parameter must be a string that is not blank, not {name!r}.")
        self.name = name or UNNAMED
        self._requires_grad = settings.flag("requires_grad", requires_grad)

    @property
    def requires_grad(self) -> bool:
        """Whether it counts among `trainable_params`, and optimizers move it."""
        scope.depend_on(self)
        return self._requires_grad

    @requires_grad.setter
    def requires_grad(self, flag: bool) -> None:
        if settings.flag("requires_grad", flag) != self._requires_grad:
            self._requires_grad = flag
            self._restamp()

    @property
    def data(self) -> Self:
        """The parameter itself, not a copy."""
        return self

    def value(self) -> Tensor:
        """The elements as of now, which later writes leave alone."""
        return Tensor._of(self._value)

    def set_data(self, data: Tensor | ArrayLike, slice_shape: bool = False) -> Self:
        """Takes over the elements of `data`, in this parameter's type. Only `slice_shape` lets the shape change."""
        value = Tensor(data, self.dtype)._value
        if isinstance(data, int | float) or value.size == self.size == 1:
            value = ops.broadcast(ops.reshape(value, ()), self.shape)
        if value.shape == self.shape:
            self._write(value)
        elif slice_shape:
            self._retype(value)
        else:
            raise ShapeError(f"The parameter {self.name!r} has the shape {self.shape}, but the data has {value.shape}.")
        return self

    def set_dtype(self, dtype: DTypeLike) -> Self:
        """Converts the elements in place. That cannot be done under `jit` or `grad`."""
        self._retype(ops.cast(self._value, numpy_type(dtype)))
        return self

    def clone(self, init: Init = "same") -> Self:
        """Another parameter of this name, shape and type; `init` is "same", or anything that `initializer` takes."""
        twin = copy.copy(self)
        if not (isinstance(init, str) and init == "same"):
            twin.set_data(initializer(init, self.shape, self.dtype))
        return twin

    def _store(self, value: Value) -> None:
        if self._stored and self._stored.data is None:
            record.take_over(self)
        self._edits += 1
        if self._clock is not None:
            self._as_of = self._now()
        if value.data is not None or scope.current() or not isinstance(self._buffer, _ON_HOST):
            record.forget_write(self)
            return super()._store(value)
        if self._lease:
            self._look_again()
        stored, self._stored = self._stored, value
        if self._is_frozen:
            self._thaw()
        return record.defer_write(self, stored)

    def _lazily(self) -> Value:
        """A leaf that never folds, so that what is computed from a parameter is recorded."""
        if self._lease:
            self._look_again()
        stored, buffer = self._stored, self._buffer
        if self._lease or (stored and stored.data is None) or not isinstance(buffer, _ON_HOST):
            return self._own_value()
        leaf = self._leaf() if self._leaf else None
        if leaf is None or leaf.data is not None:
            array = cast(Array, self._own_value().data) if buffer is None else buffer
            leaf = held.function(array=array)
            self._leaf = weakref.ref(leaf)
        return leaf

    def _now(self) -> int:
        return 0 if self._clock is None else int(np.asarray(self._clock._own_value().data))

    def _retype(self, value: Value) -> None:
        if scope.current():
            raise UnsupportedError(f"The shape and type of {self.name!r} cannot change under jit or grad.")
        array = Tensor._of(value)._array()
        record.settle()
        self._release_leaf()
        self._buffer, self._lease, self._is_lent, self._stored = None, None, False, ops.constant(array)
        self._restamp()

    def __repr__(self) -> str:
        details = f"shape={self.shape}, dtype={self.dtype}, requires_grad={self._requires_grad}"
        return f"Parameter (name={self.name}, {details})"

    __str__ = __repr__


IfAskedFor: TypeAlias = Parameter | Any
"""A layer's parameter that its options may leave None. Users know their options, so they need not test for that."""


class ParameterTuple(tuple[Parameter, ...]):
    """A tuple of parameters. As an attribute of a cell, its members become parameters of that cell."""

    def __new__(cls, iterable: Iterable[Parameter] = ()) -> Self:
        members = tuple(iterable)
        if stranger := [member for member in members if not isinstance(member, Parameter)]:
            raise ArgumentError(f"A ParameterTuple holds Parameters only, not a {type(stranger[0]).__name__}.")
        return super().__new__(cls, members)

    def clone(self, prefix: str, init: Init = "same") -> ParameterTuple:
        """A `Parameter.clone` of each member, named `prefix`, a dot and its old name."""
        twins = [member.clone(init) for member in self]
        for twin in twins:
            twin.name = f"{prefix}.{twin.name}"
        return ParameterTuple(twins)


def weights(
    init: Init | None, shape: Sequence[int], dtype: DTypeLike | None, fan_in: int = 1, trainable: bool = True
) -> Parameter:
    """A layer's parameter. Without `init`, it is uniform within one over the root of `fan_in`."""
    init = Uniform(max(fan_in, 1) ** -0.5) if init is None else init
    return Parameter(initializer(init, shape, float32 if dtype is None else dtype), requires_grad=trainable)
