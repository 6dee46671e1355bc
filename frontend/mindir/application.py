"""Applies one operator of the tables to the interpreter's items, and holds the result against the file's word."""

from collections.abc import Sequence

import numpy as np

from mindcc import primitives as operators
from mindcc.frontend.mindir.items import Closure, Item, describe
from mindcc.frontend.mindir.memory import Cell, Memory, Place, View
from mindcc.frontend.mindir.records import Declared, Literal, Node, TensorType, Token, Unreadable, quote
from mindcc.ir import ops
from mindcc.ir.errors import Error, ModelError, ShapeError
from mindcc.ir.operator import compact
from mindcc.ir.value import Value
from mindcc.primitives.data import Datum, Storage


def apply_operator(memory: Memory, node: Node, items: Sequence[Item]) -> Item:
    translation = operators.lookup(node.operator)
    assert translation, "unknown operators are refused on reading"
    items = [item for item in items if item is not Token.TOKEN]
    inputs = [_datum(item, writable=at in translation.writes) for at, item in enumerate(items)]
    attributes = {name: _setting(literal) for name, literal in node.attributes.items()}

    def translate(inputs: Sequence[Datum], declared: "operators.Declared") -> Datum:
        try:
            return translation(inputs, attributes, declared)
        except (Error, MemoryError):
            raise
        except Exception as error:  # the tables take a file's operands for what the operator's definition says
            raise ModelError(f"Its inputs or attributes are not valid ({type(error).__name__}: {error}).") from error

    result = translate(inputs, _element_types(node.declared))
    memory.budget.fold(_new_bytes(result, inputs))
    if not (translation.is_view and isinstance(base := items[0], Place)):
        return _item(memory, result)

    def view(content: Datum, index: int | None) -> Item:
        def select(whole: Value) -> Value:
            picked = translate([whole, *inputs[1:]], None)
            return operators.to_value(picked[index] if isinstance(picked, tuple) and index is not None else picked)

        return View(base, select, operators.to_value(content))

    return tuple(view(part, at) for at, part in enumerate(result)) if isinstance(result, tuple) else view(result, None)


def check_declared(result: Item, declared: Declared) -> None:
    """A misread operator must be an error, not a wrong answer."""
    if not (isinstance(result, Place) and isinstance(declared, TensorType)) or declared.is_host_scalar:
        return
    shape = result.type.shape
    if declared.shape is None or None in declared.shape or not all(isinstance(size, int) for size in shape):
        return
    if (result.type.dtype, shape) != (declared.dtype, declared.shape):
        raise ShapeError(f"Its result is {result.type}, but the file declares {declared}.")


def in_context(error: Error, node: Node, items: Sequence[Item]) -> Error:
    lines = [f"{node.operator} {quote(node.layer)}: {error}"]
    if shown := [describe(item) for item in items if item is not Token.TOKEN]:
        lines.append(f"  inputs  {', '.join(shown[:16])}{', ...' * (len(shown) > 16)}")
    return type(error)("\n".join([*lines, f"  node    {quote(node.name)}"]))


def _new_bytes(result: Datum, inputs: Sequence[Datum]) -> int:
    """The memory that constants among `result` take, unless they merely view an input."""
    if isinstance(result, tuple):
        return sum(_new_bytes(part, inputs) for part in result)
    if not isinstance(result, Value) or result.data is None:
        return 0
    given = [x.data for x in inputs if isinstance(x, Value) and x.data is not None]
    return 0 if any(np.may_share_memory(result.data, array) for array in given) else compact(result.data).nbytes


def _datum(item: Item, writable: bool) -> Datum:
    if isinstance(item, tuple):
        return tuple(_datum(part, writable) for part in item)
    if isinstance(item, Closure | Token):
        raise ModelError(f"It cannot take {describe(item)} as an input.")
    return item.read() if isinstance(item, Place) and not writable else item


def _item(memory: Memory, datum: Datum) -> Item:
    if isinstance(datum, tuple):
        memory.budget.spend(len(datum) // 16)
        return tuple(_item(memory, part) for part in datum)
    if isinstance(datum, Storage):
        return datum if isinstance(datum, Place) else Cell(memory, datum.read())
    return Cell(memory, datum) if isinstance(datum, Value) else datum


def _setting(literal: Literal) -> Datum:
    """What cannot be represented becomes text, which an operator either ignores or refuses."""
    if isinstance(literal, tuple):
        return tuple(map(_setting, literal))
    if isinstance(literal, np.ndarray):
        return ops.constant(literal)
    return str(literal) if isinstance(literal, Unreadable | Token) else literal


def _element_types(declared: Declared) -> "operators.Declared":
    if isinstance(declared, tuple):
        return tuple(map(_element_types, declared))
    return declared.dtype if declared else None
