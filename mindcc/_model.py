"""`mindcc.compile`, and the model that it returns."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc import _shapes
from mindcc._source import Recipe, Source
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.runtime import arguments, machine
from mindcc.runtime.call import Result
from mindcc.runtime.executable import Executable

if TYPE_CHECKING:
    from mindcc.frontend.mindir import Input

_MAX_OPEN_SPECIALISATIONS = 32  # each has its own memory and threads


class CompiledModel:
    """A model as native code. It may be called from several threads, which then take turns."""

    def __init__(self, engine: Executable | _Specialiser) -> None:
        self._call, self._reset = engine.call, engine.reset

    def __call__(self, *inputs: Any) -> Any:
        """Returns one fresh array, or a flat tuple of them. The inputs are never written."""
        return self._call(inputs)

    def reset(self) -> None:
        """Returns the model's state, if it has any, to what its file holds."""
        self._reset()


def compile(
    path: str | os.PathLike[str],
    target: str = "native",
    threads: int | None = None,
    shapes: _shapes.Shapes | None = None,
    *,
    tune: bool = False,
) -> CompiledModel:
    """Compiles a MindIR file, or loads the result of an earlier compilation from the cache.

    `threads` defaults to one for each usable CPU, up to 16. `shapes` gives inputs, by name, fixed or ranged sizes:
    `{"x": (8, 3, 224, 224)}` or `{"ids": "1,n:1..512"}`. Sizes that neither it nor the file settles are taken from
    each call, which then compiles the model for its shapes, once. `tune` times the candidate plans of the heavy kernels
    on this machine, which takes several builds the first time.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"compile takes the path of a MindIR file, not a {type(path).__name__}.")
    resolved, request = machine.resolve_target(target), _shapes.parse_request(shapes)
    machine.check_runnable(resolved)
    recipe = Recipe(Source(Path(path)), resolved, threads, bool(tune))
    if cached := recipe.load(request):
        return CompiledModel(cached)
    inputs = recipe.parse().inputs
    found = _shapes.resolve(inputs, request)
    if None in found:
        return CompiledModel(_Specialiser(recipe, inputs, request, found))
    return CompiledModel(recipe.build(request, _shapes.settled(inputs, found), last=True))


class _Specialiser:
    """Compiles a model for the shapes of each call, and hands its state from one specialisation to the next."""

    def __init__(
        self, recipe: Recipe, inputs: Sequence[Input], request: _shapes.Request, shapes: Sequence[Shape | None]
    ) -> None:
        self._recipe, self._inputs, self._request, self._shapes = recipe, inputs, request, shapes
        self._open_inputs = [at for at, shape in enumerate(shapes) if shape is None]
        self._executables: dict[tuple[Shape, ...], Executable] = {}  # the most recently used last
        self._current: Executable | None = None
        self._current_key: list[Shape] | None = None
        self._lock = threading.Lock()

    def call(self, values: Sequence[Any]) -> Result:
        if len(values) != len(self._inputs):
            raise arguments.wrong_count(self._inputs, values)
        key = []
        for at in self._open_inputs:
            if type(values[at]) is not np.ndarray:
                return self.call(arguments.convert_all(self._inputs, values))
            key.append(values[at].shape)
        with self._lock:
            if key != self._current_key:
                self._switch(tuple(key), values)
            assert self._current
            return self._current.call(values)

    def reset(self) -> None:
        with self._lock:
            if self._current:
                self._current.reset()

    def _switch(self, key: tuple[Shape, ...], values: Sequence[Any]) -> None:
        executable = self._executables.pop(key, None) or self._specialise(key, values)
        self._executables[key] = executable
        if len(self._executables) > _MAX_OPEN_SPECIALISATIONS:
            del self._executables[next(iter(self._executables))]
        if self._current:
            _carry_state(self._current, executable)
        self._current, self._current_key = executable, list(key)

    def _specialise(self, key: tuple[Shape, ...], values: Sequence[Any]) -> Executable:
        arguments.convert_all(self._inputs, values)  # refuses a wrong dtype before the slow part
        given = dict(zip(self._open_inputs, key, strict=True))
        for at, shape in given.items():
            _shapes.check_fit(self._inputs[at], shape)
        shapes = [given[at] if shape is None else shape for at, shape in enumerate(self._shapes)]
        description = [self._request, key]
        return self._recipe.load(description) or self._recipe.build(description, shapes, last=False)


def _carry_state(old: Executable, new: Executable) -> None:
    if old.signature.state_layout != new.signature.state_layout:
        raise UnsupportedError(
            "The model keeps different state for these shapes than for earlier ones, so it cannot be carried over. "
            "Compile the model once for each shape, or give it ranged sizes with shapes=."
        )
    if old.signature.state_bytes:
        new.load_state(old.save_state())
