"""Losses. Most give one loss for each element, which `reduced` then combines."""

from typing import Literal, TypeAlias

from mindcc.ir import ops
from mindcc.ir.formulas.checks import check_least_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, one_hot, valid_labels
from mindcc.ir.formulas.normalization import per_channel
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Value

Reduction: TypeAlias = Literal["sum", "mean", "none"]

_LEAST_LOG = -100


def reduced(losses: Value, reduction: Reduction) -> Value:
    return losses if reduction == "none" else ops.mean(losses) if reduction == "mean" else ops.sum(losses)


def binary_cross_entropy(probability: Value, target: Value) -> Value:
    """Logarithms are held above -100, so that a probability of 0 or 1 has a finite loss."""
    # The logarithm never sees those two, for its infinite slope would make the gradient NaN.
    is_zero, is_one = ops.equal(probability, 0), ops.equal(probability, 1)
    hit = ops.where(is_zero, _LEAST_LOG, ops.maximum(ops.log(ops.where(is_zero, 1, probability)), _LEAST_LOG))
    miss = ops.where(is_one, _LEAST_LOG, ops.log1p(-ops.where(is_one, 0, probability)))
    return (target - 1) * miss - target * hit


def binary_cross_entropy_with_logits(logits: Value, target: Value, positive_weight: Value | None = None) -> Value:
    positive = target if positive_weight is None else target * positive_weight
    return positive * ops.softplus(-logits) + (1 - target) * ops.softplus(logits)


def smooth_l1(error: Value, beta: float) -> Value:
    size = ops.absolute(error)
    return ops.where(size < beta, size * size * 0.5 / beta, size - 0.5 * beta) if beta else size


def kl_divergence(log_probability: Value, target: Value, log_target: bool) -> Value:
    """A target that is not positive adds nothing."""
    if log_target:
        return ops.exp(target) * (target - log_probability)
    return ops.where(target <= 0, 0, target * (ops.log(target) - log_probability))


def negative_log_likelihood(
    log_probabilities: Value,
    labels: Value,
    weight: Value | None,
    reduction: Reduction,
    ignored: int | None = None,
    smoothing: float = 0,
) -> tuple[Value, Value]:
    """The loss over the classes along axis 1, and the sum of the weights by which a mean divides."""
    check_least_rank("The log-probabilities", log_probabilities, 2)
    check_shape("The labels", labels, replace_at(log_probabilities.shape, 1))
    labels = as_int64(valid_labels(labels, log_probabilities.shape[1], ignored))
    weighted = log_probabilities if weight is None else log_probabilities * per_channel(weight, log_probabilities)
    # Unlike a gather, a mask has a gradient that fuses with that of the logarithms.
    losses = -ops.sum(ops.where(one_hot(labels, weighted.shape[1], 1), weighted, 0), 1)
    if smoothing:
        losses = losses * (1 - smoothing) - ops.mean(weighted, 1) * smoothing
    weights = ops.full(labels.shape, 1, losses.dtype) if weight is None else ops.take(weight, labels, 0)
    if ignored is not None:
        losses, weights = (ops.where(ops.equal(labels, ignored), 0, x) for x in (losses, weights))
    total = ops.sum(weights)
    return ops.sum(losses) / total if reduction == "mean" else reduced(losses, reduction), total
