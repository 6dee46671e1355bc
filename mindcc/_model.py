"""`mindcc.compile`, and the model that it returns."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc._shapes import Request, Shapes
from mindcc._source import Recipe, Source
from mindcc.codegen.targets import Target
from mindcc.execution import arguments, machine
from mindcc.execution.call import Result
from mindcc.execution.cuda.exchange import borrow, is_on_device
from mindcc.execution.executable import Executable
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError, UnsupportedError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from mindcc.ir.dtypes import Array

_MAX_OPEN_SPECIALISATIONS = 32  # each has its own memory and threads


class CompiledModel:
    """A model as native code. It may be called from several threads, which then take turns."""

    def __init__(self, engine: Executable | _Specialiser) -> None:
        self._call, self._reset = engine.call, engine.reset

    def __call__(self, *inputs: ArrayLike) -> Array | Any:
        """Returns one fresh array, or a flat tuple of them: only the model says which. The inputs are never written."""
        return self._call(inputs)

    def reset(self) -> None:
        """Returns the model's state, if it has any, to what it was when it was compiled."""
        self._reset()


def compile(
    path: str | os.PathLike[str] | Callable[..., object],
    *examples: object,
    target: str = "native",
    threads: int | None = None,
    shapes: Shapes | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    tune: bool = False,
) -> CompiledModel:
    """Compiles a MindIR or ONNX file, or a cell or function for arguments like `examples`; or finds it in the cache.

    `threads` defaults to one for each usable CPU, up to 16. `shapes` gives inputs, by name, fixed or ranged sizes:
    `{"x": (8, 3, 224, 224)}` or `{"ids": "1,n:1..512"}`. Sizes that neither it nor a file settles are taken from
    each call, which then compiles the model for its shapes, once. `tune` times the candidate plans of the heavy kernels
    on this machine, which takes several builds the first time.

    `constants` builds inputs of a file in, by name, such as those that decide a shape. Calls then leave them out.

    A cell's weights are built in as they are now. What it writes becomes the model's own state.
    """
    if not isinstance(path, str | os.PathLike) and (not callable(path) or isinstance(path, type)):
        raise ArgumentError(
            f"compile takes the path of a MindIR or ONNX file, a cell or a function, not a {type(path).__name__}."
        )
    resolved, request = machine.resolve_target(target), Request(shapes)
    machine.check_runnable(resolved)
    machine.check_options(resolved, threads, tune=bool(tune))
    if not isinstance(path, str | os.PathLike):
        if constants:
            raise ArgumentError("constants= is for a model's file. Let the cell or function hold the value instead.")
        return _compile_python(path, examples, request, resolved, threads, bool(tune))
    if examples:
        raise ArgumentError(
            "A model's file needs no example inputs. Give options by name: target=, threads=, and shapes= to settle "
            "its open sizes."
        )
    return compile_file(Recipe(Source(Path(path), request, _copied(constants)), resolved, threads, bool(tune)))


def compile_file(recipe: Recipe) -> CompiledModel:
    if cached := recipe.load():
        return CompiledModel(cached)
    recipe.parse()
    return CompiledModel(_Specialiser(recipe) if recipe.source.open_inputs else recipe.build())


def _copied(constants: Mapping[str, ArrayLike] | None) -> dict[str, Any]:
    """A later call may compile again, and must find what was given now."""
    if not isinstance(constants, Mapping | None):
        raise ArgumentError(f"constants must map input names to arrays, not be a {type(constants).__name__}.")
    try:
        arrays = {name: np.array(content) for name, content in (constants or {}).items()}
    except (ValueError, TypeError) as error:
        raise ArgumentError(f"One of the constants is not an array: {error}") from None
    # Python's own numbers stay such, since they take the type of their input.
    plain = {name for name, content in (constants or {}).items() if isinstance(content, int | list | tuple)}
    return {str(name): array.tolist() if name in plain else array for name, array in arrays.items()}


def _compile_python(
    function: Callable[..., object],
    examples: Sequence[object],
    request: Request,
    target: Target,
    threads: int | None,
    tune: bool,
) -> CompiledModel:
    from mindcc._tensor.dtype import numpy_type
    from mindcc._tracing.standalone import Standalone
    from mindcc.execution.traced import compile_owning
    from mindcc.frontend.model_file import Input

    standalone, inputs = Standalone.of(function, examples), []
    for name, example in standalone.inputs.items():
        if name not in request.shapes and any(size < 0 for size in example.shape):
            raise ArgumentError(
                f"Input {name!r} has open sizes. Give them ranges, as in shapes={{{name!r}: '1..32,8'}}."
            )
        shape = tuple(None if name in request.shapes else size for size in example.shape)
        inputs.append(Input(name, numpy_type(example.dtype), None if example.shape == (-2,) else shape))
    graph = standalone.graph(request.settle(inputs))
    return CompiledModel(compile_owning(graph, target, threads, tune))


class _Specialiser:
    """Compiles a model for the shapes of each call, and hands its state from one specialisation to the next."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._inputs, self._open_inputs = recipe, recipe.source.model.inputs, recipe.source.open_inputs
        self._executables: dict[tuple[Shape, ...], Executable] = {}  # the most recently used last
        self._current: Executable | None = None
        self._current_key: list[Shape] | None = None
        self._lock = threading.RLock()

    def call(self, values: Sequence[Any]) -> Result:
        if len(values) != len(self._inputs):
            raise arguments.wrong_count(self._inputs, values)
        key, takes_device_arrays = [], self._recipe.target.has_own_memory
        for at in self._open_inputs:
            if type(values[at]) is not np.ndarray and not (takes_device_arrays and is_on_device(values[at])):
                values = [*values[:at], arguments.convert(self._inputs[at], values[at]), *values[at + 1 :]]
            key.append(values[at].shape if type(values[at]) is np.ndarray else borrow(values[at]).shape)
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
        if not self._recipe.target.has_own_memory:
            arguments.convert_all(self._inputs, values)  # refuses a wrong dtype before the slow part
        given = dict(zip(self._open_inputs, key, strict=True))
        actual = [given.get(at) for at in range(len(values))]
        return self._recipe.load(actual) or self._recipe.build(actual)


def _carry_state(old: Executable, new: Executable) -> None:
    if old.signature.state_layout != new.signature.state_layout:
        raise UnsupportedError(
            "The model keeps different state for these shapes than for earlier ones, so it cannot be carried over. "
            "Compile the model once for each shape, or give it ranged sizes with shapes=."
        )
    if old.signature.state_bytes:
        new.load_state(old.save_state())
