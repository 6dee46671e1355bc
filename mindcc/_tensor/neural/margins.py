"""Losses that ask for a margin between scores or distances."""

from mindcc._tensor import settings
from mindcc._tensor.neural.linear import integers
from mindcc._tensor.neural.losses import binary_cross_entropy_with_logits, reduced
from mindcc._tensor.neural.typed import exact, promoting, real
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import one_hot, valid_labels
from mindcc.ir.formulas.reductions import norm
from mindcc.ir.value import Value


@real("SoftMarginLoss")
def soft_margin_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """`log(1 + exp(-input * target))` for targets of 1 and -1, reduced."""
    return reduced(ops.softplus(-input * ops.cast(target, input.dtype)), reduction)


@real()
def multilabel_soft_margin_loss(
    input: Value, target: Value, weight: Value | None = None, reduction: str = "mean"
) -> Value:
    """The mean over the classes of `binary_cross_entropy_with_logits`, reduced."""
    return reduced(ops.mean(binary_cross_entropy_with_logits(input, target, weight, None, "none"), -1), reduction)


@real("MultiMarginLoss")
def multi_margin_loss(
    input: Value, target: Value, p: int = 1, margin: float = 1, weight: Value | None = None, reduction: str = "mean"
) -> Value:
    """By how much the other classes' scores come within `margin` of the label's, to the power `p`."""
    check_rank("The scores", input, 2)
    check_shape("The labels", target, input.shape[:1])
    target = valid_labels(integers("The loss", target), input.shape[1])
    is_label = one_hot(target, input.shape[1], 1)
    gaps = ops.where(is_label, 0, ops.relu(input - ops.sum(ops.where(is_label, input, 0), 1, keepdims=True) + margin))
    terms = ops.mean(gaps if settings.choice("p", p, (1, 2)) == 1 else gaps * gaps, 1)
    return reduced(terms, reduction, weight and ops.take(weight, target, 0))


@exact()
def listed_classes(target: Value) -> Value:
    """Whether each class is among those that a row of `target` lists before its first negative number."""
    labels, counts = _listed(target)
    return ops.scatter(ops.full(target.shape, False, dtypes.bool_), labels, counts, -1, "maximum")


def _listed(target: Value) -> tuple[Value, Value]:
    counts = ops.equal(ops.accumulate(ops.cast(integers("The loss", target) < 0, dtypes.int32), "add", -1), 0)
    return valid_labels(ops.where(counts, target, 0), target.shape[-1]), counts


@real("MultilabelMarginLoss")
def multilabel_margin_loss(input: Value, target: Value, reduction: str = "mean") -> Value:
    """By how much other classes' scores come within 1 of those that `target` lists, up to its first -1."""
    check_rank("The scores", input, 1, 2)
    check_shape("The labels", target, input.shape)
    labels, counts = _listed(target)
    gaps = ops.relu(1 - ops.expand_dims(ops.gather(input, labels, -1), -1) + ops.expand_dims(input, -2))
    gaps = ops.where(ops.expand_dims(counts, -1) & ~ops.expand_dims(listed_classes(target), -2), gaps, 0)
    return reduced(ops.mean(ops.sum(gaps, -1), -1), reduction)


@promoting()
def margin_ranking_loss(
    input1: Value, input2: Value, target: Value, margin: float = 0.0, reduction: str = "mean"
) -> Value:
    """`max(0, margin - target * (input1 - input2))`, reduced."""
    return reduced(ops.relu((input2 - input1) * ops.cast(target, input1.dtype) + margin), reduction)


@real()
def hinge_embedding_loss(inputs: Value, targets: Value, margin: float = 1.0, reduction: str = "mean") -> Value:
    """The input where the target is 1, and what it lacks of `margin` where that is -1; reduced."""
    return reduced(_by_sign(targets, inputs, ops.relu(margin - inputs)), reduction)


@promoting()
def cosine_embedding_loss(
    input1: Value, input2: Value, target: Value, margin: float = 0.0, reduction: str = "mean"
) -> Value:
    """1 less the cosine where the target is 1, and its excess over `margin` where that is -1; reduced."""
    squares = (ops.sum(input1 * input1, -1) + 1e-12) * (ops.sum(input2 * input2, -1) + 1e-12)
    cosine = ops.sum(input1 * input2, -1) / ops.sqrt(squares)
    return reduced(_by_sign(target, 1 - cosine, ops.relu(cosine - margin)), reduction)


@promoting("TripletMarginLoss")
def triplet_margin_loss(
    anchor: Value,
    positive: Value,
    negative: Value,
    margin: Value | float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> Value:
    """By how much `negative` is less than `margin` further from `anchor` than `positive` is; reduced."""

    def distance(first: Value, second: Value) -> Value:
        return norm(first - second + eps, p, -1, keepdims=False)

    far = distance(anchor, negative)
    far = ops.minimum(far, distance(positive, negative)) if swap else far
    return reduced(ops.relu(distance(anchor, positive) - far + margin), reduction)


def _by_sign(signs: Value, if_positive: Value, if_negative: Value) -> Value:
    return ops.where(ops.equal(signs, 1), if_positive, ops.where(ops.equal(signs, -1), if_negative, 0))
