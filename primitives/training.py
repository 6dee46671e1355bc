"""Assignment and optimizers. What they write lasts into the next call."""

from typing import Annotated

from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import optimizers
from mindcc.ir.operator import check_dtype
from mindcc.ir.value import Value
from mindcc.primitives.arguments import Only, Operand
from mindcc.primitives.data import Storage
from mindcc.primitives.promotion import in_type
from mindcc.primitives.table import overwrite, translates


@translates("Assign")
def assign(variable: Storage, value: Operand) -> Storage:
    return overwrite(variable, in_type(value, variable.read().dtype))


@translates("AssignAdd")
def assign_add(variable: Storage, value: Operand) -> Storage:
    return overwrite(variable, variable.read() + in_type(value, variable.read().dtype))


@translates("AssignSub")
def assign_subtract(variable: Storage, value: Operand) -> Storage:
    return overwrite(variable, variable.read() - in_type(value, variable.read().dtype))


@translates("InplaceCopy")
def copy(x: Value, source: Value, non_blocking: bool = False) -> Value:
    return ops.broadcast(source, x.shape)


@translates("Dropout")
def dropout(x: Value, keep_prob: Annotated[float, Only(1.0)], seed0: int = 0, seed1: int = 0) -> tuple[Value, None]:
    """A model that is exported outside training mode has none. The mask cannot be used."""
    return x, None


def _working(weight: Storage, *others: Storage | Value) -> list[Value]:
    """The weight and the other operands of its update, in the weight's working type. One element becomes a scalar."""
    dtype = dtypes.working(check_dtype("An optimizer", dtypes.FLOATS, weight.read()))
    values = [ops.cast(x.read() if isinstance(x, Storage) else x, dtype) for x in (weight, *others)]
    return [ops.reshape(x, ()) if x.size == 1 else x for x in values]


@translates("ApplyGradientDescent")
def descent(weight: Storage, learning_rate: Value, gradient: Value) -> Storage:
    old, learning_rate, gradient = _working(weight, learning_rate, gradient)
    return overwrite(weight, old - learning_rate * gradient)


@translates("ApplyMomentum")
def apply_momentum(
    weight: Storage,
    velocity: Storage,
    learning_rate: Value,
    gradient: Value,
    momentum: Value,
    *,
    use_nesterov: bool = False,
    gradient_scale: Annotated[float, Only(1.0)] = 1.0,
) -> Storage:
    """`use_nesterov` has its documented meaning, although MindSpore's CPU kernel ignores it."""
    old, speed, learning_rate, gradient, momentum = _working(weight, velocity, learning_rate, gradient, momentum)
    speed, direction = optimizers.accelerated(speed, gradient, momentum, use_nesterov)
    overwrite(velocity, speed)
    return overwrite(weight, old - learning_rate * direction)


@translates("SGD")
def sgd(
    weight: Storage,
    gradient: Value,
    learning_rate: Value,
    velocity: Storage,
    momentum: Value,
    stat: Storage,
    *,
    dampening: float = 0.0,
    weight_decay: float = 0.0,
    nesterov: bool = False,
) -> Storage:
    """While `stat` is positive, the velocity starts afresh at the gradient."""
    old, gradient, rate, speed, momentum, fresh = _working(weight, gradient, learning_rate, velocity, momentum, stat)
    gradient = gradient + old * weight_decay if weight_decay else gradient
    moving, earlier = momentum > 0, ops.where(fresh > 0, 0, speed)
    faster, _, direction = optimizers.dampened(earlier, fresh, gradient, momentum, dampening, nesterov)
    overwrite(velocity, ops.where(moving, faster, speed))
    overwrite(stat, ops.where(moving & (fresh > 0), 0, fresh))
    return overwrite(weight, old - rate * ops.where(moving, direction, gradient))


def _adam_direction(
    weight: Storage, m: Storage, v: Storage, beta1: Value, beta2: Value, epsilon: Value, gradient: Value, nesterov: bool
) -> Value:
    """Advances both moments, and gives the step for a learning rate of 1."""
    _, mean, square, beta1, beta2, epsilon, gradient = _working(weight, m, v, beta1, beta2, epsilon, gradient)
    mean, square = optimizers.moments(mean, square, gradient, beta1, beta2)
    overwrite(m, mean)
    overwrite(v, square)
    return optimizers.normalised(optimizers.average(mean, gradient, beta1) if nesterov else mean, square, epsilon)


@translates("Adam")
def adam(
    weight: Storage,
    m: Storage,
    v: Storage,
    beta1_power: Value,
    beta2_power: Value,
    learning_rate: Value,
    beta1: Value,
    beta2: Value,
    epsilon: Value,
    gradient: Value,
    *,
    use_nesterov: bool = False,
) -> tuple[Storage, Storage, Storage]:
    old, beta1_power, beta2_power, rate = _working(weight, beta1_power, beta2_power, learning_rate)
    direction = _adam_direction(weight, m, v, beta1, beta2, epsilon, gradient, use_nesterov)
    return overwrite(weight, old - rate * optimizers.adam_correction(beta1_power, beta2_power) * direction), m, v


@translates("AdamWeightDecay")
def adam_weight_decay(
    weight: Storage,
    m: Storage,
    v: Storage,
    learning_rate: Value,
    beta1: Value,
    beta2: Value,
    epsilon: Value,
    decay: Value,
    gradient: Value,
    use_locking: bool = False,
) -> tuple[Storage, Storage, Storage]:
    """It has no bias correction."""
    old, learning_rate, decay = _working(weight, learning_rate, decay)
    direction = _adam_direction(weight, m, v, beta1, beta2, epsilon, gradient, False)
    return overwrite(weight, old - learning_rate * (direction + decay * old)), m, v
