"""What reading and writing a tensor mean while a graph is recorded, and how compiled code learns that it is stale."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Protocol, Self

from mindcc._tensor.blame import users_line
from mindcc._tensor.hooks import Hooks
from mindcc._tensor.sharing import Sharing
from mindcc.ir import eager
from mindcc.ir.ops import faults
from mindcc.ir.ops.indexing import peek
from mindcc.ir.value import Value, next_serial

if TYPE_CHECKING:
    from mindcc._tensor.reports import Report
    from mindcc._tensor.tensor import Tensor
    from mindcc._tracing.bindings import Bindings


class Stamped(Protocol):
    def _mc_stamp(self) -> Hashable:
        """Equal for as long as a graph that was traced from this object stays true to it."""


class Scope:
    """A stretch of Python code whose operations become a graph. Use it in a `with` statement.

    Writes to tensors that are older than it go to `writes`. Whoever opened it decides afterwards what becomes of them.
    """

    stops_gradients = False  # as `no_grad` does
    runs_once = False  # unlike a branch or the body of a loop
    records = False  # its operations become nodes of the record
    differentiates = False  # as a tape does
    is_compiling = False  # the graph will outlive this call, so that Python cannot see its values
    lane: Value | None = None  # of `vmap`: the number of the slice

    def __init__(self) -> None:
        self.parent = current()
        self.is_compiling = self.parent.is_compiling if self.parent else self.is_compiling
        self.is_under_vmap: bool = self.parent is not None and (self.parent.is_under_vmap or bool(self.parent.lane))
        self.since = next_serial()
        self.writes: dict[Tensor, Value] = {}
        self.sharing: Sharing = self.parent.sharing if self.parent else Sharing(self.since)
        self.passed: Tensor | None = None  # of a root: it follows from all that was insisted on
        self.bindings: Bindings | None = None  # of a root that compiles
        self.reports: list[Report] = []  # likewise
        self.wants_compilation = False  # of an eager root: code that should run compiled was called inside it

    @property
    def root(self) -> Scope:
        return self.parent.root if self.parent else self

    def __enter__(self) -> Self:
        self._tokens = _current.set(self), peek.set(eager.concrete), faults.users_line.set(users_line)
        return self

    def __exit__(self, *error: object) -> None:
        _current.reset(self._tokens[0])
        peek.reset(self._tokens[1])
        faults.users_line.reset(self._tokens[2])

    def read(self, tensor: Tensor) -> Value:
        if tensor._mc_born > self.since:
            return tensor._own_value()
        return self.writes.get(tensor) or self.read_outer(tensor)

    def read_outer(self, tensor: Tensor) -> Value:
        """What an older tensor holds as far as this scope has not written it."""
        return self.parent.read(tensor) if self.parent else tensor._lazily() if self.records else tensor._own_value()

    def write(self, tensor: Tensor, value: Value) -> None:
        if tensor._mc_born > self.since:
            tensor._store(value)
        else:
            self.writes[tensor] = value

    def attach(self, tensor: Tensor, hooks: Hooks, is_used: bool, outer: Sequence[Scope]) -> None:
        """Asked of one that differentiates: gives hooks to a tensor that was made within the scopes `outer`."""

    def depend_on(self, subject: Stamped) -> None:
        """Asked of the root only."""


_current: ContextVar[Scope | None] = ContextVar("scope", default=None)
current = _current.get

postponed: ContextVar[list[tuple[Tensor, Value]] | None] = ContextVar("postponed", default=None)
"""During a compiled call: what signal handlers have written to lent tensors. It counts once the call has ended."""

epoch = 0
"""Goes up whenever any stamp changes. While it stands still, compiled functions need not look at stamps."""


@contextmanager
def apart() -> Iterator[None]:
    """Inside it, no scope is open."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


def enclosing() -> Iterator[Scope]:
    """The open scopes, from the innermost on."""
    scope = current()
    while scope:
        yield scope
        scope = scope.parent


def bindings() -> Bindings | None:
    scope = current()
    return scope.root.bindings if scope else None


def is_compiling() -> bool:
    scope = current()
    return scope is not None and scope.is_compiling


def has_unknowns() -> bool:
    """Whether Python may meet tensors whose values it cannot know. Under `vmap`, that is so even eagerly."""
    scope = current()
    return scope is not None and (scope.is_compiling or scope.is_under_vmap or scope.lane is not None)


def depend_on(subject: Stamped) -> None:
    """Notes that the graph being traced, if any, holds only while the stamp of `subject` stays as it is."""
    if (scope := current()) and scope.is_compiling:
        scope.root.depend_on(subject)


def stamp_changed() -> None:
    global epoch
    epoch += 1
