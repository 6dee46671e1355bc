"""Layout is ordinary transposes. These rules sink them toward the outputs, until they meet their inverses."""

from collections.abc import Sequence
from typing import TypeVar

from mindcc.codegen.indexing import base_of, matching_axes
from mindcc.codegen.kernel_ops import copy
from mindcc.ir import ops
from mindcc.ir.rewrite import IsPrivate, rule
from mindcc.ir.value import Value

Entry = TypeVar("Entry")

_PER_AXIS_SETTINGS = ("starts", "steps", "shape", "widths")


@rule(
    ops.Elementwise,
    ops.concat,
    ops.pad,
    ops.section,
    ops.broadcast,
    ops.gather,
    ops.reduce,
    ops.accumulate,
    ops.softmax,
    ops.standardize,
)
def sink_transpose(value: Value, _: IsPrivate) -> Value | None:
    """f(transpose(x), y) == transpose(f(x, untranspose(y))), with the axes that f names renumbered."""
    leader = _leader(value)
    if leader is None or leader.op is not ops.transpose or value.op is copy:
        return None
    if base_of(leader).op is ops.conv_weight_grad:  # it is on its way to weights and moments, in their layout
        return value.with_args([copy(arg) if arg is leader else arg for arg in value.args])
    axes = leader.attrs["axes"]
    inverse = _inverse(axes)
    attrs = dict(value.attrs)
    attrs |= {name: _permute(attrs[name], inverse) for name in _PER_AXIS_SETTINGS if name in attrs}
    if "axis" in attrs:
        attrs["axis"] = axes[attrs["axis"]]
    if "axes" in attrs:
        attrs["axes"] = tuple(sorted(axes[axis] for axis in attrs["axes"]))
    args = [ops.transpose(arg, inverse) if arg.rank else arg for arg in value.args]
    return ops.transpose(value.op(*args, **attrs), axes)


@rule(ops.reshape)
def sink_transpose_through_reshape(value: Value, _: IsPrivate) -> Value | None:
    """A reshape can come first if it only splits axes, or merges those that were neighbours before the transpose."""
    transposed = value.args[0]
    if transposed.op is not ops.transpose or value.size == 0:
        return None
    source = transposed.args[0]
    long_axes = [axis for axis in range(source.rank) if source.shape[axis] != 1]
    runs = []
    for ours, theirs in matching_axes(transposed.shape, value.shape):
        places = [long_axes.index(axis) for axis in transposed.attrs["axes"][ours] if axis in long_axes]
        if places and places != list(range(places[0], places[0] + len(places))):
            return None
        runs.append((places, range(value.rank)[theirs]))
    order = [axis for _, axes in sorted(runs, key=lambda run: run[0]) for axis in axes]
    return ops.transpose(ops.reshape(source, _permute(value.shape, order)), _inverse(order))


def _leader(value: Value) -> Value | None:
    """The argument whose layout `value` should take: the latest to be computed, which it can then be fused with."""
    if isinstance(value.op, ops.Elementwise):
        candidates = [arg for arg in value.args if arg.shape == value.shape]
    else:
        candidates = list(value.args if value.op is ops.concat else value.args[:1])
    candidates = [arg for arg in candidates if not arg.is_constant]
    return max(candidates, key=lambda arg: (base_of(arg).op is not ops.parameter, base_of(arg).serial), default=None)


def _permute(entries: Sequence[Entry], order: Sequence[int]) -> tuple[Entry, ...]:
    return tuple(entries[axis] for axis in order)


def _inverse(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


RULES = (sink_transpose, sink_transpose_through_reshape)
