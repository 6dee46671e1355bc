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


def blamed(error: Raised, operation: str = "", operands: Sequence[object] = (), line: str = "") -> Raised:
    """Adds the place to the message of `error`, unless it has one already."""
    if not hasattr(error, "place"):
        call = operation and f"{operation}({', '.join(map(str, operands))})"
        rows = {"in": call, "layer": layer.get(), "at": line or users_line()}
        starts = {f"\n  {label:6}": text for label, text in rows.items() if text}
        place = "".join(start + text for start, text in starts.items() if start not in str(error))  # as in a fault's
        vars(error)["place"] = place
        error.args = (f"{error}{place}",)
    return error


def users_line() -> str:
    frame = users_frame()
    return describe(frame, frame.f_lineno) if frame else ""


def users_frame() -> FrameType | None:
    """The innermost running one that is not mindcc's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame and not is_users(frame):
        frame = frame.f_back
    return frame


def is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _OWN_MODULES


def describe(frame: FrameType, number: int) -> str:
    code = frame.f_code
    text = linecache.getline(code.co_filename, number).strip()
    return f"{Path(code.co_filename).name}:{number}, in {code.co_name}" + (text and f": {text}")
