"""Makes functions methods of `Tensor`."""

import functools
import inspect
from collections.abc import Mapping
from typing import Any

from mindcc._absent import offered
from mindcc._tensor.methods.operators import OPERATORS
from mindcc._tensor.operation import Operation
from mindcc._tensor.tensor import METHODS, Tensor

_SYNONYMS = ({"axis", "dim"}, {"keepdims", "keep_dims", "keepdim"}, {"split_size", "split_size_or_sections"})


def attach(namespace: Mapping[str, Any]) -> None:
    METHODS.update({name: _with_synonyms(namespace[name]) for name in offered(namespace)} | OPERATORS)
    for name, method in METHODS.items():
        setattr(Tensor, name, method)


def synonyms(method: Operation) -> dict[str, str]:
    """The parameter of `method` that each other spelling stands for."""
    code = inspect.unwrap(method).__code__
    known = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    return {other: name for group in _SYNONYMS for name in sorted(group & known) for other in sorted(group - known)}


def _with_synonyms(method: Operation) -> Operation:
    if not (renamed := synonyms(method)):
        return method

    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        return method(*args, **{renamed.get(name, name): setting for name, setting in kwargs.items()})

    return call
