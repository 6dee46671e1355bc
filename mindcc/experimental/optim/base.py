"""The base of `experimental.optim`, whose options lie in `param_groups` and may change between steps."""

from collections import UserDict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, ClassVar, TypeAlias

from mindcc._parallel.aligning import align
from mindcc._parallel.comparing import compare_step, compared
from mindcc._parallel.sharding import Sharding
from mindcc._tensor import settings as check
from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tensor.tensor import Tensor
from mindcc._training.recorded import Updater
from mindcc._training.rules import Trainables, checked_weights, gradient_values, listed
from mindcc._training.updates import read, scalar, variable, write
from mindcc.ir import dtypes
from mindcc.ir.errors import ArgumentError, SettingError
from mindcc.ir.value import Value

State: TypeAlias = dict[str, Parameter]


class Group(UserDict[str, Any]):
    """Compiled steps follow it: a new "lr" goes into the parameter that holds the rate, and all else traces again."""

    def __init__(self, options: dict[str, Any], changed: Callable[[], None]) -> None:
        self.data, self._changed = options, changed

    def __setitem__(self, key: str, value: Any) -> None:
        if key == "lr":
            write(self.data[key], scalar(key, value if isinstance(value, Tensor) else check.finite(key, value)))
        else:
            self.data[key] = value
            self._changed()


class Optimizer(Updater):
    """The base of the optimizers whose options lie in `param_groups`, and may change between steps.

    `params` are parameters, or dicts with "params" and any of the options in `defaults`.

    A subclass updates them in `construct(gradients)`. The gradients of group `i` start at `group_start_id[i]`.
    """

    def __init__(self, params: Trainables, defaults: Mapping[str, Any]) -> None:
        super().__init__()
        self.defaults, self.parameters = dict(defaults), ParameterTuple()
        self.param_groups: list[Group] = []
        items = listed(params)
        for group in items if any(isinstance(item, dict) for item in items) else [{"params": items}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Adds parameters with options of their own. An existing `TrainOneStepCell` does not learn of them."""
        if not isinstance(param_group, dict) or "params" not in param_group:
            raise ArgumentError(f"A group must be a dict with the key 'params', not {param_group!r}.")
        given = param_group["params"]
        weights = checked_weights([given] if isinstance(given, Parameter) else given, self.parameters)
        options = {"params": None, **self.defaults, **param_group} | {"params": weights}
        self._mc_check(options)
        rate = options.get("lr")
        rate = check.finite("lr", float(rate) if isinstance(rate, Tensor) else rate)
        options["lr"] = variable(f"learning_rate_group_{len(self.param_groups)}", rate)
        align(weights)
        self.param_groups.append(Group(options, self._mc_follow_groups))
        self.parameters = ParameterTuple((*self.parameters, *weights))
        self._mc_follow_groups()

    @property
    def lrs(self) -> list[Parameter]:
        """For each group, the parameter that holds its learning rate."""
        return [group["lr"] for group in self.param_groups]

    @property
    def group_start_id(self) -> list[int]:
        """Where each group starts in `parameters`, and then the number of all."""
        return list(accumulate((len(group["params"]) for group in self.param_groups), initial=0))

    def _mc_forward(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return compared(partial(super()._mc_forward, args, kwargs), self.parameters, args[:1], self.lrs)

    def _mc_check(self, options: Mapping[str, Any]) -> None:
        """Refuses a group's bad options."""

    def _mc_follow_groups(self) -> None:
        self._mc_restamp()


class Stepper(Optimizer):
    """The frame of mindcc's own subclasses. Frozen weights stay where they are."""

    _mc_step_name: ClassVar[str] = "step_t"  # empty where updates do not depend on the step, and checkpoints lack it
    _mc_decays_gradients: ClassVar[bool] = True

    def __init__(self, params: Trainables, **defaults: Any) -> None:
        self.state: dict[Parameter, State] = {}
        self._mc_sharding = Sharding()
        super().__init__(params, defaults)
        self._mc_step = variable(self._mc_step_name or "step", 0, dtypes.int32)
        if not self._mc_step_name:
            del self._params["_mc_step"]

    def construct(self, gradients: Sequence[Tensor]) -> None:
        """Takes one step, with a gradient for each of `parameters`."""
        values = dict(zip(self.parameters, gradient_values(gradients, self.parameters), strict=True))
        options = (group[name] for group in self.param_groups for name in self.defaults)
        counts = [self._mc_step] if self._mc_step_name else []
        compare_step(self.parameters, gradients, self.lrs, [type(self).__name__, *counts, *options])
        write(self._mc_step, self._mc_step._value + 1)
        members = [(group, weight) for group in self.param_groups for weight in group["params"] if weight.requires_grad]
        with self._mc_sharding.update() as update:
            for group, weight in members:
                old, gradient = update.own(weight, read(weight)), update.own(weight, values[weight])
                gradient = -gradient if group.get("maximize") else gradient
                if self._mc_decays_gradients and group.get("weight_decay"):
                    gradient = gradient + old * group["weight_decay"]
                rate, step = scalar("lr", group["lr"], old.dtype), scalar("The step", self._mc_step, old.dtype)
                update.write(weight, self._mc_update(old, gradient, rate, step, self.state[weight], group))

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        """What each element of each weight's state starts from, by name."""
        raise NotImplementedError

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        """The new weight. It advances `state`; `step` counts from 1."""
        raise NotImplementedError

    def _mc_check(self, options: Mapping[str, Any]) -> None:
        for name in self.defaults.keys() - {"lr"}:
            _CHECKS.get(name, check.finite)(name, options[name])

    def _mc_follow_groups(self) -> None:
        for group in self.param_groups:
            self._mc_check(group)
            for weight in group["params"]:
                state = self.state.setdefault(weight, {})
                for name, initial in self._mc_initial_state(group).items():
                    if name not in state:
                        state[name] = self._mc_sharding.state(name, weight, initial)
        names = dict.fromkeys(name for state in self.state.values() for name in state)
        for name in names:
            setattr(self, name, ParameterTuple(state[name] for state in self.state.values() if name in state))
        super()._mc_follow_groups()


def _check_betas(name: str, given: Any) -> None:
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise SettingError(f"`{name}` must be two numbers, not {given!r}.")
    for beta in given:
        check.fraction(name, beta)


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    **dict.fromkeys(("amsgrad", "centered", "maximize", "nesterov"), check.flag),
    **dict.fromkeys(("alpha", "rho"), check.share),
    "betas": _check_betas,
}
