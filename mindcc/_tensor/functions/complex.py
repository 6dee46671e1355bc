"""What operations do with complex operands. Each rule gets the operation itself, to use on the real parts."""

import inspect
from collections.abc import Callable
from typing import Any

from mindcc._tensor import dtype as types
from mindcc._tensor import trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.complex import ADVICE, ComplexTensor
from mindcc._tensor.conversion import holds_complex
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import as_value
from mindcc._tensor.operation import Operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import DTypeError
from mindcc.ir.value import Value
from mindcc.primitives.promotion import common_type, in_type

Rule = Callable[..., Any]

_LONGEST_POWER = 64  # that is made of products
_REAL_SETTINGS = ("dtype", "initial", "rounding_mode")  # which cannot be applied to each part


def apply(operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of an operation that has met a complex or a sparse argument."""
    name = operation.__name__
    if sparse := [type(x) for x in (*args, *kwargs.values()) if isinstance(x, trees.Bundle) and not holds_complex(x)]:
        raise blamed(DTypeError(f"{name} does not take a {sparse[0].__name__}. Use its to_dense().")) from None
    rule, count = _RULES.get(name, (None, 0))
    given = inspect.signature(operation).bind(*args, **kwargs)
    is_real = any(given.arguments.get(setting) is not None for setting in _REAL_SETTINGS) and rule is not _converted
    settings = [*given.args[count:], *given.kwargs.values()]
    if rule is None or is_real or any(holds_complex(x) or types.is_complex(x) for x in settings):
        raise blamed(DTypeError(f"{name} does not take such complex or sparse operands. {ADVICE}")) from None
    return rule(lambda *operands: operation(*operands, *given.args[count:], **given.kwargs), *given.args[:count])


def parts(z: Any) -> tuple[Any, Any]:
    """The real and the imaginary part of a tensor or a number, or lists of those of a sequence."""
    if isinstance(z, list | tuple):
        return [parts(member)[0] for member in z], [parts(member)[1] for member in z]
    if isinstance(z, int | float | complex):
        return z.real, z.imag
    z = z if isinstance(z, Tensor | ComplexTensor) else Tensor(z)
    return z._parts if isinstance(z, ComplexTensor) else (z, F.zeros_like(z))


def _pair(real: Any, imag: Any) -> ComplexTensor:
    dtype = dtypes.float64 if common_type([real, imag, 1.0]) == dtypes.float64 else dtypes.float32
    values = [in_type(part, dtype) for part in (real, imag)]
    shape = ops.broadcast_shapes(*(value.shape for value in values))
    return ComplexTensor._joined([ops.broadcast(value, shape) for value in values])


def _linear(function: Operation, *operands: Any) -> Any:
    """The parts do not mix."""
    real, imag = (function(*side) for side in zip(*map(parts, operands), strict=True))
    if isinstance(real, Tensor):
        return ComplexTensor._joined([real, imag]) if real.dtype is imag.dtype in _PART_TYPES else F.complex(real, imag)
    return tuple(map(F.complex, real, imag))


def _bilinear(product: Operation, a: Any, b: Any) -> Any:
    if not holds_complex(b):
        return _linear(lambda part: product(part, b), a)
    if not holds_complex(a):
        return _linear(lambda part: product(a, part), b)
    (p, q), (r, s) = parts(a), parts(b)
    return F.complex(product(p, r) - product(q, s), product(p, s) + product(q, r))


def _quotient(divide: Operation, a: Any, b: Any) -> Any:
    """The divisor is brought to length 1 first, or its square could overflow."""
    if not holds_complex(b):
        return _linear(lambda part: divide(part, b), a)
    length = abs(b) if isinstance(b, complex) else F.abs(b)
    unit = b.conjugate() / (length or 1) if isinstance(b, complex) else F.conj(b) / length
    return _quotient(divide, F.mul(a, unit), length)


def _power(z: Any, exponent: Any) -> Any:
    if type(exponent) is not int or abs(exponent) > _LONGEST_POWER:
        base = ComplexTensor._from(z, getattr(exponent, "dtype", None) if isinstance(z, int | float) else None)
        is_zero = base == 0  # which has no logarithm
        power = F.where(is_zero & (parts(exponent)[0] > 0), 0, _exponential(_logarithm(base) * exponent))
        return F.where(is_zero & (exponent == 0), 1, power)
    if exponent < 2:
        return F.div(1, _power(z, -exponent)) if exponent < 0 else z.copy() if exponent else F.ones_like(z)
    root = _power(z, exponent // 2)
    return root * root * z if exponent % 2 else root * root


def _exponential(z: Any) -> Any:
    real, imag = map(Tensor, parts(z))
    return F.polar(F.exp(real), imag)


def _logarithm(z: Any) -> Any:
    return F.complex(F.log(F.abs(z)), F.angle(z))


def _choice(where: Operation, condition: Any, a: Any, b: Any) -> Any:
    if holds_complex(condition):
        raise blamed(DTypeError("A condition cannot be complex. Compare it with 0.")) from None
    return _linear(lambda *sides: where(condition, *sides), a, b)


def _are_equal(a: Any, b: Any) -> Any:
    return F.logical_and(*map(F.eq, parts(a), parts(b)))


def _converted(_: Operation, z: Any, dtype: Any) -> Any:
    return ComplexTensor._from(z, dtype)


def _plain(function: Callable[..., Any]) -> Rule:
    return lambda _, *operands: function(*operands)


def _angle(input: Any) -> Value:
    """Of a real number, 0 or π."""
    return F.atan2(F.zeros_like(input), input)  # type: ignore[no-any-return]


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
    "reciprocal": (_plain(lambda z: F.div(1, z)), 1),
    "exp": (_plain(_exponential), 1),
    "log": (_plain(_logarithm), 1),
    "sqrt": (_plain(lambda z: F.polar(F.sqrt(F.abs(z)), F.angle(z) / 2)), 1),
    "abs absolute": (_plain(lambda z: F.hypot(*parts(z))), 1),
    "angle": (_plain(lambda z: F.atan2(*parts(z)[::-1])), 1),
    "real": (_plain(lambda z: Tensor(parts(z)[0])), 1),
    "imag": (_plain(lambda z: Tensor(parts(z)[1])), 1),
    "conj": (_plain(lambda z: F.complex(parts(z)[0], -parts(z)[1])), 1),
    "ones_like": (_plain(lambda z: F.complex(F.ones_like(parts(z)[0]), 0)), 1),
}
_RULES = {name: rule for names, rule in _GROUPS.items() for name in names.split()}

F.define(
    complex=_pair,
    polar=lambda abs, angle: _pair(F.mul(abs, F.cos(angle)), F.mul(abs, F.sin(angle))),
    real=lambda input: as_value(input),
    imag=lambda input: F.zeros_like(input),
    conj=lambda input: as_value(input),
    angle=_angle,
)
F.define_plain(is_complex=lambda input: isinstance(input, ComplexTensor))
