"""The table of MindSpore's primitives by name, and the two ways to apply one: as a node of a file, and with `run`.

An entry is an annotated function; `binding` says where its arguments come from. A keyword-only parameter called
`declared` is the element type that the node declares.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError, DTypeError, ModelError
from mindcc.ir.formulas.checks import check_shape
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Promotion, mark_of, read, to_value
from mindcc.primitives.binding import Parameter, bind, call, parameters_of
from mindcc.primitives.data import Datum, Storage
from mindcc.primitives.promotion import common_type, in_type

Declared: TypeAlias = "DType | tuple[Declared, ...] | None"
Result = TypeVar("Result")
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
class Translation:
    """An entry under one name. Under an `Inplace…` name, its result overwrites its first input."""

    op_type: str
    function: Callable[..., Datum]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(found for name, found in parameters_of(self.function).items() if name != "declared")

    @cached_property
    def writes(self) -> tuple[int, ...]:
        """The positions of the inputs that it may write."""
        stored = tuple(at for at, parameter in enumerate(self.parameters) if parameter.base is Storage)
        return (0,) if self._is_in_place else stored

    @property
    def is_view(self) -> bool:
        """Whether MindSpore's result shares the memory of the first input."""
        return self.op_type.endswith(("View", "ViewAs"))

    def __call__(self, inputs: Sequence[Datum], attributes: Mapping[str, Datum], declared: Declared = None) -> Datum:
        arguments = bind(self.op_type, self.parameters, inputs, attributes and _in_one_spelling(attributes), read)
        dtype = None if isinstance(declared, tuple) else declared
        narrowing = self._promote(arguments, dtype)
        result: Datum = call(self.function, arguments | {"declared": dtype})
        if self._is_in_place:
            target = inputs[0] if inputs else None
            return overwrite(target if isinstance(target, Storage) else Storage(to_value(target)), to_value(result))
        return _in_declared_type(result, declared, narrowing)

    def from_python(self, inputs: tuple[object, ...], settings: Mapping[str, object], declared: Declared = None) -> Any:
        try:
            return self(as_datum(inputs), {name: as_datum(setting) for name, setting in settings.items()}, declared)
        except ModelError as error:
            raise ArgumentError(str(error).removesuffix(" Export the model again.")) from None

    @property
    def _is_in_place(self) -> bool:
        return self.op_type.startswith("Inplace")

    @cached_property
    def _promotions(self) -> Mapping[str, Promotion]:
        return {parameter.name: mark for parameter in self.parameters if (mark := mark_of(parameter, Promotion))}

    def _promote(self, arguments: dict[str, Any], declared: DType | None) -> dict[DType, DType]:
        """Brings the marked operands to one type. Returns what a result of that type is to be rounded to."""
        marked = self._promotions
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
_BY_FUNCTION: dict[object, Translation] = {}


def lookup(op_type: str) -> Translation | None:
    return TABLE.get(op_type) or STAND_INS.get(op_type)


def translates(*op_types: str) -> Callable[[Entry], Entry]:
    """Enters a function in the table under each of MindSpore's names for it."""

    def register(function: Entry) -> Entry:
        assert TABLE.keys().isdisjoint(op_types), op_types
        TABLE.update({op_type: Translation(op_type, function) for op_type in op_types})
        _BY_FUNCTION.setdefault(function, TABLE[op_types[0]])
        return function

    return register


def run(function: Callable[..., Result], /, *inputs: object, declared: Declared = None, **settings: object) -> Result:
    """Calls an entry from Python. As for a node, its arguments are read by their annotations, and operands promoted."""
    return cast(Result, _BY_FUNCTION[function].from_python(inputs, settings, declared))


def as_datum(argument: Any) -> Any:
    if isinstance(argument, tuple | list | range):
        return tuple([as_datum(part) for part in argument])
    if isinstance(argument, np.dtype | type):
        if (dtype := dtypes.float32 if argument is float else np.dtype(argument)) not in dtypes.ALL:
            raise DTypeError(f"Tensors of {dtype} cannot be used here. Use bool, an integer or a float type.")
        return dtype.name
    return argument


def overwrite(storage: Storage, value: Value) -> Storage:
    """Writes `value` in the element type of `storage`, whose shape it must have."""
    old = storage.read()
    value = ops.reshape(value, old.shape) if value.size == old.size == 1 else value
    check_shape("What is written in place", value, old.shape)
    storage.write(ops.cast(value, old.dtype))
    return storage


def _in_one_spelling(attributes: Mapping[str, Datum]) -> dict[str, Datum]:
    found = {name: attributes[x] for name, names in _SPELLINGS.items() for x in reversed(names) if x in attributes}
    return {**attributes, **found}


def _in_declared_type(result: Datum, declared: Declared, narrowing: Mapping[DType, DType]) -> Datum:
    if isinstance(result, tuple):
        types = declared if isinstance(declared, tuple) and len(declared) == len(result) else (None,) * len(result)
        return tuple(_in_declared_type(part, dtype, narrowing) for part, dtype in zip(result, types, strict=True))
    if not isinstance(result, Value):
        return result
    if declared is None or isinstance(declared, tuple):
        declared = narrowing.get(result.dtype, result.dtype)
    return ops.cast(result, declared)
