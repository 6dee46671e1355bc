"""The optimizers of `experimental.optim`. Their formulas are PyTorch's, and no name exempts a weight from decay."""

from collections.abc import Mapping
from typing import Any

from mindcc._tensor.tensor import Tensor
from mindcc._training import rules
from mindcc._training.rules import Trainables
from mindcc._training.updates import read, write
from mindcc.experimental.optim.base import Group, State, Stepper
from mindcc.ir import ops
from mindcc.ir.formulas import optimizers as formulas
from mindcc.ir.value import Value


class SGD(Stepper):
    """Moves by the gradient `g`; with momentum, by `a = momentum * a + (1 - dampening) * g`, which starts at `g`."""

    _mc_step_name = ""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        options = {"momentum": momentum, "dampening": dampening, "nesterov": nesterov}
        super().__init__(params, lr=lr, weight_decay=weight_decay, maximize=maximize, **options)

    def _mc_check(self, options: Mapping[str, Any]) -> None:
        super()._mc_check(options)
        rules.check_nesterov(options["nesterov"], options["momentum"], options["dampening"])

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"accum": 0, "stat": 1}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        if group["momentum"]:
            options = group["momentum"], group["dampening"], group["nesterov"]
            gradient = rules.advance(formulas.dampened, [state["accum"], state["stat"]], gradient, *options)[-1]
        return old - rate * gradient


class Adam(Stepper):
    """Moves by `m / (sqrt(v) + eps)`. Unlike in `nn.Adam`, `eps` is added after the bias correction."""

    _mc_step_name = "state_step"

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(
            params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad, maximize=maximize
        )

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"exp_avg": 0, "exp_avg_sq": 0} | ({"max_exp_avg_sq": 0} if group["amsgrad"] else {})

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        first, second = (formulas.unbiasing(beta, step) for beta in group["betas"])
        mean, square = _moments(gradient, state, group)
        if group["amsgrad"]:
            square = rules.peak(state["max_exp_avg_sq"], square)
        return old - formulas.normalised(rate / first * mean, square * (1 / second), group["eps"])


class AdamW(Adam):
    """`Adam`, whose decay shrinks the weights directly."""

    _mc_decays_gradients = False

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        return super()._mc_update(old * (1 - rate * group["weight_decay"]), gradient, rate, step, state, group)


class Adamax(Stepper):
    """`Adam` with a fading maximum of `abs(gradient) + eps` in place of the root of the mean square."""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, maximize=maximize)

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"exp_avg": 0, "exp_inf": 0}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        beta1, beta2 = group["betas"]
        mean = rules.average(state["exp_avg"], gradient, beta1)
        greatest = rules.peak(state["exp_inf"], ops.absolute(gradient) + group["eps"], beta2)
        return old - rate / formulas.unbiasing(beta1, step) * mean / greatest


class RAdam(Stepper):
    """`Adam`, which divides by the root only once enough steps have gone into it."""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"exp_avg": 0, "exp_avg_sq": 0}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        beta1, beta2 = group["betas"]
        mean, square = _moments(gradient, state, group)
        second, limit = formulas.unbiasing(beta2, step), 2 / (1 - beta2) - 1
        span = limit - 2 * step * (1 - second) / second  # of the plain average that is as steady as `square`
        trust = ops.sqrt((span - 4) * (span - 2) * limit / ((limit - 4) * (limit - 2) * span) * second)
        factor = ops.where(span > 5, formulas.normalised(trust, square, group["eps"]), 1)
        return old - rate / formulas.unbiasing(beta1, step) * mean * factor


class Adagrad(Stepper):
    """Divides by `eps` plus the root of the sum of all squared gradients. `lr_decay` lowers the rate with each step."""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1e-2,
        lr_decay: float = 0.0,
        weight_decay: float = 0.0,
        initial_accumulator_value: float = 0.0,
        eps: float = 1e-10,
        *,
        maximize: bool = False,
    ) -> None:
        options = {"lr_decay": lr_decay, "initial_accumulator_value": initial_accumulator_value}
        super().__init__(params, lr=lr, eps=eps, weight_decay=weight_decay, maximize=maximize, **options)

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"accum": group["initial_accumulator_value"]}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        total = write(state["accum"], read(state["accum"]) + gradient * gradient)
        rate = rate / (1 + (step - 1) * float(group["lr_decay"]))
        return old - formulas.normalised(rate * gradient, total, group["eps"])


class Adadelta(Stepper):
    """Scales the gradient by the ratio of two root mean squares: that of the moves, and that of the gradients."""

    _mc_step_name = ""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        *,
        maximize: bool = False,
    ) -> None:
        super().__init__(params, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay, maximize=maximize)

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"accum": 0, "accum_update": 0}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        sums = state["accum"], state["accum_update"]
        return old - rate * rules.advance(formulas.adadelta, sums, gradient, group["rho"], group["eps"])[-1]


class RMSprop(Stepper):
    """Divides by `sqrt(s) + eps`, where the mean square `s` starts at 0. With `centered`, `s` is the variance."""

    _mc_step_name = ""

    def __init__(
        self,
        params: Trainables,
        lr: float | Tensor = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        momentum: float = 0.0,
        centered: bool = False,
        maximize: bool = False,
    ) -> None:
        options = {"alpha": alpha, "momentum": momentum, "centered": centered}
        super().__init__(params, lr=lr, eps=eps, weight_decay=weight_decay, maximize=maximize, **options)

    def _mc_initial_state(self, group: Group) -> Mapping[str, float]:
        return {"mean_grad": 0, "mean_square": 0, "moment": 0}

    def _mc_update(self, old: Value, gradient: Value, rate: Value, step: Value, state: State, group: Group) -> Value:
        means = state["mean_grad"] if group["centered"] else None
        square = rules.spread(state["mean_square"], means, gradient, group["alpha"])
        direction = formulas.normalised(gradient, square, group["eps"])
        if group["momentum"]:
            direction = rules.advance(formulas.accelerated, [state["moment"]], direction, group["momentum"])[-1]
        return old - rate * direction


def _moments(gradient: Value, state: State, group: Group) -> tuple[Value, ...]:
    return rules.advance(formulas.moments, [state["exp_avg"], state["exp_avg_sq"]], gradient, *group["betas"])
