"""Cells that differentiate a network, and the one that assigns to a parameter."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import reduce
from typing import Any, cast

from numpy.typing import ArrayLike

from mindcc._tensor import settings as check
from mindcc._tensor import trees
from mindcc._tensor.operation import as_one_node
from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tensor.sparse import densified
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.gradients import value_and_grad
from mindcc._tracing.tape import traceable
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.value import Value
from mindcc.nn.wrap.losses import WithLossCell

expected_sens: ContextVar[Tensor | float] = ContextVar("expected_sens", default=1)
"""While a network runs in order to be differentiated: the cotangent that its loss will get, if that is a number."""


def differentiate(
    network: Callable[..., Any],
    inputs: Sequence[Any],
    sens: Any,
    weights: Sequence[Parameter] | None,
    positions: int | tuple[int, ...] | None = None,
) -> tuple[Any, Any]:
    """The outputs, and the gradients for the cotangent `sens`: one for all outputs, or one for each.

    The cotangent starts in at least float32, since a loss scale need not fit the type of the loss.
    """

    def objective(*inputs: Any) -> tuple[Tensor, Any]:
        is_number = isinstance(sens, int | float) or (isinstance(sens, Tensor) and sens.size == 1)
        expecting = expected_sens.set(sens if is_number else 1)
        try:
            outputs = traceable(network)(*inputs)
        finally:
            expected_sens.reset(expecting)
        leaves = trees.leaves(outputs)
        seeds = trees.leaves(sens) if isinstance(sens, tuple | list) else [sens] * len(leaves)
        if len(seeds) != len(leaves):
            raise ArgumentError(f"The network has {len(leaves)} outputs, but `sens` has {len(seeds)} parts.")
        terms = [
            (before_casts(leaf._value), seed if type(seed) in (int, float) else Tensor(seed)._value)
            for leaf, seed in zip(leaves, seeds, strict=True)
            if isinstance(leaf, Tensor) and leaf._typed.dtype in dtypes.FLOATS
        ]
        if not terms:
            raise ArgumentError("The network returned no tensor of floats to differentiate. It should return its loss.")
        return Tensor._of(_weighted_sum(terms)), outputs

    (_, outputs), gradients = value_and_grad(objective, positions, weights, has_aux=True)(*inputs)
    return outputs, densified(gradients)


@as_one_node
def _weighted_sum(terms: list[tuple[Value, Value | float]]) -> Value:
    sums = []
    for output, seed in terms:
        output = ops.widen(output)
        weight = ops.cast(seed, output.dtype) if isinstance(seed, Value) else ops.scalar(seed, output.dtype)
        sums.append(ops.cast(ops.sum(scaled(output, weight)), dtypes.float32))
    return reduce(ops.add, sums)


def before_casts(output: Value) -> Value:
    """Where a loss that was computed in float32 has not yet been rounded."""
    while output.op is ops.cast and output.args[0].dtype in dtypes.FLOATS:
        output = output.args[0]
    return output


class WithGradCell(Cell):
    """Returns the gradients of the trainable parameters. With `loss_fn`, it takes the data and the label."""

    def __init__(
        self,
        network: Cell,
        loss_fn: Callable[..., Any] | None = None,
        sens: Tensor | float | Sequence[Tensor] | None = None,
    ) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = check.instance("network", network, Cell), loss_fn, sens
        self.weights = ParameterTuple(network.trainable_params())
        self.network_with_loss = (network if loss_fn is None else WithLossCell(network, loss_fn)).set_train()

    def construct(self, *inputs: Any) -> tuple[Tensor, ...]:
        sens = 1 if self.sens is None else self.sens
        return cast(tuple[Tensor, ...], differentiate(self.network_with_loss, inputs, sens, self.weights)[1])


class ForwardValueAndGrad(Cell):
    """Returns the outputs, and the gradients that `ops.GradOperation` would give with the same options."""

    def __init__(
        self,
        network: Callable[..., Any],
        weights: Sequence[Parameter] | None = None,
        get_all: bool = False,
        get_by_list: bool = False,
        sens_param: bool = False,
    ) -> None:
        super().__init__(auto_prefix=False)
        self.get_all, self.get_by_list = check.flag("get_all", get_all), check.flag("get_by_list", get_by_list)
        self.sens_param = check.flag("sens_param", sens_param)
        if not callable(network) or (get_by_list and weights is None):
            raise ArgumentError("ForwardValueAndGrad takes a cell or a function, and with get_by_list also `weights`.")
        self.network, self.weights = network, None if weights is None else ParameterTuple(weights)

    def construct(self, *inputs: Any) -> tuple[Any, Any]:
        inputs, sens = (inputs[:-1], inputs[-1]) if self.sens_param else (inputs, 1)
        tensors = tuple(at for at, given in enumerate(inputs) if isinstance(given, Tensor))
        positions = tensors if self.get_all else None if self.get_by_list else 0
        outputs, gradients = differentiate(
            self.network, inputs, sens, self.weights if self.get_by_list else None, positions
        )
        if not self.get_all:
            return outputs, gradients
        if self.get_by_list:
            return outputs, (tuple(trees.leaves(gradients[0])), gradients[1])
        return outputs, tuple(trees.leaves(gradients))


class ParameterUpdate(Cell):
    """Assigns its argument to `param`, and returns it."""

    def __init__(self, param: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self._param = check.instance("param", param, Parameter)

    def construct(self, x: Tensor | ArrayLike) -> Any:
        self._param.set_data(x)
        return x
