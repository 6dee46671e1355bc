"""How far a tensor of the quantised model is from the original's. Those of several calls add up."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array

_OCTAVES = 1024  # the first has all magnitudes below 2
_GAP = 4  # so many empty octaves set huge numbers apart from the others
_FEWEST_BELOW_GAP = 4  # fewer may be small by chance
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Deviation:
    """`octaves` has, by magnitude, how many floats are not 0, their squared differences, and their squares."""

    compared: int = 0
    changed: int = 0
    octaves: Array = field(default_factory=lambda: np.zeros((3, _OCTAVES)))

    @staticmethod
    def of(exact: Array, found: Array) -> Deviation:
        count = max(exact.size, found.size)
        if exact.shape != found.shape:  # a size that depends on the data
            return Deviation(count, count)
        if exact.dtype not in dtypes.FLOATS:
            return Deviation(count, int(np.count_nonzero(exact != found)))
        exact, found = exact.ravel(), found.ravel()
        chunks = (_octaves(exact[at : at + _CHUNK], found[at : at + _CHUNK]) for at in range(0, count, _CHUNK))
        return Deviation(count, 0, sum(chunks, np.zeros((3, _OCTAVES))))

    def __add__(self, other: Deviation) -> Deviation:
        return Deviation(self.compared + other.compared, self.changed + other.changed, self.octaves + other.octaves)

    def error(self, excused: int = 0) -> float:
        """Of floats, the root mean square of the difference, as a part of the original's; else the share that changed.

        Numbers far above the rest, such as a mask's, are measured apart, and the worse part counts.
        """
        counts = self.octaves[0]
        used = np.flatnonzero(counts)
        is_gap = (np.diff(used) > _GAP) & (counts.cumsum()[used[:-1]] >= _FEWEST_BELOW_GAP)
        differences, originals = np.add.reduceat(self.octaves[1:], [0, *used[1:][is_gap]], axis=1)
        with np.errstate(all="ignore"):
            worst = float(np.sqrt(np.where(differences > 0, differences / originals, 0)).max())
        return np.inf if np.isnan(worst) else max(worst, (self.changed - excused) / max(self.compared, 1))


def _octaves(exact: Array, found: Array) -> Array:
    """A large number that stays exactly the same is a mask's. NaN or infinity on one side is an infinite difference."""
    exact, found = exact.astype(np.float64), found.astype(np.float64)
    is_mask = ((exact == found) & (np.abs(exact) >= 2)) | (np.isnan(exact) & np.isnan(found))
    with np.errstate(all="ignore"):
        differences = np.where(is_mask, 0, np.square(found - exact))
        differences[np.isnan(differences)] = np.inf
        exact[is_mask | ~np.isfinite(exact)] = 0
        octaves = np.maximum(np.frexp(exact)[1] - 1, 0)
        return np.array([np.bincount(octaves, terms, _OCTAVES) for terms in (exact != 0, differences, exact**2)])
