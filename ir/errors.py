"""Errors that users can cause. Each also derives from the built-in type that MindSpore raises in its place."""


class Error(Exception):
    """Something is wrong with a model, its inputs, the options or the machine; the message says what to do."""


class ModelError(Error, RuntimeError):
    """A model file is missing, damaged, foreign or beyond the stated limits."""


class UnsupportedError(Error, NotImplementedError):
    """A valid request for something that mindcc cannot do."""


class ShapeError(Error, ValueError):
    """Shapes or axes do not fit together."""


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
