"""Holding gradients within bounds. Each function takes one tensor, or a sequence that it returns as a tuple."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from mindcc._tensor import places
from mindcc._tensor.control import insist
from mindcc._tensor.exchanging import among
from mindcc._tensor.functions.arguments import OneOrMore, refuse_unless
from mindcc._tensor.functions.elementwise import cast, clamp, div, maximum, minimum, mul
from mindcc._tensor.functions.joining import stack
from mindcc._tensor.functions.logic import isfinite
from mindcc._tensor.functions.norms import vector_norm
from mindcc._tensor.operation import operation
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Operand

Gradients: TypeAlias = Value | Sequence[Value]


def _each(function: Callable[[Value], Value], x: Gradients) -> OneOrMore:
    return tuple(map(function, x)) if isinstance(x, Sequence) else function(x)


def _joint_norm(x: Gradients, order: float) -> Value:
    """In a pipeline, a sequence is this stage's gradients, and the norm is that of all stages'."""
    norms = [vector_norm(ops.widen(part), order) for part in (x if isinstance(x, Sequence) else [x])]
    norm = vector_norm(stack(norms), order)
    if not (isinstance(x, Sequence) and (stages := places.stages_apart())):
        return norm
    with among(stages, "norm", order) as group:
        everyones = group.all_gather(norm)
    return vector_norm(everyones, order) if order else ops.sum(everyones)


def _scaled(x: Gradients, factor: Value) -> OneOrMore:
    return _each(lambda part: cast(mul(part, factor), part.dtype), x)


@operation
def clip_by_value(
    x: Gradients, clip_value_min: Operand | None = None, clip_value_max: Operand | None = None
) -> OneOrMore:
    """Holds each element of one tensor or several within bounds."""
    if clip_value_min is None and clip_value_max is None:
        raise ArgumentError("Give at least one of `clip_value_min` and `clip_value_max`.")
    return _each(lambda part: cast(clamp(part, clip_value_min, clip_value_max), part.dtype), x)


@operation
def clip_by_norm(
    x: Gradients, max_norm: Operand, norm_type: float | str = 2.0, error_if_nonfinite: bool = False
) -> OneOrMore:
    """Scales one tensor or several down together, until their joint norm is at most `max_norm`."""
    norm = _joint_norm(x, float(norm_type))
    if error_if_nonfinite:
        insist(isfinite(norm), Fault("value", "The norm is not finite, so it cannot be clipped. Skip this step."))
    return _scaled(x, minimum(div(max_norm, norm + 1e-6), 1))


@operation
def clip_by_global_norm(x: Gradients, clip_norm: float | Value = 1.0, use_norm: None = None) -> OneOrMore:
    """Scales one tensor or several down together, until their joint Euclidean norm is at most `clip_norm`."""
    refuse_unless("use_norm", use_norm, None)
    if not isinstance(clip_norm, Value) and not clip_norm > 0:
        raise ArgumentError(f"`clip_norm` must be positive, but is {clip_norm}.")
    return _scaled(x, div(clip_norm, maximum(_joint_norm(x, 2), clip_norm)))
