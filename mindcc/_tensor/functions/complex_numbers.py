"""What operations do with complex operands. Each rule gets the operation itself, to use on the real parts."""

import builtins
import inspect
from collections.abc import Callable
from typing import Any

from mindcc._tensor import dtype as types
from mindcc._tensor import trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.complex import ADVICE, ComplexTensor
from mindcc._tensor.conversion import holds_complex
from mindcc._tensor.functions.arguments import as_value
from mindcc._tensor.functions.creation import ones_like, zeros_like
from mindcc._tensor.functions.elementwise import atan2, cos, div, exp, hypot, log, mul, sin, sqrt
from mindcc._tensor.functions.logic import eq, logical_and, where
from mindcc._tensor.operation import Bundles, Operation, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import DTypeError
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand
from mindcc.primitives.promotion import common_type, in_type

Rule = Callable[..., Any]

_LONGEST_POWER = 64  # that is made of products
_REAL_SETTINGS = ("dtype", "initial", "rounding_mode")  # which cannot be applied to each part


def apply(function: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of an operation that has met a complex or a sparse argument."""
    name = function.__name__
    if sparse := [type(x) for x in (*args, *kwargs.values()) if isinstance(x, trees.Bundle) and not holds_complex(x)]:
        raise blamed(DTypeError(f"{name} does not take a {sparse[0].__name__}. Use its to_dense().")) from None
    rule, count = _RULES.get(name, (None, 0))
    given = inspect.signature(function).bind(*args, **kwargs)
    is_real = any(given.arguments.get(setting) is not None for setting in _REAL_SETTINGS) and rule is not _converted
    settings = [*given.args[count:], *given.kwargs.values()]
    if rule is None or is_real or any(holds_complex(x) or types.is_complex(x) for x in settings):
        raise blamed(DTypeError(f"{name} does not take such complex or sparse operands. {ADVICE}")) from None
    return rule(lambda *operands: function(*operands, *given.args[count:], **given.kwargs), *given.args[:count])


def parts(z: Any) -> tuple[Any, Any]:
    """The real and the imaginary part of a tensor or a number, or lists of those of a sequence."""
    if isinstance(z, list | tuple):
        return [parts(member)[0] for member in z], [parts(member)[1] for member in z]
    if isinstance(z, int | float | builtins.complex):
        return z.real, z.imag
    z = z if isinstance(z, Tensor | ComplexTensor) else Tensor(z)
    return z._parts if isinstance(z, ComplexTensor) else (z, zeros_like(z))


@operation
def complex(real: Operand, imag: Operand) -> ComplexTensor:
    """Complex numbers from their parts: complex128 if either is float64, and else complex64."""
    dtype = dtypes.float64 if common_type([real, imag, 1.0]) == dtypes.float64 else dtypes.float32
    values = [in_type(part, dtype) for part in (real, imag)]
    shape = ops.broadcast_shapes(*(value.shape for value in values))
    return ComplexTensor._joined([ops.broadcast(value, shape) for value in values])


def _linear(function: Operation, *operands: Any) -> Any:
    """The parts do not mix."""
    real, imag = (function(*side) for side in zip(*map(parts, operands), strict=True))
    if isinstance(real, Tensor):
        return ComplexTensor._joined([real, imag]) if real.dtype is imag.dtype in _PART_TYPES else complex(real, imag)
    return tuple(map(complex, real, imag))


def _bilinear(product: Operation, a: Any, b: Any) -> Any:
    if not holds_complex(b):
        return _linear(lambda part: product(part, b), a)
    if not holds_complex(a):
        return _linear(lambda part: product(a, part), b)
    (p, q), (r, s) = parts(a), parts(b)
    return complex(product(p, r) - product(q, s), product(p, s) + product(q, r))


def _quotient(divide: Operation, a: Any, b: Any) -> Any:
    """The divisor is brought to length 1 first, or its square could overflow."""
    if not holds_complex(b):
        return _linear(lambda part: divide(part, b), a)
    length = abs(b)
    unit = b.conjugate() / (length or 1) if isinstance(b, builtins.complex) else conj(b) / length
    return _quotient(divide, mul(a, unit), length)


def _power(z: Any, exponent: Any) -> Any:
    if type(exponent) is not int or abs(exponent) > _LONGEST_POWER:
        base = ComplexTensor._from(z, getattr(exponent, "dtype", None) if isinstance(z, int | float) else None)
        is_zero = base == 0  # which has no logarithm
        power = where(is_zero & (parts(exponent)[0] > 0), 0, _exponential(_logarithm(base) * exponent))
        return where(is_zero & (exponent == 0), 1, power)
    if exponent < 2:
        return div(1, _power(z, -exponent)) if exponent < 0 else z.copy() if exponent else ones_like(z)
    root = _power(z, exponent // 2)
    return root * root * z if exponent % 2 else root * root


def _exponential(z: Any) -> Any:
    real, imag = map(Tensor, parts(z))
    return polar(exp(real), imag)


def _logarithm(z: Any) -> Any:
    return complex(log(abs(z)), angle(z))


def _choice(choose: Operation, condition: Any, a: Any, b: Any) -> Any:
    if holds_complex(condition):
        raise blamed(DTypeError("A condition cannot be complex. Compare it with 0.")) from None
    return _linear(lambda *sides: choose(condition, *sides), a, b)


def _are_equal(a: Any, b: Any) -> Any:
    return logical_and(*map(eq, parts(a), parts(b)))


def _converted(_: Operation, z: Any, dtype: Any) -> Any:
    return ComplexTensor._from(z, dtype)


def _plain(function: Callable[..., Any]) -> Rule:
    return lambda _, *operands: function(*operands)


@operation
def polar(abs: Operand, angle: Operand) -> ComplexTensor:
    """Complex numbers from their lengths and angles."""
    return complex(mul(abs, cos(angle)), mul(abs, sin(angle)))


@operation
def real(input: Operand | ComplexTensor) -> Value:
    """The real parts."""
    return as_value(input)


@operation
def imag(input: Operand | ComplexTensor) -> Value:
    """The imaginary parts, which for a real tensor are 0."""
    return zeros_like(as_value(input))


@operation
def conj(input: Value) -> Value:
    """The same numbers, with their imaginary parts negated."""
    return as_value(input)


@operation
def angle(input: Operand | ComplexTensor) -> Value:
    """The angles from the positive real axis. That of a real number is 0 or π."""
    return atan2(imag(input), real(input))


def is_complex(input: object) -> bool:
    """Whether `input` is a complex tensor."""
    return isinstance(input, ComplexTensor)


_PART_TYPES = (types.float32, types.float64)

_MOVEMENTS = """
    broadcast_to cat chunk concatenate copy cumsum diagonal expand_dims flatten flip fliplr flipud gather hstack
    mean moveaxis movedim narrow neg negative permute positive ravel repeat reshape reshape_as roll split squeeze stack
    sum swapaxes swapdims t take tile trace transpose unbind unflatten unsqueeze unstack view vstack zeros_like
"""

# By the names of operations: a rule, and how many leading arguments are its operands.
_GROUPS: dict[str, tuple[Rule, int]] = {
    _MOVEMENTS: (_linear, 1),
    "add sub subtract": (_linear, 2),
    "mul multiply matmul mm bmm dot inner outer kron tensordot": (_bilinear, 2),
    "div divide true_divide": (_quotient, 2),
    "cast astype": (_converted, 2),
    "where": (_choice, 3),
    "pow power": (_plain(_power), 2),
    "eq equal": (_plain(_are_equal), 2),
    "ne not_equal": (_plain(lambda a, b: ~_are_equal(a, b)), 2),
    "square": (_plain(lambda z: z * z), 1),
    "reciprocal": (_plain(lambda z: div(1, z)), 1),
    "exp": (_plain(_exponential), 1),
    "log": (_plain(_logarithm), 1),
    "sqrt": (_plain(lambda z: polar(sqrt(abs(z)), angle(z) / 2)), 1),
    "abs absolute": (_plain(lambda z: hypot(*parts(z))), 1),
    "angle": (_plain(lambda z: atan2(*parts(z)[::-1])), 1),
    "real": (_plain(lambda z: Tensor(parts(z)[0])), 1),
    "imag": (_plain(lambda z: Tensor(parts(z)[1])), 1),
    "conj": (_plain(lambda z: complex(parts(z)[0], -parts(z)[1])), 1),
    "ones_like": (_plain(lambda z: complex(ones_like(parts(z)[0]), 0)), 1),
}
_RULES = {name: rule for names, rule in _GROUPS.items() for name in names.split()}
Bundles.apply = apply
