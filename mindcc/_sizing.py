"""Gives each input a shape, from what the user states, what the file's names hint at, and what a call brings."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mindcc._pairs import is_state
from mindcc._shapes import RANGE, Request
from mindcc.codegen.project.signature import Tensor
from mindcc.execution.arguments import infer_sizes
from mindcc.ir import dims, size_text
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.errors import ArgumentError, Error, ShapeError, UndecidedError, UnsupportedError
from mindcc.ir.given_sizes import Unstated, UnstatedError, at_end, readings, symbols_in
from mindcc.ir.ranging import Call

if TYPE_CHECKING:
    from mindcc.frontend.model_file import Input
    from mindcc.ir.graph import Graph

_SOME_RANGE, _SOME_PAST = "1..256", "0..256"


class _Axis(NamedTuple):
    """A size that only a name suggests is not `firm`: a call may give it another. A `guess` counts for still less."""

    size: Dim | None
    is_firm: bool = True
    guess: Dim | None = None


class Sizing:
    def __init__(self, request: Request, inputs: Sequence[Input]) -> None:
        self.request, self.inputs = request, inputs
        _check_names(request, inputs)
        self._named = dict(request.sizes)
        self._untold = set(request.sizes)  # the first axis of each name is firm
        for given in (given for given in inputs if given.name in request.shapes):
            self._named = dict(zip(given.labels, request.shapes[given.name], strict=False)) | self._named
        self._named.pop("", None)
        self._axes = [*map(self._axes_of, inputs)]

    @property
    def is_open(self) -> bool:
        """Whether some size is neither stated nor suggested."""
        return any(axes is None or _Axis(None) in axes for axes in self._axes)

    def stated(self) -> list[Shape]:
        """What is left open must turn out to follow from the rest."""
        if None in self._axes or (self.is_open and not (self.request.shapes or self.request.sizes)):
            raise self._left_open(lambda at, axis: True)
        shapes = [
            tuple(self._unstated(at, axis, x.guess) if x.size is None else x.size for axis, x in enumerate(axes or ()))
            for at, axes in enumerate(self._axes)
        ]
        readings(shapes)
        return shapes

    def for_call(self, actual: Call, proposed: Sequence[Shape] = ()) -> list[Shape]:
        """The shapes for a build that takes `actual`. What the user has not stated is as `proposed`, or else fixed."""
        axes = [found or [_Axis(None)] * len(shape) for found, shape in zip(self._axes, actual, strict=True)]
        firm = []
        for given, found, shape in zip(self.inputs, axes, actual, strict=True):
            if given.name not in self.request.shapes and not given.takes(shape):
                raise ShapeError(f"Input {given.name!r} expects {given.declared}, but got the shape {list(shape)}.")
            lengths = [*shape, *[0] * len(found)]
            sizes = (x.size if x.is_firm and x.size is not None else n for x, n in zip(found, lengths, strict=False))
            firm.append(Tensor(given.name, given.dtype, tuple(sizes)))
        values = infer_sizes(firm, actual)
        examples = {symbol: symbol.but(example=value).dim for symbol, value in values.items()}

        def size(at: int, axis: int) -> Dim:
            stated, length = axes[at][axis].size, actual[at][axis]
            if stated is not None and dims.substitute(stated, values) == length:
                return dims.substitute(stated, examples)
            offer = (proposed or actual)[at][axis]
            return self._unstated(at, axis, offer, length) if examples and isinstance(offer, int) else offer

        return [tuple(size(at, axis) for axis in range(len(shape))) for at, shape in enumerate(actual)]

    def graph(self, trace: Callable[[list[Shape]], Graph]) -> Graph:
        """What `trace` gives for the stated shapes. A refusal says which options would do."""
        shapes = self.stated()
        try:
            return trace(shapes)
        except UnstatedError as error:
            lacking = error.symbols
            raise self._left_open(lambda at, axis: not dims.symbols(shapes[at][axis]).isdisjoint(lacking)) from None
        except (UndecidedError, UnsupportedError) as error:
            with suppress(Error):
                if symbols_in(x for x in (*self.request.shapes.values(), tuple(self.request.sizes.values()))):
                    error.args = (f"{error}\n{self._narrower(shapes, trace)}",)
            raise

    def _axes_of(self, given: Input) -> list[_Axis] | None:
        if given.name in self.request.shapes:
            _check_shape(given, self.request.shapes[given.name], self.request.written_shapes[given.name])
            return [*map(_Axis, self.request.shapes[given.name])]
        if given.shape is None:
            return None
        axes = []
        for axis, fixed in enumerate(given.shape):
            label = given.label(axis)
            if fixed is None and label in self._named:
                axes.append(_Axis(self._named[label], label in self._untold))
            elif fixed is None and set(size_text.names_in(label) or [""]) <= self._named.keys():
                axes.append(_Axis(None, guess=size_text.parse(label, self._named.__getitem__)))
            elif fixed is not None and self.request.sizes.get(label, fixed) != fixed:
                raise ShapeError(f"The file has {label!r} fixed at {fixed}. Leave that size out, or export it again.")
            else:
                axes.append(_Axis(fixed))
            self._untold.discard(label)
        return axes

    def _unstated(self, at: int, axis: int, guess: Dim | None, example: int | None = None) -> Dim:
        name = self.inputs[at].label(axis) or f"{self.inputs[at].name}_{axis}"
        return Unstated(name, 0, max(dims.LONGEST_TABLE, example or 0), guess, example=example).dim

    def _left_open(self, is_missing: Callable[[int, int], bool]) -> ArgumentError:
        lacking, shapes, sizes = [], {}, dict[str, str]()
        for at, (given, axes) in enumerate(zip(self.inputs, self._axes, strict=True)):
            holes = [axis for axis, x in enumerate(axes or ()) if x == _Axis(None) and is_missing(at, axis)]
            lacking += [given] * (axes is None or bool(holes))
            if axes is None or not all(map(given.label, holes)):
                texts = (str(x.size) if isinstance(x.size, int) else _some(axis) for axis, x in enumerate(axes or ()))
                shapes[given.name] = ",".join(texts) or "SIZE,SIZE,..."
                continue
            for axis in holes:
                names = size_text.names_in(given.label(axis)) or [given.label(axis)]
                for name in (name for name in names if name not in self._named):
                    is_past = axis and is_state(self.request.state, given.name)
                    sizes[name] = _SOME_PAST if is_past else sizes.get(name, _some(axis))
        return ArgumentError(
            f"Input {lacking[0].name!r} is {lacking[0].declared}, with sizes that the file leaves open. "
            f"Give each a number or a range, as in\n{_options(shapes, sizes)}"
        )

    def _narrower(self, shapes: Sequence[Shape], trace: Callable[[list[Shape]], Graph]) -> str:
        """The options for the part of the ranges in which the model behaves as at their upper ends."""
        ends = {x: end for x, end in at_end(shapes, is_upper=True).items() if not isinstance(x, Unstated)}
        examples = {symbol: symbol.but(example=end).dim for symbol, end in ends.items()}
        graph = trace([tuple(dims.substitute(size, examples) for size in shape) for shape in shapes])
        axes = (zip(shape, value.shape, strict=True) for shape, value in zip(shapes, graph.inputs, strict=True))
        narrowed = {old: dims.bounds(new) for pairs in axes for old, new in pairs}

        def text(size: Dim, written: str) -> str:
            (low, high), match = narrowed.get(size, dims.bounds(size)), RANGE.fullmatch(written)
            return str(low) if low == high else f"{written[: match.start('low')]}{low}..{high}" if match else written

        old = self.request
        by_input = {name: ",".join(map(text, x, old.written_shapes[name])) for name, x in old.shapes.items()}
        by_name = {name: text(size, old.written_sizes[name]) for name, size in old.sizes.items()}
        trace(Sizing(Request(by_input, by_name), self.inputs).stated())
        return f"It compiles with\n{_options(by_input, by_name)}"


def _some(axis: int) -> str:
    return _SOME_RANGE if axis else "1"


def _options(shapes: dict[str, str], sizes: dict[str, str]) -> str:
    kinds = [(kind, entries) for kind, entries in (("shape", shapes), ("size", sizes)) if entries]
    flags = (f"--{kind} {shlex.quote(f'{name}={text}')}" for kind, entries in kinds for name, text in entries.items())
    return f"  {' '.join(flags)}\n  or in Python: {', '.join(f'{kind}s={entries}' for kind, entries in kinds)}"


def _check_names(request: Request, inputs: Sequence[Input]) -> None:
    def listed(names: Iterable[str]) -> str:
        return ", ".join(map(repr, names)) or "none"

    names = [given.name for given in inputs]
    if unknown := [name for name in request.shapes if name not in names]:
        raise ArgumentError(f"The model has no input {unknown[0]!r}. It has: {listed(names)}.")
    labels = dict.fromkeys(label for given in inputs for label in given.labels if label)
    known = {*labels, *request.used, *(name for label in labels for name in size_text.names_in(label))}
    if unknown := [name for name in request.sizes if name not in known]:
        raise ArgumentError(f"The model has no size {unknown[0]!r}. It has: {listed(labels)}.")


def _check_shape(given: Input, shape: Shape, written: Sequence[str]) -> None:
    """An exporter turns arithmetic on a fixed size into constants, which nothing in the file tells from others."""
    problem = f"Input {given.name!r} is {given.declared}, so its shape cannot be [{', '.join(written)}]."
    if given.shape is not None and len(shape) != len(given.shape):
        raise ShapeError(problem)
    if not all(given.takes(ends) for ends in zip(*map(dims.bounds, shape), strict=True)):
        raise ShapeError(
            f"{problem} The model may have its fixed sizes built in. Export it again with these sizes, or with open "
            "ones: None in the shape of the example tensor, or dynamic axes for ONNX."
        )
