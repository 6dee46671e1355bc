"""Primitives that write their first inputs, or bear on how a program runs. No update needs a lock."""

from mindcc._tensor import functions as F
from mindcc._tracing.custom_gradients import stop_gradient
from mindcc.ops.calling import partial
from mindcc.ops.primitive import Primitive, Several, Single
from mindcc.primitives import indexing, training


class Assign(Single, calls=F.assign):
    """Takes `variable, value`, and writes the value."""


class AssignAdd(Single, calls=F.assign_add):
    """Takes `variable, value`, and adds the value in place."""


class AssignSub(Single, calls=F.assign_sub):
    """Takes `variable, value`, and subtracts the value in place."""


class ScatterUpdate(Single, runs=indexing.replacing.by_rows):
    """`scatter_update` of `x, indices, updates`."""

    use_locking: bool = True


class _Scatter(Single):
    use_locking: bool = False


class ScatterAdd(_Scatter, runs=indexing.adding.by_rows):
    """`scatter_add` of `x, indices, updates`."""


class ScatterSub(_Scatter, runs=indexing.subtracting.by_rows):
    """Takes `x, indices, updates`, and subtracts from those rows in place."""


class ScatterMul(_Scatter, runs=indexing.multiplying.by_rows):
    """`scatter_mul` of `x, indices, updates`."""


class ScatterMax(_Scatter, runs=indexing.maximising.by_rows):
    """`scatter_max` of `x, indices, updates`."""


class ScatterMin(_Scatter, runs=indexing.minimising.by_rows):
    """`scatter_min` of `x, indices, updates`."""


class ScatterNdUpdate(Single, runs=indexing.replacing.by_coordinates):
    """`scatter_nd_update` of `x, indices, updates`."""

    use_locking: bool = True


class ScatterNdAdd(_Scatter, runs=indexing.adding.by_coordinates):
    """`scatter_nd_add` of `x, indices, updates`."""


class ScatterNdSub(_Scatter, runs=indexing.subtracting.by_coordinates):
    """`scatter_nd_sub` of `x, indices, updates`."""


class ApplyGradientDescent(Single, runs=training.descent):
    """One step on `weight, rate, gradient`."""


class ApplyMomentum(Single, runs=training.apply_momentum):
    """One step on `weight, velocity, rate, gradient, momentum`."""

    use_nesterov: bool = False
    use_locking: bool = False
    gradient_scale: float = 1.0


class SGD(Single, runs=training.sgd):
    """One step on `weight, gradient, rate, velocity, momentum, stat`. A positive `stat` resets the velocity."""

    dampening: float = 0.0
    weight_decay: float = 0.0
    nesterov: bool = False


class Adam(Several, runs=training.adam):
    """One step on `weight, m, v, beta1_power, beta2_power, rate, beta1, beta2, epsilon, gradient`."""

    use_locking: bool = False
    use_nesterov: bool = False


class AdamWeightDecay(Several, runs=training.adam_weight_decay):
    """One step on `weight, m, v, rate, beta1, beta2, epsilon, decay, gradient`, with no bias correction."""

    use_locking: bool = False


class StopGradient(Single, calls=stop_gradient):
    """The same elements, through which no gradient flows."""


class Depend(Primitive, calls=F.depend):
    """Takes `value, effect`, and returns the value. Effects come in the order of the program anyway."""


class Partial(Primitive, calls=partial):
    """Takes a function and its first arguments, and gives a function of the rest."""


class Print(Primitive, calls=F.print_):
    """Prints its arguments on one line, as Python's `print` would."""
