"""The bases of layers that differ only in a few constants, such as the function that they call."""

from collections.abc import Callable
from typing import Any, ClassVar

from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell


class Variant(Cell):
    """The keywords of a subclass become its constants: `class Conv2d(_Convolution, rank=2)` sets `_mc_rank`."""

    _mc_function: ClassVar[Callable[..., Tensor]]
    _mc_rank: ClassVar[int]  # the number of axes that it works over
    _mc_ranks: ClassVar[tuple[int, ...]]  # that its input may have

    def __init_subclass__(cls, **constants: Any) -> None:
        super().__init_subclass__()
        for name, constant in constants.items():
            setattr(cls, f"_mc_{name}", staticmethod(constant) if name == "function" else constant)


class Configured(Variant):
    """`_mc_apply` calls the class's `function` with the inputs and then the `options`, which become attributes."""

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.__options = tuple(options)
        for name, setting in options.items():
            setattr(self, name, setting)

    def _mc_apply(self, *inputs: object) -> Tensor:
        return type(self)._mc_function(*inputs, *(getattr(self, name) for name in self.__options))

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)!r}" for name in self.__options)


class Applied(Configured):
    """One with a single input."""

    def construct(self, x: Tensor) -> Tensor:
        return self._mc_apply(x)


class Indexing(Configured):
    """One with a single input that has the option `return_indices`."""

    def construct(self, x: Tensor) -> Any:
        """The result; with `return_indices`, a pair of that and the places of its elements in `x`."""
        return self._mc_apply(x)


class Plain(Applied):
    """One without options."""

    def __init__(self) -> None:
        super().__init__()
