"""Shapes and host numbers. These are worked out on import, unless they depend on the data."""

import operator
from collections.abc import Callable

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import arithmetic
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.formulas.rearranging import length_of, unstack
from mindcc.ir.known_sizes import is_manageable
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand, to_host, to_value
from mindcc.primitives.promotion import common_type, in_type
from mindcc.primitives.table import translates


@translates("Shape")
def shape(x: Value) -> Shape:
    return x.shape


@translates("TensorShape", "DynamicShape")
def shape_as_tensor(x: Value) -> Value:
    return to_value(x.shape)


@translates("Size")
def element_count(x: Value) -> Dim:
    return x.size


@translates("array_len")
def first_length(x: Value) -> Dim:
    return length_of(x, 0)


@translates("Rank")
def rank(x: Value) -> int:
    return x.rank


@translates("ScalarToTensor")
def scalar_to_tensor(x: Operand, dtype: DType | None = None) -> Value:
    return to_value(x) if dtype is None else in_type(x, dtype)


@translates("TupleToTensor", "ListToTensor", "TupleToArray")
def tuple_to_tensor(x: Value, dtype: DType | None = None) -> Value:
    return x if dtype is None else ops.cast(x, dtype)


@translates("TensorToScalar")
def tensor_to_scalar(x: Value) -> Operand:
    return to_host(x)


@translates("TensorToTuple", "TensorToList")
def tensor_to_tuple(x: Value) -> tuple[Operand, ...]:
    check_rank("A tensor that becomes a tuple", x, 0, 1)
    return tuple(map(to_host, unstack(ops.with_rank(x, 1), 0)))


@translates("ScalarCast")
def scalar_cast(x: Operand, dtype: DType) -> Operand:
    return to_host(in_type(x, dtype))


def compute(function: Callable[..., Value], *operands: Operand) -> Operand:
    """Goes by way of tensors, so that a number has the same outcome whether it is known now or only at run time."""
    dtype = common_type(operands)
    if not any(isinstance(operand, Value) for operand in operands):
        dtype = dtypes.float64 if dtype in dtypes.FLOATS else dtypes.int64
    return to_host(function(*(in_type(operand, dtype) for operand in operands)))


def _unary(function: Callable[[Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Operand) -> Operand:
        return compute(function, x)


def _binary(function: Callable[[Value, Value], Value], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Operand, y: Operand) -> Operand:
        return compute(function, x, y)


def _division(function: Callable[[Value, Value], Value], of_sizes: Callable[[Dim, Dim], Dim], *op_types: str) -> None:
    @translates(*op_types)
    def _(x: Operand, y: Operand) -> Operand:
        # Sizes round down by themselves, even where their bounds do not tell the sign of the dividend.
        if (
            isinstance(x, Dim)
            and isinstance(y, Dim)
            and dims.bounds(y)[0] > 0
            and is_manageable(size := of_sizes(x, y))
        ):
            return size
        return compute(function, x, y)


def _as_float(x: Value) -> Value:
    return x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.float64)


_unary(lambda x: x, "ScalarUadd")
_unary(operator.neg, "ScalarUsub")
_unary(lambda x: ops.log(_as_float(x)), "ScalarLog")
_unary(lambda x: ops.not_equal(x, 0), "ScalarBool")
_unary(lambda x: ops.equal(x, 0), "BoolNot", "bool_not")
_binary(operator.add, "ScalarAdd")
_binary(operator.sub, "ScalarSub")
_binary(operator.mul, "ScalarMul")
_binary(lambda x, y: _as_float(x) / _as_float(y), "ScalarDiv")
_division(arithmetic.floor_divide, operator.floordiv, "ScalarFloorDiv", "ScalarFloordiv")
_division(arithmetic.remainder, operator.mod, "ScalarMod")
_binary(arithmetic.power, "ScalarPow")
_binary(ops.maximum, "ScalarMax")
_binary(ops.minimum, "ScalarMin")
_binary(ops.equal, "ScalarEq", "scalar_eq")
_binary(operator.lt, "ScalarLt", "scalar_lt")
_binary(operator.le, "ScalarLe", "scalar_le")
_binary(operator.gt, "ScalarGt", "scalar_gt")
_binary(operator.ge, "ScalarGe", "scalar_ge")
