"""Gradient descent, with and without momentum."""

from mindcc._tensor import settings as check
from mindcc._tensor.control import insist
from mindcc._training import rules
from mindcc._training.rules import Trainables
from mindcc._training.updates import scalar, variable
from mindcc.ir import ops
from mindcc.ir.errors import Fault
from mindcc.ir.formulas import optimizers as formulas
from mindcc.ir.value import Value
from mindcc.nn.optim.base import Stepper
from mindcc.nn.optim.groups import Decay, Rate


class Momentum(Stepper):
    """`a = momentum * a + g`, and the weight moves by `a`; with Nesterov's rule, by `g + momentum * a`."""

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
    """`Momentum`, where each gradient but the first counts `1 - dampening`. A momentum of 0 is for good."""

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
