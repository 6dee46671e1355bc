"""`load` and `GraphCell`: a MindIR or ONNX file as a cell like any other."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from mindcc._exchange import paths
from mindcc._tensor import trees
from mindcc._tensor.operation import unwrap, wrap
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.frontend import formats, mindir
from mindcc.frontend.mindir.obfuscation import restored
from mindcc.frontend.model_file import Input, ModelFile
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError
from mindcc.ir.value import Value
from mindcc.ir.widening import widen_values

_STATISTIC = re.compile(r"(moving|running)_(mean|var|variance)(?![a-z])")
"""What the frameworks call a norm's statistics, in whatever formula a file uses them."""


class LoadedGraph:
    """The content of a model's file, for `nn.GraphCell`. It never changes."""

    def __init__(self, model: ModelFile) -> None:
        self._model = model

    def __deepcopy__(self, memo: object) -> LoadedGraph:
        return self


def load(file_name: str | os.PathLike[str], **options: Any) -> LoadedGraph:
    """Reads a MindIR file, whether mindcc or MindSpore wrote it, or an ONNX file."""
    paths.refuse_options("load", options)
    return LoadedGraph(formats.read(paths.as_path(file_name), may_be_obfuscated=True))


class GraphCell(Cell):
    """Runs a loaded graph, compiled in either mode. The file's weights are its parameters, under their names.

    Statistics, what it writes and what was frozen on export are not trainable, unless you set `requires_grad`.
    `params_init` maps names to tensors of the same shape and type, which replace the file's values; a name that the
    file lacks is refused, unless every weight gets a value anyway. An obfuscated file needs its `obf_random_seed`.
    """

    _mc_always_compiles = True

    def __init__(
        self, graph: LoadedGraph, params_init: Mapping[str, Tensor] | None = None, obf_random_seed: int | None = None
    ) -> None:
        super().__init__()
        if not isinstance(graph, LoadedGraph):
            raise ArgumentError(f"GraphCell takes what mindcc.load returns, not a {type(graph).__name__}.")
        self.graph = graph
        frozen = graph._model.frozen() if isinstance(graph._model, mindir.Model) else ()
        for name, array in graph._model.weights.items():
            is_trainable = array.dtype in dtypes.FLOATS and name not in frozen and not _STATISTIC.search(name)
            self._params[name] = Parameter(
                Tensor._over(restored(name, array, obf_random_seed)), name or None, is_trainable
            )
        if params_init is not None:
            self.__initialise(params_init)

    def construct(self, *inputs: Any) -> Any:
        """The file's outputs. Inputs must have the types and the fixed sizes that it declares."""
        model = self.graph._model
        if len(inputs) != len(model.inputs):
            names = ", ".join(repr(given.name) for given in model.inputs)
            raise ArgumentError(f"The graph takes {len(model.inputs)} inputs ({names}), but got {len(inputs)}.")
        values = [_checked(x, wanted) for x, wanted in zip(inputs, model.inputs, strict=True)]
        weights = {name: self._params[name]._value for name in model.weights}
        applied = model.apply(values, weights)
        roots = [leaf for leaf in trees.leaves(applied) if isinstance(leaf, Value) and not model.rounds_as_written]
        widened = dict(zip(roots, widen_values(roots, {*values, *weights.values()}), strict=True))
        result, written = trees.map_leaves(lambda leaf: widened.get(leaf, leaf), applied)
        for name, content in written.items():
            self._params[name]._write(content)
        return wrap(result)

    def __initialise(self, given: Mapping[str, Tensor]) -> None:
        if not isinstance(given, Mapping) or not all(isinstance(x, Tensor) for x in given.values()):
            raise ArgumentError("params_init must be a dict from the names of weights to tensors or parameters.")
        unknown, unfilled = given.keys() - self._params.keys(), self._params.keys() - given.keys()
        if unknown and unfilled:
            raise ArgumentError(
                f"The graph has no weight called {min(unknown, key=str)!r}, and params_init has nothing for "
                f"{min(unfilled)!r}. Correct the name, or leave that entry out."
            )
        for name, parameter in self._params.items():
            if name in given:
                if (found := given[name]._value.type) != parameter._value.type:
                    raise ArgumentError(f"The weight {name!r} is {parameter._value.type}, but params_init has {found}.")
                parameter.set_data(given[name])


def _checked(given: Any, wanted: Input) -> Value:
    """What the file computed from its fixed sizes would be wrong for others."""
    value = unwrap(given)
    if isinstance(value, int | float) and (wanted.dtype in dtypes.FLOATS or not isinstance(value, float)):
        value = ops.constant(value, wanted.dtype)
    if not isinstance(value, Value):
        raise ArgumentError(f"The input {wanted.name!r} must be a tensor, not a {type(given).__name__}.")
    problem = f"The input {wanted.name!r} is {wanted.declared} in the file, but got {value.type}."
    if value.dtype != wanted.dtype:
        raise DTypeError(f"{problem} Cast it.")
    if not wanted.takes(value.shape):
        raise ShapeError(f"{problem} Export the model with None for the sizes that vary.")
    return value
