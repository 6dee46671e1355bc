"""Dropout. Masks come from the default generator, which compiled steps advance too."""

from mindcc._tensor import settings
from mindcc._tensor.neural.typed import exact, real
from mindcc._tensor.operation import Lifted, named
from mindcc._tensor.random import draw
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.formulas import activations, random
from mindcc.ir.formulas.checks import check_rank
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value


@exact()
def dropout(input: Value, p: float = 0.5, training: bool = True, seed: int | None = None) -> Value:
    """Zeroes each element with probability `p`, and scales the others to keep the mean."""
    return _drop(input, input.shape, p, training, seed)


def _by_channel(rank: int) -> Lifted[..., Value, Tensor]:
    def drop(input: Value, p: float = 0.5, training: bool = True) -> Value:
        check_rank(f"The input of dropout{rank}d", input, rank + 1, rank + 2)
        return _drop(input, (*input.shape[:-rank], *[1] * rank), p, training)

    return exact()(named(f"dropout{rank}d", drop, "As `dropout`, for whole channels."))


dropout1d, dropout2d, dropout3d = map(_by_channel, (1, 2, 3))


@real()
def rrelu(input: Value, lower: float = 1 / 8, upper: float = 1 / 3) -> Value:
    """A leaky ReLU whose slopes are drawn between `lower` and `upper`."""
    span = settings.number("upper", upper, lower) - lower
    return activations.leaky_relu(input, random.uniform(*draw(), input.shape, input.dtype) * span + lower)


def _drop(x: Value, shape: Shape, p: float, training: bool, seed: int | None = None) -> Value:
    if settings.share("p", p) == 0 or not training:
        return x
    check_dtype("dropout", dtypes.FLOATS, x)
    kept = ops.where(random.bernoulli(*draw(seed), shape, 1 - p), ops.widen(x), 0)
    return ops.cast(kept * (1 / (1 - p)) if p < 1 else kept, x.dtype)
