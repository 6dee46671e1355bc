"""Refuses what Python would do once, while compiling, although it should depend on a tensor condition."""

import gc
from collections import deque
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from mindcc._tensor import control
from mindcc._tensor.blame import users_frame
from mindcc._tensor.tensor import UNKNOWN, Tensor
from mindcc._tracing.cell_tree import CellTree
from mindcc._tracing.source import is_library

Subject = TypeVar("Subject")

_MUTATORS = frozenset(
    "__delitem__ __next__ __setitem__ add append appendleft clear difference_update discard extend extendleft fill "  # noqa: SIM905
    "insert intersection_update move_to_end pop popitem popleft put register_forward_hook register_forward_pre_hook "
    "remove reverse rotate send set_train setdefault sort symmetric_difference_update to_float update write".split()
)
_MUTATING_FUNCTIONS = frozenset(["delattr", "delitem", "heappop", "heappush", "next", "setattr", "setitem", "shuffle"])
_ADVICE = "Assign to a local variable or a Parameter there, and make this change afterwards."


def mutated(subject: Subject, attribute: str = "") -> Subject:
    """`subject`, which is about to have an attribute set, or else its contents changed."""
    region = next(control.regions(), None)
    is_write = (
        attribute in subject._params if isinstance(subject, CellTree) else isinstance(subject, Tensor) and not attribute
    )
    if region is None or is_write:
        return subject
    frame = users_frame()
    _add_reachable(region.older_objects, [*region.visible, frame and frame.f_globals])
    owner = subject.base if isinstance(subject, np.ndarray) and subject.base is not None else subject
    if isinstance(subject, ModuleType | type) or not region.older_objects.keys().isdisjoint([id(subject), id(owner)]):
        what = f"The attribute {attribute!r}" if attribute else f"A {type(subject).__name__}"
        raise control.refusal(f"{what} cannot change under the tensor condition at {region.place}\n{_ADVICE}")
    return subject


def augmented(subject: Any) -> None:
    """`subject` is on the left of `+=` or the like."""
    if isinstance(subject, list | dict | set | deque | bytearray | np.ndarray):
        mutated(subject)


def rebinds(name: str) -> None:
    """A `global` or `nonlocal` variable is about to be assigned."""
    if region := next(control.regions(), None):
        problem = f"The outer variable {name!r} cannot change under the tensor condition at {region.place}"
        raise control.refusal(f"{problem}\n{_ADVICE}")


def checked(function: Any) -> Any:
    """For a function that is not converted: itself, unless it is known to change an object that it must not."""
    if next(control.regions(), None) is None:
        return function
    name, owner = getattr(function, "__name__", None), getattr(function, "__self__", None)
    if name in _MUTATING_FUNCTIONS:
        return lambda subject, *args: function(mutated(subject, args[0] if name == "setattr" else ""), *args)
    if name in _MUTATORS and not isinstance(owner, ModuleType | None) and not hasattr(owner, "_mc_lives_in_tensors"):
        mutated(owner)
    return function


def printed(*things: object, **options: Any) -> None:
    advice = "Use ops.print_, return what you want to see, or debug under `with mindcc.eager():`."
    if any(UNKNOWN in str(thing) for thing in things):
        raise control.refusal(f"Compiled code cannot print a tensor, whose values it has only at run time. {advice}")
    if region := next(control.regions(), None):
        raise control.refusal(f"Compiled code cannot print under the tensor condition at {region.place}\n{advice}")
    print(*things, **options)


def _add_reachable(found: dict[int, object], roots: Iterable[object]) -> None:
    """What the user's code can get at. Old objects never change under a condition, so they lead to no new one."""
    pending = list(roots)
    while pending:
        thing = pending.pop()
        if id(thing) not in found and type(thing) not in (int, float, str):
            found[id(thing)] = thing
            if _is_transparent(thing):
                pending += gc.get_referents(thing)


def _is_transparent(thing: Any) -> bool:
    """`isinstance` is avoided, since it would wake lazy proxies."""
    kind = type(thing)
    if issubclass(kind, ModuleType):  # an installed one is vast, and counts only while its own code runs
        return not is_library(vars(thing).get("__name__")) and "-packages" not in str(vars(thing).get("__file__"))
    if issubclass(kind, FunctionType | type):
        return not is_library(str(getattr(thing, "__module__", "")))
    return issubclass(kind, CellTree) or not str(kind.__module__).startswith("mindcc.")
