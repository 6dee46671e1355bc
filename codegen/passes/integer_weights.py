"""Packs int8 weights for `vdot`, and finds the pairs of products that could leave the 16 bits in which it may add them.

A target with such a limit takes a step that holds such a pair twice, with every other weight masked.
"""

from typing import NamedTuple

import numpy as np

from mindcc.codegen.multipliers import WORD_BYTES
from mindcc.ir.dtypes import Array


class Packed(NamedTuple):
    panels: Array  # words [groups, panels, steps, width]
    order: Array  # [groups, panels, steps]: the numbers of the steps, with those that could overflow last
    risky_steps: int  # in the panel that has most


def pack(weights: Array, width: int, granule: int, pair_limit: int) -> Packed:
    """`weights` is [groups, depth, columns]. Two neighbours of one sign may add up to `pair_limit`."""
    padded = np.pad(weights, [(0, 0), (0, -weights.shape[1] % granule), (0, -weights.shape[2] % width)])
    groups, depth, columns = padded.shape
    panels = padded.reshape(groups, depth // WORD_BYTES, WORD_BYTES, columns // width, width).transpose(0, 3, 1, 4, 2)
    is_risky = (np.abs(panels[..., 0::2].astype(np.int16) + panels[..., 1::2]) > pair_limit).any((3, 4))
    order = np.argsort(is_risky, axis=2, kind="stable").astype(np.min_scalar_type(is_risky.shape[2] - 1))
    return Packed(np.ascontiguousarray(panels).view(np.int32)[..., 0], order, int(is_risky.sum(2).max()))
