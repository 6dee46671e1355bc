"""Weights of a few bits each, with a scale for each block, as quantisers of language models write them."""

from typing import Literal

from mindcc.frontend.onnx.operators.arguments import Fixed
from mindcc.frontend.onnx.operators.fused import plus
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.checks import check_least_rank, check_positive, check_shape
from mindcc.ir.formulas.quantization import dequantize
from mindcc.ir.formulas.rearranging import flatten, length_of, part
from mindcc.ir.operator import axis_index, check_dtype
from mindcc.ir.value import Value

Bits = Literal[2, 4, 8]
_INT8 = 4  # the accuracy level that asks for activations of 8 bits


@translates("com.microsoft.MatMulNBits", widens=True)
def matmul(
    a: Value,
    packed: Value,
    scales: Fixed,
    zeros: Fixed | None = None,
    groups: Value | None = None,
    bias: Value | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: Bits = 4,
    accuracy_level: int = 0,
) -> Value:
    """The levels are centred, as the kernel takes them. Zero points elsewhere cost a product with the blocks' sums."""
    if groups:
        raise UnsupportedError("Its rows are reordered by `g_idx`. Quantise the model without act-order.")
    check_positive("Each size", K, N, block_size)
    check_least_rank("The first factor", a, 1)
    check_shape("The first factor", a, (*a.shape[:-1], K))
    count, middle = dims.ceil_div(K, block_size), 1 << (bits - 1)
    fields = ops.reshape(_unpacked(ops.reshape(packed, (N, -1)), bits, count * block_size), (N, count, block_size))
    levels = ops.move_axis(ops.cast(fields, dtypes.int8) + ops.scalar(-middle, dtypes.int8), 0, 2)
    scales = ops.swap_axes(ops.reshape(scales, (N, count)), 0, 1)
    weights = ops.dequantize(levels, ops.expand_dims(scales, 1), ops.scalar(0, dtypes.int8))
    a = ops.pad(a, widths=[*[(0, 0)] * (a.rank - 1), (0, count * block_size - K)])
    a = ops.round_blocks(a, block=block_size) if accuracy_level == _INT8 and a.dtype == dtypes.float32 else a
    result = a @ ops.reshape(weights, (count * block_size, N))
    if zeros:
        zeros = ops.reshape(zeros, (N, -1))
        zeros = ops.cast(zeros if zeros.dtype in dtypes.FLOATS else _unpacked(zeros, bits, count), scales.dtype)
        shifts = (middle - ops.swap_axes(zeros, 0, 1)) * scales
        if shifts.data is None or shifts.data.any():
            result += ops.sum(ops.reshape(a, (*a.shape[:-1], count, block_size)), -1) @ shifts
    return plus(result, bias)


@translates("com.microsoft.GatherBlockQuantized")
def gather(
    data: Value,
    indices: Value,
    scales: Fixed,
    zeros: Fixed | None = None,
    *,
    gather_axis: int = 0,
    quantize_axis: int = 1,
    block_size: int = 128,
    bits: Bits = 4,
) -> Value:
    """Only what is picked is widened. Bytes hold several levels each, along the last axis; other types have 4 bits."""
    along, across = axis_index(gather_axis, data.rank), axis_index(quantize_axis, data.rank)
    is_packed = data.dtype == dtypes.uint8
    if along == across or (is_packed and across != data.rank - 1):
        raise UnsupportedError("Its blocks must lie across the axis that it picks from; bytes, along their last axis.")
    levels, scales = (indexing.take(x, indices, along) for x in (data, scales))
    zeros = zeros and indexing.take(zeros, indices, along)
    if is_packed:
        levels = _unpacked(levels, bits, length_of(levels, -1) * 8 // bits)
        zeros = _unpacked(zeros, bits, length_of(scales, -1)) if zeros else ops.scalar(1 << (bits - 1), dtypes.uint8)
    return dequantize(levels, scales, zeros, across + (indices.rank - 1) * (across > along), block_size)


def _unpacked(packed: Value, bits: int, length: Dim) -> Value:
    """The first `length` fields along the last axis. The lowest bits of a byte come first."""
    check_dtype("Packed levels", [dtypes.uint8], packed)
    fields = [ops.divide(packed, 1 << shift) & ((1 << bits) - 1) for shift in range(0, 8, bits)]
    return part(flatten(ops.stack(fields, -1), -2), -1, 0, length)
