"""Errors that depend on values, and that compiled code can therefore raise only once its call has ended."""

import numpy as np

from mindcc.frontend.core import scope
from mindcc.frontend.core.blame import blamed
from mindcc.frontend.core.parameter import Parameter
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Error
from mindcc.ir.value import Value


class Alarm(Parameter):
    """Counts the faults in a row. Eager code looks at the count at once, and compiled code after each call.

    It belongs in no checkpoint, so a cell keeps it in `vars(cell)` rather than as one of its parameters.
    """

    def __init__(self, name: str, kind: type[Error], message: str, patience: int = 0) -> None:
        super().__init__(np.zeros((), np.int32), name, requires_grad=False)
        self._kind, self._message, self._patience = kind, message, patience

    def note(self, is_fault: Value) -> None:
        """Takes a boolean scalar. A count beyond the patience stays, so that one call may run many steps."""
        count = self._value
        self._write(ops.where(count > self._patience, count, ops.where(is_fault, count + 1, 0)))
        if not scope.is_compiling():
            self.check()

    def check(self) -> None:
        if (self._array() if scope.current() or self._buffer is None else np.asarray(self._buffer)) > self._patience:
            self._write(ops.constant(0, dtypes.int32))
            raise blamed(self._kind(self._message))
