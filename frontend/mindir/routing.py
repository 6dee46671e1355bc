"""The plumbing that neither calls nor computes: tuples, tokens, loads and the making of closures."""

from collections.abc import Sequence

from mindcc.frontend.mindir.items import Choice, Closure, Item, Number, host_dtype
from mindcc.frontend.mindir.memory import Cell, Memory, Place
from mindcc.frontend.mindir.outcomes import RETURN, branch, common_type, surely
from mindcc.frontend.mindir.plumbing import Role
from mindcc.frontend.mindir.records import Node, Token
from mindcc.ir import dtypes, limits, ops
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas.indexing import as_int64, in_range
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.primitives.sequences import is_range, range_element


def route(memory: Memory, role: Role, node: Node, items: Sequence[Item]) -> Item:
    match role, items:
        case Role.UPDATE_STATE | Role.PRINT, _:
            return Token.TOKEN
        case Role.LOAD, [Place() as place]:
            return Cell(memory, place.read())
        case Role.DEPEND | Role.LOAD, [item]:
            return item
        case Role.MAKE_TUPLE, _:
            _check_nesting(memory, tuple(items))
            return tuple(items)
        case Role.GET_ITEM | Role.SWITCH_LAYER, _ if len(items) == 2:
            sequence, index = items if role is Role.GET_ITEM else reversed(items)
            if isinstance(sequence, tuple) and is_range(sequence):
                element = range_element(*map(_scalar, (*sequence[1:], index)))
                return Cell(memory, element) if isinstance(element, Value) else element
            if isinstance(sequence, tuple) and sequence:
                return _pick(memory, node, sequence, index)
        case Role.PARTIAL, [Closure() as closure, *arguments]:
            memory.budget.spend(len(closure.arguments))
            return Closure(closure.target, (*closure.arguments, *arguments))
        case Role.SWITCH, [condition, if_true, if_false]:
            return _switch(memory, node, _scalar(condition), if_true, if_false)
    raise ModelError("Its inputs are not of the number or kind that it takes.")


def _check_nesting(memory: Memory, sequence: tuple[Item, ...]) -> None:
    """Tuples can share their parts, so a few nodes could stand for more leaves than any walk would survive."""
    level = [sequence]
    for _ in range(limits.MAX_NESTING):
        memory.budget.spend(sum(map(len, level)))
        if not (level := [part for parts in level for part in parts if isinstance(part, tuple)]):
            return
    raise ModelError(f"Tuples nest more than {limits.MAX_NESTING} deep, which is the limit.")


def _scalar(item: Item) -> Value:
    if isinstance(item, Place) and item.type.size == 1:
        return ops.reshape(item.read(), ())
    if isinstance(item, Number):
        return ops.scalar(item, host_dtype(item))
    raise ModelError("Its condition or index is not a single number.")


def _switch(memory: Memory, node: Node, condition: Value, if_true: Item, if_false: Item) -> Item:
    holds = ops.cast(condition, dtypes.bool_)
    if isinstance(if_true, Closure) and isinstance(if_false, Closure) and not holds.is_constant:
        return Closure(Choice(Cell(memory, holds), (if_true, if_false), node.layer))
    return branch(memory, holds, lambda: surely(RETURN, if_true), lambda: surely(RETURN, if_false))[RETURN].payload


def _pick(memory: Memory, node: Node, sequence: tuple[Item, ...], index: Item) -> Item:
    count = len(sequence)
    if not isinstance(index, int):
        position = _scalar(index)
        check_dtype("An index", dtypes.INTEGERS, position)
        if position.data is None:
            position = as_int64(in_range(position, count))
            position = ops.where(position < 0, position + count, position)
            return _pick_at_run_time(memory, node, sequence, position)
        index = int(position.data)
    if not -count <= index < count:
        raise ModelError(f"There is no element {index} among {count}.")
    return sequence[index]


def _pick_at_run_time(memory: Memory, node: Node, sequence: tuple[Item, ...], position: Value) -> Item:
    if len(sequence) == 1:
        return sequence[0]
    memory.budget.spend(len(sequence))
    options = tuple(item for item in sequence if isinstance(item, Closure))
    if len(options) == len(sequence):
        return Closure(Choice(Cell(memory, position), options, node.layer))
    dtype = common_type(*sequence).dtype
    parts = [item.read() if isinstance(item, Place) else ops.cast(_scalar(item), dtype) for item in sequence]
    picked = ops.take(ops.stack(parts, 0), position, 0)
    return Cell(memory, picked, [item for item in sequence if isinstance(item, Place)])
