"""Packs int8 weights for `vdot`, so that no pair of products can leave the 16 bits in which a target adds them.

A step of a panel that holds such a pair keeps half of it. A further step, over the same levels, has the other half.
"""

from typing import NamedTuple

import numpy as np

from mindcc.codegen.multipliers import WORD_BYTES
from mindcc.ir.dtypes import Array


class Packed(NamedTuple):
    panels: Array  # words [groups, panels, steps and further steps, width]
    places: Array  # [groups, panels, further steps]: the depth at which each begins


def pack(weights: Array, width: int, granule: int, pair_limit: int) -> Packed:
    """`weights` is [groups, depth, columns]. No two neighbours of one sign may add up to more than `pair_limit`."""
    padded = np.pad(weights, [(0, 0), (0, -weights.shape[1] % granule), (0, -weights.shape[2] % width)])
    groups, depth, columns = padded.shape
    panels = padded.reshape(groups, depth // WORD_BYTES, WORD_BYTES, columns // width, width).transpose(0, 3, 1, 4, 2)
    overflows = np.abs(panels[..., 0::2].astype(np.int16) + panels[..., 1::2]) > pair_limit
    is_split = overflows.any((3, 4))
    steps = np.argsort(~is_split, axis=2, kind="stable")[:, :, : is_split.sum(2).max()]
    halves = np.where(overflows.repeat(2, -1), panels // 2, np.int8(0))
    further = np.take_along_axis(halves, steps[..., None, None], 2)
    words = np.ascontiguousarray(np.concatenate([panels - halves, further], 2)).view(np.int32)[..., 0]
    return Packed(words, (steps * WORD_BYTES).astype(np.int32))
