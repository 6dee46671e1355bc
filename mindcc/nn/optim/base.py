"""`nn.Optimizer`, and the frame that mindcc's own subclasses of it share."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from mindcc._parallel.aligning import align
from mindcc._parallel.comparing import compare_step, compared
from mindcc._parallel.sharding import Sharding
from mindcc._tensor import context
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tensor.sparse import densified
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.recorded import Updater
from mindcc._training.rules import Trainables, gradient_values, listed
from mindcc._training.updates import read, scalar, variable, write
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.value import Value
from mindcc.nn.optim import groups
from mindcc.nn.optim.groups import Decay, Rate
from mindcc.nn.optim.schedules import RateList
from mindcc.ops.composite import HyperMap, Map

Function = TypeVar("Function")

_CENTRALIZED_WIDTH = 16  # MindSpore centralizes only gradients whose second axis is a multiple of it


def opt_init_args_register(fn: Function) -> Function:
    """A decorator for the `__init__` of an optimizer. It changes nothing here."""
    return fn


class Optimizer(Updater):
    """A cell that is called with one gradient for each of its `parameters`, and updates those.

    The gradient is first divided by `loss_scale`, and gains `weight_decay * w`. Without groups, parameters with "beta"
    or "gamma" in their names do not decay. A group is a dict of "params" and any of "lr", "weight_decay" and
    "grad_centralization", which acts only where `shape[1]` is a multiple of 16. A last dict `{"order_params": [...]}`
    sets the order of `parameters`.

    State and arithmetic are float32, even for weights in a half float. The state has `global_step`, and `learning_rate`
    unless that is a schedule. A subclass updates in `construct`, with `decay_weight`, `gradients_centralization`,
    `scale_grad` and `get_lr`, and advances `global_step` there.
    """

    def __init__(
        self, learning_rate: Rate, parameters: Trainables, weight_decay: Decay = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__()
        parameters = listed(parameters)
        self.is_group = any(isinstance(item, dict) for item in parameters)
        default = groups.Treatment(groups.as_rate(learning_rate, "learning_rate"), groups.as_decay(weight_decay))
        treatments = (groups.of_groups if self.is_group else groups.of_weights)(parameters, default)
        self.loss_scale = check.finite_positive("loss_scale", loss_scale)
        self.global_step = variable("global_step", [0], dtypes.int32)
        self.global_step_increase_tensor = Tensor([1], dtypes.int32)
        self.map_, self.hyper_map = Map(), HyperMap()

        rates = tuple(treatment.rate for treatment in treatments.values())
        self.is_group_lr = any(rate is not default.rate for rate in rates)
        self.dynamic_lr = any(isinstance(rate, Cell) for rate in rates)
        if self.is_group_lr:
            for at, rate in enumerate(dict.fromkeys(rates)):
                setattr(self, f"_mc_rate{at}", rate)
        self.learning_rate: Any = rates if self.is_group_lr else default.rate
        self.parameters = self._parameters = ParameterTuple(treatments)
        align(self.parameters)

        decays = tuple(treatment.decay for treatment in treatments.values())
        self.weight_decay: Any = decays if self.is_group else default.decay
        self.decay_flags = tuple(self.is_group or treatment is default for treatment in treatments.values())
        self.optim_filter = (True,) * len(self.parameters)  # which of them this rank updates, for libraries' subclasses
        self.use_parallel = False
        self.grad_centralization_flags = tuple(treatment.is_centralized for treatment in treatments.values())

    @property
    def target(self) -> str:
        """The device on which it runs. Libraries' subclasses add a setter to this property."""
        return context.settings.device_target

    def get_lr(self) -> Any:
        """The rate of the coming step; if groups have their own, a tuple with that of each parameter."""
        return self.__current(self.learning_rate)

    def get_weight_decay(self) -> Any:
        """The decay of the coming step; with groups, a tuple with that of each parameter."""
        return self.__current(self.weight_decay)

    def get_lr_parameter(self, param: Parameter | list[Parameter] | tuple[Parameter, ...]) -> Any:
        """The parameter or the schedule that holds the rate of `param`, or a list of them for a list."""
        if isinstance(param, list | tuple):
            return [self.get_lr_parameter(one) for one in param]
        rates = dict(zip(self.parameters, self._mc_for_each(self.learning_rate), strict=True))
        if param not in rates:
            raise ArgumentError(f"{param!r} is not among the parameters of this optimizer.")
        return rates[param]

    def decay_weight(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients plus the decay times their weights.

        The decay is multiplied by `loss_scale`, which `scale_grad` then takes out of it and the gradient alike.
        """
        values = gradient_values(gradients, self.parameters)
        decays = (decay and scaled(decay, self.loss_scale) for decay in self._mc_decays())
        return tuple(map(Tensor._of, map(_with_decay, values, map(read, self.parameters), decays)))

    def gradients_centralization(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Takes each row's mean off the gradients of the groups that ask for it, where axis 1 is a multiple of 16."""
        pairs = zip(gradients, self.grad_centralization_flags, strict=True)
        return tuple(Tensor._of(_centralized(read(x))) if is_wanted else x for x, is_wanted in pairs)

    def scale_grad(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """The gradients over `loss_scale`, in at least float32."""
        return tuple(Tensor._of(scaled(read(gradient), 1 / self.loss_scale)) for gradient in gradients)

    def flatten_gradients(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """Weights are never joined into one buffer here, so neither are gradients."""
        return gradients

    def assignadd(self, variable: Tensor, value: Tensor | int) -> Tensor:
        """Adds `value` to `variable` in place, as a subclass does to `global_step`."""
        write(variable, variable._value + Tensor(value, variable.dtype)._value)
        return variable

    def _grad_sparse_indices_deduplicate(self, gradients: Sequence[Tensor]) -> Sequence[Tensor]:
        """Libraries' subclasses call this of MindSpore's. Sparse gradients have become dense by now."""
        return gradients

    def _is_dynamic_lr_or_weight_decay(self) -> bool:
        """Libraries' subclasses ask this of MindSpore's, to know whether to count steps."""
        return self.dynamic_lr or any(isinstance(x, Cell) for x in self._mc_for_each(self.weight_decay))

    def _mc_forward(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        for cell in self._cells.values():
            if isinstance(cell, RateList):  # eager code must learn of its end before the first write
                cell.check_step(self.global_step)
        args, rates = densified(args), [x for x in self._mc_for_each(self.learning_rate) if isinstance(x, Tensor)]
        return compared(partial(super()._mc_forward, args, kwargs), self.parameters, args[:1], rates)

    def __current(self, setting: Any) -> Any:
        now = cache(lambda x: Tensor._of(scalar("A schedule's result", x(self.global_step))))
        found = tuple(now(x) if isinstance(x, Cell) else x for x in (setting if type(setting) is tuple else (setting,)))
        return found if type(setting) is tuple else found[0]

    def _mc_for_each(self, setting: Any) -> tuple[Any, ...]:
        return setting if isinstance(setting, tuple) else (setting,) * len(self.parameters)

    def _mc_decays(self) -> list[Value | None]:
        pairs = zip(self._mc_for_each(self.get_weight_decay()), self.decay_flags, strict=True)
        return [scalar("weight_decay", x) if wanted and (isinstance(x, Tensor) or x) else None for x, wanted in pairs]


class Stepper(Optimizer):
    """An optimizer that moves each weight by the rate times a direction. Frozen weights stay where they are."""

    _mc_decays_gradients = True  # or else the directions

    def __init__(self, *options: Any) -> None:
        super().__init__(*options)
        self._mc_sharding = Sharding()
        self._mc_starts: dict[str, float] = {}  # of each kind of state

    def construct(self, gradients: Sequence[Tensor]) -> None:
        """Takes one step, with a gradient for each of `parameters`."""
        rates = self._mc_for_each(self.get_lr())
        dense = list(map(Tensor._of, gradient_values(gradients, self.parameters)))
        compare_step(self.parameters, dense, rates, _numbers(self))
        gradients = self.decay_weight(gradients) if self._mc_decays_gradients else dense
        gradients = self.scale_grad(self.gradients_centralization(gradients))
        factor = self._mc_begin_step()
        step_size = cache(lambda rate: scaled(scalar("The learning rate", rate), factor))
        rows = zip(self.parameters, gradients, rates, self._mc_decays(), strict=True)
        with self._mc_sharding.update() as update:
            for at, (weight, gradient, rate, decay) in enumerate(rows):
                if weight.requires_grad:
                    old = update.own(weight, read(weight))
                    direction = self._mc_direction(at, update.own(weight, gradient._value))
                    if not self._mc_decays_gradients:
                        direction = _with_decay(direction, old, decay)
                    update.write(weight, old - self._mc_move(at, direction, ops.cast(step_size(rate), old.dtype)))
        self.assignadd(self.global_step, 1)

    def _mc_begin_step(self) -> Value | float:
        """Advances the state that all weights share, and gives a factor for the learning rate."""
        return 1

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        """Advances the state of the weight `at`."""
        raise NotImplementedError

    def _mc_move(self, at: int, direction: Value, rate: Value) -> Value:
        """What is taken off the weight `at`."""
        return rate * direction

    def _mc_state(self, prefix: str, initial: float = 0) -> ParameterTuple:
        self._mc_starts[prefix] = initial
        return ParameterTuple(self._mc_sharding.state(prefix, weight, initial) for weight in self.parameters)


def _numbers(optimizer: Optimizer) -> Iterator[object]:
    """Its counts and its settings. Whatever else a subclass keeps may differ from rank to rank."""
    yield type(optimizer).__name__
    for x in vars(optimizer).values():
        if (isinstance(x, Parameter) and x._is_volatile) or type(x) is float or x is optimizer.weight_decay:
            yield x


def _with_decay(gradient: Value, weight: Value, decay: Value | None) -> Value:
    return gradient if decay is None else gradient + ops.cast(decay, weight.dtype) * weight


def _centralized(gradient: Value) -> Value:
    if gradient.rank < 2 or gradient.shape[1] % _CENTRALIZED_WIDTH != 0:
        return gradient
    return gradient - ops.mean(gradient, range(1, gradient.rank), keepdims=True)
