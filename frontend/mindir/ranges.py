"""The sizes for which an exported graph was traced. MindIR has only -1 for them, so we keep them in a comment.

An input's `doc_string` has one `label:low..high` for each open axis, as in `mindcc 0=n0:1..512 2=n1:7..64`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mindcc.frontend.mindir.records import quote
from mindcc.ir import dims
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ShapeError

_START = "mindcc "
_ENTRY = re.compile(r"([0-9]{1,2})=n([0-9]{1,9}):([0-9]{1,18})\.\.([0-9]{1,18})")


@dataclass(frozen=True)
class Range:
    """Axes with the same `label` must have the same size."""

    axis: int
    label: int
    low: int
    high: int


def describe(shape: Shape, labels: dict[Dim, int]) -> str:
    """`labels` grows by the sizes that it lacks."""
    entries = [
        f"{axis}=n{labels.setdefault(size, len(labels))}:{size.bounds[0]}..{size.bounds[1]}"
        for axis, size in enumerate(shape)
        if isinstance(size, dims.Formula)
    ]
    return _START + " ".join(entries) if entries else ""


def parse(comment: str) -> list[Range]:
    return [Range(*map(int, found)) for found in _ENTRY.findall(comment)] if comment.startswith(_START) else []


def check(comments: Sequence[str], shapes: Mapping[str, Shape]) -> None:
    """Outside its ranges, a graph may silently differ from the code that it was traced from."""
    first: dict[int, tuple[str, Dim]] = {}
    for comment, (name, shape) in zip(comments, shapes.items(), strict=True):
        for wanted in (wanted for wanted in parse(comment) if wanted.axis < len(shape)):
            size, place = shape[wanted.axis], f"axis {wanted.axis} of {quote(name)}"
            low, high = dims.bounds(size)
            if low < wanted.low or high > wanted.high:
                found = low if low == high else f"{low}..{high}"
                raise ShapeError(f"The model holds for {wanted.low}..{wanted.high} on {place}, but not for {found}.")
            other, expected = first.setdefault(wanted.label, (place, size))
            if size != expected:
                hint = " Give them one label, as in n:1..8." if dims.symbols(size) else ""
                raise ShapeError(f"The model needs one size on {other} and {place}, not {expected} and {size}.{hint}")
