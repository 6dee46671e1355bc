"""Printing that compiled code does at each call."""

from typing import Any

from mindcc.frontend.core.reports import report
from mindcc.frontend.ops.namespace import FUNCTIONS as F


def _print(*input_x: Any) -> None:
    """Prints its arguments on one line, as Python's `print` would."""
    report("Print", input_x, lambda things: print(*things))


F.define_plain(print_=_print)
