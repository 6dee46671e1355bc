"""The methods whose arguments differ from those in `ops`. Some have two forms, after NumPy and after PyTorch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindcc._tensor import functions as F
from mindcc._tensor.dtype import DTypeLike, public_type
from mindcc._tensor.functions import pytorch
from mindcc._tensor.functions.arguments import Axes, Indices, OneOrMore, Size, as_value, gathered, refuse_unless
from mindcc._tensor.functions.assignment import with_added_slices
from mindcc._tensor.functions.sampling import draw_bernoulli
from mindcc._tensor.functions.subscripts import assigned
from mindcc._tensor.operation import Lifted, Operation, Pair, known_as, like, named, operation
from mindcc._tensor.operation import view as viewing
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.ir import ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.rearranging import flatten as merged
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.operator import axis_index, replace_at
from mindcc.ir.value import Value
from mindcc.primitives import creation, indexing, reduction
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


def _either(
    name: str, by_axis: Callable[..., Value], otherwise: Callable[..., Value], doc: str
) -> Callable[..., Value]:
    """The first form, if the first argument is an integer or `dim` is given."""

    def method(x: Value, /, *args: Any, **kwargs: Any) -> Value:
        is_first = isinstance(args[0], int | np.integer) if args else "dim" in kwargs
        return (by_axis if is_first else otherwise)(x, *args, **kwargs)

    return named(name, method, doc)


def _take_slices(x: Value, input_indices: Indices, axis: int, batch_dims: int = 0) -> Value:
    return F.gather(x, input_indices, axis, batch_dims)


@operation
def where(x: Value, condition: Value, y: Operand) -> Value:
    """This tensor where the condition holds, and `y` elsewhere."""
    return F.where(condition, x, y)


gather = operation(
    _either("gather", F.gather_elements, _take_slices, "`mint.gather` if an axis comes first, and else `ops.gather`.")
)
scatter_add = operation(
    _either(
        "scatter_add", pytorch.scatter_add, F.tensor_scatter_add, "`mint.scatter_add`, or `ops.tensor_scatter_add`."
    )
)
index_add = operation(
    _either("index_add", pytorch.index_add, with_added_slices, "`mint.index_add`, or `ops.index_add` on a copy.")
)
select = _either("select", pytorch.select, where, "`mint.select` if an axis comes first, and else `where`.")


@viewing
def view(x: Value, *shape: Size) -> Value:
    """The same as `reshape`."""
    if shape and isinstance(shape[0], np.dtype):
        raise UnsupportedError("A view in another element type is not supported. Use astype to convert the values.")
    return F.reshape(x, gathered(shape))


@viewing
def flatten(x: Value, *args: Any, order: str = "C", start_dim: int = 0, end_dim: int = -1) -> Value:
    """A view with a run of axes as one, by default all. The arguments are an order, or the two ends of the run."""
    if args and isinstance(args[0], str):
        order, args = args[0], args[1:]
    first, last = args + (start_dim, end_dim)[len(args) :]
    return F.flatten(x, order, start_dim=first, end_dim=last)


@viewing
def transpose(x: Value, *axes: Any, dim0: int | None = None, dim1: int | None = None) -> Value:
    """A view with two axes swapped, with all in the order listed, or without arguments reversed."""
    axes = (*axes, *(axis for axis in (dim0, dim1) if axis is not None))
    return F.swapaxes(x, *axes) if len(axes) == 2 else F.transpose(x, gathered(axes) or range(x.rank)[::-1])


@known_as("SumExt")
def sum(
    x: Value,
    axis: Axes | None = None,
    dtype: DTypeLike | bool | None = None,
    keepdims: bool = False,
    initial: Operand | None = None,
) -> Value:
    """The sums along axes, or of all. The second argument may also be `keepdims`."""
    result = F.sum(x, axis, dtype) if isinstance(dtype, bool) else F.sum(x, axis, keepdims, dtype=dtype)
    return result if initial is None else result + F.cast(initial, result.dtype)


def _extreme(located: Operation, plain: Operation) -> Lifted[..., OneOrMore, Any]:
    def method(x: Value, /, *args: Any, **kwargs: Any) -> OneOrMore:
        is_pytorchs = kwargs.keys() <= {"dim", "keepdim"} and isinstance(args[0] if args else kwargs.get("dim"), int)
        with_positions = kwargs.pop("return_indices", is_pytorchs)
        settings = {{"dim": "axis", "keepdim": "keepdims"}.get(key, key): setting for key, setting in kwargs.items()}
        if with_positions:
            return located(x, *args, **settings)
        is_along_one = isinstance(args[0] if args else settings.get("axis"), int) and x.size != 0
        return located(x, *args, **settings)[0] if is_along_one else plain(x, *args, **settings)

    doc = (
        f"`{plain.__name__}`. An axis given by position or as `dim` brings positions too, unless a keyword is NumPy's."
    )
    return operation(named(located.__name__, method, doc))


def _spread(find: Callable[..., Value]) -> Lifted[..., Value, Tensor]:
    def method(
        x: Value, axis: Axes | None = None, ddof: int = 0, keepdims: bool = False, *, correction: int | None = None
    ) -> Value:
        return find(x, axis, ddof if correction is None else correction, keepdims)

    return operation(like(find, method))


max, min, std, var = _extreme(F.max, F.amax), _extreme(F.min, F.amin), _spread(F.std), _spread(F.var)


@operation
def repeat(x: Value, *repeats: Any, axis: int | None = None) -> Value:
    """`tile` or, with `axis`, `repeat_interleave`."""
    if axis is None:
        return F.tile(x, gathered(repeats))
    check_length("With `axis`, the arguments of repeat", repeats, 1)
    return F.repeat_interleave(x, repeats[0], axis)


@operation
def take(x: Value, indices: Indices, axis: int | None = None, mode: str = "clip") -> Value:
    """The slices at some indices, which `mode` says to "clip" or "wrap" into range, or to "raise" about."""
    refuse_unless("mode", mode, "clip", "wrap", "raise")
    x, axis = (merged(x), 0) if axis is None else (x, axis)
    places = as_value(indices)
    length = ops.scalar(length_of(x, axis), places.dtype)
    if mode == "clip":
        places = clip(ops.where(places < 0, places + length, places), 0, length - 1)
    return F.gather(x, remainder(places, length) if mode == "wrap" else places, axis)


@operation
def scatter(x: Value, dim: int, index: Value, src: Any = None, *, value: Any = None, reduce: str = "none") -> Value:
    """A copy with the tensor `src` or the number `value` in the places that `gather` would read."""
    return F.tensor_scatter_elements(x, index, value if src is None else src, dim, reduce)


@operation
def index_put(x: Value, indices: Sequence[Value], values: Operand, accumulate: bool = False) -> Value:
    """A copy with `values` in, or added to, the places that the index tensors name."""
    return assigned(x, tuple(indices), values, "add" if accumulate else None)


def to(x: Tensor, *targets: Any, dtype: DTypeLike | None = None, device: str | None = None, **hints: bool) -> Tensor:
    """Takes an element type, a tensor that has one, or the device "CPU". Without a change, it returns this tensor."""
    for name in hints:
        refuse_unless("The keyword", name, "non_blocking", "copy")
    for target in (*targets, device):
        if isinstance(target, str):
            refuse_unless("device", target, "CPU", "cpu")
        elif not isinstance(target, bool | None):
            dtype = target.dtype if isinstance(target, Tensor) else target
    wanted = x.dtype if dtype is None else public_type(dtype)
    return x if wanted is x.dtype and not hints.get("copy") else F.cast(x, wanted)


def type(x: Tensor, dtype: DTypeLike | None = None) -> Tensor | Any:
    """`astype` or, without an argument, the name of the element type."""
    return str(x.dtype) if dtype is None else F.cast(x, dtype)


@operation
def astype(x: Value, dtype: DTypeLike, copy: bool = True) -> Value:
    """A copy in another element type."""
    return F.cast(x, dtype)


@operation
def type_as(x: Value, other: Value) -> Value:
    """A copy in the element type of `other`."""
    return F.cast(x, other.dtype)


@operation
def copy(x: Value) -> Value:
    """A tensor with the same elements, which writes to this one leave alone."""
    return x


def dim(x: Tensor) -> int:
    """The number of axes."""
    return x.ndim


def contiguous(x: Tensor) -> Tensor:
    """This tensor, for the compiler chooses layouts."""
    return x


def is_contiguous(x: Tensor) -> bool:
    """Always true."""
    return True


def to_coo(x: Tensor) -> COOTensor:
    """The entries of a matrix that are not 0, with their coordinates."""
    return COOTensor._of(x)


def to_csr(x: Tensor) -> CSRTensor:
    """The entries of a matrix that are not 0, row by row."""
    return to_coo(x).to_csr()


def assign_value(x: Tensor, value: Tensor | float) -> Tensor:
    """Writes `value` to this tensor."""
    return F.assign(x, value)


@viewing
def reshape(x: Value, *shape: Size) -> Value:
    """A view of the elements in another shape. One size may be -1, for whatever is left."""
    return F.reshape(x, gathered(shape))


@viewing
def reshape_as(x: Value, other: Value) -> Value:
    """A view in the shape of `other`."""
    return F.reshape(x, other.shape)


@viewing
def unflatten(x: Value, dim: int, sizes: Sequence[Dim]) -> Value:
    """A view with one axis split into several."""
    return ops.reshape(x, replace_at(x.shape, axis_index(dim, x.rank), *sizes))


@viewing
def squeeze(x: Value, *axes: Axes, axis: Axes | None = None) -> Value:
    """A view without the axes of length 1, or without those of them that are named."""
    return F.squeeze(x, gathered(axes) if axis is None else axis)


@viewing
def permute(x: Value, *dims: Axes) -> Value:
    """A view with the axes in another order."""
    return F.transpose(x, gathered(dims))


@viewing
def broadcast_to(x: Value, *shape: Size) -> Value:
    """A view that repeats the tensor to `shape`. A size of -1 keeps its axis."""
    return F.broadcast_to(x, gathered(shape))


@viewing
def expand_as(x: Value, other: Value) -> Value:
    """A view that repeats the tensor to the shape of `other`."""
    return F.broadcast_to(x, other.shape)


@viewing
def diagonal(x: Value, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
    """A view in which a diagonal of two axes takes their place, as the last axis."""
    return F.diagonal(x, offset, axis1, axis2)


@operation
def new_full(x: Value, size: Size, fill_value: Operand, *, dtype: DTypeLike | None = None) -> Value:
    """One value throughout, by default in this tensor's type."""
    return run(creation.new_full, x, size, fill_value, dtype)


@operation
def new_zeros(x: Value, size: Size, dtype: DTypeLike | None = None) -> Value:
    """Zeros, by default in this tensor's type."""
    return new_full(x, size, 0, dtype=dtype)


@operation
def new_ones(x: Value, size: Size, dtype: DTypeLike | None = None) -> Value:
    """Ones, by default in this tensor's type."""
    return new_full(x, size, 1, dtype=dtype)


@operation
def fill(x: Value, value: Operand) -> Value:
    """A new tensor like this one, of one value throughout."""
    return F.full_like(x, value)


@operation
def round(x: Value, decimals: int = 0) -> Value:
    """Rounds to `decimals` places. Ties go to even."""
    return F.round(x, decimals=decimals)


@operation
def mean(x: Value, axis: Axes | None = None, keep_dims: bool = False, *, dtype: DTypeLike | None = None) -> Value:
    """The means along axes, or of all."""
    return run(reduction.reduce_mean, x, axis, keep_dims, dtype)


@operation
def ptp(x: Value, axis: Axes | None = None, keepdims: bool = False) -> Value:
    """The greatest less the least, along axes."""
    return F.amax(x, axis, keepdims) - F.amin(x, axis, keepdims)


@operation
def argmax_with_value(x: Value, axis: int = 0, keep_dims: bool = False) -> Pair:
    """The greatest along an axis, and their positions."""
    return F.max(x, axis, keep_dims)


@operation
def argmin_with_value(x: Value, axis: int = 0, keep_dims: bool = False) -> Pair:
    """The least along an axis, and their positions."""
    return F.min(x, axis, keep_dims)


@known_as("CumSum")
def cumsum(x: Value, axis: int | None = None, dtype: DTypeLike | None = None) -> Value:
    """The running sums along an axis, or of the flattened tensor."""
    return F.cumsum(F.ravel(x) if axis is None else x, axis or 0, dtype)


@operation
def trace(x: Value, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None) -> Value:
    """The sums along a diagonal of two axes."""
    return F.sum(F.diagonal(x, offset, axis1, axis2), -1, dtype=dtype)


@operation
def sort(x: Value, axis: int = -1, descending: bool = False, stable: bool = False) -> Pair:
    """The elements in order along an axis, and their positions. The sort is stable either way."""
    return F.sort(x, axis, descending)


@operation
def searchsorted(x: Value, v: Operand, side: str = "left", sorter: Value | None = None) -> Value:
    """Where each of `v` would go into this sorted tensor, on that `side` of its equals."""
    return F.searchsorted(x, v, side=side, sorter=sorter)


@operation
def diag(x: Value, diagonal: int | None = None) -> Value:
    """`ops.diag` or, with an argument, `mint.diag`."""
    return F.diag(x) if diagonal is None else pytorch.diag(x, diagonal)


@operation
def tile(x: Value, *reps: Size, dims: Size | None = None) -> Value:
    """The whole tensor, repeated so often along each axis."""
    return F.tile(x, gathered(reps) if dims is None else dims)


@operation
def masked_scatter(x: Value, mask: Value, source: Value) -> Value:
    """A copy with the elements of `source`, in order, where `mask` is true."""
    return run(indexing.masked_scatter, x, mask, source)


@operation
def bernoulli(x: Value, *, generator: Generator | None = None) -> Value:
    """Ones with the probabilities in this tensor, and else zeros."""
    return draw_bernoulli(x, generator, x)
