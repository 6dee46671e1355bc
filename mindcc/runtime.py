"""Waiting for work, and giving memory back."""

import gc

from mindcc._absent import refuse_absent
from mindcc._tensor.recording import record

__all__ = ["empty_cache", "launch_blocking", "set_memory", "synchronize"]
refuse_absent(__name__)


def synchronize() -> None:
    """Computes whatever the default mode has put off. Call it before reading a clock."""
    record.settle()


def empty_cache() -> None:
    """Frees the tensors and the compiled code that only circles of references keep."""
    synchronize()
    gc.collect()


def ms_memory_recycle() -> None:
    """`runtime.empty_cache`."""
    empty_cache()


def launch_blocking() -> None:
    """Accepted for MindSpore's scripts. It changes no result."""


def set_memory(**sizes: str) -> None:
    """Accepted for MindSpore's scripts. Compiled code takes just the memory that it has planned."""
