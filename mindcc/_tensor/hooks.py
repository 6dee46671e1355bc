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
        self.all: tuple[Callable[..., Any], ...] = ()  # never changed in place, so a hook may remove itself
        self._tickets: list[object] = []  # one for each, since a hook may be added twice

    def add(self, hook: Callable[..., Any], changed: Callable[[], None]) -> HookHandle:
        """`changed` is called now, and when the hook is removed."""
        if not callable(hook):
            raise ArgumentError(f"A hook must be a function, not {hook!r}.")

        def remove() -> None:
            if ticket in self._tickets:
                del self._tickets[at := self._tickets.index(ticket)]
                self.all = self.all[:at] + self.all[at + 1 :]
            changed()

        self._tickets.append(ticket := object())
        self.all += (hook,)
        changed()
        return HookHandle(remove)

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        return iter(self.all)

    def __bool__(self) -> bool:
        return bool(self.all)
