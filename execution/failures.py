"""What Python raises for a run that did not succeed."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import _cffi_backend

from mindcc.codegen.statuses import NUMBERS, STATUSES
from mindcc.ir.errors import ArgumentError, Fault, UnsupportedError

_raised = threading.local()


@cache
def signal_handling() -> Any:
    """A C function for a long run to call. Entering Python runs the signal handlers, and one that raises cancels."""

    def keep(kind: object, error: BaseException, traceback: object) -> None:
        _raised.error = error

    return _cffi_backend.FFI().callback("_Bool(void)", lambda: False, error=True, onerror=keep)


def failure(status: int, faults: Sequence[Fault]) -> BaseException:
    if status == NUMBERS["CANCELLED"]:
        error: BaseException = vars(_raised).pop("error")
        return error
    if status == NUMBERS["CLOSED"]:  # as it is while handlers run
        return UnsupportedError("A signal handler cannot use the model whose call it interrupts. Set a flag there.")
    if status >= NUMBERS["FAULT"]:
        return faults[status - NUMBERS["FAULT"]].error()
    return ArgumentError(list(STATUSES.values())[status])
