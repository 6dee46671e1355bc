"""Adds up the cotangents that the users of one value send back."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from mindcc.ir import ops
from mindcc.ir.formulas.arithmetic import uniform_value
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value


def total(shares: Sequence[Value]) -> Value:
    """Half floats are rounded once, however many there are."""
    if len(shares) > 1:
        shares = _with_slices_joined(shares)
    if len(shares) <= 2:
        return reduce(ops.add, shares)
    return ops.cast(reduce(ops.add, map(ops.widen, shares)), shares[0].dtype)


def _with_slices_joined(shares: Sequence[Value]) -> list[Value]:
    """Slices come back padded with zeros. Those that lie side by side, as after a split, need only be concatenated."""
    by_axis: defaultdict[int | None, list[Value]] = defaultdict(list)
    for share in shares:
        by_axis[_padded_axis(share)].append(share)
    joined = by_axis.pop(None, [])
    for axis, padded in by_axis.items():
        assert axis is not None
        joined += _join(padded, axis) if len(padded) > 1 else padded
    return joined


def _padded_axis(share: Value) -> int | None:
    if share.op is not ops.pad or uniform_value(share.args[1]) != 0:
        return None
    axes = [axis for axis, pair in enumerate(share.attrs["widths"]) if pair != (0, 0)]
    is_fixed = all(isinstance(size, int) for size in (share.shape[axes[0]], *share.attrs["widths"][axes[0]]))
    return axes[0] if len(axes) == 1 and is_fixed else None


def _join(padded: Sequence[Value], axis: int) -> list[Value]:
    by_span: defaultdict[tuple[int, int], list[Value]] = defaultdict(list)
    for share in padded:
        by_span[share.attrs["widths"][axis]].append(share)
    whole, end = padded[0], 0
    parts: list[Value] = []
    overlapping: list[Value] = []
    for (before, after), shares in sorted(by_span.items()):
        if before < end:
            overlapping += shares
            continue
        parts.append(ops.full(replace_at(whole.shape, axis, before - end), 0, whole.dtype))
        parts.append(total([share.args[0] for share in shares]))
        end = int(whole.shape[axis]) - after
    parts.append(ops.full(replace_at(whole.shape, axis, whole.shape[axis] - end), 0, whole.dtype))
    return [ops.concat(*parts, axis=axis), *overlapping]
