"""What runs on the host beside a training step, and goes into its checkpoints."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

State: TypeAlias = dict[str, Any]


class Resumable:
    def get_resume_state(self) -> State:
        """What it has learned so far, but not its settings: numbers, strings, tensors, arrays, and nests of those."""
        return {}

    def set_resume_state(self, state: Mapping[str, Any]) -> None:
        """Takes over such a state. By default its keys name attributes."""
        for name, value in state.items():
            setattr(self, name, value)


T = TypeVar("T", bound=Resumable)


def labelled(things: Iterable[T]) -> dict[str, T]:
    """By class and by what they monitor. Their order matters only among those that agree in both."""
    counts, found = Counter[str](), {}
    for thing in things:
        kind = type(thing).__name__ + (f" of {x}" if isinstance(x := getattr(thing, "monitor", None), str) else "")
        counts[kind] += 1
        found[f"{kind} {counts[kind]}"] = thing
    return found


def states_of(things: Iterable[Resumable]) -> dict[str, State]:
    return {label: state for label, thing in labelled(things).items() if (state := thing.get_resume_state())}


def hand_out(states: Mapping[str, State], things: Iterable[Resumable]) -> dict[str, State]:
    """Returns the states that none of `things` has taken."""
    owners = labelled(things)
    for label, thing in owners.items():
        if label in states:
            thing.set_resume_state(states[label])
    return {label: state for label, state in states.items() if label not in owners}
