"""The functions of `mint` whose argument names, defaults or index types differ from those in `ops`."""

from collections.abc import Sequence
from typing import Any, Literal

from mindcc._tensor import functions as F
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, OneOrMore, Size, gathered, type_or
from mindcc._tensor.functions.creation import evenly_spaced
from mindcc._tensor.functions.linear import ranked_product
from mindcc._tensor.functions.sampling import (
    draw_bernoulli,
    draw_integers,
    draw_multinomial,
    draw_normal,
    draw_permutation,
    draw_uniform,
)
from mindcc._tensor.operation import known_as, operation, view, views
from mindcc._tensor.random import Generator
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas import rearranging
from mindcc.ir.value import Value
from mindcc.primitives import activations, creation, layout
from mindcc.primitives.arguments import Operand
from mindcc.primitives.table import run


@operation
def randint(
    *args: Any, size: Any = None, generator: Generator | None = None, dtype: DTypeLike | None = None, **ends: int
) -> Value:
    """Integers drawn evenly below `high`. It takes `(high, size)` or `(low, high, size)`."""
    *bounds, size = args if size is None else (*args, size)
    bounds += [ends.pop(name) for name in ("low", "high") if name in ends]
    if ends or len(bounds) not in (1, 2):
        raise ArgumentError("randint takes (high, size) or (low, high, size), with `generator` and `dtype`.")
    low, high = [0, *bounds][-2:]
    return draw_integers(size, generator, dtype, low, high)


@operation
def randint_like(input: Value, *ends: int, dtype: DTypeLike | None = None) -> Value:
    """`randint` in the shape, and by default the type, of `input`."""
    return randint(*ends, size=input.shape, dtype=type_or(dtype, input.dtype))


@operation
def rand(*size: Size, generator: Generator | None = None, dtype: DTypeLike | None = None) -> Value:
    """Floats drawn evenly from 0 up to 1."""
    return draw_uniform(gathered(size), generator, dtype)


@operation
def randn(*size: Size, generator: Generator | None = None, dtype: DTypeLike | None = None) -> Value:
    """Floats from the standard normal distribution."""
    return draw_normal(gathered(size), generator, dtype)


@operation
def rand_like(input: Value, *, dtype: DTypeLike | None = None) -> Value:
    """`rand` in the shape, and by default the type, of `input`."""
    return F.rand_like(input, dtype=dtype)


@operation
def randn_like(input: Value, *, dtype: DTypeLike | None = None) -> Value:
    """`randn` in the shape, and by default the type, of `input`."""
    return F.randn_like(input, dtype=type_or(dtype, input.dtype))


@operation
def randperm(n: Dim, *, generator: Generator | None = None, dtype: DTypeLike = dtypes.int64) -> Value:
    """The numbers below `n` in a random order."""
    return draw_permutation(n, generator, dtype)


@operation
def normal(
    mean: Operand = 0.0, std: Operand = 1.0, size: Size | None = None, generator: Generator | None = None
) -> Value:
    """Floats from normal distributions, whose parameters are broadcast with `size`."""
    return draw_normal(size or (), generator, None, mean, std)


@operation
def bernoulli(input: Value, *, generator: Generator | None = None) -> Value:
    """Ones with the probabilities in `input`, and else zeros."""
    return draw_bernoulli(input, generator, input)


@operation
def multinomial(
    input: Value, num_samples: int, replacement: bool = False, *, generator: Generator | None = None
) -> Value:
    """For each row of weights, int64 positions drawn in proportion to them."""
    return draw_multinomial(input, num_samples, replacement, generator)


@operation
def zeros(size: Size, *, dtype: DTypeLike | None = None) -> Value:
    """Zeros, by default in float32."""
    return F.zeros(size, dtype)


@operation
def ones(size: Size, *, dtype: DTypeLike | None = None) -> Value:
    """Ones, by default in float32."""
    return F.ones(size, dtype)


@operation
def empty(*size: Size, dtype: DTypeLike | None = None) -> Value:
    """The same as `zeros`."""
    return run(creation.zeros, gathered(size), dtype)


@operation
def empty_like(input: Value, *, dtype: DTypeLike | None = None) -> Value:
    """The same as `zeros_like`."""
    return F.zeros_like(input, dtype=dtype)


@operation
def linspace(start: Operand, end: Operand, steps: Dim, *, dtype: DTypeLike | None = None) -> Value:
    """`steps` evenly spaced numbers, with both ends among them."""
    return evenly_spaced(start, end, steps, dtype)


@operation
def clone(input: Value) -> Value:
    """A copy."""
    return F.identity(input)


@view
def permute(input: Value, dims: Sequence[int]) -> Value:
    """A view with the axes in the order `dims`."""
    return F.transpose(input, dims)


@view
def transpose(input: Value, dim0: int, dim1: int) -> Value:
    """A view in which two axes have changed places."""
    return F.swapaxes(input, dim0, dim1)


@view
def squeeze(input: Value, dim: Axes | None = None) -> Value:
    """A view without the axes of length 1, or without those of them that are named."""
    return F.squeeze(input, dim)


@view
def flatten(input: Value, start_dim: int = 0, end_dim: int = -1) -> Value:
    """A view with a run of axes as one, by default all."""
    return rearranging.flatten(input, start_dim, end_dim)


@view
def narrow(input: Value, dim: int, start: Dim | Value, length: Dim) -> Value:
    """A view of `length` slices from `start` on."""
    return F.narrow(input, dim, start, length)


@known_as("Concat")
def cat(tensors: Sequence[Value], dim: int = 0) -> Value:
    """Joins tensors along an axis that they have."""
    return F.cat(tensors, dim)


@operation
def stack(tensors: Sequence[Value], dim: int = 0) -> Value:
    """Joins tensors of one shape along a new axis."""
    return F.stack(tensors, dim)


@views
def split(tensor: Value, split_size_or_sections: Size, dim: int = 0) -> tuple[Value, ...]:
    """Views of one length, of which the last may be shorter, or of the lengths listed."""
    return F.split(tensor, split_size_or_sections, dim)


@views
def chunk(input: Value, chunks: int, dim: int = 0) -> tuple[Value, ...]:
    """At most `chunks` views of one length, of which the last may be shorter."""
    return F.chunk(input, chunks, dim)


@operation
def meshgrid(*tensors: Value | Sequence[Value], indexing: Literal["xy", "ij"] | None = None) -> tuple[Value, ...]:
    """Each vector, spread over the grid that all of them span. "xy" swaps the first two axes."""
    return run(layout.meshgrid, gathered(tensors), indexing or "ij")


@operation
def gather(input: Value, dim: int, index: Value) -> Value:
    """For each place of `index`, the element whose position along `dim` stands there."""
    return F.gather_elements(input, dim, index)


@operation
def index_select(input: Value, dim: int, index: Value) -> Value:
    """The slices along `dim` at a vector of indices."""
    return F.index_select(input, dim, index)


@operation
def scatter(input: Value, dim: int, index: Value, src: Operand) -> Value:
    """A copy with `src` in the places that `gather` would read."""
    return F.scatter(input, dim, index, src)


@operation
def where(condition: Value, input: Any = None, other: Any = None) -> OneOrMore:
    """`input` where the condition holds, and `other` elsewhere. Without them, the coordinates where it holds."""
    return F.nonzero(condition, as_tuple=True) if input is None and other is None else F.where(condition, input, other)


@operation
def sqrt(input: Value) -> Value:
    """The square roots."""
    return F.sqrt(input)


@operation
def frac(input: Value) -> Value:
    """What `trunc` cuts off."""
    return F.frac(input)


@operation
def isnan(tensor: Value) -> Value:
    """Which elements are NaN."""
    return F.isnan(tensor)


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether the tensors have the same shape and elements."""
    return input.shape == other.shape and bool(F.all(F.eq(input, other)))


@known_as("Softmax")
def softmax(input: Value, dim: int, *, dtype: DTypeLike | None = None) -> Value:
    """Probabilities along `dim`, in proportion to the exponentials."""
    return run(activations.softmax, F.cast(input, type_or(dtype, input.dtype)), dim)


@known_as("BatchMatMul")
def bmm(input: Value, mat2: Value) -> Value:
    """The products of two batches of matrices."""
    return ranked_product(input, mat2, 3, 3)


@known_as("Mv")
def mv(input: Value, vec: Value) -> Value:
    """A matrix times a vector."""
    return ranked_product(input, vec, 2, 1)


@known_as("Dot")
def dot(input: Value, other: Value) -> Value:
    """The dot product of two vectors."""
    return ranked_product(input, other, 1, 1)


@operation
def trace(input: Value) -> Value:
    """The sum of a matrix's diagonal. Integers are summed as int64."""
    return F.sum(F.diagonal(input)) if input.rank == 2 else F.trace(input)
