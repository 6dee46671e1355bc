"""The two gradients of `conv`, as formulas over it and over matrix products."""

import itertools
from collections.abc import Sequence

from mindcc.ir import dims
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ShapeError
from mindcc.ir.operator import Composite
from mindcc.ir.ops.creation import full
from mindcc.ir.ops.linear import conv
from mindcc.ir.ops.movement import Padding, flip, narrow, pad, reshape, section, stack, swap_axes, transpose, windows
from mindcc.ir.value import Value

_MOST_SEPARATE_PHASES = 16


@Composite
def conv_input_grad(
    grad: Value,
    w: Value,
    *,
    image: Shape,
    strides: tuple[int, ...],
    padding: Padding,
    dilations: tuple[int, ...],
    groups: int = 1,
) -> Value:
    """The gradient of `conv` by an input of the spatial shape `image`; this is also the transposed convolution.

    The result's pixels fall into one phase for each remainder of the stride. A phase meets only some of the taps, and
    is a dense convolution with those, flipped.
    """
    *window, depth, filters = map(int, w.shape)
    if not grad.rank - 2 == len(window) == len(image) == len(strides) or min(*strides, groups) < 1 or filters % groups:
        raise ShapeError(f"Weights {w.type} with strides {list(strides)} in {groups} groups do not suit {grad.type}.")
    kernel = swap_axes(reshape(w, (*window, depth, groups, filters // groups)), -3, -1)
    befores = [int(before) for before, _ in padding]
    is_even = all(size % stride == 0 for size, stride in zip(window, strides, strict=True))
    if set(dilations) == {1} and (is_even or dims.product(strides) > _MOST_SEPARATE_PHASES):
        starts = [before % stride for before, stride in zip(befores, strides, strict=True)]
        phases = _joint_phases(grad, kernel, _phase_shape(image, starts, strides), strides, befores)
    else:
        starts = [0] * len(image)
        shape, offsets = _phase_shape(image, starts, strides), itertools.product(*map(range, strides))
        reaches = ([a + b for a, b in zip(offset, befores, strict=True)] for offset in offsets)
        phases = stack([_phase(grad, kernel, shape, strides, dilations, reach) for reach in reaches], -2)
    whole = _weave(phases, strides)
    return section(whole, (0, *starts, 0), [1] * grad.rank, (grad.shape[0], *image, groups * depth))


def _phase_shape(image: Shape, starts: Sequence[int], strides: Sequence[int]) -> Shape:
    """Even for an empty image, each phase has a pixel: no convolution gives fewer."""
    sizes = zip(image, starts, strides, strict=True)
    return tuple(dims.maximum(dims.ceil_div(start + size, stride), 1) for size, start, stride in sizes)


def _phase(
    grad: Value, kernel: Value, shape: Shape, strides: Sequence[int], dilations: Sequence[int], reaches: Sequence[int]
) -> Value:
    """The phase whose first pixel lies at `reaches` in the padded image, as [batch, *shape, groups, depth]."""
    groups, depth = int(kernel.shape[-2]), kernel.shape[-1]
    widths, spacings = [], []
    for axis, (reach, stride, dilation) in enumerate(zip(reaches, strides, dilations, strict=True)):
        taps = [tap for tap in range(kernel.shape[axis]) if (reach - tap * dilation) % stride == 0]
        if not taps:
            return full((grad.shape[0], *shape, groups, depth), 0, grad.dtype)
        gap = taps[1] - taps[0] if len(taps) > 1 else stride
        kernel = narrow(kernel, axis, taps[-1], len(taps), -gap)
        first, last = ((reach - tap * dilation) // stride for tap in (taps[-1], taps[0]))
        widths.append((-first, shape[axis] + last - grad.shape[axis + 1]))
        spacings.append(gap * dilation // stride)
    kernel = reshape(kernel, (*kernel.shape[:-2], groups * depth))
    result = conv(grad, kernel, strides=[1] * len(shape), padding=widths, dilations=spacings, groups=groups)
    return reshape(result, (*result.shape[:-1], groups, depth))


def _joint_phases(grad: Value, kernel: Value, shape: Shape, strides: Sequence[int], befores: Sequence[int]) -> Value:
    """All phases as the filters of one convolution, its window filled up with zeros to a multiple of the stride."""
    rank, (filters, groups, depth) = len(shape), kernel.shape[-3:]
    taps = [dims.ceil_div(size, stride) for size, stride in zip(kernel.shape, strides, strict=False)]
    filling = [(0, n * stride - size) for n, stride, size in zip(taps, strides, kernel.shape, strict=False)]
    split = reshape(
        pad(kernel, widths=[*filling, *[(0, 0)] * 3]), (*_interleave(taps, strides), filters, groups, depth)
    )
    ordered = transpose(split, (*range(0, 2 * rank, 2), -3, -2, *range(1, 2 * rank, 2), -1))
    joint = reshape(flip(ordered, range(rank)), (*taps, filters, groups * dims.product(strides) * depth))
    skipped = [before // stride for before, stride in zip(befores, strides, strict=True)]
    widths = [(taps[at] - 1 - skipped[at], shape[at] + skipped[at] - grad.shape[at + 1]) for at in range(rank)]
    result = conv(grad, joint, strides=[1] * rank, padding=widths, dilations=[1] * rank, groups=int(groups))
    return reshape(result, (*result.shape[:-1], groups, dims.product(strides), depth))


def _weave(phases: Value, strides: Sequence[int]) -> Value:
    """[batch, *shape, groups, phases, depth] as an image."""
    (batch, *shape, groups, _, depth), rank = phases.shape, len(strides)
    order = (0, *_interleave(range(1, rank + 1), range(rank + 2, 2 * rank + 2)), rank + 1, -1)
    woven = transpose(reshape(phases, (batch, *shape, groups, *strides, depth)), [*map(int, order)])
    return reshape(
        woven, (batch, *(size * stride for size, stride in zip(shape, strides, strict=True)), groups * depth)
    )


def _interleave(first: Sequence[dims.Dim], second: Sequence[dims.Dim]) -> Shape:
    return tuple(itertools.chain.from_iterable(zip(first, second, strict=True)))


@Composite
def conv_weight_grad(
    x: Value,
    grad: Value,
    *,
    window: tuple[int, ...],
    strides: tuple[int, ...],
    padding: Padding,
    dilations: tuple[int, ...],
    groups: int = 1,
) -> Value:
    """The gradient of `conv` by weights of the spatial shape `window`."""
    patches = windows(pad(x, widths=[(0, 0), *padding, (0, 0)]), window, strides, dilations)
    if patches.shape[: x.rank - 1] != grad.shape[:-1] or groups < 1:
        raise ShapeError(f"{grad.type} is not the gradient of a {list(window)} convolution of {x.type}.")
    pixels, taps = dims.product(grad.shape[:-1]), dims.product(window)
    depth, filters = x.shape[-1] // groups, grad.shape[-1] // groups
    rows = reshape(
        transpose(reshape(patches, (pixels, taps, groups, depth)), (2, 1, 3, 0)), (groups, taps * depth, pixels)
    )
    columns = transpose(reshape(grad, (pixels, groups, filters)), (1, 0, 2))
    return reshape(transpose(rows @ columns, (1, 0, 2)), (*window, depth, groups * filters))
