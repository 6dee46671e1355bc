"""The best kernels are for two axes. Convolutions and pools of one or three become such, where that pays."""

from mindcc.codegen.passes import select, winograd
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_NEUTRAL = {"window": 1, "strides": 1, "dilations": 1, "padding": (0, 0)}


def rules(target: Target) -> tuple[Rule, ...]:
    @rule(ops.conv)
    def volume_as_images(value: Value, _: IsPrivate) -> Value | None:
        """The slices under a window become the channels of one image, which is worth it for Winograd's algorithm."""
        (x, w), attrs = value.args, value.attrs
        if value.rank != 5 or value.dtype != dtypes.float32 or attrs["groups"] > 1 or target.saves_memory:
            return None
        batch, (height, width, channels), taps = x.shape[0], x.shape[2:], int(w.shape[0])
        padded = ops.pad(x, widths=[(0, 0), attrs["padding"][0], *[(0, 0)] * 3])
        slices = ops.reshape(padded, (*padded.shape[:2], height * width * channels))
        slices = ops.windows(slices, [taps], attrs["strides"][:1], attrs["dilations"][:1])
        slices = ops.reshape(slices, (batch * value.shape[1], taps, height, width, channels))
        images = ops.reshape(ops.move_axis(slices, 1, 3), (slices.shape[0], height, width, taps * channels))
        filters = ops.reshape(ops.move_axis(w, 0, 2), (*w.shape[1:3], taps * channels, w.shape[-1]))
        flat = ops.conv(images, filters, **{name: attrs[name][1:] for name in ("strides", "padding", "dilations")})
        return ops.reshape(flat, value.shape) if flat.op is ops.conv and winograd.best_tile(target, flat, 1) else None

    return line_as_image, volume_as_images


@rule(ops.conv, ops.pool)
def line_as_image(value: Value, _: IsPrivate) -> Value | None:
    """For a pool or a depthwise convolution: a row, whose pixels share their loads, or else a column."""
    (x, *weights), attrs = value.args, dict(value.attrs)
    if value.rank != 3 or value.dtype != dtypes.float32 or any(w.shape[-2] != 1 or x.shape[-1] == 1 for w in weights):
        return None
    taps = dims.upper(weights[0].shape[0] if weights else attrs["window"][0])
    axis = 0 if select.fits_a_row(taps, attrs["dilations"][0], attrs["strides"][0]) else 1
    for name in attrs.keys() & _NEUTRAL.keys():
        attrs[name] = (*attrs[name][:axis], _NEUTRAL[name], *attrs[name][axis:])
    image = value.op(ops.expand_dims(x, axis + 1), *(ops.expand_dims(w, axis) for w in weights), **attrs)
    return ops.reshape(image, value.shape)
