"""The methods that write their tensor, and return it."""

from collections.abc import Callable

from mindcc._tensor import functions as F
from mindcc._tensor.functions import pytorch
from mindcc._tensor.functions.arguments import refuse_unless
from mindcc._tensor.functions.assignment import in_place
from mindcc._tensor.functions.sampling import draw_bernoulli, draw_normal, draw_uniform
from mindcc._tensor.methods import overloads
from mindcc._tensor.operation import Operation
from mindcc._tensor.random import Generator
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand


def _in_place(*functions: Operation) -> list[Callable[..., Tensor]]:
    return [in_place(f"{x.__name__}_", x, f"`{x.__name__}`, in place.") for x in functions]


def _writing(formula: Callable[..., Value]) -> Callable[..., Tensor]:
    return in_place(formula.__name__, formula, formula.__doc__ or "")


abs_, addcdiv_, addcmul_, addmm_, ceil_ = _in_place(F.abs, F.addcdiv, F.addcmul, F.addmm, F.ceil)
clamp_, div_, exp_, floor_, floor_divide_ = _in_place(F.clamp, F.div, F.exp, F.floor, F.floor_divide)
index_fill_, lerp_, log_, masked_fill_, mul_ = _in_place(F.index_fill, F.lerp, F.log, F.masked_fill, F.mul)
neg_, pow_, reciprocal_, remainder_, sigmoid_ = _in_place(F.neg, F.pow, F.reciprocal, F.remainder, F.sigmoid)
sign_, sqrt_, tanh_, tril_, triu_ = _in_place(F.sign, F.sqrt, F.tanh, F.tril, F.triu)
add_, sub_ = _in_place(pytorch.add, pytorch.sub)
scatter_add_, index_add_ = _in_place(pytorch.scatter_add, pytorch.index_add)
round_, scatter_ = _in_place(overloads.round, overloads.scatter)
index_put_, masked_scatter_ = _in_place(overloads.index_put, overloads.masked_scatter)


@_writing
def copy_(x: Value, src: Operand, non_blocking: bool = False) -> Value:
    """Takes over the elements of `src`, in this tensor's type and shape."""
    return F.broadcast_to(F.cast(src, x.dtype), x.shape)


@_writing
def fill_(x: Value, value: Operand) -> Value:
    """Sets every element to `value`."""
    return F.full_like(x, value)


@_writing
def zero_(x: Value) -> Value:
    """Sets every element to 0."""
    return F.zeros_like(x)


@_writing
def fill_diagonal_(x: Value, fill_value: Operand, wrap: bool = False) -> Value:
    """Sets the diagonal of a matrix."""
    refuse_unless("wrap", wrap, False)
    check_rank("The input of fill_diagonal_", x, 2)
    return F.masked_fill(x, F.eye(x.shape[0], x.shape[1], dtypes.bool_), fill_value)


@_writing
def index_copy_(x: Value, dim: int, index: Value, tensor: Value) -> Value:
    """Writes the slices of `tensor` to those at `index`."""
    return F.index_fill(x, dim, index, tensor)


@_writing
def uniform_(x: Value, from_: float = 0, to: float = 1, *, generator: Generator | None = None) -> Value:
    """Draws every element anew, evenly within a range."""
    return draw_uniform(x.shape, generator, x.dtype, from_, to)


@_writing
def normal_(x: Value, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Value:
    """Draws every element anew, from a normal distribution."""
    return draw_normal(x.shape, generator, x.dtype, mean, std)


@_writing
def bernoulli_(x: Value, p: Operand = 0.5, *, generator: Generator | None = None) -> Value:
    """Draws every element anew: 1 with probability `p`, and else 0."""
    return draw_bernoulli(x, generator, p)
