"""Diagnostics that say what was done and how long it took. They go to the logger "mindcc", at the level INFO."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("mindcc")


@contextmanager
def logged(done: str, *details: object) -> Iterator[None]:
    """`done` is a format for `details`. A step that fails logs nothing."""
    start = time.perf_counter()
    yield
    log.info(f"{done} in %.2f s", *details, time.perf_counter() - start)
