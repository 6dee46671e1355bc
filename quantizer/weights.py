"""Rounds weights. Each function gives a float32 value that stands for the rounded array, and stores only that.

Weights that the narrow type cannot hold come out wrong, which the caller has to measure.
"""

from collections.abc import Iterator

import numpy as np

from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.value import Value

_BLOCK = 32  # successive depths that share the scale of their 4-bit weights
_LARGE_SHARE, _MANY_COLUMNS = 0.1, 256  # of the weights' energy; in fewer columns, chance alone gives much
_DAMPING = 0.03  # of the inputs' mean square: few samples must not be trusted too far
_EXTREME_LEVELS = (-8, -7.5, -8.5, -7)  # where the largest weight of a block may go; the best for the block is kept


def as_halves(weights: Array) -> Value:
    return ops.widen_half(ops.constant(weights, dtypes.float16))


def as_bytes(weights: Array, in_pairs: bool = False) -> Value:
    """With a scale for each column. `in_pairs` keeps the sum of each two neighbouring depths within range too.

    That costs up to one bit, and mostly half of one. It lets x86 multiply such a pair in 16 bits without overflow.
    """
    matrix = weights.reshape(-1, weights.shape[-1])
    peaks = np.abs(matrix).max(0)
    if in_pairs:
        peaks = np.maximum(peaks, np.abs(matrix[:-1:2] + matrix[1::2]).max(0, initial=0))
    levels, scales = _bytes(weights, peaks)
    return ops.dequantize(ops.constant(levels), ops.constant(scales), ops.scalar(0, dtypes.int8))


def as_nibbles(weights: Array, moments: Array | None = None) -> Value:
    """With a float16 scale for each `_BLOCK` of a column. A matrix that does not divide into those takes bytes.

    `moments` are the summed products of the inputs that it has met, each with each.
    """
    depth, columns = weights.shape[-2:]
    if depth % _BLOCK:
        return as_bytes(weights)
    matrix = weights.reshape(depth, columns)
    rounded = map(_round_block, np.split(matrix, depth // _BLOCK)) if moments is None else _making_up(matrix, moments)
    levels, scales = map(np.stack, zip(*rounded, strict=True))
    halves = (levels + 8).astype(np.uint8).reshape(depth // _BLOCK, -1, 2)
    unpacked = ops.reshape(ops.unpack_nibbles(ops.constant(halves[..., 0] | halves[..., 1] << 4)), levels.shape)
    blocks = ops.dequantize(unpacked, ops.constant(scales[:, None]), ops.scalar(0, dtypes.int8))
    return ops.reshape(blocks, weights.shape)


def without_shared_column(weights: Array) -> tuple[Array, Array | None]:
    """The weights less their mean column, and that column, if it is a large part of them.

    A language model's last layer has one, and meets huge activations along it. It should not be rounded.
    """
    shared = weights.mean(-1, keepdims=True)
    is_large = np.square(shared).mean() > _LARGE_SHARE * np.square(weights).mean()
    return (weights - shared, shared) if is_large and weights.shape[-1] >= _MANY_COLUMNS else (weights, None)


def as_table(table: Array, axis: int, in_halves: bool) -> Value:
    """For `lookup`. In bytes, each slice along `axis` has a scale."""
    if in_halves:
        return as_halves(table)
    peaks = np.abs(table).max(tuple(at for at in range(table.ndim) if at != axis), keepdims=True)
    return ops.dequantize(*map(ops.constant, _bytes(table, peaks)), ops.scalar(0, dtypes.int8))


def lookup(table: Value, indices: Value, axis: int) -> Value:
    """`gather(table, indices, axis)` of whole slices, which widens only those."""
    if table.op is ops.widen_half:
        return ops.widen(ops.gather(table.args[0], indices, axis))
    *parts, zero = table.args
    return ops.dequantize(*(ops.gather(part, indices, axis) for part in parts), zero)


def _bytes(weights: Array, peaks: Array) -> tuple[Array, Array]:
    scales = np.maximum(peaks / np.float32(127), np.float32(1e-15))
    return np.rint(weights / scales).astype(np.int8), scales


def _making_up(matrix: Array, moments: Array) -> Iterator[tuple[Array, Array]]:
    """Rounds row after row. Those to come make up for each error, as far as their inputs tell its input (GPTQ)."""
    damped = moments + np.eye(len(moments)) * moments.diagonal().mean() * _DAMPING
    factor, rest = np.linalg.cholesky(np.linalg.inv(damped)).T.astype(np.float32), matrix.copy()
    for start in range(0, len(rest), _BLOCK):
        block, end = rest[start : start + _BLOCK], start + _BLOCK
        levels, scales = _round_block(block)
        errors, own = np.empty_like(block), factor[start:end, start:end]
        for at in range(_BLOCK):
            row = block[at] - own[:at, at] @ errors[:at]
            levels[at] = np.clip(np.rint(row / np.where(scales == 0, np.inf, scales)), -8, 7)
            errors[at] = (row - levels[at] * scales) / own[at, at]
        rest[end:] -= factor[start:end, end:].T @ errors
        yield levels, scales


def _round_block(block: Array) -> tuple[Array, Array]:
    low, high = block.min(0), block.max(0)
    scales = np.where(high > -low, high, low) / np.array(_EXTREME_LEVELS)[:, None]
    scales = scales.astype(np.float16).astype(np.float32)
    levels = np.clip(np.rint(block / np.where(scales == 0, np.inf, scales)[:, None]), -8, 7)
    best, columns = np.square(levels * scales[:, None] - block).sum(1).argmin(0), np.arange(block.shape[1])
    return levels[best, :, columns].T.astype(np.int8), scales[best, columns]
