"""The base of the cells that only call a function."""

from collections.abc import Callable
from typing import Any, ClassVar, cast

from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell


class Configured(Cell):
    """`_mc_apply` calls the class's `function` with the inputs and then the `options`, which become attributes."""

    _mc_function: ClassVar[Callable[..., Any]]

    def __init_subclass__(cls, function: Callable[..., Any] | None = None) -> None:
        if function is not None:
            cls._mc_function = staticmethod(function)

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.__options = tuple(options)
        for name, setting in options.items():
            setattr(self, name, setting)

    def _mc_apply(self, *inputs: Any) -> Any:
        return type(self)._mc_function(*inputs, *(getattr(self, name) for name in self.__options))

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__options)


class Applied(Configured):
    """One with a single input."""

    def construct(self, x: Tensor) -> Tensor:
        return cast(Tensor, self._mc_apply(x))


class Indexing(Configured):
    """One with a single input that has the option `return_indices`."""

    def construct(self, x: Tensor) -> Any:
        """The result; with `return_indices`, a pair of that and the places of its elements in `x`."""
        return self._mc_apply(x)


class Plain(Applied):
    """One without options."""

    def __init__(self) -> None:
        super().__init__()
