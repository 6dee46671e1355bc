"""Functions over functions."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._absent import refuse_absent
from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import Type
from mindcc._tensor.sparse import COOTensor, CSRTensor, RowTensor
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.gradients import GradOperation
from mindcc.ir.dims import Formula
from mindcc.ir.errors import ArgumentError
from mindcc.ops.calling import called
from mindcc.ops.functional import clip_by_global_norm, clip_by_value

__all__ = ["GradOperation", "HyperMap", "Map", "MultitypeFuncGraph", "clip_by_global_norm", "clip_by_value"]
refuse_absent(__name__, "mindcc.ops")

_CLASSES: dict[str, Any] = {
    "Tensor": Tensor,
    "Number": int | float | Formula,
    "Int": int | Formula,
    "Float": float,
    "Bool": bool,
    "String": str,
    "None": type(None),
    "Tuple": tuple,
    "List": list,
    "Dictionary": dict,
    "Slice": slice,
    "TypeType": Type,
    "Function": Callable,
    "RowTensor": RowTensor,
    "COOTensor": COOTensor,
    "CSRTensor": CSRTensor,
    "MapTensor": (),  # no object here is one
}


class MultitypeFuncGraph:
    """A function with a body for each combination of argument types, which `register` names as strings."""

    def __init__(self, name: str, read_value: bool = False) -> None:
        self.name = name
        self._bodies: list[tuple[Sequence[str], Callable[..., Any]]] = []

    def register(self, *type_names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """A decorator that makes a function the body for arguments of these types."""
        if unknown := [name for name in type_names if name not in _CLASSES]:
            raise ArgumentError(f"The type {unknown[0]!r} is not known. Use one of {', '.join(_CLASSES)}.")

        def enter(body: Callable[..., Any]) -> Callable[..., Any]:
            self._bodies.append((type_names, body))
            return body

        return enter

    def __call__(self, *args: Any) -> Any:
        """As in MindSpore, a lone body takes any arguments."""
        fitting = [entry for entry in self._bodies if len(self._bodies) == 1 or _fits(entry[0], args)]
        if not fitting:
            found = ", ".join(type(arg).__name__ for arg in args)
            raise blamed(ArgumentError(f"{self.name!r} has no body for ({found}). Register one."))
        _, body = min(fitting, key=lambda entry: entry[0].count("Number") + entry[0].count("Function"))
        return called(body, args)


class Map:
    """Applies a function, given now or as the first argument, to the matching members of sequences."""

    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, reverse

    def __call__(self, *args: Any) -> Any:
        function, *sequences = args if self.ops is None else (self.ops, *args)
        return self._map(function, sequences)

    def _map(self, function: Callable[..., Any], sequences: Sequence[Any]) -> Any:
        if not all(isinstance(x, tuple | list) for x in sequences) or len(set(map(len, sequences))) != 1:
            found = [len(x) if isinstance(x, tuple | list) else type(x).__name__ for x in sequences]
            raise blamed(ArgumentError(f"A map needs sequences of one length, but got {found}."))
        step = -1 if self.reverse else 1
        return tuple([self._apply(function, row) for row in list(zip(*sequences, strict=True))[::step]][::step])

    def _apply(self, function: Callable[..., Any], members: Sequence[Any]) -> Any:
        return called(function, members)


class HyperMap(Map):
    """A `Map` that goes into nested sequences."""

    def _map(self, function: Callable[..., Any], sequences: Sequence[Any]) -> Any:
        is_nested = any(isinstance(x, tuple | list) for x in sequences)
        return super()._map(function, sequences) if is_nested else called(function, sequences)

    def _apply(self, function: Callable[..., Any], members: Sequence[Any]) -> Any:
        return self._map(function, members)


def _fits(type_names: Sequence[str], args: Sequence[Any]) -> bool:
    pairs = zip(args, type_names, strict=False)
    return len(type_names) == len(args) and all(isinstance(arg, _CLASSES[name]) for arg, name in pairs)
