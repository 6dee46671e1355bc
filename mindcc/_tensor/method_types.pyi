# Written by tools/api.py. Change the functions or that script, not this file.

import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData

class Methods:
    def __abs__(self) -> Tensor:
        """The absolute values."""
    def __add__(self, other: Tensor | builtins.float) -> Tensor:
        """The sums."""
    def __and__(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that both operands have."""
    def __contains__(self, wanted: Tensor | builtins.float) -> builtins.bool:
        ...
    def __eq__(self, other: object) -> Tensor:  # type: ignore[override]
        ...
    def __floordiv__(self, other: Tensor | builtins.float) -> Tensor:
        """The quotients, rounded down."""
    def __ge__(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at least the second."""
    def __getitem__(self, key: object) -> Tensor:
        """A view, unless the key holds tensors or lists."""
    def __gt__(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is greater than the second."""
    def __invert__(self) -> Tensor:
        """Which elements are false, or 0."""
    def __le__(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at most the second."""
    def __lt__(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is less than the second."""
    def __matmul__(self, other: Tensor) -> Tensor:
        """The product of matrices or vectors. Axes before the last two are broadcast."""
    def __mod__(self, other: Tensor | builtins.float) -> Tensor:
        """The remainders, with the sign of the divisor."""
    def __mul__(self, other: Tensor | builtins.float) -> Tensor:
        """The products, element by element."""
    def __ne__(self, other: object) -> Tensor:  # type: ignore[override]
        ...
    def __neg__(self) -> Tensor:
        """The negated elements."""
    def __or__(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that either operand has."""
    def __pos__(self) -> Tensor:
        """The elements as they are."""
    def __pow__(self, exponent: Tensor | builtins.float) -> Tensor:
        """The powers. That of an integer to a negative exponent is rounded toward zero."""
    def __radd__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rand__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rfloordiv__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rmatmul__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rmod__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rmul__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __ror__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __round__(self, decimals: builtins.int = 0) -> Tensor:
        """Rounds to `decimals` places. Ties go to even."""
    def __rpow__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rsub__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rtruediv__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __rxor__(self, other: Tensor | builtins.float) -> Tensor:
        ...
    def __setitem__(self, key: Any, value: Any) -> None:
        ...
    def __sub__(self, other: Tensor | builtins.float) -> Tensor:
        """The first operand less the second."""
    def __truediv__(self, other: Tensor | builtins.float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
        """The quotients. Unless they are to be rounded, integers give float32."""
    def __xor__(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that just one operand has."""
    def abs(self) -> Tensor:
        """The absolute values."""
    def abs_(self) -> Tensor:
        """`abs`, in place."""
    def absolute(self) -> Tensor:
        """The absolute values."""
    def acos(self) -> Tensor:
        """The inverse cosine."""
    def acosh(self) -> Tensor:
        """The inverse hyperbolic cosine."""
    def add(self, other: Tensor | builtins.float, *, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`input + alpha * other`."""
    def add_(self, other: Tensor | builtins.float, *, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`add`, in place."""
    def addbmm(self, batch1: Tensor, batch2: Tensor, *, beta: Tensor | builtins.float = 1, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`baddbmm`, with the products summed over the batch first."""
    def addcdiv(self, tensor1: Tensor | builtins.float, tensor2: Tensor | builtins.float, value: Tensor | builtins.float = 1) -> Tensor:
        """`input + value * tensor1 / tensor2`."""
    def addcdiv_(self, tensor1: Tensor | builtins.float, tensor2: Tensor | builtins.float, value: Tensor | builtins.float = 1) -> Tensor:
        """`addcdiv`, in place."""
    def addcmul(self, tensor1: Tensor | builtins.float, tensor2: Tensor | builtins.float, value: Tensor | builtins.float = 1) -> Tensor:
        """`input + value * tensor1 * tensor2`."""
    def addcmul_(self, tensor1: Tensor | builtins.float, tensor2: Tensor | builtins.float, value: Tensor | builtins.float = 1) -> Tensor:
        """`addcmul`, in place."""
    def addmm(self, mat1: Tensor, mat2: Tensor, *, beta: Tensor | builtins.float = 1, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`beta * input + alpha * (mat1 @ mat2)`."""
    def addmm_(self, mat1: Tensor, mat2: Tensor, *, beta: Tensor | builtins.float = 1, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`addmm`, in place."""
    def addmv(self, mat: Tensor, vec: Tensor, *, beta: Tensor | builtins.float = 1, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`beta * input + alpha * (mat @ vec)`."""
    def all(self, axis: builtins.int | Sequence[builtins.int] | None = None, keep_dims: builtins.bool = False, *, dim: builtins.int | Sequence[builtins.int] | None = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """Whether every element along the axes is true, or not 0."""
    def allclose(self, other: Tensor, rtol: builtins.float = 1e-05, atol: builtins.float = 1e-08, equal_nan: builtins.bool = False) -> builtins.bool:
        """Whether `isclose` holds everywhere."""
    def amax(self, axis: builtins.int | Sequence[builtins.int] | None = None, keepdims: builtins.bool = False, *, initial: Tensor | builtins.float | None = None, where: Tensor | builtins.float | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The greatest along axes, of `initial` and what `where` picks."""
    def amin(self, axis: builtins.int | Sequence[builtins.int] | None = None, keepdims: builtins.bool = False, *, initial: Tensor | builtins.float | None = None, where: Tensor | builtins.float | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The least along axes, of `initial` and what `where` picks."""
    def aminmax(self, *, axis: builtins.int | Sequence[builtins.int] | None = 0, keepdims: builtins.bool = False, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> tuple[Tensor, Tensor]:
        """The least and the greatest along an axis."""
    def angle(self) -> Tensor:
        """The angles from the positive real axis. That of a real number is 0 or π."""
    def any(self, axis: builtins.int | Sequence[builtins.int] | None = None, keep_dims: builtins.bool = False, *, dim: builtins.int | Sequence[builtins.int] | None = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """Whether some element along the axes is true, or not 0."""
    def arccos(self) -> Tensor:
        """The inverse cosine."""
    def arccosh(self) -> Tensor:
        """The inverse hyperbolic cosine."""
    def arcsin(self) -> Tensor:
        """The inverse sine."""
    def arcsinh(self) -> Tensor:
        """The inverse hyperbolic sine."""
    def arctan(self) -> Tensor:
        """The inverse tangent."""
    def arctan2(self, other: Tensor | builtins.float) -> Tensor:
        """The angles, from -π to π, of points given as y and then x."""
    def arctanh(self) -> Tensor:
        """The inverse hyperbolic tangent."""
    def argmax(self, dim: builtins.int | None = None, keepdim: builtins.bool = False, *, axis: builtins.int | None = ..., keep_dims: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """The int64 position of the first greatest element along an axis, or in the flattened tensor."""
    def argmax_with_value(self, axis: builtins.int = 0, keep_dims: builtins.bool = False, *, dim: builtins.int = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> tuple[Tensor, Tensor]:
        """The greatest along an axis, and their positions."""
    def argmin(self, axis: builtins.int | None = None, keepdims: builtins.bool = False, *, dim: builtins.int | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The int32 position of the first least element along an axis, or in the flattened tensor."""
    def argmin_with_value(self, axis: builtins.int = 0, keep_dims: builtins.bool = False, *, dim: builtins.int = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> tuple[Tensor, Tensor]:
        """The least along an axis, and their positions."""
    def argsort(self, axis: builtins.int = -1, descending: builtins.bool = False, *, dim: builtins.int = ...) -> Tensor:
        """The positions that `sort` gives."""
    def argwhere(self) -> Tensor:
        """A row of coordinates for each element that is not 0."""
    def asin(self) -> Tensor:
        """The inverse sine."""
    def asinh(self) -> Tensor:
        """The inverse hyperbolic sine."""
    def assign_value(self, value: Tensor | builtins.float) -> Tensor:
        """Writes `value` to this tensor."""
    def astype(self, dtype: DTypeLike, copy: builtins.bool = True) -> Tensor:
        """A copy in another element type."""
    def atan(self) -> Tensor:
        """The inverse tangent."""
    def atan2(self, other: Tensor | builtins.float) -> Tensor:
        """The angles, from -π to π, of points given as y and then x."""
    def atanh(self) -> Tensor:
        """The inverse hyperbolic tangent."""
    def baddbmm(self, batch1: Tensor, batch2: Tensor, beta: Tensor | builtins.float = 1, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`beta * input + alpha * (batch1 @ batch2)`."""
    def bernoulli(self, *, generator: Generator | None = None) -> Tensor:
        """Ones with the probabilities in this tensor, and else zeros."""
    def bernoulli_(self, p: Tensor | builtins.float = 0.5, *, generator: Generator | None = None) -> Tensor:
        """Draws every element anew: 1 with probability `p`, and else 0."""
    def bfloat16(self) -> Tensor:
        """The elements as bfloat16."""
    def bincount(self, weights: Tensor | None = None, minlength: builtins.int = 0) -> Tensor:
        """How often each whole number occurs, or the sum of its `weights`. It works only eagerly."""
    def bitwise_and(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that both operands have."""
    def bitwise_left_shift(self, other: Tensor | builtins.float) -> Tensor:
        """Moves bits toward the high end."""
    def bitwise_not(self) -> Tensor:
        """Flips each bit."""
    def bitwise_or(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that either operand has."""
    def bitwise_right_shift(self, other: Tensor | builtins.float) -> Tensor:
        """Moves bits toward the low end, and keeps the sign."""
    def bitwise_xor(self, other: Tensor | builtins.float) -> Tensor:
        """The bits that just one operand has."""
    def bmm(self, mat2: Tensor) -> Tensor:
        """The products of two stacks of matrices."""
    def bool(self) -> Tensor:
        """The elements as bool."""
    def broadcast_to(self, *shape: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view that repeats the tensor to `shape`. A size of -1 keeps its axis."""
    def byte(self) -> Tensor:
        """The elements as uint8."""
    def ceil(self) -> Tensor:
        """Rounds up."""
    def ceil_(self) -> Tensor:
        """`ceil`, in place."""
    def cholesky(self, upper: builtins.bool = False) -> Tensor:
        """The lower triangle `L` with `L @ L.T == input_x`, or its transpose. The matrix must be positive definite."""
    def cholesky_solve(self, input2: Tensor, upper: builtins.bool = False) -> Tensor:
        """The `x` of `a @ x == input`, where `input2` is `cholesky(a, upper)`."""
    def chunk(self, chunks: builtins.int, axis: builtins.int = 0, *, dim: builtins.int = ...) -> tuple[Tensor, ...]:
        """At most `chunks` views of one length, of which the last may be shorter."""
    def clamp(self, min: Tensor | builtins.float | None = None, max: Tensor | builtins.float | None = None) -> Tensor:
        """Holds the elements within the bounds that are given."""
    def clamp_(self, min: Tensor | builtins.float | None = None, max: Tensor | builtins.float | None = None) -> Tensor:
        """`clamp`, in place."""
    def clip(self, min: Tensor | builtins.float | None = None, max: Tensor | builtins.float | None = None) -> Tensor:
        """Holds the elements within the bounds that are given."""
    def clone(self) -> Tensor:
        """A tensor with the same elements, which writes to this one leave alone."""
    def conj(self) -> Tensor:
        """The same numbers, with their imaginary parts negated."""
    def contiguous(self) -> Tensor:
        """This tensor, for the compiler chooses layouts."""
    def copy(self) -> Tensor:
        """A tensor with the same elements, which writes to this one leave alone."""
    def copy_(self, src: Tensor | builtins.float, non_blocking: builtins.bool = False) -> Tensor:
        """Takes over the elements of `src`, in this tensor's type and shape."""
    def copysign(self, other: Tensor | builtins.float) -> Tensor:
        """Floats with the sizes of the first operand and the signs of the second."""
    def cos(self) -> Tensor:
        """The cosine of radians."""
    def cosh(self) -> Tensor:
        """The hyperbolic cosine."""
    def count_nonzero(self, axis: builtins.int | Sequence[builtins.int] = (), keep_dims: builtins.bool = False, dtype: DTypeLike = ..., *, dim: builtins.int | Sequence[builtins.int] = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """How many elements along the axes are not 0."""
    def cross(self, other: Tensor, dim: builtins.int | None = None, *, axis: builtins.int | None = ...) -> Tensor:
        """The cross products of the vectors along `dim`, by default the first axis of length 3."""
    def cummax(self, axis: builtins.int = ..., *, dim: builtins.int = ...) -> tuple[Tensor, Tensor]:
        """The greatest so far along an axis, and their int64 positions."""
    def cummin(self, axis: builtins.int = ..., *, dim: builtins.int = ...) -> tuple[Tensor, Tensor]:
        """The least so far along an axis, and their int32 positions."""
    def cumprod(self, dim: builtins.int = ..., dtype: DTypeLike | None = None, *, axis: builtins.int = ...) -> Tensor:
        """The running products along an axis. By default, bools and integers are multiplied as int64."""
    def cumsum(self, axis: builtins.int | None = None, dtype: DTypeLike | None = None, *, dim: builtins.int | None = ...) -> Tensor:
        """The running sums along an axis, or of the flattened tensor."""
    def deg2rad(self) -> Tensor:
        """Radians for degrees."""
    def diag(self, diagonal: builtins.int | None = None) -> Tensor:
        """`ops.diag` or, with an argument, `mint.diag`."""
    def diagflat(self, offset: builtins.int = 0) -> Tensor:
        """A square matrix with all the elements on a diagonal."""
    def diagonal(self, offset: builtins.int = 0, axis1: builtins.int = 0, axis2: builtins.int = 1) -> Tensor:
        """A view in which a diagonal of two axes takes their place, as the last axis."""
    def diff(self, n: builtins.int = 1, axis: builtins.int = -1, prepend: Tensor | None = None, append: Tensor | None = None, *, dim: builtins.int = ...) -> Tensor:
        """Each element less the one before it, `n` times over. `prepend` and `append` lengthen the axis first."""
    def digamma(self) -> Tensor:
        """The slope of `lgamma`."""
    def dim(self) -> builtins.int:
        """The number of axes."""
    def div(self, other: Tensor | builtins.float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
        """The quotients. Unless they are to be rounded, integers give float32."""
    def div_(self, other: Tensor | builtins.float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
        """`div`, in place."""
    def divide(self, other: Tensor | builtins.float, *, rounding_mode: Literal['trunc', 'floor'] | None = None) -> Tensor:
        """The quotients. Unless they are to be rounded, integers give float32."""
    def dot(self, other: Tensor) -> Tensor:
        """Sums products over the last axis of `input` and the last but one, or only, axis of `other`."""
    def double(self) -> Tensor:
        """The elements as float64."""
    def dsplit(self, indices_or_sections: builtins.int | Sequence[builtins.int]) -> tuple[Tensor, ...]:
        """`tensor_split` along axis 2. A number of pieces must divide it."""
    def eq(self, other: Tensor | builtins.float) -> Tensor:
        """Which elements are equal."""
    def equal(self, other: Tensor | builtins.float) -> Tensor:
        """Which elements are equal."""
    def erf(self) -> Tensor:
        """Gauss's error function."""
    def erfc(self) -> Tensor:
        """1 less the error function, exact in the tail too."""
    def erfinv(self) -> Tensor:
        """The inverse of `erf`."""
    def exp(self) -> Tensor:
        """e to the power of each element."""
    def exp_(self) -> Tensor:
        """`exp`, in place."""
    def expand(self, *shape: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view that repeats the tensor to `shape`. A size of -1 keeps its axis."""
    def expand_as(self, other: Tensor) -> Tensor:
        """A view that repeats the tensor to the shape of `other`."""
    def expand_dims(self, axis: builtins.int = ..., *, dim: builtins.int = ...) -> Tensor:
        """A view with a new axis of length 1."""
    def expm1(self) -> Tensor:
        """The exponential less 1, exact near 0 too."""
    def fill(self, value: Tensor | builtins.float) -> Tensor:
        """A new tensor like this one, of one value throughout."""
    def fill_(self, value: Tensor | builtins.float) -> Tensor:
        """Sets every element to `value`."""
    def fill_diagonal_(self, fill_value: Tensor | builtins.float, wrap: builtins.bool = False) -> Tensor:
        """Sets the diagonal of a matrix."""
    def flatten(self, *args: Any, order: str = 'C', start_dim: builtins.int = 0, end_dim: builtins.int = -1) -> Tensor:
        """A view with a run of axes as one, by default all. The arguments are an order, or the two ends of the run."""
    def flip(self, dims: builtins.int | Sequence[builtins.int]) -> Tensor:
        """Reverses the order along some axes."""
    def fliplr(self) -> Tensor:
        """Reverses the order along axis 1."""
    def flipud(self) -> Tensor:
        """Reverses the order along axis 0."""
    def float(self) -> Tensor:
        """The elements as float32."""
    def float_power(self, exponent: Tensor | builtins.float) -> Tensor:
        """The powers, in float64."""
    def floor(self) -> Tensor:
        """Rounds down."""
    def floor_(self) -> Tensor:
        """`floor`, in place."""
    def floor_divide(self, other: Tensor | builtins.float) -> Tensor:
        """The quotients, rounded down."""
    def floor_divide_(self, other: Tensor | builtins.float) -> Tensor:
        """`floor_divide`, in place."""
    def fmax(self, other: Tensor | builtins.float) -> Tensor:
        """The greater of each pair. A number wins over NaN."""
    def fmin(self, other: Tensor | builtins.float) -> Tensor:
        """The lesser of each pair. A number wins over NaN."""
    def fmod(self, other: Tensor | builtins.float) -> Tensor:
        """The remainders, with the sign of the dividend."""
    def fold(self, output_size: builtins.int | Sequence[builtins.int] | Tensor, kernel_size: builtins.int | Sequence[builtins.int], dilation: builtins.int | Sequence[builtins.int] = 1, padding: builtins.int | Sequence[builtins.int] = 0, stride: builtins.int | Sequence[builtins.int] = 1) -> Tensor:
        """The reverse of `unfold`, in which what overlaps is summed."""
    def frac(self) -> Tensor:
        """What `trunc` cuts off."""
    def gather(self, *args: Any, **kwargs: Any) -> Tensor:
        """`mint.gather` if an axis comes first, and else `ops.gather`."""
    def gather_elements(self, dim: builtins.int = ..., index: Tensor = ..., *, axis: builtins.int = ...) -> Tensor:
        """For each place of `index`, the element whose position along `dim` stands there."""
    def gather_nd(self, indices: Tensor) -> Tensor:
        """The elements or slices whose leading coordinates lie along the last axis of `indices`."""
    def ge(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at least the second."""
    def ger(self, vec2: Tensor) -> Tensor:
        """The same as `outer`."""
    def greater(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is greater than the second."""
    def greater_equal(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at least the second."""
    def gt(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is greater than the second."""
    def half(self) -> Tensor:
        """The elements as float16."""
    def hardshrink(self, lambd: builtins.float = 0.5) -> Tensor:
        """Sets to 0 what lies within `lambd` of it."""
    def heaviside(self, values: Tensor | builtins.float) -> Tensor:
        """1 above zero, 0 below, and the second operand at zero."""
    def histc(self, bins: builtins.int = 100, min: builtins.float = 0.0, max: builtins.float = 0.0) -> Tensor:
        """Counts the elements in equal bins from `min` to `max` or, if those are equal, from least to greatest."""
    def hsplit(self, indices_or_sections: builtins.int | Sequence[builtins.int]) -> tuple[Tensor, ...]:
        """`tensor_split` along axis 1. A number of pieces must divide it."""
    def hypot(self, other: Tensor | builtins.float) -> Tensor:
        """The root of the sum of both squares, which do not overflow on the way."""
    def imag(self) -> Tensor:
        """The imaginary parts, which for a real tensor are 0."""
    def index_add(self, *args: Any, **kwargs: Any) -> Tensor:
        """`mint.index_add`, or `ops.index_add` on a copy."""
    def index_add_(self, dim: builtins.int = ..., index: Tensor = ..., source: Tensor = ..., *, alpha: Tensor | builtins.float = 1, axis: builtins.int = ...) -> Tensor:
        """`index_add`, in place."""
    def index_copy_(self, dim: builtins.int = ..., index: Tensor = ..., tensor: Tensor = ..., *, axis: builtins.int = ...) -> Tensor:
        """Writes the slices of `tensor` to those at `index`."""
    def index_fill(self, axis: builtins.int = ..., index: Tensor | Sequence[builtins.int] = ..., value: Tensor | builtins.float = ..., *, dim: builtins.int = ...) -> Tensor:
        """A copy with `value` in some slices along `axis`."""
    def index_fill_(self, axis: builtins.int = ..., index: Tensor | Sequence[builtins.int] = ..., value: Tensor | builtins.float = ..., *, dim: builtins.int = ...) -> Tensor:
        """`index_fill`, in place."""
    def index_put(self, indices: Sequence[Tensor], values: Tensor | builtins.float, accumulate: builtins.bool = False) -> Tensor:
        """A copy with `values` in, or added to, the places that the index tensors name."""
    def index_put_(self, indices: Sequence[Tensor], values: Tensor | builtins.float, accumulate: builtins.bool = False) -> Tensor:
        """`index_put`, in place."""
    def index_select(self, axis: builtins.int = ..., index: Tensor | Sequence[builtins.int] = ..., *, dim: builtins.int = ...) -> Tensor:
        """The slices along `axis` at a vector of indices."""
    def inner(self, other: Tensor) -> Tensor:
        """Sums products over the last axes of both."""
    def int(self) -> Tensor:
        """The elements as int32."""
    def inv(self) -> Tensor:
        """One over each element."""
    def inverse(self) -> Tensor:
        """The inverse of a matrix. A singular one is an error."""
    def invert(self) -> Tensor:
        """Flips each bit."""
    def is_complex(self) -> builtins.bool:
        """Whether `input` is a complex tensor."""
    def is_contiguous(self) -> builtins.bool:
        """Always true."""
    def is_floating_point(self) -> builtins.bool:
        """Whether the elements are real floats."""
    def isclose(self, other: Tensor | builtins.float, rtol: builtins.float = 1e-05, atol: builtins.float = 1e-08, equal_nan: builtins.bool = False) -> Tensor:
        """Where the operands are equal, or differ by at most `atol + rtol * abs(other)`."""
    def isfinite(self) -> Tensor:
        """Which elements are neither NaN nor infinite."""
    def isinf(self) -> Tensor:
        """Which elements are infinite."""
    def isnan(self) -> Tensor:
        """Which elements are NaN."""
    def isneginf(self) -> Tensor:
        """Which elements are minus infinity."""
    def isposinf(self) -> Tensor:
        """Which elements are plus infinity."""
    def ldexp(self, other: Tensor | builtins.float) -> Tensor:
        """The first operand times 2 to the power of the second."""
    def le(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at most the second."""
    def lerp(self, end: Tensor | builtins.float, weight: Tensor | builtins.float) -> Tensor:
        """The points that lie the share `weight` of the way from `input` to `end`."""
    def lerp_(self, end: Tensor | builtins.float, weight: Tensor | builtins.float) -> Tensor:
        """`lerp`, in place."""
    def less(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is less than the second."""
    def less_equal(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is at most the second."""
    def lgamma(self) -> Tensor:
        """The logarithm of the gamma function's absolute value."""
    def log(self) -> Tensor:
        """The natural logarithm."""
    def log10(self) -> Tensor:
        """The logarithm to base 10."""
    def log1p(self) -> Tensor:
        """The logarithm of 1 more than each element, exact near 0 too."""
    def log2(self) -> Tensor:
        """The logarithm to base 2."""
    def log_(self) -> Tensor:
        """`log`, in place."""
    def logaddexp(self, other: Tensor | builtins.float) -> Tensor:
        """The logarithm of the sum of both exponentials, without overflow."""
    def logaddexp2(self, other: Tensor | builtins.float) -> Tensor:
        """`logaddexp` to base 2."""
    def logical_and(self, other: Tensor | builtins.float) -> Tensor:
        """Where both operands are true, or not 0."""
    def logical_not(self) -> Tensor:
        """Which elements are false, or 0."""
    def logical_or(self, other: Tensor | builtins.float) -> Tensor:
        """Where either operand is true, or not 0."""
    def logical_xor(self, other: Tensor | builtins.float) -> Tensor:
        """Where just one operand is true, or not 0."""
    def logit(self, eps: builtins.float | None = None) -> Tensor:
        """The inverse of `sigmoid`. With `eps`, the input is first held that far from 0 and 1."""
    def logsumexp(self, dim: builtins.int | Sequence[builtins.int] = ..., keepdim: builtins.bool = False, *, axis: builtins.int | Sequence[builtins.int] = ..., keep_dims: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """The logarithms of the sums of exponentials along axes, without overflow."""
    def long(self) -> Tensor:
        """The elements as int64."""
    def lt(self, other: Tensor | builtins.float) -> Tensor:
        """Where the first operand is less than the second."""
    def masked_fill(self, mask: Tensor, value: Tensor | builtins.float) -> Tensor:
        """The tensor with `value` wherever `mask` is true."""
    def masked_fill_(self, mask: Tensor, value: Tensor | builtins.float) -> Tensor:
        """`masked_fill`, in place."""
    def masked_scatter(self, mask: Tensor, source: Tensor) -> Tensor:
        """A copy with the elements of `source`, in order, where `mask` is true."""
    def masked_scatter_(self, mask: Tensor, source: Tensor) -> Tensor:
        """`masked_scatter`, in place."""
    def masked_select(self, mask: Tensor) -> Tensor:
        """A vector of the elements where `mask` is true."""
    def matmul(self, other: Tensor) -> Tensor:
        """The product of matrices or vectors. Axes before the last two are broadcast."""
    def matrix_power(self, n: builtins.int) -> Tensor:
        """Square matrices to a power that is not negative."""
    def max(self, *args: Any, **kwargs: Any) -> Tensor | Any:
        """`amax`. An axis given by position or as `dim` brings positions too, unless a keyword is NumPy's."""
    def maximum(self, other: Tensor | builtins.float) -> Tensor:
        """The greater of each pair. NaN wins."""
    def mean(self, axis: builtins.int | Sequence[builtins.int] | None = None, keep_dims: builtins.bool = False, *, dtype: DTypeLike | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """The means along axes, or of all."""
    def median(self, axis: builtins.int = -1, keepdims: builtins.bool = False, *, dim: builtins.int = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> tuple[Tensor, Tensor]:
        """The middle elements along an axis, or the lower of two, and their positions."""
    def min(self, *args: Any, **kwargs: Any) -> Tensor | Any:
        """`amin`. An axis given by position or as `dim` brings positions too, unless a keyword is NumPy's."""
    def minimum(self, other: Tensor | builtins.float) -> Tensor:
        """The lesser of each pair. NaN wins."""
    def mm(self, mat2: Tensor) -> Tensor:
        """The product of two matrices."""
    def moveaxis(self, source: builtins.int | Sequence[builtins.int], destination: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view with some axes in new places, and the others in their old order."""
    def movedim(self, source: builtins.int | Sequence[builtins.int], destination: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view with some axes in new places, and the others in their old order."""
    def msort(self) -> Tensor:
        """The elements in order along axis 0."""
    def mul(self, other: Tensor | builtins.float) -> Tensor:
        """The products, element by element."""
    def mul_(self, other: Tensor | builtins.float) -> Tensor:
        """`mul`, in place."""
    def multinomial(self, num_samples: builtins.int, replacement: builtins.bool = True, seed: builtins.int | None = None) -> Tensor:
        """For each row of weights, int32 positions drawn in proportion to them."""
    def multiply(self, other: Tensor | builtins.float) -> Tensor:
        """The products, element by element."""
    def nan_to_num(self, nan: builtins.float | None = None, posinf: builtins.float | None = None, neginf: builtins.float | None = None) -> Tensor:
        """Replaces NaN and the infinities: by default with 0, and with the greatest and least finite numbers."""
    def nanmean(self, axis: builtins.int | Sequence[builtins.int] | None = None, keepdims: builtins.bool = False, *, dtype: DTypeLike | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The means along axes, of the elements that are not NaN."""
    def nansum(self, axis: builtins.int | Sequence[builtins.int] | None = None, keepdims: builtins.bool = False, *, dtype: DTypeLike | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The sums along axes, in which NaN counts as 0."""
    def narrow(self, axis: builtins.int = ..., start: builtins.int | Tensor = ..., length: builtins.int | Tensor = ..., *, dim: builtins.int = ...) -> Tensor:
        """A view of `length` slices from `start` on. Its length is fixed even if only the run can tell the start."""
    def ndimension(self) -> builtins.int:
        """The number of axes."""
    def ne(self, other: Tensor | builtins.float) -> Tensor:
        """Which elements differ."""
    def neg(self) -> Tensor:
        """The negated elements."""
    def neg_(self) -> Tensor:
        """`neg`, in place."""
    def negative(self) -> Tensor:
        """The negated elements."""
    def nelement(self) -> builtins.int:
        """The number of elements."""
    def new_full(self, size: builtins.int | Sequence[builtins.int], fill_value: Tensor | builtins.float, *, dtype: DTypeLike | None = None) -> Tensor:
        """One value throughout, by default in this tensor's type."""
    def new_ones(self, size: builtins.int | Sequence[builtins.int], dtype: DTypeLike | None = None) -> Tensor:
        """Ones, by default in this tensor's type."""
    def new_zeros(self, size: builtins.int | Sequence[builtins.int], dtype: DTypeLike | None = None) -> Tensor:
        """Zeros, by default in this tensor's type."""
    def nonzero(self, *, as_tuple: builtins.bool = False) -> Tensor | Any:
        """`argwhere` or, with `as_tuple`, its columns."""
    def norm(self, ord: builtins.float | str | None = None, dim: builtins.int | Sequence[builtins.int] | None = None, keepdim: builtins.bool = False, *, dtype: DTypeLike | None = None, axis: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """`vector_norm` or, with an `ord` and two axes, `matrix_norm`."""
    def normal_(self, mean: builtins.float = 0, std: builtins.float = 1, *, generator: Generator | None = None) -> Tensor:
        """Draws every element anew, from a normal distribution."""
    def not_equal(self, other: Tensor | builtins.float) -> Tensor:
        """Which elements differ."""
    def numel(self) -> builtins.int:
        """The number of elements."""
    def outer(self, vec2: Tensor) -> Tensor:
        """The matrix of all products of the elements of two vectors."""
    def permute(self, *dims: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view with the axes in another order."""
    def positive(self) -> Tensor:
        """The elements as they are."""
    def pow(self, exponent: Tensor | builtins.float) -> Tensor:
        """The powers. That of an integer to a negative exponent is rounded toward zero."""
    def pow_(self, exponent: Tensor | builtins.float) -> Tensor:
        """`pow`, in place."""
    def prod(self, axis: builtins.int | Sequence[builtins.int] | None = None, keep_dims: builtins.bool = False, dtype: DTypeLike | None = None, *, dim: builtins.int | Sequence[builtins.int] | None = ..., keepdim: builtins.bool = ..., keepdims: builtins.bool = ...) -> Tensor:
        """The products along axes. By default, bools and integers are multiplied as int64."""
    def ptp(self, axis: builtins.int | Sequence[builtins.int] | None = None, keepdims: builtins.bool = False, *, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The greatest less the least, along axes."""
    def quantile(self, q: Tensor | builtins.float, axis: builtins.int | None = None, keepdims: builtins.bool = False, *, dim: builtins.int | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The values below which the shares `q` of the elements lie, interpolated linearly."""
    def rad2deg(self) -> Tensor:
        """Degrees for radians."""
    def random_categorical(self, num_sample: builtins.int, seed: builtins.int = 0, dtype: DTypeLike = ...) -> Tensor:
        """For each row of logits, positions drawn by its softmax, with replacement."""
    def ravel(self) -> Tensor:
        """A view of all elements as one vector."""
    def real(self) -> Tensor:
        """The real parts."""
    def reciprocal(self) -> Tensor:
        """One over each element."""
    def reciprocal_(self) -> Tensor:
        """`reciprocal`, in place."""
    def remainder(self, other: Tensor | builtins.float) -> Tensor:
        """The remainders, with the sign of the divisor."""
    def remainder_(self, other: Tensor | builtins.float) -> Tensor:
        """`remainder`, in place."""
    def renorm(self, p: builtins.float, axis: builtins.int = ..., maxnorm: builtins.float = ..., *, dim: builtins.int = ...) -> Tensor:
        """Scales down each slice along `axis` whose `p`-norm exceeds `maxnorm`."""
    def repeat(self, *repeats: Any, axis: builtins.int | None = None, dim: builtins.int | None = ...) -> Tensor:
        """`tile` or, with `axis`, `repeat_interleave`."""
    def repeat_interleave(self, repeats: builtins.int | Tensor | Sequence[builtins.int], dim: builtins.int | None = None, *, output_size: builtins.int | None = None, axis: builtins.int | None = ...) -> Tensor:
        """Repeats each slice along `dim` in place, or each element of the flattened tensor."""
    def reshape(self, *shape: builtins.int | Sequence[builtins.int]) -> Tensor:
        """A view of the elements in another shape. One size may be -1, for whatever is left."""
    def reshape_as(self, other: Tensor) -> Tensor:
        """A view in the shape of `other`."""
    def reverse(self, axis: builtins.int | Sequence[builtins.int] = ..., *, dim: builtins.int | Sequence[builtins.int] = ...) -> Tensor:
        """Reverses the order along some axes."""
    def reverse_sequence(self, seq_lengths: Tensor, seq_dim: builtins.int, batch_dim: builtins.int = 0) -> Tensor:
        """Reverses the first `seq_lengths[i]` steps of each sequence `i`."""
    def roll(self, shifts: builtins.int | Sequence[builtins.int], dims: builtins.int | Sequence[builtins.int] | None = None) -> Tensor:
        """Moves elements along axes, and round from the end to the start. Without `dims`, as if the tensor were flat."""
    def rot90(self, k: builtins.int, dims: Sequence[builtins.int]) -> Tensor:
        """Turns the tensor by `k` right angles, from the first axis of `dims` toward the second."""
    def round(self, decimals: builtins.int = 0) -> Tensor:
        """Rounds to `decimals` places. Ties go to even."""
    def round_(self, decimals: builtins.int = 0) -> Tensor:
        """`round`, in place."""
    def rsqrt(self) -> Tensor:
        """One over the square root."""
    def scatter(self, dim: builtins.int = ..., index: Tensor = ..., src: Any = None, *, value: Any = None, reduce: str = 'none', axis: builtins.int = ...) -> Tensor:
        """A copy with the tensor `src` or the number `value` in the places that `gather` would read."""
    def scatter_(self, dim: builtins.int = ..., index: Tensor = ..., src: Any = None, *, value: Any = None, reduce: str = 'none', axis: builtins.int = ...) -> Tensor:
        """`scatter`, in place."""
    def scatter_add(self, *args: Any, **kwargs: Any) -> Tensor:
        """`mint.scatter_add`, or `ops.tensor_scatter_add`."""
    def scatter_add_(self, dim: builtins.int = ..., index: Tensor = ..., src: Tensor = ..., *, axis: builtins.int = ...) -> Tensor:
        """`scatter_add`, in place."""
    def scatter_max(self, indices: Tensor, updates: Tensor) -> Tensor:
        """A copy in which `updates` are lower bounds on what `gather_nd` would read."""
    def scatter_min(self, indices: Tensor, updates: Tensor) -> Tensor:
        """A copy in which `updates` are upper bounds on what `gather_nd` would read."""
    def scatter_mul(self, indices: Tensor, updates: Tensor) -> Tensor:
        """A copy in which `updates` multiply what `gather_nd` would read."""
    def scatter_sub(self, indices: Tensor, updates: Tensor) -> Tensor:
        """A copy in which `updates` are taken from what `gather_nd` would read."""
    def searchsorted(self, v: Tensor | builtins.float, side: str = 'left', sorter: Tensor | None = None) -> Tensor:
        """Where each of `v` would go into this sorted tensor, on that `side` of its equals."""
    def select(self, *args: Any, **kwargs: Any) -> Tensor:
        """`mint.select` if an axis comes first, and else `where`."""
    def select_scatter(self, src: Tensor, axis: builtins.int = ..., index: builtins.int = ..., *, dim: builtins.int = ...) -> Tensor:
        """A copy with `src` as one slice along `axis`."""
    def sgn(self) -> Tensor:
        """-1, 0 or 1, by the sign of each element."""
    def short(self) -> Tensor:
        """The elements as int16."""
    def sigmoid(self) -> Tensor:
        """`1 / (1 + exp(-x))`."""
    def sigmoid_(self) -> Tensor:
        """`sigmoid`, in place."""
    def sign(self) -> Tensor:
        """-1, 0 or 1, by the sign of each element."""
    def sign_(self) -> Tensor:
        """`sign`, in place."""
    def signbit(self) -> Tensor:
        """Which elements are negative. -0.0 is."""
    def sin(self) -> Tensor:
        """The sine of radians."""
    def sinc(self) -> Tensor:
        """`sin(πx) / (πx)`, which is 1 at 0."""
    def sinh(self) -> Tensor:
        """The hyperbolic sine."""
    def slice_scatter(self, src: Tensor, axis: builtins.int = 0, start: builtins.int | None = None, end: builtins.int | None = None, step: builtins.int = 1, *, dim: builtins.int = ...) -> Tensor:
        """A copy with `src` in the places `start:end:step` along `axis`."""
    def softmax(self, axis: builtins.int = -1, *, dtype: DTypeLike | None = None, dim: builtins.int = ...) -> Tensor:
        """Probabilities along an axis, in proportion to the exponentials. Half floats are summed in float32."""
    def sort(self, axis: builtins.int = -1, descending: builtins.bool = False, stable: builtins.bool = False, *, dim: builtins.int = ...) -> tuple[Tensor, Tensor]:
        """The elements in order along an axis, and their positions. The sort is stable either way."""
    def split(self, split_size_or_sections: builtins.int | Sequence[builtins.int] = ..., axis: builtins.int = 0, *, dim: builtins.int = ..., split_size: builtins.int | Sequence[builtins.int] = ...) -> tuple[Tensor, ...]:
        """Views of one length, of which the last may be shorter, or of the lengths listed."""
    def sqrt(self) -> Tensor:
        """The square roots."""
    def sqrt_(self) -> Tensor:
        """`sqrt`, in place."""
    def square(self) -> Tensor:
        """Each element times itself."""
    def squeeze(self, *axes: builtins.int | Sequence[builtins.int], axis: builtins.int | Sequence[builtins.int] | None = None, dim: builtins.int | Sequence[builtins.int] | None = ...) -> Tensor:
        """A view without the axes of length 1, or without those of them that are named."""
    def std(self, axis: builtins.int | Sequence[builtins.int] | None = None, ddof: builtins.int = 0, keepdims: builtins.bool = False, *, correction: builtins.int | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The roots of `var`."""
    def sub(self, other: Tensor | builtins.float, *, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`input - alpha * other`."""
    def sub_(self, other: Tensor | builtins.float, *, alpha: Tensor | builtins.float = 1) -> Tensor:
        """`sub`, in place."""
    def subtract(self, other: Tensor | builtins.float, *, alpha: Tensor | builtins.float = 1) -> Tensor:
        """The first operand less `alpha` times the second."""
    def sum(self, axis: builtins.int | Sequence[builtins.int] | None = None, dtype: DTypeLike | builtins.bool | None = None, keepdims: builtins.bool = False, initial: Tensor | builtins.float | None = None, *, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The sums along axes, or of all. The second argument may also be `keepdims`."""
    def swapaxes(self, axis0: builtins.int, axis1: builtins.int) -> Tensor:
        """A view in which two axes have changed places."""
    def swapdims(self, dim0: builtins.int, dim1: builtins.int) -> Tensor:
        """A view in which two axes have changed places."""
    def t(self) -> Tensor:
        """A view of a matrix, transposed. A vector or a scalar stays as it is."""
    def take(self, indices: Tensor | Sequence[builtins.int], axis: builtins.int | None = None, mode: str = 'clip', *, dim: builtins.int | None = ...) -> Tensor:
        """The slices at some indices, which `mode` says to "clip" or "wrap" into range, or to "raise" about."""
    def tan(self) -> Tensor:
        """The tangent of radians."""
    def tanh(self) -> Tensor:
        """The hyperbolic tangent."""
    def tanh_(self) -> Tensor:
        """`tanh`, in place."""
    def tensor_split(self, indices_or_sections: builtins.int | Sequence[builtins.int], axis: builtins.int = 0, *, dim: builtins.int = ...) -> tuple[Tensor, ...]:
        """So many pieces, as even as can be, or those between the indices listed."""
    def tile(self, *reps: builtins.int | Sequence[builtins.int], dims: builtins.int | Sequence[builtins.int] | None = None) -> Tensor:
        """The whole tensor, repeated so often along each axis."""
    def to(self, *targets: Any, dtype: DTypeLike | None = None, device: str | None = None, **hints: builtins.bool) -> Tensor:
        """Takes an element type, a tensor that has one, or the device "CPU". Without a change, it returns this tensor."""
    def to_coo(self) -> COOTensor:
        """The entries of a matrix that are not 0, with their coordinates."""
    def to_csr(self) -> CSRTensor:
        """The entries of a matrix that are not 0, row by row."""
    def top_k(self, k: builtins.int, sorted: builtins.bool = True) -> tuple[Tensor, Tensor]:
        """`topk` along the last axis."""
    def topk(self, k: builtins.int, dim: builtins.int | None = None, largest: builtins.bool = True, sorted: builtins.bool = True, *, axis: builtins.int | None = ...) -> tuple[Tensor, Tensor]:
        """The `k` greatest or least along `dim` or the last axis, always sorted, and their int32 positions."""
    def trace(self, offset: builtins.int = 0, axis1: builtins.int = 0, axis2: builtins.int = 1, dtype: DTypeLike | None = None) -> Tensor:
        """The sums along a diagonal of two axes."""
    def transpose(self, *axes: Any, dim0: builtins.int | None = None, dim1: builtins.int | None = None) -> Tensor:
        """A view with two axes swapped, with all in the order listed, or without arguments reversed."""
    def tril(self, diagonal: builtins.int = 0) -> Tensor:
        """Matrices with zeros above a diagonal."""
    def tril_(self, diagonal: builtins.int = 0) -> Tensor:
        """`tril`, in place."""
    def triu(self, diagonal: builtins.int = 0) -> Tensor:
        """Matrices with zeros below a diagonal."""
    def triu_(self, diagonal: builtins.int = 0) -> Tensor:
        """`triu`, in place."""
    def true_divide(self, divisor: Tensor | builtins.float) -> Tensor:
        """`div`, without rounding."""
    def trunc(self) -> Tensor:
        """Rounds toward zero."""
    def type(self, dtype: DTypeLike | None = None) -> Tensor | Any:
        """`astype` or, without an argument, the name of the element type."""
    def type_as(self, other: Tensor) -> Tensor:
        """A copy in the element type of `other`."""
    def unbind(self, dim: builtins.int = 0, *, axis: builtins.int = ...) -> tuple[Tensor, ...]:
        """The slices along an axis, without that axis."""
    def unflatten(self, dim: builtins.int = ..., sizes: Sequence[builtins.int] = ..., *, axis: builtins.int = ...) -> Tensor:
        """A view with one axis split into several."""
    def unfold(self, kernel_size: builtins.int | Sequence[builtins.int], dilation: builtins.int | Sequence[builtins.int] = 1, padding: builtins.int | Sequence[builtins.int] = 0, stride: builtins.int | Sequence[builtins.int] = 1) -> Tensor:
        """The windows of images, as columns:

        [batch, channels, height, width] -> [batch, channels * cells of a window, places]"""
    def uniform_(self, from_: builtins.float = 0, to: builtins.float = 1, *, generator: Generator | None = None) -> Tensor:
        """Draws every element anew, evenly within a range."""
    def unique(self, sorted: builtins.bool = True, return_inverse: builtins.bool = False, return_counts: builtins.bool = False, dim: None = None, *, axis: None = ...) -> Tensor | Any:
        """The distinct elements, always sorted; if asked, also which of them each element is, and their counts."""
    def unique_consecutive(self, return_inverse: builtins.bool = False, return_counts: builtins.bool = False, dim: None = None, *, axis: None = ...) -> Tensor | Any:
        """One element of each run of equal ones; if asked, also the run of each element, and the lengths of the runs."""
    def unsorted_segment_max(self, segment_ids: Tensor, num_segments: builtins.int | Tensor) -> Tensor:
        """As `unsorted_segment_sum`, for the greatest elements."""
    def unsorted_segment_min(self, segment_ids: Tensor, num_segments: builtins.int | Tensor) -> Tensor:
        """As `unsorted_segment_sum`, for the least elements."""
    def unsorted_segment_prod(self, segment_ids: Tensor, num_segments: builtins.int | Tensor) -> Tensor:
        """As `unsorted_segment_sum`, for products."""
    def unsqueeze(self, dim: builtins.int = ..., *, axis: builtins.int = ...) -> Tensor:
        """A view with a new axis of length 1."""
    def var(self, axis: builtins.int | Sequence[builtins.int] | None = None, ddof: builtins.int = 0, keepdims: builtins.bool = False, *, correction: builtins.int | None = None, dim: builtins.int | Sequence[builtins.int] | None = ..., keep_dims: builtins.bool = ..., keepdim: builtins.bool = ...) -> Tensor:
        """The variances along axes. Their sums are divided by `ddof` less than the count."""
    def view(self, *shape: builtins.int | Sequence[builtins.int]) -> Tensor:
        """The same as `reshape`."""
    def view_as(self, other: Tensor) -> Tensor:
        """A view in the shape of `other`."""
    def vsplit(self, indices_or_sections: builtins.int | Sequence[builtins.int]) -> tuple[Tensor, ...]:
        """`tensor_split` along axis 0. A number of pieces must divide it."""
    def where(self, condition: Tensor, y: Tensor | builtins.float) -> Tensor:
        """This tensor where the condition holds, and `y` elsewhere."""
    def xdivy(self, y: Tensor | builtins.float) -> Tensor:
        """`x / y`, which is 0 where `x` is."""
    def xlogy(self, other: Tensor | builtins.float) -> Tensor:
        """`input * log(other)`, which is 0 where `input` is."""
    def zero_(self) -> Tensor:
        """Sets every element to 0."""
