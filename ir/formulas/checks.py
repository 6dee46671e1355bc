"""Checks that formulas make before they index into a shape, or loop over a count."""

from collections.abc import Sequence

from mindcc.ir import limits
from mindcc.ir.assumptions import agree
from mindcc.ir.dims import Dim
from mindcc.ir.errors import ModelError, ShapeError
from mindcc.ir.value import Value

MAX_PARTS = 1 << 16
"""How many values one operator may be unrolled into."""


def check_rank(subject: str, x: Value, *ranks: int) -> None:
    if x.rank not in ranks:
        raise ShapeError(f"{subject} must have rank {' or '.join(map(str, ranks))}, but is {x.type}.")


def check_least_rank(subject: str, x: Value, rank: int) -> None:
    if x.rank < rank:
        raise ShapeError(f"{subject} must have at least rank {rank}, but is {x.type}.")


def check_shape(subject: str, x: Value, shape: Sequence[Dim]) -> None:
    if not agree(x.shape, tuple(shape)):
        raise ShapeError(f"{subject} must have the shape {list(shape)}, but is {x.type}.")


def check_length(subject: str, entries: Sequence[object], *lengths: int) -> None:
    if len(entries) not in lengths:
        shown = list(entries[: limits.MAX_RANK])
        raise ShapeError(f"{subject} must have {' or '.join(map(str, lengths))} entries, but is {shown}.")


def check_positive(subject: str, *numbers: Dim) -> None:
    if any(isinstance(number, int) and number < 1 for number in numbers):
        raise ShapeError(f"{subject} must be positive, but is {', '.join(map(str, numbers))}.")


def check_divides(subject: str, divisor: int, size: Dim) -> None:
    if divisor < 1 or not agree(size % divisor, 0):
        raise ShapeError(f"{subject} is {divisor}, which does not divide {size}.")


def check_parts(subject: str, count: int) -> None:
    if count > MAX_PARTS:
        raise ModelError(f"{subject} would have {count} parts; the limit is {MAX_PARTS}.")
