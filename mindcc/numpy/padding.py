"""`pad`, in all of NumPy's modes and to any width."""

from typing import Any

from mindcc._tensor import functions as F
from mindcc._tensor.functions.arguments import listed, refuse_unless
from mindcc._tensor.operation import Operation
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.formulas.checks import check_length
from mindcc.ir.formulas.padding import Border, pad_border
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value
from mindcc.numpy.arguments import ArrayLike, Data, known, on_arrays
from mindcc.numpy.reductions import amax, amin, mean, median
from mindcc.primitives.promotion import in_type

_BORDERS: dict[str, Border] = {"reflect": "reflect", "symmetric": "symmetric", "edge": "edge", "wrap": "circular"}
_STATISTICS: dict[str, Operation] = {"maximum": amax, "minimum": amin, "mean": mean, "median": median}


@on_arrays
def pad(
    arr: ArrayLike,
    pad_width: Data,
    mode: str = "constant",
    stat_length: Data | None = None,
    constant_values: Data = 0,
    end_values: Data = 0,
    reflect_type: str = "even",
) -> Value:
    """Adds margins to each axis, filled as `mode` says. A setting is one number, one pair, or a pair for each axis."""
    refuse_unless("mode", mode, "constant", "empty", "linear_ramp", *_BORDERS, *_STATISTICS)
    refuse_unless("reflect_type", reflect_type, "even")
    for name, given, default, modes in (
        ("stat_length", stat_length, None, _STATISTICS),
        ("constant_values", constant_values, 0, ["constant"]),
        ("end_values", end_values, 0, ["linear_ramp"]),
    ):
        if mode not in modes and (isinstance(given, Value) or given != default):
            raise ArgumentError(f"`{name}` has no effect in the mode {mode!r} of pad. Leave it out.")
    setting = stat_length if mode in _STATISTICS else end_values if mode == "linear_ramp" else constant_values
    for axis, (widths, settings) in enumerate(zip(_pairs(pad_width, arr.rank), _pairs(setting, arr.rank), strict=True)):
        if any(dims.bounds(width)[0] < 0 for width in widths):
            raise ShapeError(f"The widths of pad cannot be negative, but are {list(widths)}. Slice instead.")
        if mode in _BORDERS:
            arr = _continued(arr, axis, widths, _BORDERS[mode])
        else:
            head = _margin(arr, axis, widths[0], mode, settings[0])
            tail = _margin(ops.flip(arr, axis), axis, widths[1], mode, settings[1])
            arr = ops.concat(head, arr, ops.flip(tail, axis), axis=axis)
    return arr


def _pairs(setting: Any, rank: int) -> list[Any]:
    """One number, one pair, or a pair for each axis."""
    setting = known("pad", setting).tolist() if isinstance(setting, Value) else setting
    rows = list(setting) if isinstance(listed(setting)[0], list | tuple) else [listed(setting)]
    check_length("A setting of pad", rows, 1, rank)
    for row in rows:
        check_length("A pair in a setting of pad", row, 1, 2)
    return [(row[0], row[-1]) for row in (rows * rank if len(rows) == 1 else rows)]


def _continued(x: Value, axis: int, widths: Any, border: Border) -> Value:
    """Margins that are wider than the array go round it again."""
    length = x.shape[axis]
    if border == "edge" or length == 0 or not isinstance(length, int) or max(widths) < length:
        return pad_border(x, [widths if at == axis else (0, 0) for at in range(x.rank)], border)
    period = {"reflect": max(2 * length - 2, 1), "symmetric": 2 * length, "circular": length}[border]
    places = ops.fmod(ops.iota(length=length + sum(widths)) + -widths[0] % period, period)
    return ops.take(x, ops.where(places < length, places, period - (border == "symmetric") - places), axis)


def _margin(x: Value, axis: int, width: Dim, mode: str, setting: Any) -> Value:
    """What goes before the start of `axis`."""
    if mode in _STATISTICS:
        fill = _STATISTICS[mode](ops.slice_axis(x, axis, 0, setting), axis, keepdims=True)
        fill = fill if x.dtype in dtypes.FLOATS else F.round(fill)
    elif mode == "linear_ramp":
        edge = ops.cast(ops.narrow(x, axis, 0, 1), dtypes.float64)
        fill = (
            ops.along(ops.cast(ops.iota(length=width), edge.dtype), axis, x.rank) * ((edge - setting) / width) + setting
        )
        fill = fill if x.dtype in dtypes.FLOATS else ops.floor(fill)
    else:
        fill = setting
    return ops.broadcast(in_type(fill, x.dtype), replace_at(x.shape, axis, width))
