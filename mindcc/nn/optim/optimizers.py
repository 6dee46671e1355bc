"""The optimizers of `nn`, with MindSpore's formulas: plain descent, and those that scale each element's step."""

import numpy as np

from mindcc._tensor import settings as check
from mindcc._tensor.control import insist
from mindcc._training import rules
from mindcc._training.rules import Trainables
from mindcc._training.updates import read, scalar, variable, write
from mindcc.ir import ops
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.formulas import optimizers as formulas
from mindcc.ir.value import Value
from mindcc.nn.optim.base import Stepper
from mindcc.nn.optim.groups import Decay, Rate


class Momentum(Stepper):
    """`a = momentum * a + g`, and the weight moves by `a`; with Nesterov's rule, by `g + momentum * a`.

    Its state is `momentum` and `moments.*`. It obeys `use_nesterov`, which MindSpore ignores on a CPU.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate,
        momentum: float,
        weight_decay: Decay = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = variable("momentum", check.finite("momentum", momentum))
        self.use_nesterov = check.flag("use_nesterov", use_nesterov)
        self.moments = self._mc_state("moments")

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        momentum = scalar("momentum", self.momentum, gradient.dtype)
        return rules.advance(formulas.accelerated, [self.moments[at]], gradient, momentum, self.use_nesterov)[-1]


class SGD(Stepper):
    """`Momentum`, where each gradient but the first counts `1 - dampening`. A momentum of 0 is for good.

    Its state is `momentum`, `accum.*` and `stat.*`.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: Decay = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = variable("momentum", check.finite("momentum", momentum))
        self.dampening, self.nesterov = check.finite("dampening", dampening), check.flag("nesterov", nesterov)
        rules.check_nesterov(nesterov, momentum, dampening)
        self.__has_momentum = momentum > 0
        self.accum, self.stat = self._mc_state("accum"), self._mc_state("stat", 1)

    def _mc_begin_step(self) -> float:
        if not self.__has_momentum:
            problem = "This SGD was made without momentum, and cannot take any on. Make it with a momentum above 0."
            insist(ops.equal(scalar("momentum", self.momentum), 0), Fault("training", problem))
        return 1

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        if not self.__has_momentum:
            return gradient
        momentum = scalar("momentum", self.momentum, gradient.dtype)
        state = self.accum[at], self.stat[at]
        return rules.advance(formulas.dampened, state, gradient, momentum, self.dampening, self.nesterov)[-1]


class _TwoMoments(Stepper):
    def _mc_set_up(self, beta1: float, beta2: float, eps: float, first: str, second: str) -> None:
        # Rounded as their running powers are, or the bias corrections would be off by 1e-5.
        self.beta1 = float(np.float32(check.fraction("beta1", beta1)))
        self.beta2 = float(np.float32(check.fraction("beta2", beta2)))
        self.eps = check.finite_positive("eps", eps)
        self.moment1, self.moment2 = self._mc_state(first), self._mc_state(second)

    def _mc_moments(self, at: int, gradient: Value) -> tuple[Value, ...]:
        return rules.advance(formulas.moments, [self.moment1[at], self.moment2[at]], gradient, self.beta1, self.beta2)


class Adam(_TwoMoments):
    """Moves by `m / (sqrt(v) + eps)`, for the running means `m` of the gradient and `v` of its square.

    Unlike in PyTorch, the bias corrections scale the rate, and so leave `eps` out. Updates never need a lock.

    Its state is `beta1_power`, `beta2_power`, `moment1.*`, `moment2.*` and `vhat.*`.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: Decay = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        *,
        use_lazy: bool = False,
        use_offload: bool = False,
    ) -> None:
        if use_lazy or use_offload:
            raise UnsupportedError("Adam has neither use_lazy nor use_offload in mindcc. Leave them out.")
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.use_locking = check.flag("use_locking", use_locking)
        self.use_nesterov = check.flag("use_nesterov", use_nesterov)
        self.use_amsgrad = check.flag("use_amsgrad", use_amsgrad)
        self.beta1_power, self.beta2_power = variable("beta1_power", 1), variable("beta2_power", 1)
        self._mc_set_up(beta1, beta2, eps, "moment1", "moment2")
        if use_amsgrad:
            self.vhat = self._mc_state("vhat")

    def _mc_begin_step(self) -> Value:
        first = write(self.beta1_power, read(self.beta1_power) * self.beta1)
        second = write(self.beta2_power, read(self.beta2_power) * self.beta2)
        return formulas.adam_correction(first, second)

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        mean, square = self._mc_moments(at, gradient)
        mean = formulas.average(mean, gradient, self.beta1) if self.use_nesterov else mean
        square = rules.peak(self.vhat[at], square) if self.use_amsgrad else square
        return formulas.normalised(mean, square, self.eps)


class AdamWeightDecay(_TwoMoments):
    """Moves by `m / (sqrt(v) + eps) + weight_decay * w`. Unlike PyTorch's AdamW, it has no bias correction.

    Its state is `adam_m.*` and `adam_v.*`.
    """

    _mc_decays_gradients = False

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._mc_set_up(beta1, beta2, eps, "adam_m", "adam_v")
        self.moments1, self.moments2 = self.moment1, self.moment2

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        mean, square = self._mc_moments(at, gradient)
        return formulas.normalised(mean, square, self.eps)


class Lamb(_TwoMoments):
    """Adam's direction with decoupled decay, stretched to the length of the weight unless either is zero.

    Its state is `lamb_m.*` and `lamb_v.*`.
    """

    _mc_decays_gradients = False

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._mc_set_up(beta1, beta2, eps, "lamb_m", "lamb_v")

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        mean, square = self._mc_moments(at, gradient)
        step = scalar("global_step", self.global_step, gradient.dtype) + 1
        first, second = (1 / formulas.unbiasing(beta, step) for beta in (self.beta1, self.beta2))
        return formulas.normalised(mean * first, square * second, self.eps)

    def _mc_move(self, at: int, direction: Value, rate: Value) -> Value:
        weight, square = read(self.parameters[at]), ops.sum(direction * direction)
        wanted, length = map(ops.sqrt, (ops.sum(weight * weight), self._mc_sharding.total(self.parameters[at], square)))
        return direction * (rate * ops.where((wanted > 0) & (length > 0), wanted / length, 1))


class AdaMax(_TwoMoments):
    """`Adam` with a fading maximum of the gradients in place of the root of their mean square.

    Its state is `beta1_power`, `moment1.*` and `moment2.*`.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        weight_decay: Decay = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.beta1_power = variable("beta1_power", [1])
        self._mc_set_up(beta1, beta2, eps, "moment1", "moment2")

    def _mc_begin_step(self) -> Value:
        return 1 / (1 - write(self.beta1_power, scalar("beta1_power", self.beta1_power) * self.beta1))

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        mean = rules.average(self.moment1[at], gradient, self.beta1)
        return mean / (rules.peak(self.moment2[at], ops.absolute(gradient), self.beta2) + self.eps)


class RMSProp(Stepper):
    """Divides by `sqrt(s + epsilon)`, where the mean square `s` starts at 1. The momentum gathers whole steps.

    Its state is `mean_square.*`, `mean_grad.*` and `moment.*`.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.decay, self.momentum = check.share("decay", decay), check.finite("momentum", momentum)
        self.epsilon, self.centered = check.finite_positive("epsilon", epsilon), check.flag("centered", centered)
        self.use_locking = check.flag("use_locking", use_locking)
        if centered:
            self.mg = self._mc_state("mean_grad")
        self.ms, self.moment = self._mc_state("mean_square", 1), self._mc_state("moment")

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        square = rules.spread(self.ms[at], self.mg[at] if self.centered else None, gradient, self.decay)
        return gradient / ops.sqrt(square + self.epsilon)

    def _mc_move(self, at: int, direction: Value, rate: Value) -> Value:
        return rules.advance(formulas.accelerated, [self.moment[at]], rate * direction, self.momentum)[-1]


class Adagrad(Stepper):
    """Divides by the root of the sum of all squared gradients, which starts at `accum`.

    Its state is `accum.*`.
    """

    def __init__(
        self,
        params: Trainables,
        accum: float = 0.1,
        learning_rate: Rate = 0.001,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.update_slots = check.flag("update_slots", update_slots)
        self.accum = self._mc_state("accum", check.finite("accum", accum))

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        total = read(self.accum[at])
        if self.update_slots:
            total = write(self.accum[at], total + gradient * gradient)
        return gradient / ops.sqrt(ops.where(total > 0, total, 1))


class Adadelta(Stepper):
    """Scales the gradient by the ratio of two root mean squares: that of the moves, and that of the gradients.

    Its state is `accum.*` and `accum_update.*`.
    """

    def __init__(
        self,
        params: Trainables,
        learning_rate: Rate = 1.0,
        rho: float = 0.9,
        epsilon: float = 1e-6,
        loss_scale: float = 1.0,
        weight_decay: Decay = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.rho, self.epsilon = check.share("rho", rho), check.finite_positive("epsilon", epsilon)
        self.accum, self.accum_update = self._mc_state("accum"), self._mc_state("accum_update")

    def _mc_direction(self, at: int, gradient: Value) -> Value:
        state = self.accum[at], self.accum_update[at]
        return rules.advance(formulas.adadelta, state, gradient, self.rho, self.epsilon)[-1]
