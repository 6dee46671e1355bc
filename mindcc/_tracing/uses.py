"""What a function's code does with each name that it reads, as far as the instructions around the name tell."""

import dis
import enum
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from types import CodeType


class Use(enum.Enum):
    """Of a container or an array. Any other use is a key, at which one item is read."""

    WHOLE = enum.auto()
    LENGTH = enum.auto()


ANY_NAME = "*"
"""Stands for the attributes that code picks while it runs."""

_PICKERS = frozenset(["getattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"])
_READS_NO_ITEM = frozenset(["append", "extend", "add", "shape", "dtype", "ndim", "size"])


@lru_cache(4096)
def uses_in(code: CodeType) -> Mapping[str, frozenset[Hashable]]:
    """Variables and attributes alike, with those of inner functions."""
    found: defaultdict[str, set[Hashable]] = defaultdict(set)
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("EXTENDED_ARG", "PUSH_NULL", "PRECALL")]
    start = 0  # of a chain of attributes
    for at, step in enumerate(steps):
        if isinstance(step.argval, CodeType):
            for name, uses in uses_in(step.argval).items():
                found[name] |= uses
        elif step.opname.startswith("LOAD_") and isinstance(step.argval, str):
            start = start if step.opname == "LOAD_ATTR" else at
            found[step.argval] |= _uses(steps[start - 1], steps[at + 1 : at + 4])
    if not _PICKERS.isdisjoint(found):
        found[ANY_NAME].add(Use.WHOLE)
    return {name: frozenset(uses) for name, uses in found.items()}


def _uses(before: dis.Instruction, after: Sequence[dis.Instruction]) -> set[Hashable]:
    match [(step.opname.replace("METHOD", "ATTR"), step.argval) for step in after]:
        case [("LOAD_CONST", key), ("BINARY_SUBSCR", _), *_] | [("LOAD_ATTR", "get"), ("LOAD_CONST", key), ("CALL", _)]:
            return {key if isinstance(key, str) else Use.WHOLE}
        case [("LOAD_ATTR", name), *_] if name in _READS_NO_ITEM:
            return set()
        case [("CALL", 1), *_] if before.argval == "len":
            return {Use.LENGTH}
    return {Use.WHOLE}
