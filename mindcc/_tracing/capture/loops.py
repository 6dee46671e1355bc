"""`while` and `for` in converted code. They run as in Python until the number of turns depends on a tensor."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from mindcc._tensor import control
from mindcc._tensor.control import Truth
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.capture import effects
from mindcc._tracing.capture.flow import RUNNING, Activation
from mindcc._tracing.capture.turns import Turns
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Type, Value

_FEW_TURNS = 32  # so many are unrolled, although they could be a loop: their counters can then index lists
_MOST_GUARDED_TURNS = 1000
_GOES_ON = "<goes on>"


@dataclass(frozen=True)
class Range:
    """A `range` with an end that Python does not know."""

    start: Dim | Value
    stop: Dim | Value
    step: int

    @staticmethod
    def of(*args: Any) -> Range | range:
        if not any(map(control.is_unknown, args)) or len(args) > 3:
            return range(*args)
        start, stop, step = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return Range(_bound(start), _bound(stop), range(0, 0, step).step)

    @property
    def length(self) -> Dim | None:
        if isinstance(self.start, Value) or isinstance(self.stop, Value):
            return None
        span = self.stop - self.start
        return dims.maximum(dims.ceil_div(span if self.step > 0 else -span, abs(self.step)), 0)

    def holds(self, index: Value) -> Value:
        return index < self.stop if self.step > 0 else index > self.stop

    def __reversed__(self) -> Range:
        if abs(self.step) == 1:
            return Range(self.stop - self.step, self.start - self.step, -self.step)
        return iter(self)

    def __iter__(self) -> NoReturn:
        raise control.refusal(
            "The length of this range is known only at run time, so only a `for` statement can use it."
        )

    def __next__(self) -> NoReturn:  # `reversed` hands it on as an iterator
        self.__iter__()


class Loop:
    def __init__(self, activation: Activation) -> None:
        self._activation, self._depth = activation, len(activation.open)
        self._continued, self._broken = next(activation.new_ways), next(activation.new_ways)
        self._turns: Turns | None = None
        self._known_turns = 0

    def breaks(self, passes_finally: bool) -> bool:
        return self._activation.jump(self._broken, self._depth, passes_finally)

    def continues(self, passes_finally: bool) -> bool:
        return self._activation.jump(self._continued, self._depth, passes_finally)

    def end(self) -> None:
        """Comes after the loop's `else`."""
        self._activation.settle(self._depth)
        self._activation.land(self._broken)

    def wants_test(self) -> bool:
        """Of a `while`: whether its condition is to be evaluated, for `turn`."""
        self._end_turn()
        return self._activation.runs()

    def turn(self, test: Any) -> bool:
        """Of a `while`: whether Python is to run its body."""
        activation = self._activation
        holds = activation.is_running and control.truth(test)
        if self._turns is None:
            self._known_turns += isinstance(test, Tensor)
            is_plain = len(activation.open) == self._depth and self._known_turns <= _FEW_TURNS
            if holds is False or (holds is True and is_plain):
                return holds
            self._is_endless = holds is True
            self._starts = self._goes_on(holds)
            self._turns = Turns(activation, is_entered=False)
        else:
            self._is_endless &= holds is True or not activation.is_running
            goes_on = self._goes_on(holds)
            if self._turns.close():
                self._turns.as_while(self._starts, goes_on, is_endless=self._is_endless)
                return False
        self._turns.open()
        return True

    def over(self, iterable: Any) -> Iterable[Any]:
        """Of a `for`: what Python is to run its body for."""
        if isinstance(iterable, Range):
            return self._counted(iterable)
        if isinstance(iterable, Tensor) and iterable.ndim and isinstance(iterable.shape[0], dims.Formula):
            return (iterable[at] for at in self._counted(Range(0, iterable.shape[0], 1)))
        if isinstance(iterable, Iterator):
            effects.mutated(iterable)
        return self._unrolled(iter(iterable), iterable if isinstance(iterable, range) else None)

    def _unrolled(self, items: Iterator[Any], numbers: range | None) -> Iterator[Any]:
        activation, guarded = self._activation, 0
        for item in items:
            if activation.is_on(RUNNING) is not True:
                if numbers and not guarded and numbers[_FEW_TURNS:]:
                    yield from self._counted(Range(item, numbers.stop, numbers.step))
                    return
                if (guarded := guarded + 1) > _MOST_GUARDED_TURNS:
                    raise control.refusal(
                        "This loop ends on a tensor condition only. Write it with `while` or `range`."
                    )
            activation.runs()
            yield item
            self._end_turn()
            if not activation.is_running:
                return

    def _counted(self, numbers: Range, may_peel: bool = True) -> Iterator[Any]:
        activation, length = self._activation, numbers.length
        was_running = activation.is_on(RUNNING)
        is_entered = was_running is True and length is not None and dims.surely_at_most(1, length)
        turns = self._turns = Turns(activation, is_entered)
        while True:
            turns.open()
            index = ops.parameter(Type(dtypes.int64, ()))
            counter = Tensor._of(index)
            counter._is_number = True
            yield counter
            self._end_turn()
            is_running = activation.is_on(RUNNING)
            if turns.close():
                break
            if is_entered and may_peel and turns.has_lost_a_variable:  # such as one that starts as None
                turns.abandon()
                self._turns = None
                yield numbers.start
                self._end_turn()
                if activation.is_running:
                    yield from self._counted(replace(numbers, start=numbers.start + numbers.step), may_peel=False)
                return
        first = _as_value(numbers.start)
        if length is not None and was_running is True and is_running is True:
            turns.as_scan(index, ops.iota(length=length) * numbers.step + first)
        else:
            following = index + numbers.step
            starts, goes_on = _all([was_running, numbers.holds(first)]), _all([is_running, numbers.holds(following)])
            turns.as_while(starts, goes_on, counter=(first, index, following))

    def _end_turn(self) -> None:
        self._activation.settle(self._depth + (self._turns is not None))
        self._activation.land(self._continued)

    def _goes_on(self, holds: Truth) -> Value:
        """Ends the guard under which a `while` has evaluated its condition."""
        activation = self._activation
        activation.note(_GOES_ON, control.as_object(holds))
        self._end_turn()
        state = activation.state()
        noted = state.get(RUNNING, {}).pop(_GOES_ON, False)
        activation.restore(state)
        return _all([activation.is_on(RUNNING), noted._value if isinstance(noted, Tensor) else noted])


def _bound(number: Any) -> Dim | Value:
    if not (isinstance(number, Tensor) and control.is_unknown(number)):
        return number if isinstance(number, dims.Formula) else operator.index(number)
    check_dtype("range", dtypes.INTEGERS, number._value)
    return ops.cast(ops.reshape(number._value, ()), dtypes.int64)


def _as_value(number: Dim | Value) -> Value:
    return number if isinstance(number, Value) else ops.scalar(number, dtypes.int64)


def _all(conditions: Sequence[Truth]) -> Value:
    first, *rest = [x if isinstance(x, Value) else ops.constant(x) for x in conditions if x is not True] or [
        ops.constant(True)
    ]
    return first & rest[0] if rest else first
