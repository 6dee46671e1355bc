"""Fourier transforms, as products with a table of waves. That takes time in the square of the length."""

import math

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ModelError, ShapeError, UnsupportedError
from mindcc.ir.formulas.checks import check_least_rank, check_positive, check_rank
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


@translates("DFT")
def fourier_transform(
    x: Value,
    length: int | None = None,
    axis: int | None = None,
    *,
    inverse: bool = False,
    onesided: bool = False,
    opset: int,
) -> Value:
    """The last axis holds the real part, and perhaps the imaginary one. The inverse gives a real signal."""
    check_least_rank("The signal", x, 2)
    axis = axis_index((-2 if opset >= 20 else 1) if axis is None else axis, x.rank)
    if axis == x.rank - 1 or x.shape[-1] not in (1, 2):
        raise ShapeError("The last axis must hold one or two parts of each number, and cannot be transformed.")
    if inverse and not onesided:
        raise UnsupportedError("Only the one-sided inverse is supported. Conjugate around a forward transform instead.")
    given, parts = int(x.shape[axis]), int(x.shape[-1])
    length = (2 * (given - 1) if inverse else given) if length is None else length
    check_positive("The length", length)
    half = length // 2 + 1
    used, made = min(given, half if inverse else length), half if onesided and not inverse else length
    steps = ops.expand_dims(ops.iota(length=used), 1)
    turns = ops.cast(ops.fmod(steps * ops.iota(length=made), length), dtypes.float64)
    angles = turns * ((2 if inverse else -2) * math.pi / length)
    cos, sin = ops.cos(angles), ops.sin(angles)
    table = ops.stack([ops.stack([cos, sin], -1), ops.stack([-sin, cos], -1)][:parts], 1)
    if inverse:  # each term stands for its mirror image too, unless it is its own
        is_own = ops.reshape(ops.equal(ops.fmod(steps * 2, length), 0), (used, 1, 1, 1))
        table = ops.narrow(ops.where(is_own, table, table * 2), -1, 0, 1)
    rows = flatten(ops.move_axis(ops.narrow(ops.cast(x, dtypes.float64), axis, 0, used), axis, -2), -2)
    sums = rows @ flatten(flatten(table / length if inverse else table, 0, 1), 1)
    return ops.cast(ops.move_axis(ops.reshape(sums, (*rows.shape[:-1], *table.shape[2:])), -2, axis), x.dtype)


@translates("STFT")
def short_time_transform(
    x: Value, step: int, window: Fixed | None = None, length: int | None = None, *, onesided: bool = True
) -> Value:
    check_rank("The signal", x, 3)
    if length is None and window is None:
        raise ModelError("It needs a window or a frame length.")
    frames = ops.windows(x, [int(window.size) if window else length or 0], [step], [1])
    frames = frames * ops.along(window, 2, 4) if window else frames
    return fourier_transform(frames, None, 2, onesided=onesided, opset=20)
