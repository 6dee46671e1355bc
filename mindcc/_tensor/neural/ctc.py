"""Connectionist temporal classification (Graves et al., 2006), as a loop over time."""

import math
from collections.abc import Sequence

from mindcc._tensor import settings
from mindcc._tensor.neural.losses import reduced
from mindcc._tensor.neural.typed import real
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.formulas.checks import check_rank, check_shape
from mindcc.ir.formulas.indexing import as_int64, valid_labels, valid_lengths
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.formulas.reductions import log_sum_exp
from mindcc.ir.value import Value

_NEVER = -1e30  # for the logarithm of 0, since -inf would make gradients NaN


@real()
def ctc_loss(
    log_probs: Value,
    targets: Value,
    input_lengths: Value | Sequence[int],
    target_lengths: Value | Sequence[int],
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> tuple[Value, Value]:
    """Connectionist temporal classification. The loss, and the forward variables [batch, time, 2 * labels + 1].

    `log_probs` is [time, batch, classes] and `targets` [batch, labels]. A mean first divides by `target_lengths`.
    """
    check_rank("`log_probs`", log_probs, 3)
    check_rank("`targets`", targets, 2)
    time, batch, classes = log_probs.shape
    check_shape("`targets`", targets, (batch, targets.shape[1]))
    settings.number("blank", blank, 0, int(classes) - 1)
    steps = _column("input_lengths", input_lengths, batch, time)
    counts = _column("target_lengths", target_lengths, batch, targets.shape[1])
    targets = ops.where(ops.iota(length=targets.shape[1]) < counts, as_int64(targets), blank)
    targets = valid_labels(targets, classes)

    # A path runs through the labels, with a blank before, between and after them.
    pairs = ops.pad(ops.expand_dims(targets, 2), blank, widths=[(0, 0), (0, 0), (1, 0)])
    path = ops.pad(flatten(pairs, 1), blank, widths=[(0, 0), (0, 1)])
    may_skip = ops.not_equal(path, _delayed(path, 2, blank))
    places = ops.iota(length=path.shape[1])

    def turn(alpha: Value, emitted: Value, step: Value) -> tuple[Value, Value]:
        ways = alpha, _delayed(alpha, 1, _NEVER), ops.where(may_skip, _delayed(alpha, 2, _NEVER), _NEVER)
        moved = ops.maximum(log_sum_exp(ops.stack(ways, 0), 0, keepdims=False) + emitted, _NEVER)
        alpha = ops.where(step < steps, moved, alpha)
        return alpha, alpha

    start = ops.where(ops.equal(places, 0), ops.full(path.shape, 0, log_probs.dtype), _NEVER)
    emissions = ops.gather(log_probs, ops.expand_dims(path, 0), 2)
    last, alphas = ops.trace_scan(turn, [start], [emissions, ops.iota(length=time)])
    is_end = (places <= counts * 2) & (places >= counts * 2 - 1)
    losses = -log_sum_exp(ops.where(is_end, last, _NEVER), 1, keepdims=False)
    losses = ops.where(losses > -_NEVER / 2, 0 if zero_infinity else math.inf, losses)
    if reduction == "mean":
        losses = losses / ops.cast(ops.maximum(flatten(counts), 1), losses.dtype)
    return reduced(losses, reduction), ops.swap_axes(ops.where(alphas < _NEVER / 2, -math.inf, alphas), 0, 1)


def _column(name: str, lengths: Value | Sequence[int], batch: Dim, most: Dim) -> Value:
    vector = as_int64(lengths) if isinstance(lengths, Value) else ops.constant(list(lengths), dtypes.int64)
    check_shape(f"`{name}`", vector, (batch,))
    return ops.expand_dims(valid_lengths(vector, most), 1)


def _delayed(x: Value, count: int, fill: float) -> Value:
    return ops.pad(x, fill, widths=[(0, 0), (count, -count)])
