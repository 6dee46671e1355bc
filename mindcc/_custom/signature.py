"""Signatures such as `float32[*rows, d], float32[d], eps=1e-6 -> float32[*rows, d]`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError
from mindcc.ir.value import Type

_DTYPES = {dtype.name: dtype for dtype in dtypes.ALL}
_ARITHMETIC: dict[type, Callable[[Any, Any], Dim]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_EXAMPLE = "float32[*rows, d], float32[d], eps=1e-6 -> float32[*rows, d]"


@dataclass(frozen=True)
class Declared:
    """One tensor. An axis is a number, a name, a `*name` for any number of axes, or a formula over those."""

    dtype: DType
    axes: tuple[ast.expr, ...]

    def __repr__(self) -> str:
        return f"{self.dtype}[{', '.join(map(ast.unparse, self.axes))}]"

    @property
    def labels(self) -> list[str]:
        """The names that stand by themselves, so that a shape gives them their values."""
        bare = [axis.value if isinstance(axis, ast.Starred) else axis for axis in self.axes]
        return [axis.id for axis in bare if isinstance(axis, ast.Name)]

    def shape(self, known: Mapping[str, Any]) -> Shape:
        parts = [known[ast.unparse(x.value)] if isinstance(x, ast.Starred) else (size(x, known),) for x in self.axes]
        return tuple(length for part in parts for length in part)

    def read(self, shape: Shape) -> dict[str, Dim | Shape]:
        """What `shape` makes of the labels."""
        found: dict[str, Dim | Shape] = {}
        at, spare = 0, max(len(shape) - len(self.axes) + 1, 0)
        for axis in self.axes:
            if isinstance(axis, ast.Starred):
                found[ast.unparse(axis.value)] = shape[at : at + spare]
            elif isinstance(axis, ast.Name):
                found.setdefault(axis.id, shape[at] if at < len(shape) else 1)
            at += spare if isinstance(axis, ast.Starred) else 1
        return found


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Declared, ...]
    outputs: tuple[Declared, ...]
    defaults: Mapping[str, float]

    @staticmethod
    def parse(text: str) -> Signature:
        try:
            sides = [ast.parse(f"f({side})", mode="eval").body for side in " ".join(text.split()).split("->")]
            match sides:
                case [ast.Call(ast.Name(), [_, *_] as ins, settings), ast.Call(ast.Name(), [_, *_] as outs, [])]:
                    defaults = {str(x.arg): ast.literal_eval(x.value) for x in settings}
                    if all(isinstance(default, int | float) for default in defaults.values()):
                        return Signature(tuple(map(_declared, ins)), tuple(map(_declared, outs)), defaults)
        except (SyntaxError, ValueError) as error:
            if isinstance(error, ArgumentError):
                raise
        raise ArgumentError(f"The signature {text.strip()!r} is not valid. Write it like {_EXAMPLE!r}.")

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(label for declared in self.inputs for label in declared.labels))

    def check_names(self, whole_settings: Sequence[str]) -> None:
        """Each name in a shape must get a value, from an input or from an integer setting."""
        axes = [axis for declared in (*self.inputs, *self.outputs) for axis in declared.axes]
        used = {node.id for axis in axes for node in ast.walk(axis) if isinstance(node, ast.Name)}
        if unknown := sorted(used - {*self.labels, *whole_settings}):
            raise ArgumentError(f"The size {unknown[0]!r} is neither an axis of an input nor an integer parameter.")
        starred = {ast.unparse(axis.value) for axis in axes if isinstance(axis, ast.Starred)}
        single = {x.id for declared in self.inputs for x in declared.axes if isinstance(x, ast.Name)}
        if mixed := sorted(starred & single | starred - {*self.labels}):
            raise ArgumentError(f"*{mixed[0]} stands for several axes, so every input must write it with its star.")

    def sizes(self, name: str, types: Sequence[Type], settings: Mapping[str, float]) -> dict[str, Any]:
        """The values of all names, for the operator `name` on inputs of these types."""
        if len(types) != len(self.inputs):
            raise ArgumentError(f"{name} takes {len(self.inputs)} tensors, but got {len(types)}.")
        known: dict[str, Any] = dict(settings)
        for declared, type in zip(self.inputs, types, strict=True):
            known = declared.read(type.shape) | known
        for at, (declared, type) in enumerate(zip(self.inputs, types, strict=True)):
            problem = f"Input {at} of {name} is declared as {declared}, but is {type}"
            if type.dtype != declared.dtype:
                raise DTypeError(f"{problem}. Cast it.")
            if type.shape != declared.shape(known):
                given = ", ".join(f"{label} = {known[label]}" for label in declared.labels)
                raise ShapeError(f"{problem}{given and f', where {given}'}.")
        return known


def size(formula: ast.expr, known: Mapping[str, Any]) -> Dim:
    """The name of several axes counts their elements."""
    if isinstance(formula, ast.BinOp):
        left, right = size(formula.left, known), size(formula.right, known)
        if right == 0 and isinstance(formula.op, ast.FloorDiv | ast.Mod):
            raise ShapeError(f"The size {ast.unparse(formula)} divides by zero.")
        return _ARITHMETIC[type(formula.op)](left, right)
    found = known[formula.id] if isinstance(formula, ast.Name) else ast.literal_eval(formula)
    return dims.product(found) if isinstance(found, tuple) else dims.as_dim(found)


def _declared(node: ast.expr) -> Declared:
    axes: Sequence[ast.expr] = ()
    if isinstance(node, ast.Subscript):
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        node = node.value
    if (name := ast.unparse(node)) not in _DTYPES:
        raise ArgumentError(f"{name!r} is not an element type. Use one of {', '.join(_DTYPES)}.")
    stars = [axis for axis in axes if isinstance(axis, ast.Starred) and isinstance(axis.value, ast.Name)]
    if bad := [axis for axis in axes if axis not in stars[:1] and not _is_formula(axis)]:
        advice = "Use whole numbers, names, + - * // %, and at most one *name in a tensor."
        raise ArgumentError(f"{ast.unparse(bad[0])!r} is not a size. {advice}")
    return Declared(_DTYPES[name], tuple(axes))


def _is_formula(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return type(node.op) in _ARITHMETIC and _is_formula(node.left) and _is_formula(node.right)
    return isinstance(node, ast.Name) or (isinstance(node, ast.Constant) and type(node.value) is int)
