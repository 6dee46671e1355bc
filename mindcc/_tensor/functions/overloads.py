"""Methods of `Tensor` that MindSpore offers in two forms, after NumPy and after PyTorch. The arguments tell which."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindcc._tensor.dtype import public_type
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.namespace import as_value, gathered, refuse_unless, run
from mindcc._tensor.functions.subscripts import assigned
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas.arithmetic import clip, remainder
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.rearranging import flatten as merged
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.value import Value


def either(with_axis_first: Callable[..., Any], keyword: str, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """The first form, if the first argument is an integer or `keyword` is given."""

    def method(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        is_first = isinstance(args[0], int | np.integer) if args else keyword in kwargs
        return (with_axis_first if is_first else otherwise)(x, *args, **kwargs)

    return method


def _take_slices(x: Value, input_indices: Any, axis: int, batch_dims: int = 0) -> Any:
    return F.gather(x, input_indices, axis, batch_dims)


gather = either(F.gather_elements, "dim", _take_slices)


def view(x: Value, *shape: Any) -> Any:
    if shape and isinstance(shape[0], np.dtype):
        raise UnsupportedError("A view in another element type is not supported. Use astype to convert the values.")
    return F.reshape(x, gathered(shape))


def flatten(x: Value, *args: Any, order: str = "C", start_dim: int = 0, end_dim: int = -1) -> Any:
    if args and isinstance(args[0], str):
        order, args = args[0], args[1:]
    first, last = args + (start_dim, end_dim)[len(args) :]
    return F.flatten(x, order, start_dim=first, end_dim=last)


def transpose(x: Value, *axes: Any, dim0: int | None = None, dim1: int | None = None) -> Any:
    """Two integers are swapped, a longer list is the new order, and none reverses the axes."""
    axes = (*axes, *(axis for axis in (dim0, dim1) if axis is not None))
    return F.swapaxes(x, *axes) if len(axes) == 2 else F.transpose(x, gathered(axes) or range(x.rank)[::-1])


def total(x: Value, axis: Any = None, dtype: Any = None, keepdims: bool = False, initial: Any = None) -> Any:
    """The second argument may also be `keepdims`."""
    if isinstance(dtype, bool):
        dtype, keepdims = None, dtype
    result = F.sum(x, axis, keepdims, dtype=dtype)
    return result if initial is None else result + F.cast(initial, result.dtype)


def extreme(name: str) -> Callable[..., Any]:
    def method(x: Value, /, *args: Any, **kwargs: Any) -> Any:
        """An axis given by position or as `dim` brings the positions too, unless a keyword is NumPy's."""
        is_pytorchs = kwargs.keys() <= {"dim", "keepdim"} and isinstance(args[0] if args else kwargs.get("dim"), int)
        with_positions = kwargs.pop("return_indices", is_pytorchs)
        settings = {{"dim": "axis", "keepdim": "keepdims"}.get(key, key): setting for key, setting in kwargs.items()}
        if with_positions:
            return F[name](x, *args, **settings)
        is_along_one = isinstance(args[0] if args else settings.get("axis"), int) and x.size != 0
        return F[name](x, *args, **settings)[0] if is_along_one else F[f"a{name}"](x, *args, **settings)

    return method


def spread(name: str) -> Callable[..., Any]:
    return lambda x, axis=None, ddof=0, keepdims=False, *, correction=None: F[name](
        x, axis, ddof if correction is None else correction, keepdims
    )


def repeat(x: Value, *repeats: Any, axis: int | None = None) -> Any:
    """Tiles. With `axis`, as in older releases, it repeats each slice."""
    return F.tile(x, gathered(repeats)) if axis is None else F.repeat_interleave(x, *repeats, axis)


def take(x: Value, indices: Any, axis: int | None = None, mode: str = "clip") -> Any:
    refuse_unless("mode", mode, "clip", "wrap", "raise")
    x, axis = (merged(x), 0) if axis is None else (x, axis)
    places = as_value(indices)
    length = ops.scalar(length_of(x, axis), places.dtype)
    if mode == "clip":
        places = clip(ops.where(places < 0, places + length, places), 0, length - 1)
    return F.gather(x, remainder(places, length) if mode == "wrap" else places, axis)


def scatter(x: Value, dim: int, index: Any, src: Any = None, *, value: Any = None, reduce: str = "none") -> Any:
    return F.tensor_scatter_elements(x, index, value if src is None else src, dim, reduce)


def index_put(x: Value, indices: Sequence[Any], values: Any, accumulate: bool = False) -> Any:
    return assigned(x, tuple(indices), values, "add" if accumulate else None)


def fill_diagonal(x: Value, fill_value: Any, wrap: bool = False) -> Any:
    refuse_unless("wrap", wrap, False)
    check_rank("The input of fill_diagonal_", x, 2)
    return run("MaskedFill", x, F.eye(*x.shape, dtypes.bool_), fill_value)


def to(x: Tensor, *targets: Any, dtype: Any = None, device: Any = None, **hints: bool) -> Any:
    """Takes an element type, a tensor that has one, or the device "CPU"."""
    for name in hints:
        refuse_unless("The keyword", name, "non_blocking", "copy")
    for target in (*targets, device):
        if isinstance(target, str):
            refuse_unless("device", target, "CPU", "cpu")
        elif not isinstance(target, bool | None):
            dtype = target.dtype if isinstance(target, Tensor) else target
    wanted = x.dtype if dtype is None else public_type(dtype)
    return x if wanted is x.dtype and not hints.get("copy") else F.cast(x, wanted)
