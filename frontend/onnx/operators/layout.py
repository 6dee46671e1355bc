"""Operators that move elements without looking at them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed, Ints, Sizes, of_lengths, read_sizes, unknown
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, ShapeError
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import check_length, check_positive, check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, slice_between
from mindcc.ir.formulas.padding import Border, pad_border
from mindcc.ir.known_sizes import sizes_or_scalars
from mindcc.ir.operator import axis_index, axis_indices
from mindcc.ir.value import Value

_BORDERS: dict[str, Border] = {"reflect": "reflect", "edge": "edge", "wrap": "circular"}


def axes_of(x: Value, axes: Sequence[int] | None) -> list[int]:
    """Distinct axes in the order given; None stands for all."""
    axis_indices(axes, x.rank)
    return list(range(x.rank)) if axes is None else [axis_index(axis, x.rank) for axis in axes]


@translates("Reshape")
def reshape(x: Value, shape: Fixed, *, allowzero: bool = False) -> Value:
    """A size of 0 stands for the one that `x` has there. One size may come from the data: the others tell it."""
    entries = read_sizes(shape) if shape.is_constant else sizes_or_scalars(as_int64(shape))
    if not allowzero and 0 in entries[x.rank :]:
        raise ShapeError(f"The shape {list(entries)} copies a size that {x.type} lacks.")
    counts = {at: size for at, size in enumerate(entries) if isinstance(size, Value)}
    sizes = [-1 if isinstance(size, Value) else size for size in entries]
    if counts and sizes.count(-1) > 1:
        raise unknown(*counts.values())
    result = ops.reshape(x, [x.shape[at] if size == 0 and not allowzero else size for at, size in enumerate(sizes)])
    for at, count in counts.items():
        meant = count if allowzero or at >= x.rank else ops.where(ops.equal(count, 0), x.shape[at], count)
        fault = Fault("size", f"A size that depends on the data does not give a shape for {x.type}.")
        result = ops.checked(result, ops.equal(meant, result.shape[at]) | ops.equal(count, -1), fault)
    return result


@translates("Flatten")
def flatten(x: Value, *, axis: int = 1) -> Value:
    axis = axis if axis == x.rank else axis_index(axis, x.rank)
    return ops.reshape(x, (dims.product(x.shape[:axis]), dims.product(x.shape[axis:])))


@translates("Squeeze")
def squeeze(x: Value, axes: Ints | None = None) -> Value:
    return ops.squeeze(x, [axis for axis, size in enumerate(x.shape) if not size - 1] if axes is None else axes)


@translates("Unsqueeze")
def unsqueeze(x: Value, axes: Ints) -> Value:
    new, sizes = axis_indices(axes, x.rank + len(axes)), iter(x.shape)
    return ops.reshape(x, [1 if axis in new else next(sizes) for axis in range(x.rank + len(axes))])


@translates("Transpose")
def transpose(x: Value, *, perm: Ints | None = None) -> Value:
    return ops.transpose(x, range(x.rank)[::-1] if perm is None else perm)


@translates("Expand")
def expand(x: Value, shape: Fixed) -> Value:
    return of_lengths(shape, lambda sizes: ops.broadcast(x, ops.broadcast_shapes(x.shape, sizes)))


@translates("Tile")
def tile(x: Value, repeats: Fixed) -> Value:
    check_shape("The repeats", repeats, (x.rank,))
    return of_lengths(repeats, lambda counts: rearranging.tile(x, counts))


@translates("Concat")
def concat(*parts: Value, axis: int) -> Value:
    return ops.concat(*parts, axis=axis)


@translates("Split")
def split(
    x: Value, split: Sizes = (), *, axis: int = 0, num_outputs: int = 0, wanted: Sequence[bool]
) -> Sequence[Value]:
    length, count = rearranging.length_of(x, axis), max(len(wanted), 1)
    check_length("The outputs", wanted, len(split) or num_outputs or count)
    size = dims.ceil_div(length, count)
    ends = [dims.minimum(size * at, length) for at in range(count + 1)]
    return rearranging.split(x, axis, split or [end - start for start, end in pairwise(ends)])


@translates("Slice")
def slice_(
    x: Value,
    first: Fixed | None = None,
    last: Fixed | None = None,
    axes: Ints | None = None,
    steps: Ints | None = None,
    *,
    starts: Sizes = (),
    ends: Sizes = (),
) -> Value:
    """Bounds that come from the data give a size that does, within that of `x`."""
    begins, stops = _bounds(first, starts), _bounds(last, ends)
    axes, steps = tuple(range(len(begins))) if axes is None else axes, steps or (1,) * len(begins)
    for subject, entries in ("The ends", stops), ("The axes", axes), ("The steps", steps):
        check_length(subject, entries, len(begins))
    for axis, start, stop, step in zip(axes_of(x, axes), begins, stops, steps, strict=True):
        if step < 0 and (measured := [bound for bound in (start, stop) if isinstance(bound, Value)]):
            raise unknown(*measured)
        if step < 0 and isinstance(start, int) and dims.surely_at_most(start + x.shape[axis], 0):
            start = 0  # where Python would start before the first element
        x = slice_between(x, axis, start, stop, step)
    return x


def _bounds(given: Value | None, attribute: Sizes) -> Sequence[Dim | Value]:
    if given is None:
        return attribute
    check_rank("The bounds of a slice", given, 1)
    return sizes_or_scalars(as_int64(given))


@translates("Pad")
def pad(
    x: Value,
    pads: Sizes,
    fill: Fixed | None = None,
    axes: Ints | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
    value: float = 0,
) -> Value:
    padded = axes_of(x, axes)
    check_length("The pads", pads, 2 * len(padded))
    given = {axis: (pads[at], pads[at + len(padded)]) for at, axis in enumerate(padded)}
    widths = [given.get(axis, (0, 0)) for axis in range(x.rank)]
    if mode == "constant":
        return ops.pad(x, fill if fill and fill.size != 0 else value, widths=widths)
    x = ops.pad(x, widths=[(dims.minimum(before, 0), dims.minimum(after, 0)) for before, after in widths])
    widths = [(dims.maximum(before, 0), dims.maximum(after, 0)) for before, after in widths]
    if mode == "edge" or all(
        dims.surely_at_most(dims.maximum(*pair) + 1, n) for pair, n in zip(widths, x.shape, strict=True)
    ):
        return pad_border(x, widths, _BORDERS[mode])
    for axis, pair in enumerate(widths):
        x = x if pair == (0, 0) else _pad_periodically(x, axis, *pair, mirrored=mode == "reflect")
    return x


def _pad_periodically(x: Value, axis: int, before: Dim, after: Dim, mirrored: bool) -> Value:
    """For margins that may be wider than the tensor."""
    length = x.shape[axis]
    period = dims.maximum(2 * length - 2 if mirrored else length, 1)
    places = ops.fmod(ops.iota(length=before + length + after) + (-before) % period, period)
    return ops.take(x, ops.minimum(places, period - places) if mirrored else places, axis)


@translates("DepthToSpace")
def depth_to_space(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    return rearranging.depth_to_space(x, blocksize, channels_outermost=mode == "CRD")


@translates("SpaceToDepth")
def space_to_depth(x: Value, *, blocksize: int, mode: Literal["DCR", "CRD"] = "DCR") -> Value:
    check_positive("The block size", blocksize)
    result = rearranging.space_to_depth(x, blocksize)
    blocks = ops.reshape(result, (x.shape[0], blocksize * blocksize, x.shape[1], *result.shape[2:]))
    return result if mode == "DCR" else ops.reshape(ops.swap_axes(blocks, 1, 2), result.shape)


@translates("Trilu")
def triangle(x: Value, k: Fixed | None = None, *, upper: bool = True) -> Value:
    diagonal = ops.reshape(k, ()) if k else ops.scalar(0, dtypes.int64)
    return rearranging.triangle(x, as_int64(diagonal), upper)
