"""What ONNX Runtime's optimiser makes of several operators, and the earliest exporters' own. We fuse them anew."""

from collections.abc import Sequence
from typing import Literal

from mindcc.frontend.onnx.operators import arithmetic, images
from mindcc.frontend.onnx.operators.arguments import Floats, Ints
from mindcc.frontend.onnx.operators.images import AutoPad
from mindcc.frontend.onnx.operators.recurrent import activation
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.formulas import normalization
from mindcc.ir.formulas.arithmetic import clip, scaled
from mindcc.ir.formulas.checks import check_least_rank, check_length, check_rank
from mindcc.ir.formulas.indexing import look_up
from mindcc.ir.formulas.rearranging import part
from mindcc.ir.operator import axis_index
from mindcc.ir.value import Value


def plus(x: Value, bias: Value | None) -> Value:
    return x if bias is None else x + bias


@translates("com.microsoft.Gelu", "com.microsoft.BiasGelu", widens=True)
def gelu(x: Value, bias: Value | None = None) -> Value:
    return ops.gelu(plus(x, bias), approximate=False)


@translates("com.microsoft.FastGelu", widens=True)
def fast_gelu(x: Value, bias: Value | None = None) -> Value:
    return ops.gelu(plus(x, bias), approximate=True)


@translates("com.microsoft.QuickGelu", widens=True)
def quick_gelu(x: Value, *, alpha: float = 1.702) -> Value:
    return ops.silu(x) if alpha == 1 else x * ops.sigmoid(x * alpha)


@translates("com.microsoft.FusedConv", widens=True)
def conv(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    residual: Value | None = None,
    *,
    activation: str = "",
    activation_params: Floats = (),
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: AutoPad = "NOTSET",
    group: int = 1,
) -> Value:
    result = images.conv(
        x, weight, bias, kernel_shape=kernel_shape, strides=strides, dilations=dilations, pads=pads, auto_pad=auto_pad,
        group=group,
    )  # fmt: skip
    return _activated(plus(result, residual), activation, activation_params)


@translates("com.microsoft.FusedGemm", widens=True)
def gemm(
    a: Value,
    b: Value,
    c: Value | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: bool = False,
    transB: bool = False,
    activation: str = "",
    activation_alpha: Floats = (),
    activation_beta: Floats = (),
) -> Value:
    result = arithmetic.gemm(a, b, c, alpha=alpha, beta=beta, transA=transA, transB=transB)
    return _activated(result, activation, activation_alpha + activation_beta)


def _activated(x: Value, name: str, settings: Floats) -> Value:
    if name == "Clip":
        check_length("The bounds of a clip", settings, 2)
        return clip(x, *settings)
    return activation(name, iter(settings[:1]), iter(settings[1:]))(x) if name else x


@translates("com.microsoft.FusedMatMul", widens=True)
def matmul(
    a: Value,
    b: Value,
    *,
    alpha: float = 1,
    transA: bool = False,
    transB: bool = False,
    transBatchA: bool = False,
    transBatchB: bool = False,
) -> Value:
    def turned(x: Value, rows_first: bool, is_transposed: bool) -> Value:
        x = ops.move_axis(x, 0, -2) if rows_first else x
        return ops.swap_axes(x, -1, -2) if is_transposed and x.rank > 1 else x

    return scaled(turned(a, transBatchA, transA) @ turned(b, transBatchB, transB), alpha)


@translates("SimplifiedLayerNormalization", widens=True)
def rms_norm(
    x: Value, gamma: Value, *, axis: int = -1, epsilon: float = 1e-5, stash_type: Literal[1] = 1
) -> tuple[Value, Value]:
    factor = 1 / ops.sqrt(ops.mean(x * x, range(axis_index(axis, x.rank), x.rank), keepdims=True) + epsilon)
    return normalization.affine(x * factor, gamma, None), factor


@translates("com.microsoft.SkipLayerNormalization", widens=True)
def skip_layer_norm(
    x: Value,
    skip: Value,
    gamma: Value,
    beta: Value | None = None,
    bias: Value | None = None,
    *,
    epsilon: float = 1e-12,
    wanted: Sequence[bool],
) -> Sequence[Value]:
    total = plus(x, bias) + skip
    return _with_sum(_layer_norm(total, gamma, beta, epsilon), total, wanted)


@translates("com.microsoft.SkipSimplifiedLayerNormalization", widens=True)
def skip_rms_norm(
    x: Value, skip: Value, gamma: Value, bias: Value | None = None, *, epsilon: float = 1e-12, wanted: Sequence[bool]
) -> Sequence[Value]:
    total = plus(x, bias) + skip
    return _with_sum(rms_norm(total, gamma, epsilon=epsilon)[0], total, wanted)


def _with_sum(result: Value, total: Value, wanted: Sequence[bool]) -> Sequence[Value]:
    if any(wanted[1:3]):
        raise UnsupportedError("It returns its statistics, as in training. Export the model for inference.")
    return result, total, total, total


def _layer_norm(x: Value, gamma: Value, beta: Value | None, epsilon: float) -> Value:
    return normalization.affine(ops.standardize(x, axes=(x.rank - 1,), epsilon=epsilon), gamma, beta)


@translates("com.microsoft.EmbedLayerNormalization")
def embed(
    ids: Value,
    segment_ids: Value | None,
    words: Value,
    positions: Value,
    segments: Value | None,
    gamma: Value,
    beta: Value,
    mask: Value | None = None,
    position_ids: Value | None = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: int = 1,
) -> tuple[Value, Value, Value]:
    """The normalised sum of the embeddings, the length of each sequence, and the sum."""
    check_rank("The ids", ids, 2)
    if (segment_ids is None) != (segments is None):
        raise ModelError("It needs both the ids of the segments and their table, or neither.")
    placed = look_up(positions, position_ids) if position_ids else part(positions, 0, 0, ids.shape[1])
    total = ops.widen(look_up(words, ids)) + ops.widen(placed)
    total = plus(total, segments and segment_ids and ops.widen(look_up(segments, segment_ids)))
    lengths = (
        ops.sum(ops.cast(ops.equal(mask, 1), dtypes.int32), 1) if mask else ops.full(ids.shape[:1], 0, dtypes.int32)
    )
    return ops.cast(_layer_norm(total, gamma, beta, epsilon), words.dtype), lengths, ops.cast(total, words.dtype)


@translates("Affine", widens=True)
def affine(x: Value, *, alpha: float = 1, beta: float = 0) -> Value:
    return x * alpha + beta


@translates("ImageScaler", widens=True)
def scale_image(x: Value, *, scale: float = 1, bias: Floats = ()) -> Value:
    return normalization.channel_affine(x * scale, None, ops.constant(bias, x.dtype) if bias else None)


@translates("Crop")
def crop(x: Value, *, border: Ints, scale: Ints = ()) -> Value:
    """`border` is left, top, right and bottom. `scale` gives the height and the width instead of the last two."""
    check_least_rank("The image", x, 4)
    check_length("The border", border, 4)
    check_length("The scale", scale, 0, 2)
    left, top, right, bottom = border
    height, width = scale or (x.shape[2] - top - bottom, x.shape[3] - left - right)
    return part(part(x, 2, top, height), 3, left, width)
