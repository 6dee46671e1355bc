"""The builds that serve the calls of one model: first one for its shapes, and once a size has varied, a ranged one."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from mindcc._sizing import Sizing
from mindcc._source import Recipe
from mindcc.execution import arguments
from mindcc.execution.call import Result
from mindcc.execution.cuda.exchange import borrow, is_on_device
from mindcc.execution.described import Described
from mindcc.execution.executable import Executable
from mindcc.ir import ranging
from mindcc.ir.errors import ArgumentError, LengthError, ShapeError, UnsupportedError
from mindcc.ir.ranging import Call

_MOST_BUILDS = 32  # each has its own memory and threads


class _Build(NamedTuple):
    executable: Executable
    call: Call | None  # for which it was made


class Builds:
    """A call that fails changes no state, so it can go on to another build. State passes from each to the next."""

    def __init__(self, recipe: Recipe, first: Executable | None = None) -> None:
        self._recipe, self._current, self._lock = recipe, first, threading.RLock()
        self._builds = [_Build(first, None)] if first else []  # the most recently used last
        self._max_length, self._first_seed = recipe.max_length, 0
        source = recipe.source
        self._tensors = (
            first.tensors if first else (tuple(x.described for x in source.model.inputs), source.model.outputs)
        )

    @property
    def tensors(self) -> tuple[tuple[Described, ...], tuple[Described, ...]]:
        """As stated or declared. Of outputs that the file does not list, a build tells what holds for all sizes."""
        inputs, outputs = self._tensors
        found = self._current.signature.outputs if self._current else ()
        if found and (len(outputs) != len(found) or any(x.dtype is None for x in outputs)):
            return inputs, tuple(Described(x.name, x.dtype, None) for x in found)
        return inputs, outputs

    def call(self, values: Sequence[Any]) -> Result:
        with self._lock:
            try:
                if self._current:
                    return self._current.call(values)
            except ShapeError:
                if not self._recipe.can_build_again():
                    raise
            try:
                return self._call_any(values)
            finally:
                self._recipe.source.set_aside()

    def reset(self) -> None:
        with self._lock:
            self._first_seed = 0
            if self._current:
                self._current.reset()

    def seed(self, seed: int) -> None:
        with self._lock:
            self._first_seed = seed
            if self._current:
                self._current.seed(seed)

    def save_state(self) -> bytearray:
        with self._lock:
            return self._current.save_state() if self._current else bytearray()

    def load_state(self, state: bytearray) -> None:
        with self._lock:
            if self._current:
                self._current.load_state(state)
            elif state:
                raise ArgumentError("The model has open sizes, and no build yet. Give the sizes, or call it once.")

    def _call_any(self, values: Sequence[Any]) -> Result:
        sizing = self._recipe.source.sizing
        if len(values) != len(sizing.inputs):
            raise arguments.wrong_count(sizing.inputs, values)
        is_lent = self._recipe.target.has_own_memory
        pairs = zip(sizing.inputs, values, strict=True)
        shapes = [(borrow(x) if is_lent and is_on_device(x) else arguments.convert(y, x)).shape for y, x in pairs]
        sizing.for_call(shapes)  # refuses what the user has ruled out
        is_exact, max_length = False, self._max_length
        while True:
            build = self._loaded(shapes, is_exact) or self._made(sizing, shapes, is_exact, max_length)
            self._max_length = max_length
            try:
                return self._switch(build).call(values)
            except LengthError:
                if sizing.request.max_length:
                    raise
                self._builds, max_length = [], max_length * ranging.GROWTH
            except ShapeError:  # an assumption has failed, unless there was none
                if not build.executable.signature.ranged:
                    raise
                is_exact = True

    def _loaded(self, shapes: Call, is_exact: bool) -> _Build | None:
        fitting = [build for build in self._builds if arguments.takes(build.executable.signature, shapes)]
        exact = [build for build in fitting if not build.executable.signature.ranged]
        return next(reversed(exact if exact or is_exact else fitting), None)

    def _made(self, sizing: Sizing, shapes: Call, is_exact: bool, max_length: int) -> _Build:
        """A ranged build closes those whose calls it takes over."""
        make = partial(self._recipe.executable, max_length=max_length)
        new = make(shapes) if is_exact else self._history.build(shapes, make, partial(sizing.for_call, shapes))
        if new.signature.ranged:
            self._builds = [old for old in self._builds if not (old.call and arguments.takes(new.signature, old.call))]
        self._builds = [*self._builds[1 - _MOST_BUILDS :], _Build(new, shapes)]
        return self._builds[-1]

    @cached_property
    def _history(self) -> ranging.History:
        labels = [given.labels for given in self._recipe.source.sizing.inputs]
        return ranging.History(labels, is_dear=self._recipe.target.has_own_memory)

    def _switch(self, build: _Build) -> Executable:
        old, new = self._current, build.executable
        if old is None:
            new.seed(self._first_seed)
        elif old is not new:
            if old.signature.state_layout != new.signature.state_layout:
                raise UnsupportedError(
                    "The model keeps different state for these shapes than for earlier ones, so it cannot be carried "
                    "over. Compile the model once for each shape, or give it ranged sizes with shapes=."
                )
            new.load_state(old.save_state())
        self._current, self._builds = new, [*(other for other in self._builds if other is not build), build]
        return new
