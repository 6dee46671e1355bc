"""Brings the operands of tuned kernels into forms that those can read from memory."""

from mindcc.codegen import tiles
from mindcc.codegen.indexing import base_of, view_strides
from mindcc.codegen.kernel_ops import copy
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.value import Value

_FEW_CHANNELS = 4  # so few planes of a channels-first image can be read in place


def unwidened(x: Value) -> Value:
    """`x` in half floats, if it is merely widened from them: a kernel does that as it loads."""
    base = base_of(x)
    if base.op is not ops.cast or base.args[0].dtype not in dtypes.HALVES or base.dtype != dtypes.float32:
        return x
    return base.args[0] if x is base else x.with_args([unwidened(x.args[0]), *x.args[1:]])


def untangled(x: Value) -> Value:
    """`x`, stored before any reshape that merges transposed axes, as flattening an image does."""
    base = base_of(x)
    if x is base:
        is_widened = unwidened(x) is not x
        return x.with_args([untangled(x.args[0])]) if is_widened else x
    source = untangled(x.args[0])
    view = x.with_args([source, *x.args[1:]])
    if view.op is ops.reshape and source.op is ops.transpose and None in view_strides(view):
        narrow = unwidened(source)
        return view.with_args([ops.cast(copy(narrow), source.dtype)])
    return view


def image(x: Value) -> Value:
    """For a kernel that takes its elements one by one."""
    is_planar = None not in view_strides(x) and dims.upper(x.shape[-1]) <= _FEW_CHANNELS
    return unwidened(x) if is_planar else with_adjacent_channels(x)


def with_adjacent_channels(x: Value) -> Value:
    x = unwidened(x)
    strides = view_strides(x)
    return x if None not in strides and (strides[-1] == 1 or x.shape[-1] == 1) else copy(x)


def in_place_if_possible(panels: Value) -> Value:
    strides = view_strides(panels)
    return panels if None not in strides and strides[-1] == 1 else copy(panels)


def in_rows(target: Target, x: Value) -> Value:
    """A copy, with a gap between rows that would collide."""
    if not tiles.rows_collide(target, x.shape[-1] * x.dtype.itemsize):
        return copy(x)
    return ops.narrow(ops.pad(copy(x), widths=[*[(0, 0)] * (x.rank - 1), (0, tiles.LINE_FLOATS)]), -1, 0, x.shape[-1])
