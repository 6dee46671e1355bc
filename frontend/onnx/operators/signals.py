"""Fourier transforms, in float64. The last axis holds the real part of each number, and perhaps the imaginary one."""

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ModelError, ShapeError
from mindcc.ir.formulas import fourier
from mindcc.ir.formulas.checks import check_least_rank, check_positive, check_rank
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
    """The one-sided inverse gives a real signal."""
    check_least_rank("The signal", x, 2)
    axis = axis_index((-2 if opset >= 20 else 1) if axis is None else axis, x.rank)
    if axis == x.rank - 1 or int(x.shape[-1]) not in (1, 2):
        raise ShapeError("The last axis must hold one or two parts of each number, and cannot be transformed.")
    is_half, given = inverse and onesided, int(x.shape[axis])
    length = (2 * (given - 1) if is_half else given) if length is None else length
    check_positive("The length", length)
    half, signal = length // 2 + 1, ops.move_axis(ops.cast(x, dtypes.float64), axis, -1)
    if is_half:  # each term stands for its mirror image too, unless it is its own
        is_own = ops.equal(ops.fmod(ops.iota(length=min(given, half)) * 2, length), 0)
        signal = ops.narrow(signal, -1, 0, min(given, half)) * ops.where(is_own, ops.scalar(1, signal.dtype), 2)
    signal = ops.pad(signal, widths=[*[(0, 0)] * (x.rank - 1), (0, length - signal.shape[-1])])
    sums = fourier.transform(signal, inverse)
    sums = ops.narrow(sums, -2, 0, 1) if is_half else ops.narrow(sums, -1, 0, half) if onesided else sums
    return ops.cast(ops.move_axis(sums / length if inverse else sums, -1, axis), x.dtype)


@translates("STFT")
def short_time_transform(
    x: Value, step: int, window: Fixed | None = None, length: int | None = None, *, onesided: bool = True
) -> Value:
    check_rank("The signal", x, 2, 3)
    if length is None and window is None:
        raise ModelError("It needs a window or a frame length.")
    signal = ops.expand_dims(x, 2) if x.rank == 2 else x
    # Rounded to float32, the terms of a steady signal often cancel to exactly 0, and models take a phase from 0 / 0.
    frames = ops.windows(ops.cast(signal, dtypes.float64), [int(window.size) if window else length or 0], [step], [1])
    frames = frames * ops.along(ops.cast(window, dtypes.float64), 2, 4) if window else frames
    return ops.cast(fourier_transform(frames, None, 2, onesided=onesided, opset=20), x.dtype)
