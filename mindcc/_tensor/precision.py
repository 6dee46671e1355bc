"""The points at which mixed precision takes hold of a running network. The policies themselves are in `amp/`."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, Self

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value


class Policy(Protocol):
    """Equal policies share compiled code."""

    def within(self, cell: object) -> "Policy":
        """The policy that holds while `cell` runs."""

    def __call__(self, kind: str, run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Stands in for `run(*args, **kwargs)`, an operation on values that MindSpore knows as the primitive `kind`."""


@dataclass(frozen=True, eq=False)
class Casting:
    """The type in which a cell reads its float inputs and parameters, and the one in which it hands its results on."""

    reads: DType
    hands_on: DType | None = None
    is_side_effect: bool = False  # of `auto_mixed_precision`, on the network that it was given


@dataclass(frozen=True, eq=False)
class Lowered:
    """The policy of levels O2 and O3: while it holds, each cell has another casting than its own.

    `castings` has both, since a later `to_float` prevails.
    """

    castings: Mapping[object, tuple[Casting | None, Casting]]

    def within(self, cell: object) -> Self:
        return self

    def __call__(self, kind: str, run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return run(*args, **kwargs)


policy: ContextVar[Policy | None] = ContextVar("policy", default=None)

compute_type: ContextVar[DType | None] = ContextVar("compute_type", default=None)
"""What `to_float` gave the running cell: operations read float parameters and inputs in this type."""


def casting_of(cell: object, own: Casting | None) -> Casting | None:
    if isinstance(active := policy.get(), Lowered) and cell in active.castings:
        replaced, casting = active.castings[cell]
        return casting if own is replaced else own
    return own


def cast_float(value: Value, dtype: DType | None) -> Value:
    return ops.cast(value, dtype) if dtype is not None and value.dtype in dtypes.FLOATS else value
