"""Casts around single operations. They leave float64 alone, and whatever runs in a cell that had `to_float` called."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from mindcc._tensor import precision, trees
from mindcc._tensor.masks import with_finite_scores
from mindcc.amp import lists
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.value import Value

_MIXED = (*dtypes.HALVES, dtypes.float32)
_GREATEST_HALF = 65504


@dataclass(frozen=True)
class Listed:
    """Level O1: listed operations, and all those inside listed cells, run in the low type and give float32."""

    low: DType
    cells: tuple[type, ...]
    kinds: frozenset[str]
    lowers_all: bool = False

    def within(self, cell: object) -> Self:
        return replace(self, lowers_all=True) if isinstance(cell, self.cells) else self

    def __call__(self, kind: str, run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.low == dtypes.float16:
            args, kwargs = with_finite_scores(kind, (args, kwargs))
        if not (self.lowers_all or kind in self.kinds) or not _types_to_mix((args, kwargs)):
            return run(*args, **kwargs)
        args, kwargs = _cast((args, kwargs), self.low)
        return _cast(run(*args, **kwargs), dtypes.float32)


@dataclass(frozen=True)
class Automatic:
    """Level "auto": three lists decide the type of an operation's operands, and its result is not cast.

    One that masks with a number beyond float16, such as -1e9, runs in float32.
    """

    low: DType

    def within(self, cell: object) -> Self:
        return self

    def __call__(self, kind: str, run: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        found = _types_to_mix((args, kwargs))
        if self.low == dtypes.float16:
            args, kwargs = with_finite_scores(kind, (args, kwargs))
        can_mask = dtypes.float16 in found and (kind or run.__name__) in lists.MASKING
        if can_mask and any(map(_exceeds_float16, trees.leaves((args, kwargs)))):
            args, kwargs = _cast((args, kwargs), dtypes.float32)
        elif found and kind in lists.LOWERED:
            args, kwargs = _cast((args, kwargs), self.low)
        elif (found and kind in lists.RAISED) or (len(found) > 1 and kind in lists.PROMOTED):
            args, kwargs = _cast((args, kwargs), dtypes.float32)
        return run(*args, **kwargs)


def _types_to_mix(operands: Any) -> set[DType]:
    """The float types among `operands`; none if they are to stay as they are."""
    found = {leaf.dtype for leaf in trees.leaves(operands) if isinstance(leaf, Value) and leaf.dtype in dtypes.FLOATS}
    return set() if dtypes.float64 in found or precision.compute_type.get() is not None else found


def _exceeds_float16(operand: object) -> bool:
    if isinstance(operand, Value) and operand.data is not None and operand.size == 1:
        operand = operand.data.item()
    return isinstance(operand, int | float) and _GREATEST_HALF < abs(operand) < math.inf


def _cast(tree: Any, dtype: DType) -> Any:
    return trees.map_leaves(lambda x: ops.cast(x, dtype) if isinstance(x, Value) and x.dtype in _MIXED else x, tree)
