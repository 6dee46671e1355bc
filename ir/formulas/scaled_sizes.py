"""The length that a resize by a scale gives an axis: the same whether that axis is fixed or ranged.

Frameworks round the product to a float before they round it down, so 10 * 0.7 is 7 and 90 * 0.7 is 62 or 63, as the
type has it. No one fraction says that for every length.
"""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array, DType

_LARGEST_SCALE = 2**30  # beyond every limit on a size
_LONGEST_RANGE = 2**20  # each length is tried
_MOST_STEPS = 64
_DENOMINATORS = (10**3, 2**26)  # what the user wrote, and what a float32 holds

_Steps = list[tuple[int, int]]
"""From each length on, an offset."""


def scaled_length(length: Dim, scale: float, dtype: DType = dtypes.float32) -> Dim:
    """`floor(length * scale)`, multiplied in `dtype`."""
    scale = float(dtype.type(min(scale, _LARGEST_SCALE)))
    if isinstance(length, int):
        return int(dtype.type(length) * dtype.type(scale))
    low, high = dims.bounds(length)
    if (ratio := Fraction(scale)).denominator <= _DENOMINATORS[0]:  # such as 2 or 0.75, which need no rounding
        return length * ratio.numerator // ratio.denominator
    if high > _LONGEST_RANGE or not (fit := _fit(1 << (high - 1).bit_length(), scale, dtype)):
        raise dims.undecided(
            f"How a size times {scale:.7g} rounds cannot be told for all of {low}..{high}. "
            "Narrow that range, or give the new size instead of a scale.",
            dims.Doubt(min(high // 2, _LONGEST_RANGE) - length, "sign"),
        )
    ratio, steps = fit
    offsets = [offset for _, offset in steps]
    rises = zip(steps[1:], offsets, strict=False)
    offset = offsets[0] + sum((new - old) * dims.minimum(length // start, 1) for (start, new), old in rises)
    size = (length * ratio.numerator + offset) // ratio.denominator
    # It lies between these anyway, but the bounds of a sum of steps do not show that.
    least, most = (scaled_length(end, scale, dtype) for end in (max(low, 0), high))
    return dims.simplest(dims.minimum(dims.maximum(size, least), most))


@lru_cache(256)
def _fit(longest: int, scale: float, dtype: DType) -> tuple[Fraction, _Steps] | None:
    """A p / q and a few steps with which `(length * p + offset) // q` is right for each length up to `longest`."""
    lengths = np.arange(longest + 1)
    sizes = (lengths.astype(dtype) * dtype.type(scale)).astype(np.int64)
    for ratio in map(Fraction(scale).limit_denominator, _DENOMINATORS):
        is_near = abs(ratio - scale) <= scale * np.finfo(np.float32).eps
        if is_near and (steps := _steps(sizes * ratio.denominator - lengths * ratio.numerator, ratio.denominator)):
            return ratio, steps
    return None


def _steps(least: Array, width: int) -> _Steps:
    """Each length takes the `width` offsets from its `least` up. Empty if that takes too many steps."""
    steps: _Steps = []
    start = 0
    while start < len(least) and len(steps) < _MOST_STEPS:
        lows, highs = np.maximum.accumulate(least[start:]), np.minimum.accumulate(least[start:]) + width - 1
        count = int(np.count_nonzero(lows <= highs))
        steps.append((start, int(np.clip(0, lows[count - 1], highs[count - 1]))))
        start += count
    return steps if start == len(least) else []
