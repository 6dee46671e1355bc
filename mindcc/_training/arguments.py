"""The loose arguments that datasets, checkpoints, callbacks and `Model` take."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from mindcc._tensor.tensor import Tensor
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, UnsupportedError

T = TypeVar("T")


def function(name: str, value: T) -> T:
    if not callable(value):
        raise ArgumentError(f"{name} must be a function, not a {type(value).__name__}.")
    return value


def refuse_options(owner: str, options: Mapping[str, object]) -> None:
    """Refuses those of `options` that ask for anything: None and False do not."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise UnsupportedError(f"mindcc's {owner} has no option {name!r}. Leave it out.")


def as_list(value: Any) -> list[Any]:
    """None, one thing or several, as a list."""
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def as_array(value: Any) -> Array:
    """The elements of a tensor or of anything like an array, not to be written."""
    return value._array() if isinstance(value, Tensor) else np.asarray(value)
