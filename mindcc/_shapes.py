"""The shapes that a user asks for: `--shape ids=1,n:1..512` on the command line, `shapes={"ids": ...}` in Python."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from mindcc.ir.dims import Dim, Shape, Symbol, bounds
from mindcc.ir.errors import ArgumentError, ShapeError

if TYPE_CHECKING:
    from mindcc.frontend.model_file import Input

Shapes: TypeAlias = Mapping[str, str | Sequence[SupportsIndex | str]]

_NUMBER, _LABEL = "[0-9]{1,18}", r"[^\W\d]\w*"
_AXIS = re.compile(
    rf"(?P<fixed>{_NUMBER})|(?P<use>{_LABEL})|(?:(?P<label>{_LABEL}):)?(?P<low>{_NUMBER})\.\.(?P<high>{_NUMBER})"
)


class Request:
    """`shapes`, parsed. `text` has each input's axes as they were written."""

    def __init__(self, shapes: Shapes | None = None) -> None:
        if not isinstance(shapes, Mapping | None):
            raise ArgumentError(
                f"shapes must map input names to shapes, as in {{'x': '1..32,3,224,224'}}, not {shapes!r}."
            )
        axes = {str(name): _axes(name, shape) for name, shape in (shapes or {}).items()}
        labels = _labels(axis for found in axes.values() for axis in found)
        self.text = {name: ", ".join(axis[0] for axis in found) for name, found in axes.items()}
        self.shapes = {
            name: tuple(_size(axis, f"{name}_{at}", labels) for at, axis in enumerate(found))
            for name, found in axes.items()
        }

    def resolve(self, inputs: Sequence[Input]) -> list[Shape | None]:
        """One shape for each input; None where neither the request nor the file settles it."""
        names = [given.name for given in inputs]
        if unknown := [name for name in self.shapes if name not in names]:
            known = ", ".join(map(repr, names)) or "none"
            raise ArgumentError(f"The model has no input {unknown[0]!r}. It has: {known}.")
        named: dict[str, Dim] = {}
        for given in (given for given in inputs if given.name in self.shapes):
            shape = self.shapes[given.name]
            _check_request(given, shape, self.text[given.name])
            named = {label: size for label, size in zip(given.labels, shape, strict=False) if label} | named
        return [self.shapes.get(given.name, _implied(given, named)) for given in inputs]

    def settle(self, inputs: Sequence[Input], actual: Sequence[Shape | None] = ()) -> list[Shape]:
        """As `resolve`, but what stays open must have an `actual` shape, which a call's argument has."""
        shapes = []
        for given, asked, found in zip(inputs, self.resolve(inputs), actual or [None] * len(inputs), strict=True):
            if (shape := found if asked is None else asked) is None:
                raise given.left_open()
            if asked is None and not given.takes(shape):
                raise ShapeError(f"Input {given.name!r} expects {given.declared}, but got the shape {list(shape)}.")
            shapes.append(shape)
        return shapes


def _axes(name: str, shape: str | Sequence[SupportsIndex | str]) -> list[re.Match[str]]:
    axes = (shape.split(",") if shape.strip() else []) if isinstance(shape, str) else shape
    found = [_AXIS.fullmatch(str(axis).strip()) for axis in axes] if isinstance(axes, Sequence) else [None]
    if not all(found):
        raise ArgumentError(
            f"The shape {shape!r} of {name!r} is not valid. Give each axis as a size (224), a range (1..32) "
            "or a labelled range (n:1..32)."
        )
    return list(filter(None, found))


def _implied(given: Input, named: Mapping[str, Dim]) -> Shape | None:
    """The declared shape, in which an open axis has the size that was asked for another of its name."""
    pairs = zip_longest(given.shape or (), given.labels, fillvalue="")
    sizes = [size if isinstance(size, int) else named.get(label) for size, label in pairs]
    return None if given.shape is None or None in sizes else tuple(size for size in sizes if size is not None)


def _check_request(given: Input, shape: Shape, text: str) -> None:
    """An exporter turns arithmetic on a fixed size into constants, which nothing in the file tells from others."""
    problem = f"Input {given.name!r} is {given.declared}, so its shape cannot be [{text}]."
    if given.shape is not None and len(shape) != len(given.shape):
        raise ShapeError(problem)
    if not all(given.takes(ends) for ends in zip(*map(bounds, shape), strict=True)):
        raise ShapeError(
            f"{problem} The model may have its fixed sizes built in. Export it again with these sizes, or with open "
            "ones: None in the shape of the example tensor, or dynamic axes for ONNX."
        )


def _labels(axes: Iterable[re.Match[str]]) -> dict[str, Symbol]:
    labels: dict[str, Symbol] = {}
    for match in axes:
        if match["label"]:
            new = _symbol(match["label"], match)
            old = labels.setdefault(new.name, new)
            if (old.low, old.high) != (new.low, new.high):
                raise ArgumentError(f"{new} is given two ranges: {old.low}..{old.high} and {new.low}..{new.high}.")
    return labels


def _size(match: re.Match[str], default_label: str, labels: Mapping[str, Symbol]) -> Dim:
    if match["fixed"]:
        return int(match[0])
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
