"""Which output is the next content of which input: `--state 'past.*=present.*'`, or `state=` in Python."""

import re
from collections.abc import Mapping, Sequence

from mindcc.ir.errors import ArgumentError

_USUAL = {"past_key_values.*": "present.*", "past_*": "present_*", "state": "stateN", "*": "*n", "*_in": "*_out"}


def paired(patterns: Mapping[str, str], inputs: Sequence[str], outputs: Sequence[str]) -> dict[int, int]:
    """The position of an output for that of each input that is state. A `*` stands for the same text on both sides."""
    pairs: dict[int, int] = {}
    for before, after in patterns.items():
        if not (found := _matches(before, after, inputs)):
            raise ArgumentError(f"No input is named like the state {before!r}. The model has: {_listed(inputs)}.")
        for at, name in found.items():
            if name not in outputs:
                raise ArgumentError(f"The state {inputs[at]!r} has no output {name!r}. There are: {_listed(outputs)}.")
            if at in pairs or outputs.index(name) in pairs.values():
                raise ArgumentError(f"{inputs[at]!r} or {name!r} is in two pairs of state. Name each once.")
            pairs[at] = outputs.index(name)
    return pairs


def is_state(patterns: Mapping[str, str], name: str) -> bool:
    return any(_matches(before, after, [name]) for before, after in patterns.items())


def suggested(inputs: Sequence[str], outputs: Sequence[str]) -> dict[str, str]:
    """Pairs that are named as exporters name state."""
    for before, after in _USUAL.items():
        found = {inputs[at]: name for at, name in _matches(before, after, inputs).items()}
        if pairs := {given: name for given, name in found.items() if name in outputs}:
            return {before: after} if pairs == found else pairs
    return {}


def _matches(before: str, after: str, inputs: Sequence[str]) -> dict[int, str]:
    if not before.count("*") == after.count("*") <= 1:
        raise ArgumentError(f"The state {before!r} and its output {after!r} must have one * each, or none.")
    pattern = re.compile("(.*)".join(map(re.escape, before.split("*"))), re.DOTALL)
    matches = {at: match for at, name in enumerate(inputs) if (match := pattern.fullmatch(name))}
    return {at: after.replace("*", "".join(match.groups())) for at, match in matches.items()}


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:8])) + ", ..." * bool(names[8:]) or "none"
