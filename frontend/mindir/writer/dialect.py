"""The operators of a graph that is being respelled for a file. They never fold, and nothing evaluates them."""

from collections.abc import Sequence
from typing import Any

from mindcc.frontend.mindir.vocabulary import STORED_NAMES
from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Operator, Primitive
from mindcc.ir.value import Type, Value
from mindcc.primitives.arguments import TYPE_IDS

# The element types for which MindSpore's CPU kernels are, by and large, complete.
REALS = (dtypes.float16, dtypes.float32, dtypes.float64)
ARITHMETIC = (*REALS, dtypes.int32, dtypes.int64)
MOVABLE = tuple(dtype for dtype in dtypes.ALL if dtype != dtypes.bfloat16)


@Primitive
def mindspore_call(*args: Value, op_type: str, type: Type, inputs: tuple[Any, ...], attributes: Any) -> Value:
    """A primitive of MindSpore. In `inputs`, each `...` stands for the next of `args`."""
    attrs = {"op_type": op_type, "type": type, "inputs": inputs, "attributes": attributes}
    return Value(mindspore_call, type, args, attrs)


@Primitive
def noted_formula(formula: Value, *args: Value, stands_for: Operator[...], transposed: bool, **settings: Any) -> Value:
    """`formula`, with the note that it is `stands_for(*args, **settings)`."""
    attrs = {"stands_for": stands_for, "transposed": transposed, **settings}
    return Value(noted_formula, formula.type, (formula, *args), attrs)


@Primitive
def function_call(*args: Value, body: Graph) -> Value:
    return Value(function_call, Type.several([output.type for output in body.outputs]), args, {"body": body})


def call(op_type: str, type: Type, /, *inputs: Any, **attributes: Any) -> Value:
    """`inputs` are values, settings, sizes, and tuples of those."""
    args: list[Value] = []

    def outline(entry: Any) -> Any:
        if isinstance(entry, tuple | list):
            return tuple(map(outline, entry))
        if isinstance(entry, Value):
            args.append(entry)
            return ...
        return entry

    outlined = outline(inputs)
    return mindspore_call(*args, op_type=op_type, type=type, inputs=outlined, attributes=tuple(attributes.items()))


def is_call(value: Value, op_type: str) -> bool:
    return value.op is mindspore_call and value.attrs["op_type"] == op_type


def bundle(parts: Sequence[Value]) -> Value:
    return call("MakeTuple", Type.several([part.type for part in parts]), *parts)


def noted(value: Value, formula: Value, image: Value | None = None) -> Value:
    """`formula` in the place of `value`, in such a way that our reader gets `value` back.

    If `image` is given, it is the first argument with its channels first, and `formula` is the result laid out so.
    """
    if value.op not in STORED_NAMES or formula.is_constant:
        return formula
    args = value.args if image is None else (image, *value.args[1:])
    return noted_formula(formula, *args, stands_for=value.op, transposed=image is not None, **value.attrs)


def type_id(dtype: DType) -> int:
    return next(number for number, known in TYPE_IDS.items() if known == dtype)
