"""Derivatives of the elementwise primitives. Where the result says enough, the argument need not be kept."""

import math
from collections.abc import Callable

from mindcc.ir import ops
from mindcc.ir.autodiff.rules import in_working_type, vjp
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas.arithmetic import power, sign
from mindcc.ir.value import Value

_ERF_SLOPE = 2 / math.sqrt(math.pi)

_UNARY: dict[ops.Elementwise, Callable[[Value, Value, Value], Value]] = {
    ops.absolute: lambda grad, out, x: grad * sign(x),
    ops.sqrt: lambda grad, out, x: grad * 0.5 / out,
    ops.exp: lambda grad, out, x: grad * out,
    ops.expm1: lambda grad, out, x: grad * ops.exp(x),
    ops.log: lambda grad, out, x: grad / x,
    ops.log1p: lambda grad, out, x: grad / (x + 1),
    ops.sigmoid: lambda grad, out, x: grad * out * (1 - out),
    ops.erf: lambda grad, out, x: grad * _ERF_SLOPE * ops.exp(-x * x),
    ops.erfc: lambda grad, out, x: grad * -_ERF_SLOPE * ops.exp(-x * x),
    ops.sin: lambda grad, out, x: grad * ops.cos(x),
    ops.cos: lambda grad, out, x: -grad * ops.sin(x),
    ops.tan: lambda grad, out, x: grad * (out * out + 1),
    ops.asin: lambda grad, out, x: grad / ops.sqrt((1 - x) * (1 + x)),
    ops.acos: lambda grad, out, x: -grad / ops.sqrt((1 - x) * (1 + x)),
    ops.atan: lambda grad, out, x: grad / (x * x + 1),
    ops.sinh: lambda grad, out, x: grad * ops.cosh(x),
    ops.cosh: lambda grad, out, x: grad * ops.sinh(x),
    ops.tanh: lambda grad, out, x: grad * (1 - out * out),
    ops.asinh: lambda grad, out, x: grad / ops.cosh(out),
    ops.acosh: lambda grad, out, x: grad / ops.sinh(out),
    ops.atanh: lambda grad, out, x: grad / ((1 - x) * (1 + x)),
}
for _op, _rule in _UNARY.items():
    vjp(_op)(in_working_type(_rule))


@vjp(ops.add, by=0)
@vjp(ops.add, by=1)
@vjp(ops.subtract, by=0)
@vjp(ops.fmod, by=0)
def _pass_on(grad: Value, out: Value, *args: Value) -> Value:
    return grad


@vjp(ops.negative)
@vjp(ops.subtract, by=1)
def _negate(grad: Value, out: Value, *args: Value) -> Value:
    return -grad


@vjp(ops.cast)
def _(grad: Value, out: Value, x: Value, *, dtype: DType) -> Value:
    return ops.cast(grad, x.dtype)


@vjp(ops.multiply, by=0)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return grad * b


@vjp(ops.multiply, by=1)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return grad * a


@vjp(ops.divide, by=0)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return grad / b


@vjp(ops.divide, by=1)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return -(grad / b) * out


@vjp(ops.fmod, by=1)
def _(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return -grad * ops.rint((a - out) / b)


@vjp(ops.power, by=0)
@in_working_type
def _(grad: Value, out: Value, base: Value, exponent: Value) -> Value:
    # The slope of x ** 0 is 0 even at 0, where x ** -1 is infinite.
    return grad * exponent * power(base, ops.where(ops.equal(exponent, 0), 0, exponent - 1))


@vjp(ops.power, by=1)
@in_working_type
def _(grad: Value, out: Value, base: Value, exponent: Value) -> Value:
    return grad * out * ops.log(ops.where(base > 0, base, 1))


@vjp(ops.atan2, by=0)
@in_working_type
def _(grad: Value, out: Value, y: Value, x: Value) -> Value:
    return grad * x / (x * x + y * y)


@vjp(ops.atan2, by=1)
@in_working_type
def _(grad: Value, out: Value, y: Value, x: Value) -> Value:
    return -grad * y / (x * x + y * y)


@vjp(ops.maximum, by=0)
@vjp(ops.minimum, by=1)
def _if_first_is_greater(grad: Value, out: Value, a: Value, b: Value) -> Value:
    """Equal operands get half each."""
    return ops.where(a < b, 0, ops.where(ops.equal(a, b), grad * 0.5, grad))


@vjp(ops.maximum, by=1)
@vjp(ops.minimum, by=0)
def _if_second_is_greater(grad: Value, out: Value, a: Value, b: Value) -> Value:
    return _if_first_is_greater(grad, out, b, a)


@vjp(ops.where, by=1)
def _(grad: Value, out: Value, condition: Value, *choices: Value) -> Value:
    return ops.where(condition, grad, 0)


@vjp(ops.where, by=2)
def _(grad: Value, out: Value, condition: Value, *choices: Value) -> Value:
    return ops.where(condition, 0, grad)
