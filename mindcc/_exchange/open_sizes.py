"""Traces a function for the sizes that were left open, with as wide a range for each as gives one graph."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence

from mindcc._tracing.tracing import Traced
from mindcc.ir import dims
from mindcc.ir.dims import OpenSize, Shape
from mindcc.ir.errors import ModelError, ShapeError
from mindcc.ir.given_sizes import conditions, describe, readings

_log = logging.getLogger(__name__)

_ENDLESS = 2**31 - 1
_EXAMPLES = (
    None,
    2,
    16,
    64,
    256,
    1024,
)  # where the code asks what the ranges do not tell, the first that works decides


def trace_with_open_sizes(attempt: Callable[[Sequence[Shape]], Traced], shapes: Sequence[Sequence[int]]) -> Traced:
    """An open size is -1 in `shapes`."""
    axes = [(at, axis) for at, shape in enumerate(shapes) for axis, size in enumerate(shape) if size == -1]
    errors: list[Exception] = []
    for example in _EXAMPLES if axes else (None,):
        sizes = {axis: OpenSize(f"n{at}", 1, _ENDLESS, example=example).dim for at, axis in enumerate(axes)}
        try:
            traced = attempt(
                [tuple(sizes.get((at, axis), n) for axis, n in enumerate(x)) for at, x in enumerate(shapes)]
            )
            _check_open(traced, axes)
        except (ShapeError, ModelError) as error:
            errors.append(error)
        else:
            _warn_of_limits(traced)
            return traced
    raise errors[0]


def _check_open(traced: Traced, axes: Sequence[tuple[int, int]]) -> None:
    for at, axis in axes:
        if isinstance(size := traced.inputs[at].shape[axis], int):
            name = traced.inputs[at].attrs["name"]
            raise ShapeError(f"The model needs the size {size} on axis {axis} of {name!r}. Do not leave that open.")


def _warn_of_limits(traced: Traced) -> None:
    for symbol, at, axis, *_ in readings([value.shape for value in traced.inputs]):
        low, high = dims.bounds(symbol.dim)
        if (low, high) != (1, _ENDLESS) or conditions(symbol):
            sizes = f"from {low} {'up' if high == _ENDLESS else f'to {high}'}" + "".join(
                describe(symbol).partition(",")[1:]
            )
            name = traced.inputs[at].attrs["name"]
            _log.warning("The exported model holds only for sizes %s on axis %d of %r.", sizes, axis, name)
