"""Errors that users can cause. Each also derives from the built-in type that MindSpore raises in its place."""

from dataclasses import dataclass
from typing import Literal, TypeAlias


class Error(Exception):
    """Something is wrong with a model, its inputs, the options or the machine; the message says what to do."""


class ModelError(Error, RuntimeError):
    """A model file is missing, damaged, foreign or beyond the stated limits."""


class DataError(Error, ValueError, RuntimeError):
    """The files of a dataset are missing or damaged."""


class UnsupportedError(Error, NotImplementedError):
    """A valid request for something that mindcc cannot do."""


class ShapeError(Error, ValueError):
    """Shapes or axes do not fit together."""


class UndecidedError(ShapeError):
    """Sizes may fit or not, which their ranges do not tell."""


class LengthError(ShapeError):
    """A length that depends on the data has passed the bound for which the model was built."""


class DTypeError(Error, TypeError):
    """An element type does not fit its use."""


class ArgumentError(Error, TypeError, ValueError):
    """An option is invalid, or a call has the wrong arguments."""


class SettingError(Error, ValueError):
    """An option has the right type, but a value that cannot be used."""


class TrainingError(Error, RuntimeError):
    """Training cannot go on: its learning rates have run out, or its gradients keep overflowing."""


class BuildError(Error, RuntimeError):
    """The C compiler is missing or failed, or its output cannot be written, loaded or run."""


class DeviceError(Error, RuntimeError):
    """There is no GPU that a model can run on, or it has failed."""


class OutOfRangeError(Error, IndexError, ValueError):
    """An index or a label is out of range."""


class DivisionError(Error, ZeroDivisionError):
    """An integer is divided by zero."""


class InvalidValueError(Error, ValueError):
    """A tensor holds a value for which an operator has no result."""


class FailedAssertionError(Error, AssertionError):
    """An `assert` on tensor values did not hold."""


class QueueError(Error, RuntimeError):
    """A queue was full, empty or closed."""


FaultKind: TypeAlias = Literal["index", "division", "value", "assertion", "training", "queue", "size", "length"]
"""Files hold these names."""

FAULT_ERRORS: dict[FaultKind, type[Error]] = {
    "index": OutOfRangeError,
    "division": DivisionError,
    "value": InvalidValueError,
    "assertion": FailedAssertionError,
    "training": TrainingError,
    "queue": QueueError,
    "size": ShapeError,
    "length": LengthError,
}


@dataclass(frozen=True)
class Fault:
    """An error that only the data can cause, and that compiled code therefore reports as a status."""

    kind: FaultKind
    message: str
    layer: str = ""
    line: str = ""  # of the user's Python

    def __str__(self) -> str:
        return self.message + (self.layer and f" The layer is {self.layer!r}.") + (self.line and f" At {self.line}")

    def error(self) -> Error:
        rows = {"layer": self.layer and repr(self.layer), "at": self.line}
        return FAULT_ERRORS[self.kind](self.message + "".join(f"\n  {x:6}{text}" for x, text in rows.items() if text))
