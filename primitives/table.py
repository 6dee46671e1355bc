"""The table of translations, and how the inputs and attributes of a node become the arguments of an entry.

An entry is an annotated function. Each parameter is the input at its position if there is one, else the attribute
of its name, else its default; that covers the releases that keep settings in attributes and those that pass them
as inputs. Keyword-only parameters are never inputs, and the one called `declared` is the node's element type.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import Error, ModelError
from mindcc.ir.formulas.checks import check_shape
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Kind, Promotion, to_value
from mindcc.primitives.data import Datum, Storage
from mindcc.primitives.promotion import common_type, in_type

Declared: TypeAlias = "DType | tuple[Declared, ...] | None"
Entry = TypeVar("Entry", bound=Callable[..., Datum])

# The attributes that may hold a setting, in order of precedence, where there is more than the one of its name.
_SPELLINGS = {
    "data_format": ("format", "data_format"),
    "dilation": ("dilation", "dilations"),
    "dims": ("dims", "axis"),
    "group": ("group", "groups"),
    "pad": ("pad", "pad_list"),
    "reduce": ("reduce", "reduction"),
    "shifts": ("shifts", "shift"),
    "stride": ("stride", "strides"),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    default: Any
    is_input: bool

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def read(self, given: Sequence[Datum], attributes: Mapping[str, Datum], op_type: str) -> Any:
        """`given` holds the input at this parameter's position, or nothing."""
        found = [*given, *(attributes[name] for name in _SPELLINGS.get(self.name, (self.name,)) if name in attributes)]
        if not found and self.is_required:
            raise ModelError(f"{op_type} lacks its `{self.name}`. Export the model again.")
        try:
            return self.kind.read(found[0]) if found else self.default
        except Error as error:
            raise type(error)(f"`{self.name}` of {op_type}: {error}") from None


@dataclass(frozen=True)
class Translation:
    """An entry under one name. Under an `Inplace…` name, its result overwrites its first input."""

    op_type: str
    function: Callable[..., Datum]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(name, Kind.of(found.annotation), found.default, found.kind is not found.KEYWORD_ONLY)
            for name, found in self._signature.items()
            if name != "declared" and found.kind is not found.VAR_POSITIONAL
        )

    @cached_property
    def writes(self) -> tuple[int, ...]:
        """The positions of the inputs that it may write."""
        stored = tuple(at for at, parameter in enumerate(self.parameters) if parameter.kind.base is Storage)
        return (0,) if self._is_in_place else stored

    @property
    def is_view(self) -> bool:
        """Whether MindSpore's result shares the memory of the first input."""
        return self.op_type.endswith(("View", "ViewAs"))

    def __call__(self, inputs: Sequence[Datum], attributes: Mapping[str, Datum], declared: Declared = None) -> Datum:
        if not self.parameters:  # it takes any number of inputs, as they come
            return self.function(*inputs)
        arguments = self._bind(inputs, attributes)
        dtype = None if isinstance(declared, tuple) else declared
        narrowing = self._promote(arguments, dtype)
        if "declared" in self._signature:
            arguments["declared"] = dtype
        result = self.function(**arguments)
        if self._is_in_place:
            target = inputs[0] if inputs else None
            return overwrite(target if isinstance(target, Storage) else Storage(to_value(target)), to_value(result))
        return _in_declared_type(result, declared, narrowing)

    @cached_property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters

    @property
    def _is_in_place(self) -> bool:
        return self.op_type.startswith("Inplace")

    def _bind(self, inputs: Sequence[Datum], attributes: Mapping[str, Datum]) -> dict[str, Any]:
        most = sum(parameter.is_input for parameter in self.parameters)
        if len(inputs) > most:
            raise ModelError(f"{self.op_type} takes at most {most} inputs, but has {len(inputs)}.")
        return {
            parameter.name: parameter.read(inputs[at : at + 1], attributes, self.op_type)
            for at, parameter in enumerate(self.parameters)
        }

    def _promote(self, arguments: dict[str, Any], declared: DType | None) -> dict[DType, DType]:
        """Brings the marked operands to one type. Returns what a result of that type is to be rounded to."""
        marked = {p.name: p.kind.promotion for p in self.parameters if p.kind.promotion}
        operands = {name: arguments[name] for name in marked if arguments[name] is not None}
        dtype = common_type(list(operands.values()))
        if Promotion.REAL in marked.values() and dtype not in dtypes.FLOATS:
            dtype = declared if declared is not None and declared in dtypes.FLOATS else dtypes.float32
        working = dtypes.int32 if dtype == dtypes.bool_ else dtypes.working(dtype)
        working = dtype if Promotion.COMMON in marked.values() else working
        arguments.update({name: in_type(operand, working) for name, operand in operands.items()})
        return {working: dtype} if operands else {}


TABLE: dict[str, Translation] = {}
STAND_INS: dict[str, Translation] = {}  # the user's custom operators


def lookup(op_type: str) -> Translation | None:
    return TABLE.get(op_type) or STAND_INS.get(op_type)


def translates(*op_types: str) -> Callable[[Entry], Entry]:
    """Enters a function in the table under each of MindSpore's names for it."""

    def register(function: Entry) -> Entry:
        assert TABLE.keys().isdisjoint(op_types), op_types
        TABLE.update({op_type: Translation(op_type, function) for op_type in op_types})
        return function

    return register


def overwrite(storage: Storage, value: Value) -> Storage:
    """Writes `value` in the element type of `storage`, whose shape it must have."""
    old = storage.read()
    value = ops.reshape(value, old.shape) if value.size == old.size == 1 else value
    check_shape("What is written in place", value, old.shape)
    storage.write(ops.cast(value, old.dtype))
    return storage


def _in_declared_type(result: Datum, declared: Declared, narrowing: Mapping[DType, DType]) -> Datum:
    if isinstance(result, tuple):
        types = declared if isinstance(declared, tuple) and len(declared) == len(result) else (None,) * len(result)
        return tuple(_in_declared_type(part, dtype, narrowing) for part, dtype in zip(result, types, strict=True))
    if not isinstance(result, Value):
        return result
    if declared is None or isinstance(declared, tuple):
        declared = narrowing.get(result.dtype, result.dtype)
    return ops.cast(result, declared)
