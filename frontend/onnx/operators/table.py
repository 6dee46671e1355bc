"""The table of translations, and how the inputs and attributes of a node become the arguments of an entry.

An entry is an annotated function. Each parameter is the input at its position if there is one, else the attribute of
its name, else its default; that covers the opsets in which a setting moved from one to the other. Keyword-only
parameters are never inputs. Of those, `opset` is the model's version, and `wanted` tells which outputs the node names.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from mindcc.frontend.onnx.operators.arguments import reader_of, without_none
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Error, ModelError, UnsupportedError
from mindcc.ir.value import Value

Entry = TypeVar("Entry", bound=Callable[..., Value | Sequence[Value]])


@dataclass(frozen=True)
class Translation:
    """With `widens`, half floats are computed in float32, and the results rounded once."""

    function: Callable[..., Value | Sequence[Value]]
    widens: bool

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    @cached_property
    def fixed_inputs(self) -> set[int]:
        """The positions of the inputs that are settings rather than data."""
        inputs = (x for x in self.parameters.values() if x.kind is x.POSITIONAL_OR_KEYWORD)
        return {at for at, parameter in enumerate(inputs) if without_none(parameter.annotation) is not Value}

    def __call__(
        self, inputs: Sequence[Value | None], attributes: Mapping[str, Any], opset: int, wanted: Sequence[bool]
    ) -> Sequence[Value]:
        if unknown := [name for name in attributes if name not in self.parameters]:
            raise UnsupportedError(f"Its attribute {unknown[0]!r:.100} is not supported.")
        half = inputs[0].dtype if self.widens and inputs and inputs[0] and inputs[0].dtype in dtypes.HALVES else None
        rest = [x and ops.widen(x) for x in inputs] if self.widens else list(inputs)
        context = {"opset": opset, "wanted": wanted}
        args: list[Any] = []
        keywords = {}
        for name, parameter in self.parameters.items():
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[name] = context[name] if name in context else _read(parameter, attributes.get(name))
            elif parameter.kind is parameter.VAR_POSITIONAL:
                args, rest = [*args, *(_read(parameter, given) for given in rest)], []
            else:
                args.append(_read(parameter, (rest.pop(0) if rest else None) or attributes.get(name)))
        if any(rest):
            raise ModelError(f"It takes at most {len(args)} inputs.")
        result = self.function(*args, **keywords)
        results = [result] if isinstance(result, Value) else result
        return [ops.cast(x, half) if half and x.dtype == dtypes.float32 else x for x in results]


TABLE: dict[str, Translation] = {}


def translates(*names: str, widens: bool = False) -> Callable[[Entry], Entry]:
    """Enters a function in the table. Outside the standard's own domain, a name begins with its domain."""

    def register(function: Entry) -> Entry:
        assert TABLE.keys().isdisjoint(names), names
        TABLE.update(dict.fromkeys(names, Translation(function, widens)))
        return function

    return register


def _read(parameter: inspect.Parameter, given: Any) -> Any:
    try:
        found = None if given is None else reader_of(parameter.annotation)(given)
    except Error as error:
        raise type(error)(f"`{parameter.name}`: {error}") from None
    if found is not None or parameter.default is not parameter.empty:
        return parameter.default if found is None else found
    if without_none(parameter.annotation) == parameter.annotation:
        raise ModelError(f"It lacks its `{parameter.name}`. Export the model again.")
    return None
