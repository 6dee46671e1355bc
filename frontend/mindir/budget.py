"""Bounds the work of one translation, since inlining and folding can make a small file stand for a huge graph."""

from collections.abc import Iterator
from contextlib import contextmanager

from mindcc.ir import limits
from mindcc.ir.errors import ModelError

_FREE_STEPS = 30_000
_STEPS_PER_NODE = 200
_FREE_BYTES = 1 << 31
_BYTES_PER_STORED_BYTE = 16


class Budget:
    def __init__(self, node_count: int, stored_bytes: int) -> None:
        self.byte_limit = _FREE_BYTES + _BYTES_PER_STORED_BYTE * stored_bytes
        self.limit = min(_FREE_STEPS + _STEPS_PER_NODE * node_count, 4 * limits.MAX_NODES)
        self.spent = 0
        self.folded_bytes = 0
        self.depth = 0

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise ModelError(
                f"Expanding the model's calls, loops and tuples takes more than {self.limit} steps, "
                "which is the limit for a file of its size."
            )

    def fold(self, byte_count: int) -> None:
        self.folded_bytes += byte_count
        if self.folded_bytes > self.byte_limit:
            raise ModelError(
                f"The constants that the model computes take more than {self.byte_limit >> 20} MiB, "
                "which is the limit for a file of its size."
            )

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= limits.MAX_NESTING:
            raise ModelError(f"Calls, branches and loops nest more than {limits.MAX_NESTING} deep, which is the limit.")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
