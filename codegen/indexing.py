"""What views do to indices."""

from collections.abc import Iterator, Sequence

from mindcc.codegen.cuda_ops import distinct, kept, surround
from mindcc.ir import dims, ops
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.operator import View
from mindcc.ir.ops.markers import opaque
from mindcc.ir.value import Value

Index = tuple[Dim, ...]

# Indices are trees, which can grow exponentially along a chain of views. Beyond these limits, a view is stored.
MAX_VIEWS = 12
MAX_GROWTH = 16


def counter(name: str, extent: Dim) -> Symbol:
    """A symbol that runs from 0 to just below `extent`."""
    return dims.Position(name, 0, extent - 1)


def counters_of(shape: Shape) -> tuple[list[Symbol], Index]:
    """A counter for each axis, and the index of any one element."""
    counters = [counter(f"i{axis}", size) for axis, size in enumerate(shape)]
    return counters, broadcast_index(tuple(symbol.dim for symbol in counters), shape)


def dense_strides(shape: Shape) -> Shape:
    return tuple(dims.product(shape[axis + 1 :]) for axis in range(len(shape)))


def address(index: Sequence[Dim], strides: Shape) -> Dim:
    return _recombine(dims.total(at * stride for at, stride in zip(index, strides, strict=True)))


def flatten(index: Sequence[Dim], shape: Shape) -> Dim:
    return address(index, dense_strides(shape))


def unflatten(flat: Dim, shape: Sequence[Dim]) -> Index:
    """The index of the element that has the row-major position `flat`."""
    index: list[Dim] = [0] * len(shape)
    axes = [axis for axis, size in enumerate(shape) if size != 1]
    for axis in reversed(axes[1:]):
        flat, index[axis] = dims.divide(flat, shape[axis])
    if axes:
        index[axes[0]] = flat
    return tuple(index)


def broadcast_index(index: Index, shape: Shape) -> Index:
    """Where an operand of `shape` is read for the element `index` of a result."""
    return tuple(0 if size == 1 else at for at, size in zip(index, shape, strict=False))


def matching_axes(first: Shape, second: Shape) -> Iterator[tuple[slice, slice]]:
    """Cuts two shapes of one size into the shortest runs of equal size. An axis of length 1 joins the run before it."""
    ends = {dims.product(second[:end]): end for end in range(1, len(second))}
    start = other_start = 0
    for end in range(1, len(first)):
        size = dims.product(first[:end])
        if size != 1 and first[end] != 1 and ends.get(size, 0) > other_start:
            yield slice(start, end), slice(other_start, ends[size])
            start, other_start = end, ends[size]
    yield slice(start, len(first)), slice(other_start, len(second))


def reshape_index(index: Index, shape: Shape, other: Shape) -> Index:
    """The index, in the shape `other`, of the same row-major position."""
    if shape == other:
        return index
    runs = matching_axes(shape, other)
    return tuple(at for ours, theirs in runs for at in unflatten(flatten(index[ours], shape[ours]), other[theirs]))


def source_index(view: Value, index: Index) -> Index:
    """The element of a view's argument that is its element `index`."""
    source, attrs = view.args[0], view.attrs
    match view.op:
        case ops.reshape:
            return reshape_index(index, view.shape, source.shape)
        case ops.transpose:
            return tuple(index[attrs["axes"].index(axis)] for axis in range(view.rank))
        case ops.broadcast:
            return broadcast_index(index, source.shape)
        case ops.section:
            return tuple(
                start + at * step for at, start, step in zip(index, attrs["starts"], attrs["steps"], strict=True)
            )
    if view.op is kept and attrs["in_nibbles"]:
        return (*index[:-2], index[-2] // 2, index[-1])
    if view.op in (opaque, distinct, kept):
        return index
    if view.op is surround:
        return tuple(at - before for at, (before, _) in zip(index, attrs["widths"], strict=True))
    assert view.op is ops.windows
    places, taps = index[1 : source.rank - 1], index[source.rank - 1 : -1]
    parts = zip(places, attrs["strides"], taps, attrs["dilations"], strict=True)
    return (index[0], *(place * stride + tap * dilation for place, stride, tap, dilation in parts), index[-1])


def base_of(value: Value) -> Value:
    """The value behind some views. Of a chain too long for any one kernel, it is a view itself."""
    for _ in range(2 * MAX_VIEWS):
        if isinstance(value.op, View):
            value = value.args[0]
    return value


def growth(value: Value) -> int:
    """How many copies of an index `value` can put into that of its argument: one for each axis that it merges."""
    if value.op is not ops.reshape:
        return 1
    source = value.args[0].shape
    return max(1, *(sum(size != 1 for size in source[run]) for _, run in matching_axes(value.shape, source)))


def base_index(value: Value, index: Index, base: Value) -> Index:
    """The element of `base` that is the element `index` of `value`, which is a view of it or of its views."""
    while value is not base:
        value, index = value.args[0], source_index(value, index)
    return index


def keeps_order(view: Value) -> bool:
    """Whether a view has all the elements of its argument, in the same row-major order."""
    if view.op is ops.transpose:
        axes = [axis for axis in view.attrs["axes"] if view.args[0].shape[axis] != 1]
        return axes == sorted(axes)
    return view.op in (ops.reshape, opaque)


def stride_along(offset: Dim, symbol: Symbol) -> Dim | None:
    """How far `offset` moves for each step of `symbol`, or None if that varies."""
    stride: Dim = 0
    for monomial, factor in dims.terms(offset) if symbol in dims.symbols(offset) else ():
        others = tuple([atom for atom in monomial if atom is not symbol])
        functions = [atom for atom in others if isinstance(atom, dims.Function)]
        if len(monomial) - len(others) > 1 or any(symbol in function.symbols for function in functions):
            return None
        if len(others) < len(monomial):
            stride += dims.from_terms([(others, factor)])
    return stride


def view_strides(value: Value) -> list[Dim | None]:
    """The stride of each axis of `value`, given that the value behind its views is stored densely."""
    (counters, index), base = counters_of(value.shape), base_of(value)
    view, copies = value, 1
    while view is not base:
        view, copies = view.args[0], copies * growth(view)
    if copies > MAX_GROWTH or isinstance(base.op, View):
        return [None] * value.rank
    offset = flatten(base_index(value, index, base), base.shape)
    return [stride_along(offset, symbol) for symbol in counters]


def split_terms(offset: Dim, symbols: Sequence[Symbol]) -> tuple[Dim, Dim]:
    """`offset` as the sum of what does not depend on `symbols` and what does."""
    varying = dims.from_terms(
        t for t in dims.terms(offset) if not dims.symbols(dims.from_terms([t])).isdisjoint(symbols)
    )
    return offset - varying, varying


def count_functions(dim: Dim) -> int:
    """The number of divisions, remainders and minima that `dim` costs."""
    return sum(isinstance(atom, dims.Function) for atom in dims.atoms(dim))


def _recombine(offset: Dim) -> Dim:
    """Undoes `unflatten` where it can, by `x // d * d + x % d == x`."""
    for monomial, factor in dims.terms(offset):
        for at, atom in enumerate(monomial):
            if isinstance(atom, dims.Function) and atom.kind == "%":
                scale = dims.from_terms([(monomial[:at] + monomial[at + 1 :], factor)])
                remainder = atom.left - atom.left // atom.right * atom.right
                candidate = offset - dims.from_terms([(monomial, factor)]) + scale * remainder
                if count_functions(candidate) < count_functions(offset) - count_functions(atom.left):
                    return _recombine(candidate)
    return offset
