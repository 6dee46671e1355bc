"""The choices of kernel that come first on a microcontroller, where RAM and flash count for more than time."""

from functools import cache

from mindcc.codegen import kernel_ops
from mindcc.codegen.passes import packing
from mindcc.codegen.tiles import evened
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_MOST_FILTERS = 16
_LONGEST_ROW = 4096


def rules() -> tuple[Rule, ...]:
    pack_filters = cache(packing.pack_filters)

    @rule(ops.conv)
    def convolve_in_place(value: Value, _: IsPrivate) -> Value | None:
        """Winograd's transform would swell the weights, and a product over windows needs a padded input."""
        (x, w), attrs = value.args, value.attrs
        if value.dtype != dtypes.float32 or value.rank != 4 or attrs["groups"] != 1 or dims.symbols(w.size):
            return None
        window = (int(w.shape[0]), int(w.shape[1]))
        if window == (1, 1):
            return None
        panels = kernel_ops.copy(ops.squeeze(pack_filters(w, 1, evened(int(w.shape[-1]), _MOST_FILTERS)), 0))
        settings = {name: attrs[name] for name in ("strides", "dilations", "padding")}
        return kernel_ops.convolve(x, panels, shape=value.shape, window=window, **settings)

    return convolve_in_place, inline_long_rows


@rule(ops.softmax, ops.standardize)
def inline_long_rows(value: Value, _: IsPrivate) -> Value | None:
    """With one lane, the row kernels keep a single running sum, which a long row would round too often."""
    axis = kernel_ops.first_row_axis(value)
    if axis is None or dims.upper(dims.product(value.shape[axis:])) <= _LONGEST_ROW:
        return None
    return value.op.function(*value.args, **value.attrs)
