"""Losses of classification and regression."""

import math

from mindcc._tensor import settings
from mindcc._tensor.neural.linear import integers
from mindcc._tensor.neural.typed import promoting, real
from mindcc.ir import dtypes, ops
from mindcc.ir.assumptions import agree
from mindcc.ir.errors import ShapeError
from mindcc.ir.formulas import losses
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.formulas.checks import check_least_rank, check_rank, check_shape
from mindcc.ir.formulas.normalization import channel_affine
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value

REDUCTIONS = "mean", "sum", "none"


@real()
def reduced(x: Value, reduction: str, weight: Value | None = None) -> Value:
    weighted = x if weight is None else scaled(x, ops.cast(weight, x.dtype))
    return losses.reduced(weighted, settings.choice("reduction", reduction, REDUCTIONS))


@promoting()
def mse_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """The squared differences, reduced."""
    error = input - ops.cast(target, input.dtype)
    return reduced(error * error, reduction)


@promoting()
def rmse_loss(input: Value, target: Value) -> Value:
    return ops.sqrt(mse_loss(input, target))


@promoting()
def l1_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """The absolute differences, reduced."""
    return reduced(ops.absolute(input - ops.cast(target, input.dtype)), reduction)


@promoting("SmoothL1Loss")
def smooth_l1_loss(input: Value, target: Value, beta: float = 1.0, reduction: str = "none") -> Value:
    """`d * d / (2 * beta)` for a difference `d` below `beta`, and else `abs(d) - beta / 2`; reduced."""
    if settings.number("beta", beta, 0) == 0:
        return l1_loss(input, target, reduction)
    return reduced(losses.smooth_l1(input - ops.cast(target, input.dtype), beta), reduction)


@promoting()
def huber_loss(input: Value, target: Value, reduction: str = "mean", delta: float = 1.0) -> Value:
    """`smooth_l1_loss` with `delta` for `beta`, times `delta`."""
    return smooth_l1_loss(input, target, settings.positive("delta", delta), reduction) * delta


@real()
def binary_cross_entropy(logits: Value, labels: Value, weight: Value | None = None, reduction: str = "mean") -> Value:
    """The cross entropy of labels and predictions. Despite their name, `logits` are probabilities."""
    return reduced(losses.binary_cross_entropy(logits, _alike(labels, logits)), reduction, weight)


@real("BCEWithLogitsLoss")
def binary_cross_entropy_with_logits(
    input: Value, target: Value, weight: Value | None = None, pos_weight: Value | None = None, reduction: str = "mean"
) -> Value:
    """The binary cross entropy of the sigmoid of `input`. `pos_weight` weighs the positive targets."""
    pos_weight = pos_weight and ops.cast(pos_weight, input.dtype)
    return reduced(losses.binary_cross_entropy_with_logits(input, _alike(target, input), pos_weight), reduction, weight)


@promoting("KLDivLoss")
def kl_div(logits: Value, labels: Value, reduction: str = "mean", *, log_target: bool = False) -> Value:
    """The Kullback-Leibler divergence.

    `logits` are log-probabilities. "batchmean" divides the sum by the length of the first axis.
    """
    terms = losses.kl_divergence(logits, _alike(labels, logits), log_target)
    if settings.choice("reduction", reduction, (*REDUCTIONS, "batchmean")) == "batchmean":
        return ops.sum(terms) / ops.with_rank(terms, 1).shape[0]
    return reduced(terms, reduction)


@real("NLLLoss")
def nll_loss(
    inputs: Value,
    target: Value,
    weight: Value | None = None,
    ignore_index: int | None = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Value:
    """Minus the log-probabilities of the labels. The classes lie along axis 1."""
    if inputs.rank == 1:
        batch = ops.expand_dims(inputs, 0), ops.reshape(target, (1,))
        return ops.reshape(nll_loss(*batch, weight, ignore_index, reduction, label_smoothing), ())
    check_least_rank("The input of the loss", inputs, 1)
    labels, weight = integers("The loss", target), weight and ops.cast(weight, inputs.dtype)
    if not agree(target.shape, wanted := replace_at(inputs.shape, 1)):
        raise ShapeError(
            f"The loss expects labels of the shape {list(wanted)}, with the classes along axis 1 of its input."
        )
    smoothing = settings.share("label_smoothing", label_smoothing)
    terms, total = losses.negative_log_likelihood(inputs, labels, weight, "none", ignore_index, smoothing)
    return ops.sum(terms) / total if reduction == "mean" else reduced(terms, reduction)


@real("LogSoftmax")
def cross_entropy(
    input: Value,
    target: Value,
    weight: Value | None = None,
    ignore_index: int | None = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Value:
    """`nll_loss` of the `log_softmax`.

    The classes lie along axis 1. `target` holds their indices, or probabilities in the shape of `input`.
    """
    check_least_rank("The logits", input, 1)
    axis = min(input.rank - 1, 1)
    logarithms = ops.log_softmax(input, axis=axis)
    if target.dtype not in dtypes.FLOATS or not agree(target.shape, input.shape):
        return nll_loss(logarithms, target, weight, ignore_index, reduction, label_smoothing)
    if settings.share("label_smoothing", label_smoothing):
        target = target * (1 - label_smoothing) + label_smoothing / ops.scalar(input.shape[axis], input.dtype)
    return reduced(-ops.sum(channel_affine(logarithms * target, weight, None, axis), axis), reduction)


@real()
def softmax_cross_entropy(logits: Value, labels: Value, sparse: bool, reduction: str) -> Value:
    check_rank("The logits", logits, 2)
    if sparse:
        return cross_entropy(logits, labels, None, None, reduction)
    if labels.rank == 1 and labels.dtype in dtypes.INTEGERS:
        raise ShapeError("The loss expects one-hot labels, but these look like class indices. Pass sparse=True.")
    return cross_entropy(logits, _alike(labels, logits), reduction=reduction)


@promoting()
def poisson_nll_loss(
    input: Value, target: Value, log_input: bool = True, full: bool = False, eps: float = 1e-8, reduction: str = "mean"
) -> Value:
    target = ops.cast(target, input.dtype)
    terms = ops.exp(input) - target * input if log_input else input - target * ops.log(input + eps)
    if full:
        count = ops.maximum(target, 1)
        stirling = count * ops.log(count) - count + ops.log(count * (2 * math.pi)) * 0.5
        terms = terms + ops.where(target > 1, stirling, 0)
    return reduced(terms, reduction)


@promoting()
def gaussian_nll_loss(
    x: Value, target: Value, var: Value, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Value:
    """Minus the log-density of `target` under normal distributions; with their constant only if `full`."""
    variance = ops.maximum(var, settings.positive("eps", eps))
    terms = (ops.log(variance) + mse_loss(x, target, "none") / variance) * 0.5
    return reduced(terms + math.log(2 * math.pi) / 2 if full else terms, reduction)


@real()
def dice_loss(logits: Value, label: Value, smooth: float) -> Value:
    label = _alike(label, logits)
    return 1 - ops.sum(logits * label) * 2 / (ops.sum(logits * logits) + ops.sum(label * label) + smooth)


def _alike(labels: Value, x: Value) -> Value:
    check_shape("The labels", labels, x.shape)
    return ops.cast(labels, x.dtype)
