"""Lists of hooks, whose changes compiled functions get to see."""

from collections.abc import Callable, Iterator
from typing import Any

from mindcc.ir.errors import ArgumentError


class HookHandle:
    """What the registration of a hook returns."""

    def __init__(self, remove: Callable[[], None]) -> None:
        self._remove = remove

    def remove(self) -> None:
        """Takes the hook off again, for compiled code too."""
        self._remove()


class Hooks:
    def __init__(self) -> None:
        self._entries: list[list[Callable[..., Any]]] = []  # each in a list of its own, since one may be added twice

    def add(self, hook: Callable[..., Any], changed: Callable[[], None]) -> HookHandle:
        """`changed` is called now, and when the hook is removed."""
        if not callable(hook):
            raise ArgumentError(f"A hook must be a function, not {hook!r}.")

        def remove() -> None:
            self._entries = [other for other in self._entries if other is not entry]
            changed()

        self._entries.append(entry := [hook])
        changed()
        return HookHandle(remove)

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        return iter([hook for (hook,) in self._entries])

    def __bool__(self) -> bool:
        return bool(self._entries)
