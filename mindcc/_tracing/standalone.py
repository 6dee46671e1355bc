"""A cell or function as a graph that is free of Python: its weights are built in, and its state is its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mindcc._tensor import scope, trees
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.tracing import Output, Traced, input_names, is_input, trace
from mindcc.ir.dims import Shape
from mindcc.ir.dtypes import HALVES
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph


@dataclass(frozen=True)
class Standalone:
    function: Callable[..., Any]
    arguments: Sequence[Any]
    inputs: Mapping[str, Tensor]  # each only declares its shape and type

    @staticmethod
    def of(function: Callable[..., Any], examples: Sequence[Any]) -> "Standalone":
        """Without examples, a cell's declared inputs serve."""
        if scope.current():
            raise UnsupportedError("compile cannot be called under jit or grad. Call it from ordinary code.")
        check_precision(function)
        declared = getattr(function, "_mc_declared_inputs", None) or ()
        arguments = trees.map_leaves(_placeholder, tuple(examples or declared))
        return Standalone(function, arguments, {name: x for x, name in input_names(function, arguments, {}).items()})

    def graph(self, shapes: Sequence[Shape], max_length: int | None = None) -> Graph:
        traced = trace(self.function, self.arguments, shapes=shapes, max_length=max_length)
        check_assertions(traced)
        leaves = [leaf for leaf in trees.leaves(traced.result) if leaf is not None]
        if strangers := [x for x in leaves if not isinstance(x, Output | int | float | np.generic | np.ndarray)]:
            raise UnsupportedError(f"A compiled model returns arrays only, not a {type(strangers[0]).__name__}.")
        outputs = [traced.outputs[x.index] if isinstance(x, Output) else Tensor(x)._value for x in leaves]
        return replace(traced, outputs=outputs).graph(set(traced.read_only))


def check_precision(net: object) -> None:
    if isinstance(net, Cell) and (casting := net._mc_casting) and casting.is_side_effect and casting.reads in HALVES:
        raise UnsupportedError(
            f"auto_mixed_precision has left this network in {casting.reads}, so its model would be too. Call "
            "`to_float(ms.float32)` on it first or, for a model in mixed precision, take the cell that was returned."
        )


def check_assertions(traced: Traced) -> None:
    has_results = any(x is not None for x in trees.leaves(traced.result)) or len(traced.read_only) < len(traced.state)
    if not (has_results or traced.passed.is_constant):
        raise UnsupportedError("A model checks its assertions for its results, and this has none. Return a tensor.")


def _placeholder(leaf: Any) -> Any:
    """Each is an input of its own, even if one tensor serves as the example for several."""
    leaf = Tensor(leaf) if isinstance(leaf, np.ndarray | np.generic) else leaf
    return Tensor(shape=None if leaf.shape == (-2,) else leaf.shape, dtype=leaf.dtype) if is_input(leaf) else leaf
