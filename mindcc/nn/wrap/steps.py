"""A whole training step as one cell, which runs as compiled code in either mode."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakSet

from mindcc._parallel import context, placement
from mindcc._parallel.aligning import align
from mindcc._parallel.reducing import DistributedGradReducer, average, on_any_rank
from mindcc._tensor import random, scope
from mindcc._tensor import settings as check
from mindcc._tensor.operation import unwrap, wrap
from mindcc._tensor.parameter import ParameterTuple
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.gradients import GradOperation
from mindcc._training import scaling as rules
from mindcc._training.updates import only_if, scalar, variable, write
from mindcc.experimental.optim import base as experimental
from mindcc.ir import dtypes
from mindcc.ir.errors import ArgumentError, SettingError
from mindcc.nn.wrap.gradients import differentiate
from mindcc.ops.composite import HyperMap

_STATISTICS = ("moving_mean", "moving_variance", "running_mean", "running_var")

_begun: WeakSet[Cell] = WeakSet()  # the steps that have been called


def _identity(gradients: Any) -> Any:
    return gradients


def align_step(step: Cell) -> None:
    """For a training that is about to begin or to go on: aligns the ranks in all that a checkpoint restores."""
    if context.in_company():
        rates = [rate for _, x in step.cells_and_names() if isinstance(x, experimental.Optimizer) for rate in x.lrs]
        align([*step.get_parameters(), *rates, random.default_generator.state])


class TrainOneStepCell(Cell):
    """Runs `network`, which returns a loss, and lets `optimizer` update the weights. Returns the loss from before.

    `sens` multiplies the gradients. With `return_grad` the result is the loss and a dict of them by name.
    `grad`, `grad_no_sens` and `hyper_map` are there for subclasses.

    A subclass also finds `network`, `optimizer`, `weights`, `sens` and `grad_reducer`. Calling `network` and then its
    gradient on the same inputs counts as one run, as for any cell in training after `set_grad()`: dropout draws once,
    and running statistics move once.
    """

    _mc_is_step = True

    def __init__(
        self, network: Callable[..., Any], optimizer: Cell, sens: float | None = None, return_grad: bool = False
    ) -> None:
        super().__init__(auto_prefix=False)
        if not (callable(network) and callable(optimizer) and hasattr(optimizer, "parameters")):
            raise ArgumentError(f"{type(self).__name__} takes a network that returns its loss, then an optimizer.")
        self.network, self.optimizer = network.set_grad() if isinstance(network, Cell) else network, optimizer
        self.weights = ParameterTuple(optimizer.parameters)
        self.sens = 1.0 if sens is None else sens
        self.return_grad = check.flag("return_grad", return_grad)
        self.reducer_flag = context.is_parallel()
        if context.stages() > 1 and all(weight._stage is None for weight in self.weights):
            raise SettingError("With pipeline_stages, the network of a step must be inside a PipelineCell.")
        self.grad_reducer: Callable[[Any], Any] = _identity
        if self.reducer_flag:
            self.grad_reducer = DistributedGradReducer(self.weights)
        align(self.get_parameters(), is_start=True)
        if path := context.setting("strategy_ckpt_config").get("save_file"):
            from mindcc._parallel.strategies import save_strategy

            save_strategy([x for x in self.get_parameters() if not placement.is_elsewhere(x)], path)
        self.grad = GradOperation(get_by_list=True, sens_param=True)
        self.grad_no_sens, self.hyper_map = GradOperation(get_by_list=True), HyperMap()

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Takes one step, as compiled code in either mode."""
        if not (self in _begun or scope.current()):
            _begun.add(self)
            align_step(self)
        return super().__call__(*args, **kwargs)

    def _mc_forward(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Replicas share the running statistics that the step has moved."""
        if not self.reducer_flag:
            return super()._mc_forward(args, kwargs)
        own = placement.local([*self.parameters_and_names()])
        before = {x: x._value for path, x in own if path.endswith(_STATISTICS) and x._follows is None}
        result = super()._mc_forward(args, kwargs)
        average([x for x, value in before.items() if x._value is not value])
        return result

    def construct(self, *inputs: Any) -> Any:
        loss, gradients = differentiate(self.network, inputs, self.sens, self.weights)
        gradients = self.grad_reducer(gradients)
        self._mc_update(gradients, loss, inputs)
        if self.return_grad:
            return loss, {weight.name: gradient for weight, gradient in zip(self.weights, gradients, strict=True)}
        return loss

    def _mc_update(self, gradients: Sequence[Tensor], loss: Any, inputs: Sequence[Any]) -> None:
        self.optimizer(gradients)


class TrainOneStepWithLossScaleCell(TrainOneStepCell):
    """A step whose gradients are computed under a scale. If any is not finite, the optimizer's state stays as it is.

    `scale_sense` is an update cell, or a tensor of one element. Returns the loss without the scale, whether the step
    was skipped, and the scale that it used.
    """

    def __init__(self, network: Callable[..., Any], optimizer: Cell, scale_sense: Cell | Tensor) -> None:
        super().__init__(network, optimizer)
        if isinstance(scale_sense, Cell):
            self.loss_scaling_manager: Cell | None = scale_sense
            self.scale_sense = variable(
                "scale_sense", check.finite_positive("scale_sense", scale_sense.get_loss_scale())
            )
        elif isinstance(scale_sense, Tensor):
            self.loss_scaling_manager = None
            self.scale_sense = variable("scale_sense", scale_sense._array())
            self.set_sense_scale(scale_sense)
        else:
            advice = "For a manager, pass its get_update_cell()."
            raise ArgumentError(f"`scale_sense` is an update cell or a Tensor, not {scale_sense!r}. {advice}")
        self._mc_streak = rules.OverflowStreak()

    def construct(self, *inputs: Any) -> tuple[Any, Tensor, Tensor]:
        scale, used = scalar("scale_sense", self.scale_sense), self.scale_sense.value()
        loss, gradients = differentiate(self.network, inputs, Tensor._of(scale), self.weights)
        gradients = self.grad_reducer(gradients)
        overflow = self.get_overflow_status(None, gradients)
        gradients = wrap(rules.all_unscaled(unwrap(list(gradients)), scale, scalar("overflow", overflow, dtypes.bool_)))
        overflow = self.process_loss_scale(overflow)
        only_if(~scalar("overflow", overflow, dtypes.bool_), lambda: self._mc_update(tuple(gradients), loss, inputs))
        return loss, overflow, used

    def set_sense_scale(self, sens: Tensor) -> None:
        """Replaces the scale. Nothing is compiled again."""
        scale = scalar("sens", check.instance("sens", sens, Tensor))
        if scale.data is not None:
            check.finite_positive("sens", float(scale.data))
        write(self.scale_sense, scale)

    def start_overflow_check(self, pre_cond: object, compute_input: Any) -> tuple[Tensor, Any]:
        """There are no status flags to clear on a CPU, so this returns False and `compute_input`."""
        return Tensor(False), compute_input

    def get_overflow_status(self, status: object, compute_output: Sequence[Tensor]) -> Tensor:
        """Whether any gradient on any rank is not finite. Every step, a subclass's too, forms that verdict here."""
        return Tensor._of(on_any_rank(~rules.all_finite(compute_output)._value))

    def process_loss_scale(self, overflow: Tensor) -> Tensor:
        """Lets the update cell move the scale, and raises after too many overflows in a row. Returns `overflow`."""
        if self.loss_scaling_manager is not None:
            overflow = self.loss_scaling_manager(self.scale_sense, overflow)
        self._mc_streak.note(scalar("overflow", overflow, dtypes.bool_))
        return overflow
