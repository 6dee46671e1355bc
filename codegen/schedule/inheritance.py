"""A scatter takes over the memory of a tensor that nothing reads after it, and so writes only its updates."""

from collections.abc import Collection, Sequence

from mindcc.codegen.chains import Chain
from mindcc.codegen.fusion import Group, without_reshapes
from mindcc.ir import ops
from mindcc.ir.value import Value


def donors(groups: Sequence[Group | Chain], kept: Collection[Value], writable: Collection[Value]) -> dict[Value, Value]:
    """For each value that can lie where an earlier one did, that one.

    What is `kept` must last to the end. Of parameters, only the `writable` ones give their memory. A scatter's reshape
    is an heir too, and needs no kernel.
    """
    last_reader = {value: group for group in groups for value in group.reads}
    found = {}
    for group in (
        group for group in groups if isinstance(group, Group) and len(group.stored) == 1 and not group.pieces
    ):
        (heir,) = group.stored
        donor = without_reshapes(heir.args[0] if heir.op is ops.scatter else heir)
        is_free = donor in writable if donor.op is ops.parameter else not (donor.is_constant or donor in kept)
        if is_free and ops.scatter in (heir.op, donor.op) and last_reader.get(donor) is group and group.reads[donor]:
            found[heir] = donor
    return found
