"""A convolution's weight gradient: few results, each a sum over all pixels.

The pixels are cut into chunks that stay in the cache and that threads can share, and the chunks' products are added up.
"""

from mindcc.codegen.kernel_ops import contract, winograd_weights
from mindcc.codegen.passes import operands, packing, winograd
from mindcc.codegen.targets import Target
from mindcc.codegen.tiles import largest_divisor
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.value import Value

_CHUNK_PIXELS = 512


def select(target: Target, value: Value) -> Value | None:
    (x, grad), attrs = value.args, value.attrs
    *window, depth, filters = value.shape
    groups, rank = attrs["groups"], len(window)
    if value.dtype != dtypes.float32:
        return None
    if tiles := winograd.chunk_for_weight_gradient(target, value):
        images = map(operands.with_adjacent_channels, (x, grad))
        return ops.sum(winograd_weights(*images, chunk=tiles, padding=attrs["padding"]), 0)
    padded = ops.pad(operands.image(x), widths=[(0, 0), *attrs["padding"], (0, 0)])
    patches = ops.windows(padded, attrs["window"], attrs["strides"], attrs["dilations"])
    if depth == 1 and groups > 1:
        return _depthwise(patches, grad, value.shape)

    rows = dims.product((*window, depth))
    chunks, *chunk = _cut(grad.shape[:-1], max(_CHUNK_PIXELS, dims.upper(rows)))
    patches = ops.reshape(patches, (chunks, *chunk, *window, groups, depth))
    patches = ops.transpose(patches, (0, -2, *range(rank + 2, 2 * rank + 2), -1, *range(1, rank + 2)))
    columns = ops.reshape(operands.image(grad), (chunks, dims.product(chunk), groups, filters // groups))
    width = packing.panel_width(target, value, dims.upper(rows), filters // groups)
    panels = operands.in_place_if_possible(packing.pack(ops.swap_axes(columns, 1, 2), width))
    panels = ops.reshape(panels, (chunks, groups, *[1] * (rank + 1), *panels.shape[2:]))
    total = ops.sum(contract(patches, panels, columns=filters // groups), 0)
    return ops.reshape(ops.move_axis(total, 0, -2), value.shape)


def _depthwise(patches: Value, grad: Value, shape: Shape) -> Value:
    """No two channels meet, so vectors run over them."""
    pixels, channels = grad.shape[:-1], patches.shape[-1]
    grad = ops.reshape(grad, (*pixels, *[1] * (len(shape) - 2), channels, shape[-1] // channels))
    return ops.reshape(ops.sum(ops.expand_dims(ops.widen(patches), -1) * grad, range(len(pixels))), shape)


def _cut(pixels: Shape, wanted: int) -> Shape:
    """The number of chunks, and the shape of one: several images, or some rows of one, up to `wanted` pixels."""
    batch, height, *rest = pixels
    image = dims.upper(dims.product(pixels[1:]))
    if image <= wanted:
        images = largest_divisor(batch, wanted // max(image, 1))
        return batch // images, images, height, *rest
    lines: Dim = largest_divisor(height, wanted * dims.upper(height) // image)
    lines = lines if 4 * lines * image >= wanted * dims.upper(height) else height
    return batch * (height // lines), 1, lines, *rest
