"""Memory for weights and activations."""

from __future__ import annotations

import hashlib
import mmap
import weakref
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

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
        pages = mmap.mmap(-1, size + 2 * _HUGE_PAGE_BYTES * huge, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    except (OSError, OverflowError):
        raise BuildError(f"The model needs {size:,} bytes of memory, which this machine cannot give.") from None
    whole = np.frombuffer(pages, np.uint8)
    if not huge:
        return whole
    with suppress(OSError):  # the kernel may have been built without them
        pages.madvise(mmap.MADV_HUGEPAGE)
    start = -whole.ctypes.data % _HUGE_PAGE_BYTES
    return whole[start : start + size]


def load_weights(path: Path, digest: str) -> Array | None:
    """The contents of `path`, shared by all models that use them; None unless they have that SHA-256."""
    if (weights := _loaded_weights.get(digest)) is not None:
        return weights
    try:
        with path.open("rb") as file:
            weights = allocate(max(path.stat().st_size, 1))
            file.readinto(weights.data)
    except OSError:
        return None
    if hashlib.sha256(weights.data).hexdigest() != digest:
        return None
    _loaded_weights[digest] = weights
    return weights
