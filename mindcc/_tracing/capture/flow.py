"""One call of a converted function: its variables, its open branches, and the jumps that only some ways have taken.

Both sides of an `if` run in the function's own frame, whose variables are put back in between. A `return`, `break` or
`continue` under a tensor condition moves the variables to a way of their own, and what follows runs under a guard.
"""

from __future__ import annotations

import itertools
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

from mindcc._tensor import blame, control, scope
from mindcc._tensor.control import Region, Truth
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.capture.fork import Fork, settled, unsettled_message
from mindcc._tracing.capture.merging import UNBOUND, State, Unsettled
from mindcc.ir import ops
from mindcc.ir.errors import Error, UnsupportedError
from mindcc.ir.value import Value

ALWAYS, RUNNING, RETURNED = -1, 0, 1
"""Ways. The first holds only `WAY`, the number of the one that was taken. Each loop has two more."""
WAY, RESULT = "<way>", "<result>"


class Activation:
    def __init__(self, variables: Callable[[], object]) -> None:
        """`variables` closes over all of the function's, which so can be read and set from here."""
        self._cells = dict(zip(variables.__code__.co_freevars, variables.__closure__ or (), strict=True))
        self._hidden: dict[str, Any] = {}  # unsettled variables, whose cells are empty, and notes
        self._left: State = {}
        self._way: int | Tensor = RUNNING
        self._scope = scope.current()
        self.is_running = True
        self.open: list[Fork | Region] = []
        self.new_ways = itertools.count(RETURNED + 1)
        if bindings := scope.bindings():
            bindings.note_locals(self._cells.values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None:
            return
        replacement = self._explained(error, self._scope)
        while (inner := scope.current()) is not self._scope and inner is not None:
            inner.__exit__()
        if replacement:
            raise replacement from error

    def mark(self) -> tuple[int, scope.Scope | None]:
        """Where a `try` or a `with` begins."""
        return len(self.open), scope.current()

    def caught(self, mark: tuple[int, scope.Scope | None]) -> None:
        """Keeps an `except` from hiding a refusal, or from taking for certain what is raised on only one way."""
        error = sys.exception()
        assert error
        if replacement := self._explained(error, mark[1]):
            raise replacement from error
        if isinstance(error, UnsupportedError) or scope.current() is not mark[1]:
            raise error

    def _explained(self, error: BaseException, outer: scope.Scope | None) -> Error | None:
        name = re.search(r"variable '(\w+)'", str(error)) if isinstance(error, NameError) else None
        if name and name[1] in self._hidden:
            message = unsettled_message(self._hidden[name[1]], f"The variable {name[1]!r}")
        elif scope.current() is outer or isinstance(error, Error) or not isinstance(error, Exception):
            return None
        else:
            message = (
                f"{error!r} is raised under a tensor condition, of which compiling runs both sides. "
                "To check values at run time, use `assert`."
            )
        lines = [blame.describe(*at) for at in traceback.walk_tb(error.__traceback__) if blame.is_users(at[0])]
        return blame.blamed(UnsupportedError(message), line=lines[-1] if lines else "")

    def state(self) -> State:
        state = {ALWAYS: {WAY: self._way}, **self._left}
        if self.is_running:
            variables = state[RUNNING] = dict(self._hidden)
            for name, cell in self._cells.items():
                with suppress(ValueError):
                    variables[name] = cell.cell_contents
        return state

    def restore(self, state: State) -> None:
        ways = [way for way in state if way != ALWAYS]
        self._way = ways[0] if len(ways) == 1 else state[ALWAYS][WAY]
        self._left = {way: state[way] for way in ways if way != RUNNING}
        self.is_running = RUNNING in state
        if RETURNED in state:
            settled(state[RETURNED][RESULT], "The result")
        if self.is_running:
            variables = {name: x for name, x in state[RUNNING].items() if x is not UNBOUND}
            self._hidden = {
                name: x for name, x in variables.items() if isinstance(x, Unsettled) or name not in self._cells
            }
            for name, cell in self._cells.items():
                if name in variables and name not in self._hidden:
                    cell.cell_contents = variables[name]
                else:
                    del cell.cell_contents

    def note(self, name: str, thing: object) -> None:
        """Sets a variable that the user cannot see."""
        self._hidden[name] = thing

    def is_on(self, way: int) -> Truth:
        return self._way == way if isinstance(self._way, int) else ops.equal(self._way._value, way)

    def runs(self) -> bool:
        """Asked after a statement that may have jumped. From here on, the ways that did are left alone."""
        if self.is_running and self._left:
            running, state = self.is_on(RUNNING), self.state()
            assert isinstance(running, Value)
            guard = Fork(~running)
            self.restore({RUNNING: state.pop(RUNNING)})
            guard.switch(state)
            guard.is_guard = True
            self.open.append(guard)
        return self.is_running

    def settle(self, depth: int) -> None:
        """Ends the guards beyond the first `depth` of `open`."""
        while len(self.open) > depth:
            guard = self.open.pop()
            if not (isinstance(guard, Fork) and guard.is_guard):
                control.check_current(self._scope)
            assert isinstance(guard, Fork)
            self.restore(guard.merge(self.state()))

    def jump(self, way: int, depth: int, passes_finally: bool) -> bool:
        """Whether Python can jump by itself, since no tensor condition has been met since `open` was that deep."""
        if len(self.open) == depth:
            return True
        if passes_finally:
            raise control.refusal("A jump under a tensor condition cannot leave a `try` that has a `finally`.")
        self.restore({way: {RESULT: self._result} if way == RETURNED else self.state()[RUNNING]})
        return False

    def land(self, way: int) -> None:
        """Lets the ways that have jumped to here run again."""
        if way not in self._left:
            return
        state, landing = self.state(), self.is_on(way)
        variables = state.pop(way)
        if isinstance(landing, Value):
            state[ALWAYS] = {WAY: Tensor._of(ops.where(landing, RUNNING, state[ALWAYS][WAY]._value))}
            if RUNNING in state:
                fork = Fork(landing)
                fork.switch({RUNNING: variables})
                variables = fork.merge({RUNNING: state[RUNNING]})[RUNNING]
        self.restore(state | {RUNNING: variables})

    def returns(self, result: Any, passes_finally: bool = False) -> bool:
        self._result = result
        return self.jump(RETURNED, 0, passes_finally)

    def result(self) -> Any:
        return vars(self).pop("_result")

    def finish(self) -> Any:
        """The function's result, where its last line is reached."""
        if self.runs() and self.returns(None):
            control.check_current(self._scope)
            return None
        self.settle(0)
        return self._left[RETURNED][RESULT]


class Branch:
    """An `if`. Its body runs if `first`, its `else` if `second()`, and then comes `join()`."""

    def __init__(self, activation: Activation, test: Any) -> None:
        condition = control.truth(test)
        self.first, self._fork = condition is not False, None
        if isinstance(condition, Value):
            self._activation, self._before, self._fork = activation, activation.state(), Fork(condition)
            activation.open.append(self._fork)
            self._depth = len(activation.open)

    def second(self) -> bool:
        if self._fork is None:
            return not self.first
        self._activation.settle(self._depth)
        ending = self._activation.state()
        self._has_left = RUNNING not in ending
        self._activation.restore(self._before)
        self._fork.switch(ending)
        return True

    def join(self) -> None:
        if self._fork is not None:
            self._fork.is_guard = True
            if not self._has_left:
                self._activation.settle(self._depth - 1)
