"""The operators that only carry data and control from node to node, and our own, which the reader runs itself."""

from enum import Enum, auto

from mindcc import primitives as operators
from mindcc.frontend.mindir import own
from mindcc.frontend.mindir.records import CALL, Node


class Role(Enum):
    CALL = auto()
    DEPEND = auto()
    GET_ITEM = auto()
    LOAD = auto()
    MAKE_TUPLE = auto()
    OWN = auto()
    PARTIAL = auto()
    PRINT = auto()
    RAISE = auto()
    SWITCH = auto()
    SWITCH_LAYER = auto()
    UPDATE_STATE = auto()


ROLES = {
    name: role
    for role, names in {
        Role.CALL: CALL,
        Role.DEPEND: "Depend Return",
        Role.GET_ITEM: "TupleGetItem RealTupleGetItem ListGetItem tuple_getitem list_getitem",
        Role.LOAD: "Load",
        Role.MAKE_TUPLE: "MakeTuple RealMakeTuple MakeList make_tuple make_list",
        Role.OWN: " ".join(own.PREFIX + name for name in own.NAMES),
        Role.PARTIAL: "Partial",
        Role.PRINT: "Print",
        Role.RAISE: "raise",
        Role.SWITCH: "Switch switch",
        Role.SWITCH_LAYER: "SwitchLayer switch_layer",
        Role.UPDATE_STATE: "UpdateState",
    }.items()
    for name in names.split()
}


def written_inputs(node: Node) -> list[str]:
    """The inputs that `node` may overwrite."""
    translation = None if node.operator in ROLES else operators.lookup(node.operator)
    return [node.inputs[at] for at in translation.writes if at < len(node.inputs)] if translation else []
