"""Invertible functions of each element, with the logarithms of their slopes."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from mindcc._tensor.operation import operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.nn.probability.parameters import POSITIVE, REAL, Domain, Numbers, Parameterised
from mindcc.ops import functional as F

__all__ = ["Bijector", "Exp", "GumbelCDF", "Invert", "PowerTransform", "ScalarAffine", "Softplus"]


_NOT_ZERO = Domain("other than 0", lambda x: ops.absolute(x) > 0)
_softplus: Callable[[Tensor], Tensor] = operation(lambda x: ops.softplus(x))


class Bijector(Parameterised):
    """An invertible function of each element. Your own overrides `forward`, `inverse` and `forward_log_jacobian`."""

    _mc_methods = "forward inverse forward_log_jacobian inverse_log_jacobian"

    def __init__(self, is_constant_jacobian: bool = False, name: str | None = None) -> None:
        super().__init__()
        self.is_constant_jacobian, self.name = is_constant_jacobian, name or self.cls_name

    def forward(self, value: Numbers) -> Tensor:
        """The function at `value`."""
        return self._mc_map(_floats(value))

    def inverse(self, value: Numbers) -> Tensor:
        """What the function maps to `value`."""
        return self._mc_unmap(_floats(value))

    def forward_log_jacobian(self, value: Numbers) -> Tensor:
        """The logarithm of the absolute slope of `forward` at `value`."""
        return self._mc_log_slope(_floats(value))

    def inverse_log_jacobian(self, value: Numbers) -> Tensor:
        """The logarithm of the absolute slope of `inverse` at `value`."""
        return self._mc_inverse_log_slope(_floats(value))

    def _mc_map(self, x: Tensor) -> Tensor:
        raise UnsupportedError(f"{self.cls_name} must define forward, inverse and forward_log_jacobian.")

    _mc_unmap = _mc_log_slope = _mc_map

    def _mc_inverse_log_slope(self, y: Tensor) -> Tensor:
        return -self.forward_log_jacobian(self.inverse(y))

    def _mc_rises(self) -> Any:
        return self.forward(0.75) >= self.forward(0.25)

    def _mc_point_of_image(self) -> Any:
        return self.forward(0.5)


def _floats(value: Numbers) -> Tensor:
    x = value if isinstance(value, Tensor) else Tensor(value)
    return x if F.is_floating_point(x) else x.float()


class PowerTransform(Bijector):
    """`(1 + power * x) ** (1 / power)`, which for a power of 0 is `exp(x)`."""

    def __init__(self, power: float = 0.0, name: str = "PowerTransform") -> None:
        super().__init__(name=name)
        if not isinstance(power, int | float) or not power >= 0:
            raise ArgumentError(f"`power` must be a number that is not negative, not {power!r}.")
        self.power = power

    def __exponent(self, x: Tensor) -> Tensor:
        return F.log1p(x * self.power) / self.power if self.power else x

    def _mc_map(self, x: Tensor) -> Tensor:
        return F.exp(self.__exponent(x))

    def _mc_unmap(self, x: Tensor) -> Tensor:
        return F.expm1(F.log(x) * self.power) / self.power if self.power else F.log(x)

    def _mc_log_slope(self, x: Tensor) -> Tensor:
        return self.__exponent(x) * (1 - self.power)

    def _mc_inverse_log_slope(self, y: Tensor) -> Tensor:
        return F.xlogy(self.power - 1, y)


class Exp(PowerTransform):
    """`exp(x)`."""

    def __init__(self, name: str = "Exp") -> None:
        super().__init__(name=name)


class ScalarAffine(Bijector):
    """`scale * x + shift`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"scale": _NOT_ZERO, "shift": REAL}
    scale: Tensor
    shift: Tensor

    def __init__(self, scale: Numbers = 1.0, shift: Numbers = 0.0, name: str = "ScalarAffine") -> None:
        super().__init__(is_constant_jacobian=True, name=name)
        self._mc_keep(dtypes.float64, scale, shift)

    def _mc_map(self, x: Tensor) -> Tensor:
        return x * self.scale.type_as(x) + self.shift.type_as(x)

    def _mc_unmap(self, x: Tensor) -> Tensor:
        return (x - self.shift.type_as(x)) / self.scale.type_as(x)

    def _mc_log_slope(self, x: Tensor) -> Tensor:
        return F.log(abs(self.scale.type_as(x))) + F.zeros_like(x)

    def _mc_rises(self) -> Any:
        return self.scale > 0


class Softplus(Bijector):
    """`log(1 + exp(sharpness * x)) / sharpness`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"sharpness": _NOT_ZERO}
    sharpness: Tensor

    def __init__(self, sharpness: Numbers = 1.0, name: str = "Softplus") -> None:
        super().__init__(name=name)
        self._mc_keep(dtypes.float64, sharpness)

    def _mc_map(self, x: Tensor) -> Tensor:
        return _softplus(x * self.sharpness.type_as(x)) / self.sharpness.type_as(x)

    def _mc_unmap(self, x: Tensor) -> Tensor:
        return x + F.log(-F.expm1(-x * self.sharpness.type_as(x))) / self.sharpness.type_as(x)

    def _mc_log_slope(self, x: Tensor) -> Tensor:
        return -_softplus(-x * self.sharpness.type_as(x))


class GumbelCDF(Bijector):
    """`exp(-exp(-(x - loc) / scale))`."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {"loc": REAL, "scale": POSITIVE}
    loc: Tensor
    scale: Tensor

    def __init__(self, loc: Numbers = 0.0, scale: Numbers = 1.0, name: str = "GumbelCDF") -> None:
        super().__init__(name=name)
        self._mc_keep(dtypes.float64, loc, scale)

    def __shortfall(self, x: Tensor) -> Tensor:
        return (self.loc.type_as(x) - x) / self.scale.type_as(x)

    def _mc_map(self, x: Tensor) -> Tensor:
        return F.exp(-F.exp(self.__shortfall(x)))

    def _mc_unmap(self, x: Tensor) -> Tensor:
        return self.loc.type_as(x) - self.scale.type_as(x) * F.log(-F.log(x))

    def _mc_log_slope(self, x: Tensor) -> Tensor:
        return self.__shortfall(x) - F.exp(self.__shortfall(x)) - F.log(self.scale.type_as(x))

    def _mc_point_of_image(self) -> Any:
        return 0.5


class Invert(Bijector):
    """`bijector`, run backward."""

    def __init__(self, bijector: Bijector, name: str = "") -> None:
        if not isinstance(bijector, Bijector):
            raise ArgumentError(f"Invert takes a Bijector, not a {type(bijector).__name__}.")
        super().__init__(bijector.is_constant_jacobian, name or f"Invert{bijector.name}")
        self.bijector = bijector

    def _mc_map(self, x: Tensor) -> Tensor:
        return self.bijector.inverse(x)

    def _mc_unmap(self, x: Tensor) -> Tensor:
        return self.bijector.forward(x)

    def _mc_log_slope(self, x: Tensor) -> Tensor:
        return self.bijector.inverse_log_jacobian(x)

    def _mc_inverse_log_slope(self, y: Tensor) -> Tensor:
        return self.bijector.forward_log_jacobian(y)

    def _mc_rises(self) -> Any:
        return self.bijector._mc_rises()

    def _mc_point_of_image(self) -> Any:
        return 0.5
