"""A fault that counts only once it has lasted."""

import numpy as np

from mindcc.frontend.core import control
from mindcc.frontend.core.parameter import Parameter
from mindcc.ir import ops
from mindcc.ir.errors import Fault
from mindcc.ir.value import Value


class Alarm:
    """Counts the bad steps in a row. It is no cell, so that its count is in no checkpoint."""

    def __init__(self, name: str, fault: Fault, patience: int) -> None:
        self._count = Parameter(np.zeros((), np.int32), name, requires_grad=False)
        self._fault, self._patience = fault, patience

    def note(self, is_bad: Value) -> None:
        """Takes a boolean scalar."""
        count = ops.where(is_bad, self._count._value + 1, 0)
        control.insist(count <= self._patience, self._fault)
        self._count._write(count)
