"""The methods and operators of `Tensor`, by name.

Most are the functions of `ops`. They take each of MindSpore's spellings of `axis` and `keepdims`.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from mindcc._tensor.functions import overloads, sampling
from mindcc._tensor.functions.assignment import in_place, index_add
from mindcc._tensor.functions.functional import F
from mindcc._tensor.functions.layout import unflatten
from mindcc._tensor.functions.namespace import Namespace, gathered, run
from mindcc._tensor.functions.subscripts import get_item, set_item
from mindcc._tensor.operation import Operation
from mindcc._tensor.sparse import COOTensor
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, ops
from mindcc.mint.functions import MINT

METHODS = Namespace()

_SYNONYMS = ({"axis", "dim"}, {"keepdims", "keep_dims", "keepdim"}, {"split_size", "split_size_or_sections"})

_CASTS = {
    "bool": dtypes.bool_, "byte": dtypes.uint8, "short": dtypes.int16, "int": dtypes.int32, "long": dtypes.int64,
    "half": dtypes.float16, "bfloat16": dtypes.bfloat16, "float": dtypes.float32, "double": dtypes.float64,
}  # fmt: skip

_OPERATORS = {
    "add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "floordiv": "floor_divide", "mod": "remainder",
    "pow": "pow", "matmul": "matmul", "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor",
}  # fmt: skip

_WITH_IN_PLACE_FORM = """
    abs add addcdiv addcmul addmm ceil clamp div exp floor floor_divide index_fill index_put lerp log masked_fill
    masked_scatter mul neg pow reciprocal remainder round sigmoid sign sqrt sub tanh tril triu
"""


def _with_synonyms(method: Operation) -> Operation:
    known = inspect.signature(method).parameters.keys()
    renamed = {other: name for group in _SYNONYMS for name in group & known for other in group - known}

    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        return method(*args, **{renamed.get(name, name): setting for name, setting in kwargs.items()})

    return call if renamed else method


def _casting(dtype: dtypes.DType) -> Callable[..., Any]:
    return lambda x: ops.cast(x, dtype)


def _reflected(function: Operation) -> Operation:
    return lambda x, other: function(other, x)


def _equality(function: Operation) -> Operation:
    """Python compares a tensor with anything else by identity."""
    comparable = Tensor | int | float | complex | dims.Formula | np.ndarray | np.number | np.bool_
    return lambda x, other: function(x, other) if isinstance(other, comparable) else NotImplemented


def _neural(name: str) -> Operation:
    def method(*args: Any, **kwargs: Any) -> Any:
        from mindcc._tensor import neural as functional

        return getattr(functional, name)(*args, **{"axis" if key == "dim" else key: x for key, x in kwargs.items()})

    return method


METHODS.adopt(
    F,
    """
    abs absolute acos acosh addbmm addcdiv addcmul addmm addmv all amax amin aminmax any arccos arccosh arcsin arcsinh
    arctan arctan2 arctanh argmax argmin argsort argwhere asin asinh atan atan2 atanh baddbmm bincount bitwise_and
    bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor bmm ceil chunk clamp clip copysign cos cosh
    count_nonzero cross cummax cummin cumprod deg2rad diagflat diff div divide dot dsplit eq equal erf erfc exp
    expand_dims expm1 flip fliplr flipud float_power floor floor_divide fmax fmin fmod frac gather_elements gather_nd
    ge ger greater greater_equal gt heaviside histc hsplit hypot index_fill index_select inner inv invert
    is_floating_point isclose isfinite isinf isnan isneginf isposinf ldexp le lerp less less_equal log log10 log1p log2
    logaddexp logaddexp2 logical_and logical_not logical_or logical_xor logit logsumexp lt masked_fill masked_select
    matmul matrix_power maximum median minimum mm moveaxis movedim msort mul multinomial multiply nan_to_num nanmean
    nansum narrow ne neg negative nonzero norm not_equal numel outer positive pow prod quantile rad2deg
    random_categorical ravel reciprocal remainder renorm reverse reverse_sequence roll rot90 rsqrt select_scatter sgn
    sigmoid sign signbit sin sinc sinh slice_scatter split sqrt square subtract swapaxes swapdims t tan tanh
    tensor_split top_k topk tril triu true_divide trunc unbind unique_consecutive unsorted_segment_max
    unsorted_segment_min unsorted_segment_prod unsqueeze vsplit xdivy xlogy
    """,
)
METHODS.adopt(F, "angle conj digamma imag is_complex lgamma real")
METHODS.adopt(MINT, "add allclose bitwise_not repeat_interleave sub unique")
METHODS.define_views(
    reshape=lambda x, *shape: F.reshape(x, gathered(shape)),
    view=overloads.view,
    reshape_as=lambda x, other: F.reshape(x, other.shape),
    flatten=overloads.flatten,
    unflatten=unflatten,
    squeeze=lambda x, *axes, axis=None: F.squeeze(x, gathered(axes) if axis is None else axis),
    transpose=overloads.transpose,
    permute=lambda x, *dims: F.transpose(x, gathered(dims)),
    broadcast_to=lambda x, *shape: F.broadcast_to(x, gathered(shape)),
    expand_as=lambda x, other: F.broadcast_to(x, other.shape),
    diagonal=lambda x, offset=0, axis1=0, axis2=1: F.diagonal(x, offset, axis1, axis2),
)
METHODS.define(
    astype=lambda x, dtype, copy=True: F.cast(x, dtype),
    type_as=lambda x, other: F.cast(x, other.dtype),
    copy=lambda x: x,
    new_zeros=lambda x, size, dtype=None: run("NewFull", x, size, 0, dtype),
    new_ones=lambda x, size, dtype=None: run("NewFull", x, size, 1, dtype),
    new_full=lambda x, size, fill_value, *, dtype=None: run("NewFull", x, size, fill_value, dtype),
    fill=lambda x, value: F.full_like(x, value),
    round=lambda x, decimals=0: F.round(x, decimals=decimals),
    where=lambda x, condition, y: F.where(condition, x, y),
    sum=overloads.total,
    mean=lambda x, axis=None, keep_dims=False, *, dtype=None: run("MeanExt", x, axis, keep_dims, dtype),
    max=overloads.extreme("max"),
    min=overloads.extreme("min"),
    std=overloads.spread("std"),
    var=overloads.spread("var"),
    ptp=lambda x, axis=None, keepdims=False: F.amax(x, axis, keepdims) - F.amin(x, axis, keepdims),
    argmax_with_value=lambda x, axis=0, keep_dims=False: F.max(x, axis, keep_dims),
    argmin_with_value=lambda x, axis=0, keep_dims=False: F.min(x, axis, keep_dims),
    cumsum=lambda x, axis=None, dtype=None: F.cumsum(F.ravel(x) if axis is None else x, axis or 0, dtype),
    trace=lambda x, offset=0, axis1=0, axis2=1, dtype=None: F.sum(F.diagonal(x, offset, axis1, axis2), -1, dtype=dtype),
    sort=lambda x, axis=-1, descending=False, stable=False: F.sort(x, axis, descending),
    searchsorted=lambda x, v, side="left", sorter=None: F.searchsorted(x, v, side=side, sorter=sorter),
    diag=lambda x, diagonal=None: F.diag(x) if diagonal is None else MINT.diag(x, diagonal),
    tile=lambda x, *reps, dims=None: F.tile(x, gathered(reps) if dims is None else dims),
    repeat=overloads.repeat,
    gather=overloads.gather,
    take=overloads.take,
    scatter=overloads.scatter,
    scatter_add=overloads.either(MINT.scatter_add, "dim", F.tensor_scatter_add),
    index_add=overloads.either(MINT.index_add, "dim", index_add),
    index_put=overloads.index_put,
    masked_scatter=lambda x, mask, source: run("MaskedScatter", x, mask, source),
    bernoulli=lambda x, *, generator=None: sampling.bernoulli(x, generator, x),
    **{name: _casting(dtype) for name, dtype in _CASTS.items()},
)
METHODS.define_plain(
    to=overloads.to,
    type=lambda x, dtype=None: str(x.dtype) if dtype is None else F.cast(x, dtype),
    select=overloads.either(MINT.select, "dim", METHODS.where),
    dim=lambda x: x.ndim,
    to_coo=lambda x: COOTensor._of(x),
    to_csr=lambda x: COOTensor._of(x).to_csr(),
    contiguous=lambda x: x,
    is_contiguous=lambda x: True,
    assign_value=lambda x, value: F.assign(x, value),
)
METHODS.alias(clone="copy", expand="broadcast_to", view_as="reshape_as", nelement="numel", ndimension="dim")
METHODS.update({f"scatter_{name}": F[f"tensor_scatter_{name}"] for name in ("sub", "mul", "max", "min")})
METHODS.update({name: _with_synonyms(method) for name, method in METHODS.items()})
METHODS.update({name: _neural(name) for name in ("softmax", "hardshrink", "unfold", "fold")})

_NEW_ELEMENTS: dict[str, Callable[..., Any]] = {
    **{f"{name}_": METHODS[name] for name in _WITH_IN_PLACE_FORM.split()},
    "copy_": lambda x, src, non_blocking=False: F.broadcast_to(F.cast(src, x.dtype), x.shape),
    "fill_": lambda x, value: F.full_like(x, value),
    "zero_": lambda x: F.zeros_like(x),
    "fill_diagonal_": overloads.fill_diagonal,
    "scatter_": overloads.scatter,
    "scatter_add_": MINT.scatter_add,
    "index_add_": MINT.index_add,
    "index_copy_": lambda x, dim, index, tensor: F.index_fill(x, dim, index, tensor),
    "uniform_": lambda x, from_=0, to=1, *, generator=None: sampling.uniform(x.shape, generator, x.dtype, from_, to),
    "normal_": lambda x, mean=0, std=1, *, generator=None: sampling.normal(x.shape, generator, x.dtype, mean, std),
    "bernoulli_": lambda x, p=0.5, *, generator=None: sampling.bernoulli(x, generator, p),
}
METHODS.update({name: in_place(name, formula) for name, formula in _NEW_ELEMENTS.items()})

METHODS.update({f"__{symbol}__": F[name] for symbol, name in _OPERATORS.items()})
METHODS.update({f"__r{symbol}__": _reflected(F[name]) for symbol, name in _OPERATORS.items()})
METHODS.update({f"__{name}__": F[name] for name in ("lt", "le", "gt", "ge", "neg", "abs")})
METHODS.update(
    __eq__=_equality(F.eq),
    __ne__=_equality(F.ne),
    __pos__=F.positive,
    __invert__=F.logical_not,
    __round__=METHODS.round,
    __contains__=lambda x, wanted: bool(F.any(F.eq(x, wanted))),
    __getitem__=get_item,
    __setitem__=set_item,
)
