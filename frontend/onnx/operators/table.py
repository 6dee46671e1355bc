"""The table of translations.

An entry is an annotated function; `primitives/binding.py` says where its arguments come from. Of its keyword-only
parameters, `opset` is the model's version, `wanted` tells which outputs the node names, and `stream` gives
random numbers.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from mindcc.frontend.onnx.operators.arguments import Datum, Stream, Tensors, read
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.value import Value
from mindcc.primitives.binding import ABSENT, Parameter, bind, call, parameters_of

Entry = TypeVar("Entry", bound=Callable[..., Datum | Sequence[Datum]])

_DATA = (Value, Tensors, Datum)


@dataclass(frozen=True)
class Translation:
    """With `widens`, half floats are computed in float32, and the results rounded once."""

    op_type: str
    function: Callable[..., Datum | Sequence[Datum]]
    widens: bool

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """A node may leave out any optional input, even before others."""
        found = parameters_of(self.function).items()
        return {name: replace(x, default=None) if x.is_optional and x.default is ABSENT else x for name, x in found}

    @cached_property
    def fixed_inputs(self) -> set[int]:
        """The positions of the inputs that are settings rather than data."""
        inputs = (x for x in self.parameters.values() if x.is_input and not x.is_variadic)
        return {at for at, parameter in enumerate(inputs) if parameter.base not in _DATA or parameter.marks}

    def __call__(
        self,
        inputs: Sequence[Datum | None],
        attributes: Mapping[str, Any],
        opset: int,
        wanted: Sequence[bool],
        stream: Stream,
    ) -> Sequence[Datum]:
        if unknown := [name for name in attributes if name not in self.parameters]:
            raise UnsupportedError(f"Its attribute {unknown[0]!r:.100} is not supported.")
        first = next((x.dtype for x in inputs[:1] if isinstance(x, Value)), None)
        half = first if self.widens and first and first in dtypes.HALVES else None
        given = [ops.widen(x) if self.widens and isinstance(x, Value) else x or ABSENT for x in inputs]
        context = {"opset": opset, "wanted": wanted, "stream": stream}
        own = [parameter for name, parameter in self.parameters.items() if name not in context]
        result = call(self.function, bind("", own, given, attributes, read) | context)
        results = [result] if isinstance(result, Value | Tensors) else result
        if half is None:
            return results
        return [ops.cast(x, half) if isinstance(x, Value) and x.dtype == dtypes.float32 else x for x in results]


TABLE: dict[str, Translation] = {}


def translates(*names: str, widens: bool = False) -> Callable[[Entry], Entry]:
    """Enters a function in the table. Outside the standard's own domain, a name begins with its domain."""

    def register(function: Entry) -> Entry:
        assert TABLE.keys().isdisjoint(names), names
        TABLE.update({name: Translation(name, function, widens) for name in names})
        return function

    return register
