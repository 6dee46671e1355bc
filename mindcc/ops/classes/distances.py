"""The primitives of distances, margins and matrices."""

from mindcc._tensor import functions as F
from mindcc._tensor import neural
from mindcc._tensor.tensor import Tensor
from mindcc.ops.primitive import Several, Single


class Cdist(Single, calls=F.cdist):
    """`cdist`."""

    p: float = 2.0


class Pdist(Single, calls=F.pdist):
    """`pdist`."""

    p: float = 2.0


class Renorm(Single, calls=lambda x, p, dim, maxnorm: F.renorm(x, p, dim, maxnorm)):
    """`renorm`."""

    p: float
    dim: int
    maxnorm: float


class Cross(Single, calls=F.cross):
    """`cross`."""

    dim: int = -65530  # the first axis of length 3


class Cholesky(Single, calls=F.cholesky):
    """`cholesky`."""

    upper: bool = False


class MatrixInverse(Single, calls=lambda x, adjoint: F.inverse(x.mT if adjoint else x)):
    """The inverse of a matrix or, with `adjoint`, of its transpose."""

    adjoint: bool = False


class MatrixSolve(Single, calls=F.matrix_solve):
    """`matrix_solve`."""

    adjoint: bool = False


class SoftMarginLoss(Single, calls=neural.soft_margin_loss):
    """`soft_margin_loss`."""

    reduction: str = "mean"


class MultiMarginLoss(
    Single, calls=lambda x, target, weight=None, **given: neural.multi_margin_loss(x, target, weight=weight, **given)
):
    """`multi_margin_loss`, of `x, target` and perhaps `weight`."""

    p: int = 1
    margin: float = 1.0
    reduction: str = "mean"


def _with_targets(x: Tensor, target: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    return neural.multilabel_margin_loss(x, target, reduction), neural.margins.listed_classes(target).int()


class MultilabelMarginLoss(Several, calls=_with_targets):
    """`multilabel_margin_loss`, and a 1 for each class that the target lists."""

    reduction: str = "mean"


class TripletMarginLoss(Single, calls=neural.triplet_margin_loss):
    """`triplet_margin_loss`, of `x, positive, negative, margin`."""

    p: float = 2
    swap: bool = False
    eps: float = 1e-6
    reduction: str = "mean"
