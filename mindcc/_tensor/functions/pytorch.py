"""The functions of `mint` that are also methods of `Tensor`."""

from mindcc._tensor.functions import layout as moving
from mindcc._tensor.functions import reductions
from mindcc._tensor.functions.arguments import Indices, OneOrMore, refuse_unless
from mindcc._tensor.functions.layout import repeated
from mindcc._tensor.functions.logic import invert, isclose
from mindcc._tensor.functions.ordering import asked_for, distinct
from mindcc._tensor.functions.selection import tensor_scatter_elements
from mindcc._tensor.operation import operation, view
from mindcc._tensor.tensor import Tensor
from mindcc.ir.dims import Dim
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.value import Value
from mindcc.primitives import arithmetic, indexing, slicing
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


@operation
def add(input: Operand, other: Operand, *, alpha: Operand = 1) -> Value:
    """`input + alpha * other`."""
    return run(arithmetic.add_scaled, input, other, alpha)


@operation
def sub(input: Operand, other: Operand, *, alpha: Operand = 1) -> Value:
    """`input - alpha * other`."""
    return run(arithmetic.subtract_scaled, input, other, alpha)


@operation
def bitwise_not(input: Value) -> Value:
    """Flips each bit."""
    return invert(input)


def allclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(reductions.all(isclose(input, other, rtol, atol, equal_nan)))


@view
def select(input: Value, dim: int, index: Dim | Value) -> Value:
    """A view of one slice along `dim`, without that axis."""
    return run(slicing.select, input, dim, index)


@operation
def repeat_interleave(
    input: Value, repeats: Dim | Indices, dim: int | None = None, *, output_size: int | None = None
) -> Value:
    """Repeats each slice along `dim` in place, or each element of the flattened tensor."""
    return repeated(input, repeats, dim, output_size)


@operation
def diag(input: Value, diagonal: int = 0) -> Value:
    """A diagonal of a matrix, or the matrix with a vector there."""
    check_rank("The input of diag", input, 1, 2)
    return (moving.diag_embed if input.rank == 1 else moving.diagonal)(input, diagonal)


@operation
def unique(
    input: Value, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False, dim: None = None
) -> OneOrMore:
    """The distinct elements, always sorted; if asked, also which of them each element is, and their counts."""
    refuse_unless("dim", dim, None)
    return asked_for(distinct(input), return_inverse, return_counts)


@operation
def scatter_add(input: Value, dim: int, index: Value, src: Value) -> Value:
    """A copy with `src` added in the places that `gather` would read."""
    return tensor_scatter_elements(input, index, src, dim, "add")


@operation
def index_add(input: Value, dim: int, index: Value, source: Value, *, alpha: Operand = 1) -> Value:
    """A copy with `alpha * source` added to some slices along `dim`."""
    return run(indexing.index_add, input, dim, index, source, alpha)
