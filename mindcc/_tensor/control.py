"""Conditions that only the compiled code will know, and the stretches of Python that run under them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Self, TypeAlias

from mindcc._tensor import scope
from mindcc._tensor.blame import blamed, users_frame, users_line
from mindcc._tensor.recording import record
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims, dtypes, eager, ops
from mindcc.ir.assumptions import conditionally
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.graph import walk
from mindcc.ir.value import Value

Truth: TypeAlias = bool | Value

_DEEPEST_RECURSION = 24

_FEW_BYTES = 1024


class Region(scope.Scope):
    """One side of a branch, or the body of a loop. It opens and closes amid the user's code, so not by `with`."""

    def __init__(self) -> None:
        super().__init__()
        frame = users_frame()
        self.place = users_line()
        self.visible = (
            [frame.f_globals, *(x for name, x in frame.f_locals.items() if name.isidentifier())] if frame else []
        )
        self.older_objects: dict[int, object] = {}  # all that `visible` leads to, once that is asked for
        if sum(region.place == self.place for region in regions()) >= _DEEPEST_RECURSION:
            raise refusal("Recursion that ends on a tensor condition cannot be compiled. Write it as a `while` loop.")
        self.__enter__()

    def __enter__(self) -> Self:
        self._conditional = conditionally()
        self._conditional.__enter__()
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        super().__exit__()
        self._conditional.__exit__(None, None, None)

    def close(self) -> None:
        check_current(self)
        self.__exit__()


def insist(condition: Value, fault: Fault) -> None:
    """Raises unless `condition` holds: at once, or else in the compiled call, whatever becomes of its results."""
    if not scope.current() and _follows_much(condition) and record.is_recorded(condition):
        record.settle(condition)
    met = ops.holds(condition, fault)
    if met.is_constant or (not scope.is_compiling() and eager.concrete(met) is not None):
        return
    root = active().root
    if root.passed is None:  # eager code under vmap, which is computed when its scope closes
        root.passed = Tensor(True)
        root.passed._mc_born = root.since
    root.passed._write(ops.provided(root.passed._value, met))


def _follows_much(value: Value) -> bool:
    """NumPy can compute what follows from a few counters, and the record need not end for that."""
    behind = walk([value], stop=lambda x: x.is_constant)
    return not value.is_constant and any(x.type.max_bytes > _FEW_BYTES for x in behind if not x.type.parts)


def active() -> scope.Scope:
    found = scope.current()
    if found is None:
        raise refusal("This size escaped from compiled code, and has no value. Return it instead.")
    return found


def regions() -> Iterator[Region]:
    """Those that are open, the innermost first."""
    return (found for found in scope.enclosing() if isinstance(found, Region))


def check_current(expected: scope.Scope | None) -> None:
    if scope.current() is not expected:
        raise refusal("An exception left code under a tensor condition, and was suppressed. Compiled code has none.")


def is_unknown(thing: object) -> bool:
    return isinstance(thing, dims.Formula) or (isinstance(thing, Tensor) and eager.concrete(thing._value) is None)


def truth(test: Any) -> Truth:
    """`bool(test)` if Python can know it, else a bool scalar."""
    if isinstance(test, dims.Formula):
        return dims.surely_at_most(1, test) or ops.not_equal(ops.dimension(size=test), 0)
    if not is_unknown(test) or test.size != 1:
        return bool(test)
    value = ops.reshape(test._value, ())
    return value if value.dtype == dtypes.bool_ else ops.not_equal(value, 0)


def as_object(condition: Truth) -> bool | Tensor:
    if isinstance(condition, bool):
        return condition
    flag = Tensor._of(condition)
    flag._is_number = True
    return flag


def refusal(message: str) -> UnsupportedError:
    return blamed(UnsupportedError(message))
