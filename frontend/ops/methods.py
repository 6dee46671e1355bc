"""The methods and operators of `Tensor`, by name."""

from collections.abc import Callable
from typing import Any

from mindcc.frontend.core.operation import operation

METHODS: dict[str, Callable[..., Any]] = {
    "__add__": operation(lambda x, y: x + y),
    "__mul__": operation(lambda x, y: x * y),
}
