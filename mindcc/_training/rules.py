"""What the optimizers share: checks of their weights and gradients, and formulas applied to their state."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._training.updates import read, write
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError, DTypeError, SettingError, ShapeError
from mindcc.ir.formulas import optimizers as formulas
from mindcc.ir.value import Value

Trainables: TypeAlias = Iterable[Parameter] | Iterable[Mapping[str, Any]] | list[object]
"""Parameters, or groups of them. A type checker takes a list of groups with different keys for one of objects."""


def listed(given: Any) -> list[Any]:
    """An optimizer's parameters or groups, whose order matters."""
    if isinstance(given, Tensor | Cell | str | set | dict) or not isinstance(given, Iterable):
        raise ArgumentError(f"An optimizer takes a list, such as net.trainable_params(), not a {type(given).__name__}.")
    return list(given)


def checked_weights(given: Any, known: Sequence[Parameter] = ()) -> list[Parameter]:
    """Distinct float parameters, at least one, and none of them among the `known`."""
    weights, seen = listed(given), set(known)
    if not weights:
        raise SettingError("An optimizer got an empty list of parameters. Are all of the network's frozen?")
    for weight in weights:
        if not isinstance(weight, Parameter):
            raise ArgumentError(f"An optimizer updates Parameters, not a {type(weight).__name__}.")
        if weight._typed.dtype not in dtypes.FLOATS:
            raise DTypeError(f"The parameter {weight.name!r} is {weight.dtype}, and cannot be trained. Leave it out.")
        if weight in seen:
            raise SettingError(f"The parameter {weight.name!r} was given to the optimizer twice. Leave one out.")
        seen.add(weight)
    return weights


def gradient_values(gradients: Any, weights: Sequence[Parameter]) -> list[Value]:
    """Each in the type in which its weight is updated."""
    if not isinstance(gradients, tuple | list) or not all(isinstance(gradient, Tensor) for gradient in gradients):
        raise ArgumentError("An optimizer takes a tuple of tensors: one gradient for each of its parameters.")
    if len(gradients) != len(weights):
        advice = "Differentiate by optimizer.parameters."
        raise ShapeError(f"The optimizer has {len(weights)} parameters, but got {len(gradients)} gradients. {advice}")
    for gradient, weight in zip(gradients, weights, strict=True):
        if gradient.shape != weight.shape:
            raise ShapeError(
                f"The parameter {weight.name!r} has the shape {weight.shape}, but its gradient has {gradient.shape}. "
                "Gradients must come in the order of optimizer.parameters."
            )
    return [ops.cast(x._value, dtypes.working(w._typed.dtype)) for x, w in zip(gradients, weights, strict=True)]


def advance(formula: Callable[..., tuple[Value, ...]], state: Sequence[Parameter], *rest: object) -> tuple[Value, ...]:
    """The results of one of the optimizers' formulas, of which the first are written back to its `state`."""
    found = formula(*map(read, state), *rest)
    for parameter, value in zip(state, found, strict=False):
        write(parameter, value)
    return found


def peak(state: Parameter, sample: Value, keep: float = 1) -> Value:
    return write(state, formulas.peak(read(state), sample, keep))


def average(state: Parameter, sample: Value, keep: float) -> Value:
    return write(state, formulas.average(read(state), sample, keep))


def spread(squares: Parameter, means: Parameter | None, sample: Value, keep: float) -> Value:
    """Advances the running mean square or, with `means`, the running variance."""
    if means is None:
        return average(squares, sample * sample, keep)
    return formulas.variance(*advance(formulas.moments, [means, squares], sample, keep, keep))


def check_nesterov(nesterov: bool, momentum: float, dampening: float) -> None:
    if nesterov and (dampening or not momentum):
        raise SettingError("nesterov=True needs a momentum above 0, and no dampening.")
