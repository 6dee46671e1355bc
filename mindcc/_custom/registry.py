"""`custom_operator` and `register_operators`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindcc._custom import source as sources
from mindcc._custom.routine import CRoutine, Gradient
from mindcc._custom.signature import Signature
from mindcc._custom.source import Source
from mindcc._tensor.operation import operation, wrap
from mindcc._tracing.custom_gradients import shares_of
from mindcc._tracing.gradients import unpacked
from mindcc._tracing.tape import traceable
from mindcc.execution.identity import stand_ins
from mindcc.frontend.mindir.own import CUSTOM_PREFIX
from mindcc.frontend.mindir.plumbing import ROLES
from mindcc.frontend.mindir.records import quote
from mindcc.ir import ops
from mindcc.ir.errors import ArgumentError, ModelError, UnsupportedError
from mindcc.ir.value import Value
from mindcc.primitives import TABLE, Declared, Translation, to_value
from mindcc.primitives.data import Datum
from mindcc.primitives.table import STAND_INS

# What MindSpore notes on a node about its names, its device, its memory and its division among ranks.
_BOOKKEEPING = frozenset(
    {"input_names", "output_names", "primitive_target", "cust_aicpu", "recompute", "in_strategy", "out_strategy"}
)


class CustomOperator:
    """Takes tensors by position and settings by name. Returns a tensor, or a tuple of several."""

    def __init__(self, routine: CRoutine, replaces: str | None, ignores: Sequence[str] = ()) -> None:
        def call(*inputs: Any, **settings: Any) -> Any:
            if strangers := [x for x in inputs if not isinstance(x, Value)]:
                raise ArgumentError(
                    f"{routine.name} takes tensors by position, and settings by name, not {strangers[0]!r}."
                )
            return unpacked(routine(inputs, settings))

        self.name = call.__name__ = routine.name
        self._routine, self._replaces, self._call = routine, replaces, operation(call)
        self._ignores = tuple(ignores)

    def __call__(self, /, *inputs: Any, **settings: Any) -> Any:
        return self._call(*inputs, **settings)

    def __repr__(self) -> str:
        return f"<custom operator {self.name} of {self._routine.file.name}>"

    def __deepcopy__(self, memo: object) -> CustomOperator:
        return self

    def _register(self) -> None:
        routines = {CUSTOM_PREFIX + x.label: x for x in (self._routine, self._routine.backward) if x}
        for op_type, routine in (routines | ({self._replaces: self._routine} if self._replaces else {})).items():
            stand_in = STAND_INS[op_type] = _StandIn(op_type, routine, self._ignores)
            stand_ins[op_type] = repr(stand_in)


def custom_operator(
    path: str | os.PathLike[str],
    function: str,
    signature: str | None = None,
    *,
    gradient: str | Callable[..., Any] | None = None,
    replaces: str | None = None,
    ignores: Sequence[str] = (),
) -> CustomOperator:
    """The C function `function` of the file `path` as an operator, for tensors as in `signature`.

    `gradient` names another function of the file, or is one like a cell's `bprop`. `replaces` names an operator of
    MindIR that mindcc lacks, and `ignores` those of its attributes that the function is right to do without.
    What is not given here comes from a `mindcc:` comment before the function.
    """
    if not (isinstance(function, str) and isinstance(signature, str | None) and isinstance(replaces, str | None)):
        raise ArgumentError("custom_operator takes the function's name, its signature and `replaces` as strings.")
    if not (isinstance(gradient, str | None) or callable(gradient)):
        raise ArgumentError(f"`gradient` must be the name of a C function, or a Python function, not {gradient!r}.")
    if not (isinstance(ignores, list | tuple) and all(isinstance(name, str) for name in ignores)):
        raise ArgumentError(f"`ignores` must be a list of the names of attributes, not {ignores!r}.")
    found = _operator(sources.read(_path(path)), function, signature, gradient, replaces, ignores)
    found._register()
    return found


def register_operators(path: str | os.PathLike[str]) -> dict[str, CustomOperator]:
    """Each function with a `mindcc:` comment, in one C file or in those of a folder. If one is refused, none counts."""
    found: dict[str, CustomOperator] = {}
    claimed: dict[str, Path] = {}
    for source in map(sources.read, sources.c_files(_path(path))):
        for definition in source.definitions.values():
            if definition.note is not None:
                new = found[definition.name] = _operator(source, definition.name)
                for name in {new.name, new._replaces or new.name}:
                    if name in claimed:
                        raise source.refusal(definition.line, f"{name} is an operator of {claimed[name]} already.")
                    claimed[name] = source.path
    if not found:
        raise ArgumentError(
            f"{os.fspath(path)!r} declares no operator. Put /* mindcc: SIGNATURE */ before each function."
        )
    for new in found.values():
        new._register()
    return found


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"Expected the path of a C file, not a {type(path).__name__}.")
    return Path(path)


def _operator(
    source: Source,
    function: str,
    signature: str | None = None,
    gradient: str | Callable[..., Any] | None = None,
    replaces: str | None = None,
    ignores: Sequence[str] = (),
) -> CustomOperator:
    definition = source.find(function)
    try:
        noted = _read_note(definition.note or "")
        if not (signature := signature or noted.get("signature")):
            raise ArgumentError(f"{function} needs a signature: pass one, or put /* mindcc: SIGNATURE */ before it.")
        gradient, replaces = gradient or noted.get("gradient"), replaces or noted.get("replaces")
        if replaces in TABLE or replaces in ROLES:
            raise ArgumentError(f"mindcc has {replaces} already. A custom operator can replace only one that it lacks.")
        declared = Signature.parse(signature)
    except ArgumentError as error:
        raise source.refusal(definition.line, error) from None
    routine = CRoutine(source, function, declared)
    if gradient:
        routine.gradient = (
            routine.gradient_in_c(source, gradient) if isinstance(gradient, str) else _in_python(gradient)
        )
    return CustomOperator(routine, replaces, ignores or noted.get("ignores", "").split())


def _read_note(note: str) -> dict[str, str]:
    signature, *clauses = note.split(";")
    found = {"signature": signature.strip()}
    for keyword, *names in filter(None, (clause.replace(",", " ").split() for clause in clauses)):
        if keyword != "ignores" and not (keyword in ("gradient", "replaces") and len(names) == 1):
            raise ArgumentError(
                "After the signature come `; gradient NAME`, `; replaces NAME` or `; ignores NAME, ...`, "
                f"not {' '.join([keyword, *names])!r}."
            )
        found[keyword] = " ".join(names)
    return found


def _in_python(function: Callable[..., Any]) -> Gradient:
    def gradient(grads: Sequence[Value], node: Value) -> Sequence[Value | None]:
        inputs, out, dout = wrap((node.args, unpacked(ops.results(node)), unpacked(grads)))
        returned = traceable(function)(*inputs, out, dout, **dict(node.attrs["settings"]))
        return shares_of(returned, inputs, f"The gradient of {node.attrs['routine'].name}")

    return gradient


@dataclass(frozen=True)
class _StandIn(Translation):
    """A node's settings are its further inputs, in the order of the C parameters, or its attributes of their names."""

    function: CRoutine  # type: ignore[assignment]
    ignores: tuple[str, ...]
    writes = ()
    is_view = False

    def __call__(self, inputs: Sequence[Datum], attributes: Mapping[str, Datum], declared: Declared = None) -> Datum:
        routine, count = self.function, len(self.function.signature.inputs)
        if len(inputs) > count + len(routine.settings):
            raise ModelError(
                f"It has {len(inputs)} inputs, but {routine.name} takes {count} and {len(routine.settings)} settings."
            )
        if unknown := sorted(attributes.keys() - {*routine.settings, *self.ignores, *_BOOKKEEPING}):
            raise UnsupportedError(
                f"{routine.name} has no setting for its attribute {' or '.join(map(quote, unknown))}. Give the "
                "function a parameter of that name or, if it is right without one, add `; ignores NAME` to its comment."
            )
        settings = {name: attributes[name] for name in routine.settings if name in attributes}
        settings |= zip(routine.settings, inputs[count:], strict=False)
        results = routine(list(map(to_value, inputs[:count])), {name: _number(x) for name, x in settings.items()})
        is_tuple = len(results) > 1 or isinstance(declared, tuple) or self.op_type.startswith(CUSTOM_PREFIX)
        return tuple(results) if is_tuple else results[0]


def _number(datum: Datum) -> object:
    return datum.data.item() if isinstance(datum, Value) and datum.data is not None and datum.size == 1 else datum
