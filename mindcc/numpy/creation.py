"""Arrays made from data, shapes and numbers."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import dtype as types
from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.conversion import holds_complex
from mindcc._tensor.functions import sampling
from mindcc._tensor.functions.creation import window
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import gathered, refuse_unless, type_or
from mindcc._tensor.operation import Operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import interpolate, sign
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.value import Value
from mindcc.numpy.namespace import N, as_array, as_floats, define, holds_arrays, listed, typed


def _array(obj: Any, dtype: Any = None, copy: bool = True, ndmin: int = 0) -> Any:
    is_tensor = isinstance(obj, Tensor | ComplexTensor)
    if is_tensor and not copy and (dtype is None or types.public_type(dtype) is obj.dtype):
        x = obj
    elif dtype is None and not holds_arrays(obj) and not holds_complex(obj):
        x = Tensor._of(as_array(obj))
    else:
        x = Tensor(obj, dtype)
    return x if x.ndim >= ndmin else x.reshape((1,) * (ndmin - x.ndim) + x.shape)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Value:
    if dtype is None:
        fill = as_array(fill_value)
    elif isinstance(fill_value, list | tuple):
        fill = typed(as_array(fill_value, [ops.scalar(0, type_or(dtype))]), dtype)
    else:
        fill = F.cast(fill_value, dtype)
    return ops.broadcast(fill, listed(shape))


def _full_like(a: Value, fill_value: Any, dtype: Any = None, shape: Any = None) -> Value:
    return _full(a.shape if shape is None else shape, fill_value, type_or(dtype, a.dtype))


def _offsets(rows: dims.Dim, columns: dims.Dim | None) -> Value:
    """Which diagonal each place of a matrix lies on."""
    return ops.iota(length=rows if columns is None else columns) - ops.expand_dims(ops.iota(length=rows), 1)


def _arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Value:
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


def _linspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, retstep: bool = False, dtype: Any = None, axis: int = 0
) -> Any:
    points, step = _spaced(start, stop, num, endpoint, axis)
    dtype = type_or(dtype, dtypes.float32)
    points = ops.cast(ops.floor(points) if dtype in dtypes.INTEGERS else points, dtype)
    return (points, ops.cast(step, dtype if dtype in dtypes.FLOATS else dtypes.float32)) if retstep else points


def _logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: Any = None, axis: int = 0
) -> Value:
    return ops.cast(ops.power(base, _spaced(start, stop, num, endpoint, axis)[0]), type_or(dtype, dtypes.float32))


def _geomspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0) -> Value:
    first, last = _exactly(start), _exactly(stop)
    side = sign(first)
    points = side * ops.exp(_spaced(ops.log(first * side), ops.log(last * side), num, endpoint, 0)[0])
    whole = ops.rint(points)  # or 1000 could become 999
    points = ops.where(ops.absolute(points - whole) <= ops.absolute(whole) * 1e-14, whole, points)
    return ops.cast(ops.move_axis(points, 0, axis), type_or(dtype, dtypes.float32))


def _grid(vectors: Sequence[Value], sparse: bool) -> list[Value]:
    axes = [ops.along(x, at, len(vectors)) for at, x in enumerate(vectors)]
    return axes if sparse else [ops.broadcast(x, [vector.size for vector in vectors]) for x in axes]


def _meshgrid(*xi: Any, sparse: bool = False, indexing: str = "xy") -> tuple[Value, ...]:
    refuse_unless("indexing", indexing, "xy", "ij")
    grid = _grid([as_array(x) for x in xi], sparse)
    return tuple(ops.swap_axes(x, 0, 1) if indexing == "xy" and len(xi) > 1 else x for x in grid)


def _indices(dimensions: Sequence[int], dtype: Any = types.int32, sparse: bool = False) -> Any:
    grid = _grid([typed(ops.iota(length=size), dtype) for size in dimensions], sparse)
    return tuple(grid) if sparse else ops.stack(grid, 0)


def _open_mesh(*args: Any) -> tuple[Value, ...]:
    vectors = [as_array(x) for x in args]
    for x in vectors:
        check_rank("An argument of ix_", x, 1)
    return tuple(_grid([ops.true_positions(x) if x.dtype == dtypes.bool_ else x for x in vectors], sparse=True))


class Grid:
    """Coordinates from slices, as in `mgrid[0:3, 0:1:5j]`. An imaginary step is the number of points."""

    def __init__(self, sparse: bool) -> None:
        self._sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        vectors = [
            N.linspace(x.start or 0, x.stop, int(abs(x.step)))
            if isinstance(x.step, complex)
            else N.arange(x.start or 0, x.stop, x.step)
            for x in listed(key)
        ]
        if isinstance(key, slice):
            return vectors[0]
        grid = N.meshgrid(*vectors, sparse=self._sparse, indexing="ij")
        return grid if self._sparse else N.stack(grid)


def _diag(v: Value, k: int = 0) -> Any:
    check_rank("The input of diag", v, 1, 2)
    return F.diag_embed(v, k) if v.rank == 1 else F.diagonal(v, k)


def _triangle(name: str) -> Callable[..., Any]:
    return lambda m, k=0: F[name](ops.broadcast(m, m.shape * 2) if m.rank == 1 else m, k)


def _triangle_indices(name: str) -> Callable[..., Any]:
    return lambda n, k=0, m=None: F.unbind(F[f"{name}_indices"](n, n if m is None else m, k))


def _vander(x: Value, N: int | None = None, increasing: bool = False) -> Any:
    check_rank("The input of vander", x, 1)
    powers = ops.cast(ops.iota(length=x.size if N is None else N), x.dtype)
    return F.pow(ops.expand_dims(x, 1), powers if increasing else ops.flip(powers, 0))


def _symmetric(shape_of: Callable[[Value], Value]) -> Callable[..., Value]:
    return lambda M: window(shape_of, max(M, 0), False, None)


def _random_integers(minval: int, maxval: int | None = None, shape: Any = None, dtype: Any = types.int32) -> Value:
    low, high = (0, minval) if maxval is None else (minval, maxval)
    return sampling.integers((1,) if shape is None else listed(shape), None, dtype, low, high)


def _also_complex(function: Operation) -> Operation:
    """A complex `dtype` gives what the type of its parts does, with an imaginary part of zero."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs)
        if not types.is_complex(dtype := given.arguments.get("dtype")):
            return function(*args, **kwargs)
        given.arguments["dtype"] = types.part_type(dtype)
        return ComplexTensor._from(function(*given.args, **given.kwargs), dtype)

    return call


N.define_plain(array=_array, asarray=lambda a, dtype=None: _array(a, dtype, copy=False), copy=lambda a: _array(a))
define(
    0,
    zeros=lambda shape, dtype=types.float32: _full(shape, 0.0, dtype),
    ones=lambda shape, dtype=types.float32: _full(shape, 1.0, dtype),
    full=_full,
    eye=lambda N, M=None, k=0, dtype=types.float32: typed(ops.equal(_offsets(N, M), k), type_or(dtype, dtypes.float32)),
    identity=lambda n, dtype=types.float32: N.eye(n, dtype=dtype),
    tri=lambda N, M=None, k=0, dtype=types.float32: typed(_offsets(N, M) <= k, type_or(dtype, dtypes.float32)),
    arange=_arange,
    linspace=_linspace,
    logspace=_logspace,
    geomspace=_geomspace,
    meshgrid=_meshgrid,
    indices=_indices,
    ix_=_open_mesh,
    diag_indices=lambda n, ndim=2: (ops.iota(length=n),) * ndim,
    tril_indices=_triangle_indices("tril"),
    triu_indices=_triangle_indices("triu"),
    bartlett=_symmetric(lambda angles: 1 - ops.absolute(angles / math.pi - 1)),
    blackman=_symmetric(lambda angles: 0.42 - 0.5 * ops.cos(angles) + 0.08 * ops.cos(2 * angles)),
    hamming=lambda M: F.hamming_window(max(M, 0), False),
    hanning=lambda M: F.hann_window(max(M, 0), False, dtype=dtypes.float32),
    rand=lambda *shape, dtype=types.float32: sampling.uniform(gathered(shape), None, dtype),
    randn=lambda *shape, dtype=types.float32: sampling.normal(gathered(shape), None, dtype),
    randint=_random_integers,
)
define(
    1,
    asfarray=lambda a, dtype=types.float32: as_floats(typed(a, dtype if type_or(dtype) in dtypes.FLOATS else None)),
    zeros_like=lambda a, dtype=None, shape=None: _full_like(a, 0, dtype, shape),
    ones_like=lambda a, dtype=None, shape=None: _full_like(a, 1, dtype, shape),
    empty_like=lambda prototype, dtype=None, shape=None: _full_like(prototype, 0, dtype, shape),
    full_like=_full_like,
    diag=_diag,
    diagflat=lambda v, k=0: F.diagflat(v, k),
    tril=_triangle("tril"),
    triu=_triangle("triu"),
    tril_indices_from=lambda arr, k=0: N.tril_indices(arr.shape[-2], k, arr.shape[-1]),
    triu_indices_from=lambda arr, k=0: N.triu_indices(arr.shape[-2], k, arr.shape[-1]),
    vander=_vander,
)
N.update({name: _also_complex(N[name]) for name in ("arange", "eye", "full", "identity", "ones", "zeros")})
N.alias(empty="zeros")
