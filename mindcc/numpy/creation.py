"""Arrays made from data, shapes and numbers."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, cast

from mindcc._tensor import dtype as types
from mindcc._tensor import functions as F
from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.conversion import holds_complex
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import OneOrMore, Size, listed, refuse_unless, type_or
from mindcc._tensor.functions.creation import window
from mindcc._tensor.functions.sampling import draw_integers
from mindcc._tensor.operation import Function, Operation, like, named
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import interpolate, sign
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, TensorData, as_array, as_floats, holds_arrays, on_arrays, typed
from mindcc.primitives.arguments import Operand


def _also_complex(function: Function) -> Function:
    """A complex `dtype` gives what the type of its parts does, with an imaginary part of zero."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs)
        if not types.is_complex(dtype := given.arguments.get("dtype")):
            return function(*args, **kwargs)
        given.arguments["dtype"] = types.part_type(dtype)
        return ComplexTensor._from(function(*given.args, **given.kwargs), dtype)

    return cast(Function, call)


def array(obj: TensorData, dtype: DTypeLike | None = None, copy: bool = True, ndmin: int = 0) -> Tensor:
    """A tensor of at least `ndmin` axes. Python's floats give float32, and its integers int32 if they fit."""
    if (
        isinstance(obj, Tensor | ComplexTensor)
        and not copy
        and (dtype is None or types.public_type(dtype) is obj.dtype)
    ):
        x = obj
    elif dtype is None and not holds_arrays(obj) and not holds_complex(obj):
        x = Tensor._of(as_array(obj))
    else:
        x = Tensor(obj, dtype)
    return x if x.ndim >= ndmin else x.reshape((1,) * (ndmin - x.ndim) + x.shape)


@_also_complex
@on_arrays
def full(shape: Size, fill_value: Data, dtype: DTypeLike | None = None) -> Value:
    """An array that repeats `fill_value`."""
    if dtype is None:
        fill = as_array(fill_value)
    elif isinstance(fill_value, list | tuple):
        fill = typed(as_array(fill_value, [ops.scalar(0, type_or(dtype))]), dtype)
    else:
        fill = F.cast(cast(Operand, fill_value), dtype)
    return ops.broadcast(fill, listed(shape))


@on_arrays
def full_like(a: ArrayLike, fill_value: Data, dtype: DTypeLike | None = None, shape: Size | None = None) -> Value:
    """`full`, by default in the type and shape of `a`."""
    return full(a.shape if shape is None else shape, fill_value, type_or(dtype, a.dtype))


def _offsets(rows: Dim, columns: Dim | None) -> Value:
    """Which diagonal each place of a matrix lies on."""
    return ops.iota(length=rows if columns is None else columns) - ops.expand_dims(ops.iota(length=rows), 1)


@_also_complex
@on_arrays
def arange(start: Any, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None) -> Value:
    """The numbers from `start` in steps up to, but without, `stop`. A lone argument is the end."""
    start, stop = (0, start) if stop is None else (start, stop)
    step = 1 if step is None else step
    is_float = any(as_array(x).dtype in dtypes.FLOATS for x in (start, stop, step))
    if not all(isinstance(x, int | float) for x in (start, stop, step)):
        return typed(F.arange(start, stop, step), type_or(dtype, dtypes.float32 if is_float else dtypes.int32))
    if step == 0:
        raise ArgumentError("The step of arange cannot be 0.")
    count = math.ceil((stop - start) / step) if is_float else len(range(start, stop, step))
    points = ops.cast(ops.iota(length=max(count, 0)), dtypes.float64 if is_float else dtypes.int64) * step + start
    return ops.cast(points, type_or(dtype, dtypes.float32 if is_float else as_array([start, stop]).dtype))


def _exactly(x: Any) -> Value:
    return Tensor(x, dtypes.float64)._value if not holds_arrays(x) else ops.cast(as_array(x), dtypes.float64)


def _spaced(start: Any, stop: Any, num: int, endpoint: bool, axis: int) -> tuple[Value, Value]:
    """The points and their distance, in float64."""
    first, last = _exactly(start), _exactly(stop)
    gaps = num - 1 if endpoint else num
    shares = ops.cast(ops.iota(length=num), dtypes.float64) / dims.maximum(gaps, 1)
    points = interpolate(first, last, ops.along(shares, 0, max(first.rank, last.rank) + 1))
    return ops.move_axis(points, 0, axis), (last - first) / (math.nan if gaps in (0, -1) else gaps)


@on_arrays
def linspace(
    start: Data,
    stop: Data,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> OneOrMore:
    """`num` evenly spaced numbers and, with `retstep`, their distance."""
    points, step = _spaced(start, stop, num, endpoint, axis)
    dtype = type_or(dtype, dtypes.float32)
    points = ops.cast(ops.floor(points) if dtype in dtypes.INTEGERS else points, dtype)
    return (points, ops.cast(step, dtype if dtype in dtypes.FLOATS else dtypes.float32)) if retstep else points


@on_arrays
def logspace(
    start: Data,
    stop: Data,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Value:
    """`base` to the powers that `linspace` gives."""
    return ops.cast(ops.power(base, _spaced(start, stop, num, endpoint, axis)[0]), type_or(dtype, dtypes.float32))


@on_arrays
def geomspace(
    start: Data, stop: Data, num: int = 50, endpoint: bool = True, dtype: DTypeLike | None = None, axis: int = 0
) -> Value:
    """`num` numbers, each the same multiple of the one before."""
    first, last = _exactly(start), _exactly(stop)
    side = sign(first)
    points = side * ops.exp(_spaced(ops.log(first * side), ops.log(last * side), num, endpoint, 0)[0])
    whole = ops.rint(points)  # or 1000 could become 999
    points = ops.where(ops.absolute(points - whole) <= ops.absolute(whole) * 1e-14, whole, points)
    return ops.cast(ops.move_axis(points, 0, axis), type_or(dtype, dtypes.float32))


def _grid(vectors: Sequence[Value], sparse: bool) -> list[Value]:
    axes = [ops.along(x, at, len(vectors)) for at, x in enumerate(vectors)]
    return axes if sparse else [ops.broadcast(x, [vector.size for vector in vectors]) for x in axes]


@on_arrays
def meshgrid(*xi: Data, sparse: bool = False, indexing: str = "xy") -> tuple[Value, ...]:
    """Each vector, spread over the grid that all span or, if `sparse`, only turned to its axis."""
    refuse_unless("indexing", indexing, "xy", "ij")
    grid = _grid([as_array(x) for x in xi], sparse)
    return tuple(ops.swap_axes(x, 0, 1) if indexing == "xy" and len(xi) > 1 else x for x in grid)


@on_arrays
def indices(dimensions: Sequence[int], dtype: DTypeLike = types.int32, sparse: bool = False) -> OneOrMore:
    """The coordinates of each place in a grid: stacked or, if `sparse`, as a vector for each axis."""
    grid = _grid([typed(ops.iota(length=size), dtype) for size in dimensions], sparse)
    return tuple(grid) if sparse else ops.stack(grid, 0)


@on_arrays
def ix_(*args: Data) -> tuple[Value, ...]:
    """Vectors of indices or bools, turned so that together they index all their combinations."""
    vectors = [as_array(x) for x in args]
    for x in vectors:
        check_rank("An argument of ix_", x, 1)
    return tuple(_grid([ops.true_positions(x) if x.dtype == dtypes.bool_ else x for x in vectors], sparse=True))


class Grid:
    """Coordinates from slices, as in `mgrid[0:3, 0:1:5j]`. An imaginary step is the number of points."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Tensor | Any:
        vectors = [
            linspace(x.start or 0, x.stop, int(abs(x.step)))
            if isinstance(x.step, complex)
            else arange(x.start or 0, x.stop, x.step)
            for x in listed(key)
        ]
        if isinstance(key, slice):
            return vectors[0]
        grid = meshgrid(*vectors, sparse=self._sparse, indexing="ij")
        return grid if self._sparse else F.stack(grid)


mgrid, ogrid = Grid(sparse=False), Grid(sparse=True)


@on_arrays
def diag(v: ArrayLike, k: int = 0) -> Value:
    """The diagonal `k` of a matrix, or the matrix with a vector there."""
    check_rank("The input of diag", v, 1, 2)
    return F.diag_embed(v, k) if v.rank == 1 else F.diagonal(v, k)


def _triangle(keep: Callable[..., Value], places: Callable[..., Value]) -> tuple[Operation, Operation, Operation]:
    def triangle(m: ArrayLike, k: int = 0) -> Value:
        return keep(ops.broadcast(m, m.shape * 2) if m.rank == 1 else m, k)

    def of_size(n: Dim, k: int = 0, m: Dim | None = None) -> tuple[Value, ...]:
        return F.unbind(places(n, n if m is None else m, k))

    def of_array(arr: ArrayLike, k: int = 0) -> tuple[Value, ...]:
        return of_size(arr.shape[-2], k, arr.shape[-1])

    name = keep.__name__
    named(f"{name}_indices", of_size, f"The rows and the columns of what `{name}` keeps of `n` by `m` elements.")
    named(f"{name}_indices_from", of_array, f"`{name}_indices` for the last two axes of an array.")
    return on_arrays(like(keep, triangle)), on_arrays(of_size), on_arrays(of_array)


tril, tril_indices, tril_indices_from = _triangle(F.tril, F.tril_indices)
triu, triu_indices, triu_indices_from = _triangle(F.triu, F.triu_indices)


@on_arrays
def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Value:
    """For each element, a row of its first `N` powers."""
    check_rank("The input of vander", x, 1)
    powers = ops.cast(ops.iota(length=x.size if N is None else N), x.dtype)
    return F.pow(ops.expand_dims(x, 1), powers if increasing else ops.flip(powers, 0))


@on_arrays
def randint(minval: int, maxval: int | None = None, shape: Size | None = None, dtype: DTypeLike = types.int32) -> Value:
    """Integers drawn evenly from `minval` up to, but without, `maxval`. A lone argument is the end."""
    low, high = (0, minval) if maxval is None else (minval, maxval)
    return draw_integers((1,) if shape is None else listed(shape), None, dtype, low, high)


def asarray(a: TensorData, dtype: DTypeLike | None = None) -> Tensor:
    """`array`, which returns a tensor of the right type as it is."""
    return array(a, dtype, copy=False)


def copy(a: TensorData) -> Tensor:
    """A new tensor with the same elements."""
    return array(a)


@on_arrays
def asfarray(a: ArrayLike, dtype: DTypeLike = types.float32) -> Value:
    """The elements as floats."""
    return as_floats(typed(a, dtype if type_or(dtype) in dtypes.FLOATS else None))


@_also_complex
@on_arrays
def zeros(shape: Size, dtype: DTypeLike = types.float32) -> Value:
    """An array of zeros."""
    return full(shape, 0.0, dtype)


@_also_complex
@on_arrays
def ones(shape: Size, dtype: DTypeLike = types.float32) -> Value:
    """An array of ones."""
    return full(shape, 1.0, dtype)


@on_arrays
def zeros_like(a: ArrayLike, dtype: DTypeLike | None = None, shape: Size | None = None) -> Value:
    """Zeros, by default in the type and shape of `a`."""
    return full_like(a, 0, dtype, shape)


@on_arrays
def ones_like(a: ArrayLike, dtype: DTypeLike | None = None, shape: Size | None = None) -> Value:
    """Ones, by default in the type and shape of `a`."""
    return full_like(a, 1, dtype, shape)


@on_arrays
def empty_like(prototype: ArrayLike, dtype: DTypeLike | None = None, shape: Size | None = None) -> Value:
    """The same as `zeros_like`."""
    return full_like(prototype, 0, dtype, shape)


@_also_complex
@on_arrays
def eye(N: Dim, M: Dim | None = None, k: int = 0, dtype: DTypeLike = types.float32) -> Value:
    """A matrix with ones on the diagonal `k`, and zeros elsewhere."""
    return typed(ops.equal(_offsets(N, M), k), type_or(dtype, dtypes.float32))


@_also_complex
@on_arrays
def identity(n: Dim, dtype: DTypeLike = types.float32) -> Value:
    """The square `eye`."""
    return eye(n, dtype=dtype)


@on_arrays
def tri(N: Dim, M: Dim | None = None, k: int = 0, dtype: DTypeLike = types.float32) -> Value:
    """A matrix with ones up to the diagonal `k`, and zeros above."""
    return typed(_offsets(N, M) <= k, type_or(dtype, dtypes.float32))


@on_arrays
def diagflat(v: ArrayLike, k: int = 0) -> Value:
    """A square matrix with all the elements on the diagonal `k`."""
    return F.diagflat(v, k)


@on_arrays
def diag_indices(n: Dim, ndim: int = 2) -> tuple[Value, ...]:
    """The coordinates of the main diagonal."""
    return (ops.iota(length=n),) * ndim


@on_arrays
def hamming(M: int) -> Value:
    """Hamming's symmetric window of `M` points."""
    return F.hamming_window(max(M, 0), False)


@on_arrays
def hanning(M: int) -> Value:
    """Von Hann's symmetric window of `M` points."""
    return F.hann_window(max(M, 0), False, dtype=dtypes.float32)


@on_arrays
def bartlett(M: int) -> Value:
    """The triangular window of `M` points."""
    return window(lambda angles: 1 - ops.absolute(angles / math.pi - 1), max(M, 0), False, None)


@on_arrays
def blackman(M: int) -> Value:
    """Blackman's symmetric window of `M` points."""
    return window(lambda angles: 0.42 - 0.5 * ops.cos(angles) + 0.08 * ops.cos(2 * angles), max(M, 0), False, None)


@on_arrays
def rand(*shape: Size, dtype: DTypeLike = types.float32) -> Value:
    """Floats drawn evenly from 0 up to 1."""
    return F.rand(*shape, dtype=dtype)


@on_arrays
def randn(*shape: Size, dtype: DTypeLike = types.float32) -> Value:
    """Floats from the standard normal distribution."""
    return F.randn(*shape, dtype=dtype)
