"""Holding gradients within bounds. Each function takes one tensor, or a sequence that it returns as a tuple."""

from collections.abc import Callable, Sequence
from typing import Any

from mindcc._tensor import places
from mindcc._tensor.control import insist
from mindcc._tensor.exchanging import among
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.functions.namespace import refuse_unless
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.value import Value


def _each(function: Callable[[Value], Value], x: Any) -> Any:
    return tuple(map(function, x)) if isinstance(x, Sequence) else function(x)


def _joint_norm(x: Any, order: float) -> Any:
    """In a pipeline, a sequence is this stage's gradients, and the norm is that of all stages'."""
    norms = [F.vector_norm(ops.widen(part), order) for part in (x if isinstance(x, Sequence) else [x])]
    norm = F.vector_norm(F.stack(norms), order)
    if not (isinstance(x, Sequence) and (stages := places.stages_apart())):
        return norm
    with among(stages, "norm", order) as group:
        everyones = group.all_gather(norm)
    return F.vector_norm(everyones, order) if order else ops.sum(everyones)


def _scaled(x: Any, factor: Value) -> Any:
    return _each(lambda part: F.cast(F.mul(part, factor), part.dtype), x)


def _clip_by_value(x: Any, clip_value_min: Any = None, clip_value_max: Any = None) -> Any:
    if clip_value_min is None and clip_value_max is None:
        raise ArgumentError("Give at least one of `clip_value_min` and `clip_value_max`.")
    return _each(lambda part: F.cast(F.clamp(part, clip_value_min, clip_value_max), part.dtype), x)


def _clip_by_norm(x: Any, max_norm: Any, norm_type: float = 2.0, error_if_nonfinite: bool = False) -> Any:
    norm = _joint_norm(x, float(norm_type))
    if error_if_nonfinite:
        insist(F.isfinite(norm), Fault("value", "The norm is not finite, so it cannot be clipped. Skip this step."))
    return _scaled(x, F.minimum(F.div(max_norm, norm + 1e-6), 1))


def _clip_by_global_norm(x: Any, clip_norm: Any = 1.0, use_norm: Any = None) -> Any:
    refuse_unless("use_norm", use_norm, None)
    if not isinstance(clip_norm, Value) and not clip_norm > 0:
        raise ArgumentError(f"`clip_norm` must be positive, but is {clip_norm}.")
    return _scaled(x, F.div(clip_norm, F.maximum(_joint_norm(x, 2), clip_norm)))


F.define(clip_by_value=_clip_by_value, clip_by_norm=_clip_by_norm, clip_by_global_norm=_clip_by_global_norm)
