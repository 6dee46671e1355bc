"""Effects of compiled code, which come at each call and in the order of the program."""

from typing import TypeVar

from mindcc._tensor.reports import report

Result = TypeVar("Result")


def print_(*input_x: object) -> None:
    """Prints its arguments on one line, as Python's `print` would."""
    report("Print", input_x, lambda things: print(*things))


def depend(value: Result, expr: object) -> Result:
    """Returns `value`. Reads and writes happen in the order of the program anyway."""
    return value
