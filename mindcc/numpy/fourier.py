"""The functions of `mindcc.numpy.fft`. float64 gives complex128, and every other type complex64."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.functions.arguments import Axes, refuse_unless, type_or
from mindcc._tensor.operation import Operation, named, operation
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import DTypeError
from mindcc.ir.formulas import fourier
from mindcc.ir.formulas.checks import check_length, check_positive
from mindcc.ir.formulas.rearranging import length_of, unstack
from mindcc.ir.operator import axis_index, axis_indices
from mindcc.ir.value import Value
from mindcc.numpy.arguments import TensorData, as_floats, on_arrays
from mindcc.numpy.arrays import roll
from mindcc.numpy.creation import asarray
from mindcc.numpy.elementwise import divide
from mindcc.primitives.arguments import Operand

Lengths: TypeAlias = Sequence[int | None] | None


def _transform(parts: Sequence[Value], name: str, lengths: Any, axes: Any, norm: str | None) -> Any:
    """`name` is that of the transform along the last of `axes`."""
    refuse_unless("norm", norm, None, "backward", "ortho", "forward")
    is_inverse, takes_real, gives_real = name.startswith("i"), name in ("rfft", "ihfft"), name in ("irfft", "hfft")
    if takes_real and len(parts) > 1:
        raise DTypeError(f"{name} takes a real tensor. Use fft, or take the real part.")
    rank = parts[0].rank
    axes = range(-(rank if lengths is None else len(lengths)), 0) if axes is None else axes
    lengths = [None] * len(axes) if lengths is None else lengths
    check_length("`s`", lengths, len(axes))
    check_positive("The number of axes", len(axes))
    *others, last = zip(lengths, [axis_index(axis, rank) for axis in axes], strict=True)
    z = ops.stack([ops.widen(as_floats(part)) for part in parts], -1)

    def along(z: Value, length: Any, axis: int, step: Callable[[Value, int, bool], Value] = _whole) -> Value:
        own = length_of(z, axis)
        length = int(length if length not in (None, -1) else 2 * (own - 1) if step is _from_half else own)
        check_positive("The length of a transform", length)
        is_scaled = is_inverse != (norm == "forward")
        spectrum = step(ops.move_axis(z, axis, -1), length, is_inverse)
        scale = length**-0.5 if norm == "ortho" else 1 / length if is_scaled else 1
        return ops.move_axis(spectrum if scale == 1 else spectrum * scale, -1, axis)

    z = z if gives_real else along(z, *last, _to_half if takes_real else _whole)
    for length, axis in reversed(others):
        z = along(z, length, axis)
    return unstack(along(z, *last, _from_half), -1)[0] if gives_real else ComplexTensor._joined(unstack(z, -1))


def _resized(z: Value, length: int) -> Value:
    z = ops.slice_axis(z, -1, 0, length)
    return ops.pad(z, widths=[(0, 0)] * (z.rank - 1) + [(0, length - z.shape[-1])])


def _whole(z: Value, length: int, is_inverse: bool) -> Value:
    return fourier.transform(_resized(z, length), is_inverse)


def _to_half(z: Value, length: int, is_inverse: bool) -> Value:
    return ops.narrow(_whole(z, length, is_inverse), -1, 0, length // 2 + 1)


def _from_half(z: Value, length: int, is_inverse: bool) -> Value:
    """The missing half is the conjugate, and adds the same real part: so each bin but the ends counts twice."""
    bins = ops.iota(length=length // 2 + 1)
    is_end = ops.equal(bins, 0) | ops.equal(bins * 2, length)
    weights = ops.stack([ops.where(is_end, ops.scalar(end, z.dtype), 2) for end in (1, 0)][: int(z.shape[-2])], 0)
    return _whole(_resized(z, length // 2 + 1) * weights, length, is_inverse)


def _family(name: str, subject: str) -> tuple[Operation, Operation, Operation]:
    """The transform along one axis, two, and any number."""
    compute: Operation = operation(named(name, lambda parts, *settings: _transform(parts, name, *settings), subject))

    def over_axes(
        a: TensorData, s: Lengths = None, axes: Sequence[int] | None = None, norm: str | None = None
    ) -> Tensor:
        x = asarray(a)
        return cast(Tensor, compute(x._parts if isinstance(x, ComplexTensor) else (x,), s, axes, norm))

    def over_one(a: TensorData, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
        return over_axes(a, [n], [axis], norm)

    def over_two(a: TensorData, s: Lengths = None, axes: Sequence[int] = (-2, -1), norm: str | None = None) -> Tensor:
        return over_axes(a, s, axes, norm)

    return (
        named(name, over_one, f"{subject}, of length `n` along `axis`."),
        named(f"{name}2", over_two, f"{subject}, of the lengths `s` over two axes."),
        named(f"{name}n", over_axes, f"{subject}, of the lengths `s` over `axes`, or over all."),
    )


fft, fft2, fftn = _family("fft", "The discrete Fourier transform")
ifft, ifft2, ifftn = _family("ifft", "The inverse discrete Fourier transform")
rfft, rfft2, rfftn = _family("rfft", "Half the spectrum of a real signal")
irfft, irfft2, irfftn = _family("irfft", "The real signal with half a spectrum")
hfft, hfft2, hfftn = _family("hfft", "The real spectrum of a signal whose other half is its conjugate")
ihfft, ihfft2, ihfftn = _family("ihfft", "Half the signal with a real spectrum")


def _shifted(x: Tensor, axes: Axes | None, direction: int) -> Tensor:
    chosen = axis_indices(axes, x.ndim)
    return roll(x, [direction * (x.shape[axis] // 2) for axis in chosen], chosen) if chosen else x.copy()


def fftshift(x: TensorData, axes: Axes | None = None) -> Tensor:
    """Moves frequency 0 to the middle of a spectrum."""
    return _shifted(asarray(x), axes, 1)


def ifftshift(x: TensorData, axes: Axes | None = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shifted(asarray(x), axes, -1)


def _frequencies(bins: Value, n: Dim, d: Any, dtype: Any) -> Value:
    check_positive("`n`", n)
    return ops.cast(divide(ops.cast(bins, dtypes.float64) / n, d), type_or(dtype, dtypes.float32))


@on_arrays
def fftfreq(n: Dim, d: Operand = 1.0, dtype: DTypeLike | None = None) -> Value:
    """The frequencies of the bins of `fft`, for `n` samples that lie `d` apart."""
    bins = ops.iota(length=n)
    return _frequencies(ops.where(bins * 2 < n, bins, bins - n), n, d, dtype)


@on_arrays
def rfftfreq(n: Dim, d: Operand = 1.0, dtype: DTypeLike | None = None) -> Value:
    """The frequencies of the bins of `rfft`, for `n` samples that lie `d` apart."""
    return _frequencies(ops.iota(length=n // 2 + 1), n, d, dtype)
