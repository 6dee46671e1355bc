"""Losses."""

from typing import Annotated, Literal, TypeAlias

from mindcc.ir import ops
from mindcc.ir.formulas import losses
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import one_hot, valid_labels
from mindcc.ir.formulas.losses import Reduction, reduced
from mindcc.ir.formulas.normalization import affine
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Numbered, Real
from mindcc.primitives.table import translates

_KLReduction: TypeAlias = Annotated[Literal["sum", "mean", "none", "batchmean"], Numbered((0, 1, 2))]


@translates("MSELossExt")
def squared_error(x: Real, target: Real, reduction: Reduction = "mean") -> Value:
    error = x - target
    return reduced(error * error, reduction)


@translates("L1LossExt")
def absolute_error(x: Real, target: Real, reduction: Reduction = "mean") -> Value:
    return reduced(ops.absolute(x - target), reduction)


@translates("SmoothL1Loss")
def smooth_l1(x: Real, target: Real, beta: float = 1.0, reduction: Reduction = "none") -> Value:
    return reduced(losses.smooth_l1(x - target, beta), reduction)


@translates("SoftMarginLoss")
def soft_margin(x: Real, target: Real, reduction: Reduction = "mean") -> Value:
    return reduced(ops.softplus(-x * target), reduction)


@translates("L2Loss")
def half_sum_of_squares(x: Real) -> Value:
    return ops.sum(x * x) * 0.5


@translates("BinaryCrossEntropy")
def binary_cross_entropy(x: Real, target: Real, weight: Value | None = None, reduction: Reduction = "mean") -> Value:
    return reduced(affine(losses.binary_cross_entropy(x, target), weight, None), reduction)


@translates("BCEWithLogitsLoss")
def binary_cross_entropy_with_logits(
    x: Real, target: Real, weight: Real | None = None, pos_weight: Real | None = None, reduction: Reduction = "mean"
) -> Value:
    return reduced(affine(losses.binary_cross_entropy_with_logits(x, target, pos_weight), weight, None), reduction)


@translates("SigmoidCrossEntropyWithLogits")
def sigmoid_cross_entropy(x: Real, target: Real) -> Value:
    return losses.binary_cross_entropy_with_logits(x, target)


@translates("KLDivLoss", "KLDiv")
def kl_divergence(x: Real, target: Real, reduction: _KLReduction = "mean", log_target: bool = False) -> Value:
    """A target that is not positive adds nothing."""
    terms = losses.kl_divergence(x, target, log_target)
    if reduction == "batchmean":
        return ops.sum(terms) / ops.with_rank(terms, 1).shape[0]
    return reduced(terms, reduction)


@translates("NLLLoss", "NLLLoss2d")
def negative_log_likelihood(
    x: Real, labels: Value, weight: Real | None, reduction: Reduction = "mean", ignore_index: int = -100
) -> tuple[Value, Value]:
    return losses.negative_log_likelihood(x, labels, weight, reduction, ignore_index)


@translates("SoftmaxCrossEntropyWithLogits")
def softmax_cross_entropy(logits: Real, targets: Real) -> tuple[Value, Value]:
    """The loss of each row, and its gradient."""
    check_rank("The logits", logits, 2)
    return -ops.sum(targets * ops.log_softmax(logits, axis=1), 1), ops.softmax(logits, axis=1) - targets


@translates("SparseSoftmaxCrossEntropyWithLogits")
def sparse_softmax_cross_entropy(logits: Real, labels: Value, *, is_grad: bool = False) -> Value:
    """The mean loss or, with `is_grad`, its gradient."""
    check_rank("The logits", logits, 2)
    check_shape("The labels", labels, logits.shape[:1])
    if not is_grad:
        return losses.negative_log_likelihood(ops.log_softmax(logits, axis=1), labels, None, "mean")[0]
    is_label = one_hot(valid_labels(labels, logits.shape[1]), logits.shape[1], 1)
    return (ops.softmax(logits, axis=1) - ops.cast(is_label, logits.dtype)) / logits.shape[0]
