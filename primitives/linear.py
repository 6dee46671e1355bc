"""Matrix products."""

from mindcc.ir import ops
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas.arithmetic import scaled, uniform_value
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.einsum import einsum
from mindcc.ir.formulas.normalization import affine, per_channel
from mindcc.ir.formulas.rearranging import length_of, roll
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Common, Format, Operand, Tensors, Wide, is_channels_last
from mindcc.primitives.promotion import common_type, in_type
from mindcc.primitives.table import translates

_FIRST_OF_THREE = -65530  # what MindSpore writes for no `dim`


@translates("MatMul", "BatchMatMul")
def matmul(a: Common, b: Common, transpose_a: bool = False, transpose_b: bool = False) -> Value:
    return (ops.swap_axes(a, -1, -2) if transpose_a else a) @ (ops.swap_axes(b, -1, -2) if transpose_b else b)


@translates("MatMulExt", "BatchMatMulExt", "Mm", "Mv", "Dot")
def matrix_product(a: Common, b: Common) -> Value:
    return a @ b


@translates("Dense")
def dense(x: Wide, weight: Wide, bias: Wide | None = None) -> Value:
    check_rank("The weight of Dense", weight, 1, 2)
    return affine(x @ ops.swap_axes(weight, 0, -1), None, bias)


@translates("BiasAdd")
def bias_add(x: Wide, bias: Wide, data_format: Format = "nchw") -> Value:
    return x + per_channel(bias, x, -1 if is_channels_last(data_format) else 1)


@translates("Outer", "Ger")
def outer(a: Common, b: Common) -> Value:
    check_rank("The first factor of an outer product", a, 1)
    check_rank("The second factor of an outer product", b, 1)
    return ops.expand_dims(a, 1) * b


@translates("Addmm", "Addmv", "Baddbmm", "InplaceAddmm")
def add_product(x: Wide, a: Wide, b: Wide, beta: Operand = 1, alpha: Operand = 1) -> Value:
    """`beta * x + alpha * (a @ b)`. When `beta` is 0, not even a NaN in `x` counts."""
    return _weighted_sum(x, a @ b, beta, alpha)


@translates("Addbmm")
def add_products(x: Wide, a: Wide, b: Wide, beta: Operand = 1, alpha: Operand = 1) -> Value:
    return _weighted_sum(x, ops.sum(a @ b, 0), beta, alpha)


def _weighted_sum(x: Value, product: Value, beta: Operand, alpha: Operand) -> Value:
    weight, product = in_type(beta, x.dtype), scaled(product, in_type(alpha, x.dtype))
    return product if uniform_value(weight) == 0 else product + scaled(x, weight)


@translates("Einsum")
def einstein_sum(operands: Tensors, *, equation: str) -> Value:
    dtype = common_type(operands)
    return ops.cast(einsum(equation, [ops.widen(ops.cast(x, dtype)) for x in operands]), dtype)


@translates("EinsumExt")
def einsum_ext(equation: str, operands: Tensors) -> Value:
    return einstein_sum(operands, equation=equation)


@translates("Cross")
def cross(a: Wide, b: Wide, dim: int = _FIRST_OF_THREE) -> Value:
    """By default, the axis is the first of length 3."""
    check_shape("The second factor of a cross product", b, a.shape)
    axis = a.shape.index(3) if dim == _FIRST_OF_THREE and 3 in a.shape else dim
    if length_of(a, axis) != 3:
        raise ShapeError(f"A cross product needs an axis of length 3, which axis {axis} of {a.type} is not.")
    return roll(a, axis, 2) * roll(b, axis, 1) - roll(a, axis, 1) * roll(b, axis, 2)
