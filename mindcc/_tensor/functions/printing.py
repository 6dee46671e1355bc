"""Printing that compiled code does at each call."""

from typing import Any

from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.reports import report


def _print(*input_x: Any) -> None:
    """Prints its arguments on one line, as Python's `print` would."""
    report("Print", input_x, lambda things: print(*things))


F.define_plain(print_=_print)
