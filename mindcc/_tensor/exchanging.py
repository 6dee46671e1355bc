"""The one turn that all exchanges of a process pass on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from mindcc._tensor.parameter import Parameter
from mindcc.execution.mpi import label_of
from mindcc.ir import ops
from mindcc.ir.formulas.exchanges import Exchanges

TURN = Parameter._of(ops.constant(np.zeros((), np.float32)))
"""As state that each exchange writes, it keeps them in order, and keeps those whose results a rank does not use."""

# It counts as older than any trace, even one during which this module is first imported.
vars(TURN).update(name="exchange_turn", _requires_grad=False, _is_volatile=True, _is_replayed=False, _mc_born=-1)


@contextmanager
def among(ranks: Sequence[int], *subject: object) -> Iterator[Exchanges]:
    """Exchanges that follow all earlier ones. Ranks that give another `subject` get an error."""
    if len(ranks) == 1:
        yield Exchanges(ranks, ops.constant(np.zeros((), np.float32)))
        return
    group = Exchanges(tuple(ranks), TURN._value, label_of(subject))
    yield group
    TURN._write(group.turn)
