"""The sizes that a user states: `--shape ids=1,n:1..512` and `--size batch=1`, or `shapes=` and `sizes=` in Python."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import SupportsIndex, TypeAlias

from mindcc.ir import size_text
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.errors import ArgumentError
from mindcc.ir.ranging import FIRST_MAX_LENGTH

Shapes: TypeAlias = Mapping[str, str | Sequence[SupportsIndex | str]]
Sizes: TypeAlias = Mapping[str, SupportsIndex | str]

RANGE = re.compile(r"(?:(?P<label>[^\W\d]\w*):)?(?P<low>[0-9]{1,18})\.\.(?P<high>[0-9]{1,18})")
_WORD = re.compile(r"[0-9]{1,18}|[^\W\d]\w*")


class Request:
    """`shapes` by input and `sizes` by name, parsed. The `written_` ones have each axis as text."""

    def __init__(
        self,
        shapes: Shapes | None = None,
        sizes: Sizes | None = None,
        max_length: int | None = None,
        state: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(state, Mapping | None):
            raise ArgumentError(f"state must map inputs to outputs, as in {{'past.*': 'present.*'}}, not {state!r}.")
        self.state = {str(before): str(after) for before, after in (state or {}).items()}
        if not isinstance(shapes, Mapping | None):
            raise ArgumentError(
                f"shapes must map input names to shapes, as in {{'x': '1..32,3,224,224'}}, not {shapes!r}."
            )
        if not isinstance(sizes, Mapping | None):
            raise ArgumentError(f"sizes must map names to sizes, as in {{'batch_size': '1..32'}}, not {sizes!r}.")
        if max_length is not None and not (type(max_length) is int and 0 < max_length < 2**31):
            raise ArgumentError(f"The max length must be a positive whole number, not {max_length!r}.")
        self.max_length, self.first_max_length = max_length, max_length or FIRST_MAX_LENGTH
        self.written_shapes = {str(name): _axes(name, shape) for name, shape in (shapes or {}).items()}
        self.written_sizes = {str(name): str(size).strip() for name, size in (sizes or {}).items()}
        self.used: set[str] = set()  # the names that formulas mention
        self._named: dict[str, Dim] = {}
        for axis in (axis for axes in self.written_shapes.values() for axis in axes):
            if (match := RANGE.fullmatch(axis)) and match["label"]:
                self._define(match["label"], match)
        self.sizes = {name: self._named_size(name, ()) for name in self.written_sizes}
        self.shapes: dict[str, Shape] = {
            name: tuple(self._size(axis, f"{name}_{at}") for at, axis in enumerate(axes))
            for name, axes in self.written_shapes.items()
        }

    @property
    def key(self) -> object:
        return self.written_shapes, self.written_sizes, self.max_length, self.state

    def _define(self, name: str, match: re.Match[str]) -> Dim:
        new = _symbol(name, match).dim
        old = self._named.setdefault(name, new)
        if isinstance(old, int) or old.bounds != new.bounds:
            ends = (old, old) if isinstance(old, int) else old.bounds
            raise ArgumentError(
                f"{name} is given two ranges: {ends[0]}..{ends[1]} and {match['low']}..{match['high']}."
            )
        return old

    def _named_size(self, name: str, pending: tuple[str, ...]) -> Dim:
        if (text := self.written_sizes.get(name)) is None and name not in self._named:
            raise ArgumentError(f"The size {name!r} has no range. Give it one on some axis, as in {name}:1..32.")
        if name in pending:
            raise ArgumentError(f"The size {name!r} is given in terms of itself. Give it a number or a range.")
        if text is None:
            return self._named[name]
        if (match := RANGE.fullmatch(text)) and not match["label"]:
            return self._define(name, match)
        if (size := self._formula(text, (*pending, name))) is None or name in self._named:
            raise ArgumentError(
                f"The size {text!r} of {name!r} is not valid. Give it once, as a number (224), a range (1..32) "
                "or a formula of other sizes (past + new)."
            )
        return size

    def _formula(self, text: str, pending: tuple[str, ...] = ()) -> Dim | None:
        def named(name: str) -> Dim:
            self.used.add(name)
            return self._named_size(name, pending)

        size = (
            (int(text) if text.isdecimal() else named(text)) if _WORD.fullmatch(text) else size_text.parse(text, named)
        )
        return None if isinstance(size, int) and size < 0 else size

    def _size(self, axis: str, default_label: str) -> Dim:
        if match := RANGE.fullmatch(axis):
            self.used.add(match["label"])
            return self._named[match["label"]] if match["label"] else _symbol(default_label, match).dim
        if (size := self._formula(axis)) is None:
            raise _invalid(default_label.rpartition("_")[0], axis)
        return size


def _axes(name: str, shape: str | Sequence[SupportsIndex | str]) -> list[str]:
    axes = (shape.split(",") if shape.strip() else []) if isinstance(shape, str) else shape
    if not isinstance(axes, Sequence):
        raise _invalid(name, shape)
    return [str(axis).strip() for axis in axes]


def _invalid(name: str, part: object) -> ArgumentError:
    return ArgumentError(
        f"The shape of {name!r} is not valid at {part!r}. Give each axis as a size (224), a range (1..32), "
        "a labelled range (n:1..32) or a formula of labels (2*n)."
    )


def _symbol(name: str, match: re.Match[str]) -> Symbol:
    low, high = int(match["low"]), int(match["high"])
    if low > high:
        raise ArgumentError(f"The range {match[0]} is empty. Put its lower end first.")
    if high == 0:
        raise ArgumentError(f"The range {match[0]} holds only empty tensors. Write 0 for that.")
    return Symbol(name, low, high)
