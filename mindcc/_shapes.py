"""The shapes that a user asks for: `--shape ids=1,n:1..512` on the command line, `shapes={"ids": ...}` in Python."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from mindcc.ir.dims import Dim, Shape, Symbol, bounds
from mindcc.ir.errors import ArgumentError, ShapeError

if TYPE_CHECKING:
    from mindcc.frontend.model_file import Input

Shapes: TypeAlias = Mapping[str, str | Sequence[SupportsIndex | str]]
Request: TypeAlias = dict[str, list[str]]
"""The text of each axis, by input name."""

_NUMBER, _LABEL = "[0-9]{1,18}", r"[^\W\d]\w*"
_AXIS = re.compile(
    rf"(?P<fixed>{_NUMBER})|(?P<use>{_LABEL})|(?:(?P<label>{_LABEL}):)?(?P<low>{_NUMBER})\.\.(?P<high>{_NUMBER})"
)


def parse_request(shapes: Shapes | None) -> Request:
    if shapes is not None and not isinstance(shapes, Mapping):
        raise ArgumentError(f"shapes must map input names to shapes, as in {{'x': '1..32,3,224,224'}}, not {shapes!r}.")
    request: Request = {}
    for name, shape in (shapes or {}).items():
        axes = (shape.split(",") if shape.strip() else []) if isinstance(shape, str) else shape
        if not isinstance(axes, Sequence) or not all(_AXIS.fullmatch(str(axis).strip()) for axis in axes):
            raise ArgumentError(
                f"The shape {shape!r} of {name!r} is not valid. Give each axis as a size (224), a range (1..32) "
                "or a labelled range (n:1..32)."
            )
        request[str(name)] = [str(axis).strip() for axis in axes]
    return request


def resolve(inputs: Sequence[Input], request: Request) -> list[Shape | None]:
    """One shape for each input; None where neither the request nor the file settles it."""
    names = [given.name for given in inputs]
    if unknown := [name for name in request if name not in names]:
        raise ArgumentError(f"The model has no input {unknown[0]!r}. It has: {', '.join(map(repr, names)) or 'none'}.")
    labels = _labels(request)
    asked: dict[str, Shape] = {}
    named: dict[str, Dim] = {}
    for given in (given for given in inputs if given.name in request):
        shape = tuple(_size(text, f"{given.name}_{at}", labels) for at, text in enumerate(request[given.name]))
        _check_request(given, shape, request[given.name])
        asked[given.name] = shape
        named = {label: size for label, size in zip(given.labels, shape, strict=False) if label} | named
    return [asked[given.name] if given.name in asked else _implied(given, named) for given in inputs]


def _implied(given: Input, named: Mapping[str, Dim]) -> Shape | None:
    """The declared shape, in which an open axis has the size that was asked for another of its name."""
    pairs = zip_longest(given.shape or (), given.labels, fillvalue="")
    sizes = [size if isinstance(size, int) else named.get(label) for size, label in pairs]
    return None if given.shape is None or None in sizes else tuple(size for size in sizes if size is not None)


def settled(inputs: Sequence[Input], shapes: Sequence[Shape | None]) -> list[Shape]:
    """What `resolve` found, for a use that cannot wait for a call to settle the rest."""
    for given, shape in zip(inputs, shapes, strict=True):
        if shape is None:
            raise ArgumentError(
                f"Input {given.name!r} is {given.declared}, with sizes that the file leaves open. "
                f"Give them as --shape {given.name}=SIZE,SIZE,...; a size can be a range, such as 1..32."
            )
    return [shape for shape in shapes if shape is not None]


def check_fit(given: Input, shape: Shape) -> None:
    if not given.takes(shape):
        raise ShapeError(f"Input {given.name!r} expects {given.declared}, but got the shape {list(shape)}.")


def _check_request(given: Input, shape: Shape, axes: Sequence[str]) -> None:
    """An exporter turns arithmetic on a fixed size into constants, which nothing in the file tells from others."""
    problem = f"Input {given.name!r} is {given.declared}, so its shape cannot be [{', '.join(axes)}]."
    if given.shape is not None and len(shape) != len(given.shape):
        raise ShapeError(problem)
    if not all(given.takes(ends) for ends in zip(*map(bounds, shape), strict=True)):
        raise ShapeError(
            f"{problem} The model may have its fixed sizes built in. Export it again with these sizes, or with open "
            "ones: None in the shape of the example tensor, or dynamic axes for ONNX."
        )


def _labels(request: Request) -> dict[str, Symbol]:
    labels: dict[str, Symbol] = {}
    for match in (_AXIS.fullmatch(text) for axes in request.values() for text in axes):
        if match and match["label"]:
            new = _symbol(match["label"], match)
            old = labels.setdefault(new.name, new)
            if (old.low, old.high) != (new.low, new.high):
                raise ArgumentError(f"{new} is given two ranges: {old.low}..{old.high} and {new.low}..{new.high}.")
    return labels


def _size(text: str, default_label: str, labels: Mapping[str, Symbol]) -> Dim:
    match = _AXIS.fullmatch(text)
    assert match
    if match["fixed"]:
        return int(text)
    if not (label := match["label"] or match["use"]):
        return _symbol(default_label, match).dim
    if label not in labels:
        raise ArgumentError(f"The size {label!r} has no range. Give it one on some axis, as in {label}:1..32.")
    return labels[label].dim


def _symbol(name: str, match: re.Match[str]) -> Symbol:
    low, high = int(match["low"]), int(match["high"])
    if low > high:
        raise ArgumentError(f"The range {match[0]} is empty. Put its lower end first.")
    if high == 0:
        raise ArgumentError(f"The range {match[0]} holds only empty tensors. Write 0 for that.")
    return Symbol(name, low, high)
