"""Memory for weights and activations."""

from __future__ import annotations

import hashlib
import mmap
import weakref
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mindcc.codegen.targets import aligned
from mindcc.ir.errors import BuildError

if TYPE_CHECKING:
    from mindcc.ir.dtypes import Array

_HUGE_PAGE_BYTES = 2 << 20
_WORTH_A_HUGE_PAGE_BYTES = 256 << 10  # about what the first-level TLB covers with small pages

_loaded_weights: weakref.WeakValueDictionary[str, Array] = weakref.WeakValueDictionary()


def allocate(size: int) -> Array:
    """Untouched, page-aligned bytes. Huge pages spare TLB misses, and spread evenly over the sets of the caches."""
    huge = size >= _WORTH_A_HUGE_PAGE_BYTES and hasattr(mmap, "MADV_HUGEPAGE")
    try:
        pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE_BYTES * huge, access=mmap.ACCESS_COPY)
    except (OSError, OverflowError):
        raise BuildError(f"The model needs {size:,} bytes of memory, which this machine cannot give.") from None
    whole = np.frombuffer(pages, np.uint8)
    if not huge:
        return whole
    with suppress(OSError):  # the kernel may have been built without them
        pages.madvise(mmap.MADV_HUGEPAGE)
    start = -whole.ctypes.data % _HUGE_PAGE_BYTES
    return whole[start : start + size]


def load_weights(paths: Sequence[Path]) -> list[Array] | None:
    """The contents of files that are named by their SHA-256, or None. All models that use one share its memory."""
    found = {path: weights for path in paths if (weights := _loaded_weights.get(path.name)) is not None}
    try:
        sizes = {path: path.stat().st_size for path in paths if path not in found}
        *starts, end = accumulate(map(aligned, sizes.values()), initial=0)
        block = allocate(max(end, 1))
        for start, (path, size) in zip(starts, sizes.items(), strict=True):
            with path.open("rb") as file:
                file.readinto((weights := block[start : start + size]).data)
            if hashlib.sha256(weights.data).hexdigest() != path.name:
                return None
            found[path] = _loaded_weights[path.name] = weights
    except OSError:
        return None
    return [found[path] for path in paths]
