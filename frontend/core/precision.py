"""The points at which mixed precision takes hold of a running network. The policies themselves are in `train/`."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value


class Policy(Protocol):
    """Equal policies share compiled code."""

    def within(self, cell: object) -> "Policy":
        """The policy that holds while `cell` runs."""

    def __call__(self, kind: str, run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Stands in for `run(*args, **kwargs)`, an operation on values that MindSpore knows as the primitive `kind`."""


policy: ContextVar[Policy | None] = ContextVar("policy", default=None)

compute_type: ContextVar[DType | None] = ContextVar("compute_type", default=None)
"""What `to_float` gave the running cell: operations read float parameters and inputs in this type."""


def cast_float(value: Value, dtype: DType | None) -> Value:
    return ops.cast(value, dtype) if dtype is not None and value.dtype in dtypes.FLOATS else value
