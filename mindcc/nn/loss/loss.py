"""Losses as cells."""

from mindcc._tensor import settings
from mindcc._tensor.neural import ctc, losses, margins
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell

__all__ = [
    "BCELoss", "BCEWithLogitsLoss", "CTCLoss", "CosineEmbeddingLoss", "CrossEntropyLoss", "DiceLoss", "GaussianNLLLoss",
    "HingeEmbeddingLoss", "HuberLoss", "KLDivLoss", "L1Loss", "LossBase", "MAELoss", "MSELoss", "MarginRankingLoss",
    "MultiLabelSoftMarginLoss", "MultiMarginLoss", "NLLLoss", "PoissonNLLLoss", "RMSELoss", "SmoothL1Loss",
    "SoftMarginLoss", "SoftmaxCrossEntropyWithLogits", "TripletMarginLoss",
]  # fmt: skip


class LossBase(Cell):
    """The base of losses. A subclass computes one for each element, and returns `self.get_loss` of that."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = settings.choice("reduction", reduction, losses.REDUCTIONS)
        self.average, self.reduce = reduction != "sum", reduction != "none"

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        """All axes of `x`."""
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """The reduction of `x * weights`."""
        return losses.reduced(x, self.reduction, weights if isinstance(weights, Tensor) else Tensor(weights))


class MSELoss(LossBase):
    """`(logits - labels) ** 2`."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.mse_loss(logits, labels, self.reduction)


class L1Loss(LossBase):
    """`abs(logits - labels)`."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.l1_loss(logits, labels, self.reduction)


class MAELoss(LossBase):
    """`abs(logits - label)`, the same as `L1Loss`."""

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return losses.l1_loss(logits, label, self.reduction)


class SmoothL1Loss(LossBase):
    """`d ** 2 / (2 * beta)` for a distance `d` below `beta`, else `d - beta / 2`. By default it is not reduced."""

    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = beta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.smooth_l1_loss(logits, labels, self.beta, self.reduction)


class HuberLoss(LossBase):
    """`d ** 2 / 2` for a distance `d` below `delta`, and otherwise `delta * (d - delta / 2)`."""

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction)
        self.delta = delta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.huber_loss(logits, labels, self.reduction, self.delta)


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross entropy of [batch, classes], with one-hot labels unless `sparse`. By default it is not reduced."""

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = sparse

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.softmax_cross_entropy(logits, labels, self.sparse, self.reduction)


class CrossEntropyLoss(LossBase):
    """The cross entropy of the softmax along axis 1. Labels are indices, or probabilities in the shape of `logits`."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index, self.label_smoothing = weight, ignore_index, label_smoothing

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.cross_entropy(
            logits, labels, self.weight, self.ignore_index, self.reduction, self.label_smoothing
        )


class NLLLoss(LossBase):
    """Minus the log-probability of each label, with the classes along axis 1. The mean is weighted by `weight`."""

    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction)


class BCELoss(LossBase):
    """`-labels * log(p) - (1 - labels) * log(1 - p)`. Despite their name, `logits` are the probabilities `p`."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.binary_cross_entropy(logits, labels, self.weight, self.reduction)


class BCEWithLogitsLoss(LossBase):
    """`BCELoss` of `sigmoid(input)`, without overflow. `pos_weight` multiplies the part of the positive class."""

    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.weight, self.pos_weight = weight, pos_weight

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return losses.binary_cross_entropy_with_logits(input, target, self.weight, self.pos_weight, self.reduction)


class PoissonNLLLoss(LossBase):
    """`rate - target * log(rate)`, where `input` is the rate or its logarithm. `full` adds Stirling's term."""

    def __init__(self, log_input: bool = True, full: bool = False, eps: float = 1e-8, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.log_input, self.full, self.eps = log_input, full, eps

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return losses.poisson_nll_loss(input, target, self.log_input, self.full, self.eps, self.reduction)


class GaussianNLLLoss(LossBase):
    """`(log(var) + (logits - labels) ** 2 / var) / 2`, with `var` at least `eps`. `full` adds `log(2 * pi) / 2`."""

    def __init__(self, *, full: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.full, self.eps = full, eps

    def construct(self, logits: Tensor, labels: Tensor, var: Tensor) -> Tensor:
        return losses.gaussian_nll_loss(logits, labels, var, self.full, self.eps, self.reduction)


class DiceLoss(LossBase):
    """`1 - 2 * sum(logits * label) / (sum(logits ** 2) + sum(label ** 2) + smooth)`, over the whole batch."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = smooth

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return losses.dice_loss(logits, label, self.smooth)


class SoftMarginLoss(LossBase):
    """`log(1 + exp(-logits * labels))`, for labels of 1 and -1."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return margins.soft_margin_loss(logits, labels, self.reduction)


class MultiLabelSoftMarginLoss(LossBase):
    """`BCEWithLogitsLoss`, averaged over the classes on the last axis before it is reduced."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return margins.multilabel_soft_margin_loss(x, target, self.weight, self.reduction)


class MultiMarginLoss(LossBase):
    """The sum of `max(margin - x[label] + x[other], 0) ** p` over the other classes, over the number of all."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean", weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.p, self.margin, self.weight = p, margin, weight

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return margins.multi_margin_loss(x, target, self.p, self.margin, self.weight, self.reduction)


class MarginRankingLoss(LossBase):
    """`max(margin - target * (input1 - input2), 0)`."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        return margins.margin_ranking_loss(input1, input2, target, self.margin, self.reduction)


class HingeEmbeddingLoss(LossBase):
    """`logits` where the label is 1, and `max(margin - logits, 0)` where it is -1."""

    def __init__(self, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return margins.hinge_embedding_loss(logits, labels, self.margin, self.reduction)


class CosineEmbeddingLoss(LossBase):
    """For the cosine `c` along the last axis: `1 - c` where the label is 1, and `max(c - margin, 0)` where it is -1."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, logits_x1: Tensor, logits_x2: Tensor, labels: Tensor) -> Tensor:
        return margins.cosine_embedding_loss(logits_x1, logits_x2, labels, self.margin, self.reduction)


class TripletMarginLoss(LossBase):
    """`max(d(x, positive) - d(x, negative) + margin, 0)`, for the `p`-norm `d` of differences along the last axis."""

    def __init__(
        self, p: float = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean", margin: float = 1.0
    ) -> None:
        super().__init__(reduction)
        self.p, self.swap, self.eps, self.margin = p, swap, eps, margin

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor | float | None = None) -> Tensor:
        margin = self.margin if margin is None else margin
        return margins.triplet_margin_loss(x, positive, negative, margin, self.p, self.eps, self.swap, self.reduction)


class CTCLoss(LossBase):
    """Minus the log-probability of all alignments of `targets` with `log_probs`, which are [time, batch, classes]."""

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(reduction)
        self.blank, self.zero_infinity = blank, zero_infinity

    def construct(
        self, log_probs: Tensor, targets: Tensor, input_lengths: Tensor | Sizes, target_lengths: Tensor | Sizes
    ) -> Tensor:
        options = self.blank, self.reduction, self.zero_infinity
        return ctc.ctc_loss(log_probs, targets, input_lengths, target_lengths, *options)[0]


class RMSELoss(LossBase):
    """`sqrt(mean((logits - labels) ** 2))`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return losses.rmse_loss(logits, label)


class KLDivLoss(LossBase):
    """`labels * (log(labels) - logits)`, for log-probabilities as `logits`. `reduction` may also be "batchmean"."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = settings.choice("reduction", reduction, (*losses.REDUCTIONS, "batchmean"))

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return losses.kl_div(logits, labels, self.reduction)
