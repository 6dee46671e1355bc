"""`mindcc.compile`, and the model that it returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mindcc._builds import Builds
from mindcc._shapes import Request, Shapes, Sizes
from mindcc._sizing import Sizing
from mindcc._source import Recipe, Source
from mindcc.codegen.targets import Target
from mindcc.execution import arguments, machine
from mindcc.execution.described import Described
from mindcc.execution.executable import Executable
from mindcc.ir.errors import ArgumentError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from mindcc.ir.dtypes import Array


class CompiledModel:
    """A model as native code. It may be called from several threads, which then take turns."""

    def __init__(self, engine: Executable | Builds) -> None:
        self._engine, self._call = engine, engine.call

    @property
    def inputs(self) -> tuple[Described, ...]:
        """Each has a `name`, a `dtype` and a `shape`, in which an open size is its name."""
        return self._engine.tensors[0]

    @property
    def outputs(self) -> tuple[Described, ...]:
        """As `inputs`. With open sizes, what the file does not declare is missing until the first call."""
        return self._engine.tensors[1]

    def __call__(self, /, *inputs: ArrayLike, **named: ArrayLike) -> Array | Any:
        """Returns one fresh array, or a flat tuple of them: only the model says which. The inputs are never written."""
        return self._call(arguments.in_order(self.inputs, inputs, named) if named else inputs)

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
        """Takes its inputs by name, and returns its outputs so."""
        if not isinstance(inputs, Mapping):
            raise ArgumentError(f"run takes a mapping from input names to arrays, not a {type(inputs).__name__}.")
        result = self._call(arguments.in_order(self.inputs, (), inputs))
        return dict(zip((x.name for x in self.outputs), result if isinstance(result, tuple) else [result], strict=True))

    def reset(self) -> None:
        """Returns the model's state, if it has any, to what it was when it was compiled."""
        self._engine.reset()

    def rewind(self, length: int) -> None:
        """Cuts the state that grows, such as a decoder's cache, back to an earlier length."""
        if not isinstance(self._engine, Executable) or self._engine.signature.length_offset is None:
            raise ArgumentError("Only a model whose state= is all extended at its end can be rewound. Reset this one.")
        if not (isinstance(length, int | np.integer) and 0 <= int(length) < 2**63):
            raise ArgumentError(f"A length must be a whole number, not {length!r}.")
        self._engine.rewind(int(length))

    def save_state(self) -> bytes:
        """What `NAME_save_state` gives in C. It is empty for a model without state, or before a first build."""
        return bytes(self._engine.save_state())

    def load_state(self, state: bytes) -> None:
        """Goes on from what `save_state` of a model with the same state has given."""
        self._engine.load_state(bytearray(state))

    def seed(self, seed: int) -> None:
        """Starts a file's random operators afresh. They draw new numbers in each call, at first from the seed 0."""
        if not (isinstance(seed, int | np.integer) and -(2**63) <= int(seed) < 2**64):
            raise ArgumentError(f"A seed must be an integer of at most 64 bits, not {seed!r}.")
        self._engine.seed(int(seed))

    def __repr__(self) -> str:
        inputs, outputs = ([f"\n    {x.name!r}: {x.type}" for x in tensors] for tensors in self._engine.tensors)
        return f"CompiledModel(\n  inputs:{''.join(inputs)}\n  outputs:{''.join(outputs)}\n)"


def compile(
    path: str | os.PathLike[str] | Callable[..., object],
    *examples: object,
    target: str = "native",
    threads: int | None = None,
    shapes: Shapes | None = None,
    sizes: Sizes | None = None,
    max_length: int | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    state: Mapping[str, str] | None = None,
    tune: bool = False,
    precision: str = "float32",
) -> CompiledModel:
    """Compiles a MindIR or ONNX file, or a cell or function for arguments like `examples`; or finds it in the cache.

    `threads` defaults to one for each usable CPU, up to 16. `shapes` gives inputs, by name, fixed or ranged sizes:
    `{"x": (8, 3, 224, 224)}` or `{"ids": "1,n:1..512"}`. `sizes` does so by the file's names for its axes:
    `{"sequence_length": "1..512"}`. A size that nothing settles is taken from the first call, and gets a range once it
    has varied. `max_length` bounds the lengths that the data chooses; without it, a file's bound grows as needed.
    `tune` times the candidate plans of the heavy kernels on this machine, which takes several builds the first time.
    With `precision="bfloat16"`, products round their operands to that wherever it is faster, and sum in float32.

    `constants` builds inputs of a file in, by name, such as those that decide a shape. Calls then leave them out.
    `state` names inputs of a file, and the outputs that it takes back there: `{"past_key_values.*": "present.*"}`.
    Those leave the call, and start as zeros or empty. The sizes must then be given.

    A cell's weights are built in as they are now. What it writes becomes the model's own state.
    """
    if not isinstance(path, str | os.PathLike) and (not callable(path) or isinstance(path, type)):
        raise ArgumentError(
            f"compile takes the path of a MindIR or ONNX file, a cell or a function, not a {type(path).__name__}."
        )
    resolved, request = machine.resolve_target(target, precision), Request(shapes, sizes, max_length, state)
    machine.check_runnable(resolved)
    machine.check_options(resolved, threads, tune=bool(tune))
    if not isinstance(path, str | os.PathLike):
        if constants or state:
            option = "constants" if constants else "state"
            raise ArgumentError(f"{option}= is for a model's file. Let the cell or function hold the value instead.")
        return _compile_python(path, examples, request, resolved, threads, bool(tune))
    if examples:
        raise ArgumentError(
            "A model's file needs no example inputs. Give options by name: target=, threads=, and shapes= to settle "
            "its open sizes."
        )
    return compile_file(Recipe(Source(Path(path), request, _copied(constants)), resolved, threads, bool(tune)))


def compile_file(recipe: Recipe) -> CompiledModel:
    if not (first := recipe.load()):
        recipe.parse()
        first = None if recipe.source.sizing.is_open and not recipe.source.request.state else recipe.build()
    is_final = first and not first.signature.ranged and all(x.kind != "length" for x in first.signature.faults)
    return CompiledModel(first if first and (is_final or recipe.source.request.state) else Builds(recipe, first))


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
    graph = Sizing(request, inputs).graph(lambda shapes: standalone.graph(shapes, request.max_length))
    return CompiledModel(compile_owning(graph, target, threads, tune))
