"""Tells in an error which operation, which layer and which line of the user's it is about."""

import linecache
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from types import FrameType
from typing import TypeVar

from mindcc.ir.errors import Error

Raised = TypeVar("Raised", bound=Error)

layer: ContextVar[str] = ContextVar("layer", default="")
"""The innermost running cell, as errors name it."""

_OWN_MODULES = ("mindcc", "contextlib", "functools")


def blamed(error: Raised, operation: str = "", operands: Sequence[object] = ()) -> Raised:
    """Adds the place to the message of `error`, unless it has one already."""
    if not hasattr(error, "place"):
        call = operation and f"{operation}({', '.join(map(str, operands))})"
        rows = {"in": call, "layer": layer.get(), "at": users_line()}
        place = "".join(f"\n  {label:6}{text}" for label, text in rows.items() if text)
        vars(error)["place"] = place
        error.args = (f"{error}{place}",)
    return error


def users_line() -> str:
    """The innermost running line that is not mindcc's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OWN_MODULES:
        frame = frame.f_back
    if frame is None:
        return ""
    code, number = frame.f_code, frame.f_lineno
    text = linecache.getline(code.co_filename, number).strip()
    return f"{Path(code.co_filename).name}:{number}, in {code.co_name}" + (text and f": {text}")
