"""mindcc's own operators in a file, which MindSpore's cannot say at all, or only by a longer formula.

The first kind is a primitive `mindcc.NAME` over a tuple of operands. The second is `Depend(formula, operands)`, of
which MindSpore runs the formula and we take the operands. Either has the attribute `mindcc`, which holds a `Note`.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, get_args

import numpy as np

from mindcc.frontend.mindir.vocabulary import OPERATORS, VERSION
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import FAULT_ERRORS, Error, Fault, ModelError, UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Operator
from mindcc.ir.ops import markers
from mindcc.ir.ops.reduction import Combiner
from mindcc.ir.value import Value, next_serial
from mindcc.primitives.arguments import read_size

ATTRIBUTE = "mindcc"
PREFIX = "mindcc."
CUSTOM_PREFIX = "mindcc.custom."  # and the name of a C function, which the file does not hold

MEASURE = "measure"
FROZEN = b"mindcc frozen"  # the `doc_string` of a weight that is not to be trained

NAMES = frozenset({*OPERATORS, MEASURE})

_DTYPES = {dtype.name: dtype for dtype in dtypes.ALL}


@dataclass(frozen=True)
class Note:
    """The first `operands` are the operator's own; the others are sizes that its settings refer to.

    `body` names the function of a loop or a gradient. With `channels_first`, the first operand and the result are so.
    """

    operator: str
    operands: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    body: str = ""
    channels_first: bool = False
    version: int = VERSION

    def __str__(self) -> str:
        return json.dumps({name: entry for name, entry in asdict(self).items() if entry}, separators=(",", ":"))

    @staticmethod
    def parse(text: object) -> Note:
        try:
            entries = {"operands": 0} | json.loads(str(text))
            if entries["version"] == VERSION:
                note = Note(**entries)
                if isinstance(note.operator, str) and isinstance(note.body, str):
                    return note
            raise UnsupportedError(f"It was written in version {entries['version']!r} of mindcc's own operators.")
        except (ValueError, TypeError, KeyError, RecursionError):
            raise ModelError(f"Its attribute `{ATTRIBUTE}` is damaged.") from None


def encode(setting: Any, sizes: list[Dim]) -> Any:
    """A setting as JSON can hold it. A size that is known only at run time is appended to `sizes`."""
    if isinstance(setting, tuple):
        return [encode(part, sizes) for part in setting]
    if isinstance(setting, dims.Formula):
        sizes.append(setting)
        return {"size": len(sizes) - 1}
    if isinstance(setting, Fault):
        return asdict(setting)
    if isinstance(setting, np.dtype):
        return {"dtype": str(setting)}
    return setting.item() if isinstance(setting, np.generic) else setting


def rebuild(note: Note, operands: Sequence[Value], body: Callable[..., Sequence[Value]]) -> Value | list[Value]:
    """What `note` stands for. `body` runs the function that it names."""
    try:
        args, sizes = list(operands[: note.operands]), [read_size(x) for x in operands[note.operands :]]
        if note.operator == MEASURE:
            return ops.scalar(ops.measure(args[0], sizes[0]), dtypes.int64)
        op = OPERATORS[note.operator]
        if op in (ops.while_loop, ops.scan):
            return _loop(op, args, body, **note.settings)
        if op is markers.custom_gradient:
            return _with_gradient(args, body if note.body else None, **note.settings)
        settings = {name: _decode(setting, sizes, _takes(op, name)) for name, setting in note.settings.items()}
        if note.channels_first:
            return ops.channels_first(op(ops.channels_last(args[0]), *args[1:], **settings))
        result = op(*args, **settings)
        return ops.results(result) if result.type.parts else result
    except (Error, MemoryError):
        raise
    except Exception as error:  # an operator takes a file's settings for what its definition says
        raise ModelError(f"Its operands or settings are not valid ({type(error).__name__}: {error}).") from error


def _loop(
    op: Operator[...], args: Sequence[Value], body: Callable[..., Sequence[Value]], carried: int, sliced: int = 0
) -> list[Value]:
    """The operands that stay the same are captured anew, so that constants among them fold within the body."""

    def turn(*changing: Value) -> Sequence[Value]:
        results = body(*changing, *args[len(changing) :])
        if len(results) < carried or (op is ops.while_loop and len(results) > carried):
            raise ModelError(f"Its body gives {len(results)} results for {carried} variables.")
        return results

    if op is ops.while_loop:
        return ops.trace_while(turn, args[:carried])
    return ops.trace_scan(turn, args[:carried], args[carried : carried + sliced])


def _with_gradient(
    args: Sequence[Value], body: Callable[..., Sequence[Value]] | None, count: int, shares: int
) -> list[Value]:
    """The operands after the outputs and the inputs are sizes, for `body`."""
    outputs, inputs, sizes = args[:count], args[count : count + shares], args[count + shares :]
    if body is None:
        return markers.with_gradient(outputs, inputs, markers.unrecorded)
    since = next_serial()
    given = [ops.parameter(x.type) for x in (*outputs, *outputs, *inputs)]
    found = body(*given, *sizes)
    if [x.type for x in found] != [x.type for x in inputs]:
        raise ModelError("Its body does not give a gradient for each input.")
    return markers.with_gradient(outputs, inputs, markers.Recorded(Graph.of(given, found, since=since)))


def _takes(op: Operator[...], name: str) -> str:
    return str(inspect.signature(op.function).parameters[name].annotation)


def _decode(setting: Any, sizes: Sequence[Dim], annotation: str) -> Any:
    """Settings end up in C, so each must be of a kind that the operator's `annotation` of it names."""
    match setting:
        case list():
            return tuple(_decode(part, sizes, annotation) for part in setting)
        case {"size": int(at)}:
            return sizes[at]
        case {"kind": kind, "message": str(message), "layer": str(layer), "line": str(line)} if "Fault" in annotation:
            if kind in FAULT_ERRORS:
                return Fault(kind, message, layer, line)
        case {"dtype": str(name)} if "dtype" in annotation:
            return _DTYPES[name]
        case str() if setting in get_args(Combiner) and repr(setting) in annotation:
            return setting
        case float() if "float" in annotation:
            return setting
        case None if "None" in annotation or "Optional" in annotation:
            return None
        case int() if any(kind in annotation for kind in ("int", "bool", "float")):
            return setting
    raise ModelError(f"{setting!r:.80} is not a valid setting.")
