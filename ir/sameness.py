"""Which values are sure to be equal."""

from collections.abc import Hashable

from mindcc.ir.errors import Fault
from mindcc.ir.value import Value

_MERGED_CONSTANT_BYTES = 64


def key_of(value: Value) -> Hashable:
    """Equal for the same operation on the very same arguments."""
    if value.data is not None and value.data.nbytes <= _MERGED_CONSTANT_BYTES:
        return value.type, value.data.tobytes()
    if value.data is not None:
        return value.type, value.data.ctypes.data, value.data.strides
    if value.op.name == "parameter":
        return value
    return value.op, value.args, tuple(value.attrs.items())


def number_of(root: Value, numbers: dict[Hashable, int]) -> int:
    """Equal for values that are computed in the same way, whichever line their faults name. It fills `numbers`."""
    pending = [root]
    while pending:
        if unknown := [arg for arg in pending[-1].args if arg not in numbers]:
            pending += unknown
        elif (value := pending.pop()) not in numbers:
            attrs = [(name, x.message if isinstance(x, Fault) else x) for name, x in value.attrs.items()]
            key = (value.op, *(numbers[arg] for arg in value.args), *attrs) if value.args else key_of(value)
            numbers[value] = numbers.setdefault(key, len(numbers))
    return numbers[root]
