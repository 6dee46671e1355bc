"""Sparse matrices and rows, as bundles of dense tensors. Entries with the same position add up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mindcc._tensor.blame import blamed
from mindcc._tensor.control import insist
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.operation import operation
from mindcc._tensor.tensor import Tensor
from mindcc._tensor.trees import Bundle
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ArgumentError, Fault, ShapeError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.checks import check_length, check_rank, check_shape
from mindcc.ir.operator import axis_index, compact
from mindcc.ir.value import Value


class _Sparse(Bundle):
    """Its last two parts are the indices and the values, and its settings are the shape."""

    __array_priority__ = 100  # or NumPy would multiply each of its elements by the whole

    _parts: tuple[Tensor, ...]
    _settings: tuple[Any, ...]

    def __init__(self, shape: Any, *parts: Any) -> None:
        if not isinstance(shape, tuple | list) or not shape or not all(isinstance(size, dims.Dim) for size in shape):
            raise blamed(
                ArgumentError(f"The shape of a {type(self).__name__} must be a tuple of sizes, not {shape!r}.")
            )
        self._parts, self._settings = tuple(x if isinstance(x, Tensor) else Tensor(x) for x in parts), tuple(shape)

    @property
    def indices(self) -> Tensor:
        """Where the entries lie: their rows, their columns or both, as the class says."""
        return self._parts[-2]

    @property
    def values(self) -> Tensor:
        """The stored entries."""
        return self._parts[-1]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the dense tensor."""
        return self._settings

    @property
    def dtype(self) -> Type:
        """The type of the values."""
        return self.values.dtype

    @property
    def ndim(self) -> int:
        """The number of axes of the dense tensor."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of stored elements."""
        return self.values.size

    @property
    def itemsize(self) -> int:
        """The bytes that one value takes."""
        return self.values.itemsize

    def to_tuple(self) -> tuple[Any, ...]:
        """The arguments that would make it again."""
        return *self._parts, self.shape

    def astype(self, dtype: DTypeLike) -> Self:
        """The same entries, with values of another type."""
        return self._with(self.values.astype(dtype))

    def __neg__(self) -> Self:
        return self._with(-self.values)

    def _scaled(self, factor: Any) -> Self:
        return self._with(self.values * self._at_entries(factor))

    __mul__ = __rmul__ = _scaled

    def __truediv__(self, divisor: Any) -> Self:
        return self._with(self.values / self._at_entries(divisor))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(shape={list(self.shape)}, dtype={self.dtype}, entries={self.values.shape[0]})"

    def to_dense(self) -> Tensor:
        """The dense tensor. Entries with the same position add up."""
        return _scattered(self._coordinates(), self.values, self.shape)

    def _coordinates(self) -> Any:
        """A row for each entry."""
        raise NotImplementedError

    def _with(self, values: Tensor) -> Self:
        return self._joined((*self._parts[:-1], values), self.shape)

    def _at_entries(self, dense: Any) -> Any:
        if isinstance(dense, int | float | np.generic) or (isinstance(dense, Tensor) and not dense.shape):
            return dense
        return _gathered(dense, self._coordinates(), self.shape)


class RowTensor(_Sparse):
    """A tensor that is zero but for the rows `indices`."""

    def __init__(self, indices: Tensor | ArrayLike, values: Tensor | ArrayLike, dense_shape: Sequence[int]) -> None:
        super().__init__(dense_shape, indices, values)
        _check_entries([self.indices], self.values, self.shape)

    @property
    def dense_shape(self) -> tuple[int, ...]:
        """The same as `shape`."""
        return self.shape

    def _coordinates(self) -> Any:
        return self.indices[:, None]


class COOTensor(_Sparse):
    """A matrix with `values` at the `indices`, which have a row and a column for each."""

    def __init__(self, indices: Tensor | ArrayLike, values: Tensor | ArrayLike, shape: Sequence[int]) -> None:
        super().__init__(shape, indices, values)
        check_length("The shape of a COOTensor", self.shape, 2)
        check_shape("The indices of a COOTensor", self.indices._value, (*self.values.shape[:1], 2))
        _check_entries(self.indices.unbind(1), self.values, self.shape)

    @classmethod
    def _of(cls, dense: Tensor) -> COOTensor:
        check_rank("A tensor to be made sparse", dense._value, 2)
        indices = dense.nonzero().int()
        return cls._joined((indices, _gathered(dense, indices, dense.shape)), dense.shape)

    def coalesce(self) -> COOTensor:
        """With each position once, in row-major order."""
        keys, groups = self._keys().unique(return_inverse=True)
        return self._joined(_merged(self.indices, self.values, groups, keys.size), self.shape)

    def to_csr(self) -> CSRTensor:
        """The same entries, sorted by row and column. Those with the same position stay apart."""
        order = self._keys().argsort()
        rows, columns = self.indices[order].unbind(1)
        return CSRTensor._joined((_row_starts(rows, self.shape[0]), columns, self.values[order]), self.shape)

    def abs(self) -> COOTensor:
        """The absolute values, after the entries with the same position have been added up."""
        single = self.coalesce()
        return single._with(abs(single.values))

    def add(self, other: COOTensor, thresh: Tensor | float = 0) -> COOTensor:
        """The sum of two matrices, without the entries whose size is below `thresh`."""
        if not isinstance(other, COOTensor) or other.shape != self.shape:
            raise blamed(ShapeError(f"{other!r} cannot be added to {self!r}."))
        total = self._joined(map(_chained, self._parts, other._parts), self.shape).coalesce()
        (kept,) = (~(abs(total.values) < thresh)).nonzero(as_tuple=True)
        return self._joined([part[kept] for part in total._parts], self.shape)

    __add__ = add

    def _keys(self) -> Any:
        return self.indices[:, 0].long() * self.shape[1] + self.indices[:, 1]

    def _coordinates(self) -> Any:
        return self.indices


class CSRTensor(_Sparse):
    """A matrix whose row `i` has the entries from `indptr[i]` up to `indptr[i + 1]`, in the columns `indices`."""

    def __init__(
        self, indptr: Tensor | ArrayLike, indices: Tensor | ArrayLike, values: Tensor | ArrayLike, shape: Sequence[int]
    ) -> None:
        super().__init__(shape, indptr, indices, values)
        check_length("The shape of a CSRTensor", self.shape, 2)
        check_shape("`indptr`", self.indptr._value, (self.shape[0] + 1,))
        _check_entries([self.indices], self.values, self.shape[1:])
        _check_starts(self.indptr, self.size)

    @property
    def indptr(self) -> Tensor:
        """Where the entries of each row start, and then the number of all."""
        return self._parts[0]

    def to_coo(self) -> COOTensor:
        """The same entries, each with its row and column."""
        return COOTensor._joined((self._coordinates(), self.values), self.shape)

    def mm(self, matrix: Tensor) -> Tensor:
        """The product with a dense matrix. Its cost grows with the number of entries, not with the shape."""
        if not isinstance(matrix, Tensor) or matrix.ndim != 2 or matrix.shape[0] != self.shape[1]:
            raise blamed(ShapeError(f"{self!r} needs a dense factor of {self.shape[1]} rows."))
        terms = self.values[:, None] * matrix[self.indices]
        return _scattered(self._coordinates()[:, :1], terms, (self.shape[0], matrix.shape[1]))

    def mv(self, dense_vector: Tensor) -> Tensor:
        """The product with a vector, or with a matrix of one column. The result has as many axes."""
        return self.mm(dense_vector[:, None])[:, 0] if dense_vector.ndim == 1 else self.mm(dense_vector)

    __matmul__ = mv

    def sum(self, axis: int) -> Tensor:
        """The sums along `axis`, as a dense matrix in which that has length 1."""
        kept = 1 - axis_index(axis, 2)
        return _scattered(self._coordinates()[:, kept, None], self.values, (self.shape[kept],)).expand_dims(1 - kept)

    def abs(self) -> CSRTensor:
        """The absolute values, after the entries with the same position have been added up."""
        return self.to_coo().abs().to_csr()

    def add(self, b: CSRTensor, alpha: Tensor | float = 1, beta: Tensor | float = 1) -> CSRTensor:
        """`alpha * self + beta * b`."""
        if not isinstance(b, CSRTensor):
            raise blamed(ArgumentError(f"A {type(b).__name__} cannot be added to a CSRTensor. Use to_dense()."))
        return self._scaled(alpha).to_coo().add(b._scaled(beta).to_coo()).to_csr()

    __add__ = add

    def _coordinates(self) -> Any:
        return _csr_coordinates(self.indptr, self.indices)


def densified(gradients: Any) -> Any:
    """Nested tuples and lists with a dense tensor for each `RowTensor`."""
    if type(gradients) in (tuple, list):
        return type(gradients)(map(densified, gradients))
    return gradients.to_dense() if isinstance(gradients, RowTensor) else gradients


def as_rows(gradient: Value) -> RowTensor:
    """The rows that lookups have added to zeros, as values. Any other part of a gradient has all its rows."""
    return RowTensor._joined(_rows(gradient), gradient.shape)


def _rows(gradient: Value) -> list[Value]:
    if gradient.op is ops.add and all(term.shape == gradient.shape for term in gradient.args):
        return [ops.concat(*sides, axis=0) for sides in zip(*map(_rows, gradient.args), strict=True)]
    if gradient.op is ops.scatter and (gradient.attrs["axis"], gradient.attrs["combiner"]) == (0, "add"):
        base, indices, updates = gradient.args
        base, column = (x.args[0] if x.op is ops.broadcast else x for x in (base, indices))
        if column.size == updates.shape[0] and base.data is not None and not compact(base.data).any():
            return [indexing.as_int64(ops.reshape(column, (column.size,))), updates]
    return [ops.iota(length=gradient.shape[0]), gradient]


@operation
def _check_entries(coordinates: Sequence[Value], values: Value, shape: dims.Shape) -> None:
    for places, length in zip(coordinates, shape, strict=False):
        check_rank("The indices", places, 1)
        check_shape("The values", values, (places.size, *shape[len(coordinates) :]))
        is_inside = (indexing.as_int64(places) >= 0) & (indexing.as_int64(places) < length)
        insist(is_inside, Fault("value", f"An index of a sparse tensor lies outside its axis of length {length}."))


@operation
def _check_starts(indptr: Value, count: dims.Dim) -> None:
    starts = indexing.as_int64(indptr)
    bounded = ops.concat(ops.full((1,), 0, starts.dtype), starts, ops.full((1,), count, starts.dtype), axis=0)
    steps = ops.slice_axis(bounded, 0, 1) - ops.slice_axis(bounded, 0, stop=-1)
    fault = Fault("value", f"`indptr` must rise from 0 to {count}, the number of entries.")
    insist(steps >= 0, fault)
    insist(ops.equal(ops.take(steps, ops.constant([0, -1]), 0), 0), fault)


@operation
def _scattered(coordinates: Value, values: Value, shape: dims.Shape) -> Value:
    combiner: Any = "maximum" if values.dtype == dtypes.bool_ else "add"
    return indexing.scatter_nd(ops.full(shape, 0, values.dtype), coordinates, values, combiner)


@operation
def _gathered(dense: Any, coordinates: Value, shape: dims.Shape) -> Value:
    if not isinstance(dense, Value):
        raise ArgumentError(f"A dense tensor or a number is needed, not a {type(dense).__name__}.")
    return indexing.gather_nd(ops.broadcast(dense, shape), coordinates)


@operation
def _chained(first: Value, second: Value) -> Value:
    return ops.concat(first, second, axis=0)


@operation
def _merged(indices: Value, values: Value, groups: Value, count: dims.Dim) -> tuple[Value, Value]:
    places = indexing.scatter_or_drop(ops.full((count, 2), 0, indices.dtype), groups, indices, 0)
    return places, _scattered(ops.expand_dims(groups, 1), values, (count,))


@operation
def _row_starts(rows: Value, count: dims.Dim) -> Value:
    rows = _widened(rows)
    lengths = _scattered(ops.expand_dims(rows + 1, 1), ops.scalar(1, rows.dtype), (count + 1,))
    return ops.accumulate(lengths, "add", 0)


@operation
def _csr_coordinates(indptr: Value, indices: Value) -> Value:
    indices = _widened(indices)
    zeros, one = ops.full(indices.shape, 0, indices.dtype), ops.scalar(1, indices.dtype)
    steps = indexing.scatter_or_drop(zeros, ops.slice_axis(indptr, 0, 1), one, 0, "add")
    return ops.stack([ops.accumulate(steps, "add", 0), indices], 1)


def _widened(indices: Value) -> Value:
    """In a type that can also count the entries and the rows."""
    return ops.cast(indices, dtypes.int32) if indices.dtype.itemsize < 4 else indices
