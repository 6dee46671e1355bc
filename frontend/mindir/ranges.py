"""The sizes for which an exported graph was traced. MindIR has only -1 for them, so we keep them in comments.

An input's `doc_string` has one `label:low..high` for each open axis, as in `mindcc 0=n0:1..512 2=n1:7..64`. Where that
does not say all, the first input has a second line, of JSON: all shapes as formulas, and the names of axes and outputs.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from mindcc.frontend.mindir.records import quote
from mindcc.ir import dims, size_text
from mindcc.ir.assumptions import agree, fits
from mindcc.ir.dims import Dim, Shape, Steps
from mindcc.ir.errors import ModelError, ShapeError
from mindcc.ir.given_sizes import read, readings, symbols_in

_START = "mindcc "
_ENTRY = re.compile(r"([0-9]{1,2})=n([0-9]{1,9}):([0-9]{1,18})\.\.([0-9]{1,18})")


def describe(shapes: Sequence[Shape], names: Sequence[Sequence[str]] = (), outputs: Sequence[str] = ()) -> list[str]:
    """A comment for each input."""
    numbers: dict[Dim, int] = {}
    comments = []
    for shape in shapes:
        entries = [
            f"{axis}=n{numbers.setdefault(size, len(numbers))}:{size.bounds[0]}..{size.bounds[1]}"
            for axis, size in enumerate(shape)
            if isinstance(size, dims.Formula)
        ]
        comments.append(_START + " ".join(entries) if entries else "")
    plain = {x.dim for x in symbols_in(shapes) if x.steps == Steps() and isinstance(x.high, int)}
    if comments and (any(map(any, names)) or outputs or not plain.issuperset(numbers)):
        details = size_text.encode(shapes) | {"names": names, "outputs": outputs}
        comments[0] = f"{comments[0] or _START}\n{json.dumps(details)}"
    return comments


def labels(comments: Sequence[str]) -> list[tuple[str, ...]]:
    with _undamaged():
        names = _details(comments).get("names") or [()] * len(comments)
        return [tuple(map(str, entries)) for entries, _ in zip(names, comments, strict=True)]


def output_names(comments: Sequence[str]) -> list[str]:
    with _undamaged():
        return [*map(str, _details(comments).get("outputs", ()))]


def check(comments: Sequence[str], shapes: Mapping[str, Shape]) -> None:
    """Outside its ranges, a graph may silently differ from the code that it was traced from."""
    first: dict[int, tuple[str, Dim]] = {}
    for comment, (name, shape) in zip(comments, shapes.items(), strict=True):
        entries = _ENTRY.findall(comment.partition("\n")[0]) if comment.startswith(_START) else []
        for axis, label, low, high in (map(int, entry) for entry in entries if int(entry[0]) < len(shape)):
            size, place = shape[axis], f"axis {axis} of {quote(name)}"
            if not (fits(low, size) and fits(size, high)):
                found = "..".join(map(str, dict.fromkeys(dims.bounds(size))))
                raise ShapeError(f"The model holds for {low}..{high} on {place}, but not for {found}.")
            other, expected = first.setdefault(label, (place, size))
            if not agree(size, expected):
                raise ShapeError(f"The model needs one size on {other} and {place}, not {expected} and {size}.")
    if details := _details(comments):
        _check_formulas(details, shapes)


def _check_formulas(details: Mapping[str, Any], shapes: Mapping[str, Shape]) -> None:
    with _undamaged():
        traced = size_text.decode(details)
        sizes = read(readings(traced), [*shapes.values()])
        rows = [(x, [*zip(wanted, shapes[x], strict=True)]) for x, wanted in zip(shapes, traced, strict=True)]
    for name, axes in rows:
        pairs = [(dims.substitute(wanted, sizes), size) for wanted, size in axes]
        limits = [(sizes[x], dims.substitute(x.high, sizes)) for wanted, _ in axes for x in dims.symbols(wanted)]
        if not (all(dims.bounds(a - b) == (0, 0) or agree(a, b) for a, b in pairs) and all(fits(*x) for x in limits)):
            raise ShapeError(f"The model does not hold for the shape {list(shapes[name])} of {quote(name)}.")


def _details(comments: Sequence[str]) -> dict[str, Any]:
    with _undamaged():
        line = comments[0].partition("\n")[2] if comments and comments[0].startswith(_START) else ""
        return dict(json.loads(line or "{}"))


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        raise ModelError("The comment on its sizes is damaged. Copy or export the file again.") from None
