"""less_bn: a classifier's head that compares directions, and gradient centralization."""

from typing import Any

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.neural import linear
from mindcc._tensor.operation import operation
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc.ir import ops
from mindcc.ir.value import Value
from mindcc.nn.layer.dense import Dense

_LEAST_SQUARE = 1e-4  # of a row's length, as in MindSpore's L2Normalize


@operation
def _unit(rows: Value) -> Value:
    wide = ops.widen(rows)
    return ops.cast(wide / ops.sqrt(ops.maximum(ops.sum(wide * wide, -1, keepdims=True), _LEAST_SQUARE)), rows.dtype)


class NormalisedHead(Cell):
    """`multiplier * unit(x) @ unit(weight).T`, with the weight and the activation of `dense`."""

    def __init__(self, dense: Dense) -> None:
        super().__init__(auto_prefix=False)
        self.weight, self.activation = dense.weight, dense.activation
        name = dense.weight.name.removesuffix("weight") + "multiplier"
        self.multiplier = Parameter(np.ones(1, dense.weight._typed.dtype), name, dense.weight.requires_grad)
        self._mc_path, self._mc_casting, self.pipeline_stage = dense._mc_path, dense._mc_casting, dense.pipeline_stage
        self.training = dense.training

    def construct(self, x: Tensor) -> Any:
        x = linear.project(_unit(x), _unit(self.weight)) * self.multiplier
        return x if self.activation is None else self.activation(x)


class LessBN(Cell):
    """With `fn_flag`, it makes a `NormalisedHead` of the last `Dense` among the children of each cell, in place."""

    def __init__(self, network: Cell, fn_flag: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self.network = check.instance("network", network, Cell)
        for _, cell in list(network.cells_and_names()) if check.flag("fn_flag", fn_flag) else ():
            heads = [(name, x) for name, x in cell.name_cells().items() if isinstance(x, Dense | NormalisedHead)]
            if heads and isinstance(heads[-1][1], Dense):
                cell.insert_child_to_cell(heads[-1][0], NormalisedHead(heads[-1][1]))

    def construct(self, *inputs: Any) -> Any:
        return self.network(*inputs)


def centralized_weights(network: Cell) -> set[Parameter]:
    """All but biases, the scales and shifts of norms, grouped convolutions and normalised heads."""
    cells = (cell for _, cell in network.cells_and_names())
    exempt = (cell for cell in cells if isinstance(cell, NormalisedHead) or vars(cell).get("group", 1) != 1)
    weights = {x for x in network.trainable_params() if not any(part in x.name for part in ("bias", "gamma", "beta"))}
    return weights.difference(*(cell.get_parameters() for cell in exempt))
