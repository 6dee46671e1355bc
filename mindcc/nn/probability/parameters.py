"""What distributions and bijectors share: named parameters, and a call by the name of a method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from numpy.typing import ArrayLike

from mindcc._tensor.blame import blamed
from mindcc._tensor.control import insist
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir import dtypes, eager, ops
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.value import Value

Numbers: TypeAlias = Tensor | ArrayLike
Given: TypeAlias = Numbers | None  # or left to each call


@dataclass(frozen=True)
class Domain:
    description: str
    holds: Callable[[Value], Value]


REAL = Domain("a number", lambda x: ops.equal(x, x))
POSITIVE = Domain("positive", lambda x: x > 0)
CHANCE = Domain("between 0 and 1", lambda x: (x >= 0) & (x <= 1))


class Parameterised(Cell):
    """Each parameter is an attribute, so a `Parameter` among them is trained."""

    _mc_domains: ClassVar[Mapping[str, Domain]] = {}
    _mc_methods: ClassVar[str] = ""  # that `construct` offers

    def construct(self, name: str, *args: Any, **kwargs: Any) -> Any:
        """Calls the method of that name."""
        if name not in self._mc_methods.split():
            raise ArgumentError(f"{self.cls_name} has no function {name!r}. Use one of {self._mc_methods}.")
        return getattr(self, name)(*args, **kwargs)

    def _mc_keep(self, dtype: dtypes.DType, *parameters: Any) -> None:
        for name, given in zip(self._mc_domains, parameters, strict=True):
            setattr(self, self.__attribute(name), None if given is None else self._mc_checked(name, given, dtype))

    def _mc_kept(self, name: str) -> Any:
        return getattr(self, self.__attribute(name))

    def __attribute(self, name: str) -> str:
        return f"_{name}_value" if hasattr(type(self), name) else name

    def _mc_checked(self, name: str, given: Any, dtype: dtypes.DType) -> Tensor:
        tensor = given if isinstance(given, Tensor) else Tensor(given, dtype)
        domain, value = self._mc_domains[name], ops.cast(tensor._value, dtypes.float64)
        holds = domain.holds(value)
        if eager.concrete(value) is None:  # NaN shows in the results, and a loss scale can then skip the step
            holds = holds | is_nan(value)
        require(holds, f"`{name}` of {self.cls_name} must be {domain.description}.")
        return tensor


def require(condition: Value, complaint: str) -> None:
    if (known := eager.concrete(condition)) is None:
        insist(condition, Fault("value", complaint))
    elif not known.all():
        raise blamed(ArgumentError(complaint))
