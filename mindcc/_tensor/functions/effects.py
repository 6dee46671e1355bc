"""Effects of compiled code, which come at each call and in the order of the program."""

from collections.abc import Sequence
from typing import TypeVar

from mindcc._tensor.context import settings
from mindcc._tensor.reports import report

Result = TypeVar("Result")


def print_(*input_x: object) -> None:
    """Prints its arguments on one line, as Python's `print` would; or adds them to the file `print_file_path`."""
    report("Print", input_x, _show)


def _show(things: Sequence[object]) -> None:
    if not settings.print_file_path:
        return print(*things)
    from mindcc._tensor.printing import append

    return append(str(settings.print_file_path), things)


def depend(value: Result, expr: object) -> Result:
    """Returns `value`. Reads and writes happen in the order of the program anyway."""
    return value
