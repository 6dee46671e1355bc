"""`grad` and its relatives. They work the same eagerly and under `jit`, and can be nested."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import MethodType
from typing import Any

from mindcc._tensor import context, scope, settings, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import replay
from mindcc._tracing.jit import Jitted
from mindcc._tracing.specialisations import Specialisations
from mindcc._tracing.tape import Passage, Tape, as_gradient, values_of, with_derivatives
from mindcc.ir import autodiff, dtypes
from mindcc.ir.errors import ArgumentError, DTypeError
from mindcc.ir.value import Value

Positions = int | tuple[int, ...] | None
Weights = Parameter | Sequence[Parameter] | None


@dataclass(frozen=True, eq=False)
class _Gradient:
    """The function that `grad` returns. It is no closure, so that a copy of a cell differentiates the copy."""

    fn: Callable[..., Any]
    positions: Positions
    weights: Weights
    has_aux: bool = False
    return_ids: bool = False
    sens_param: bool = False
    with_value: bool = False
    by_all_tensors: bool = False
    specialisations: Specialisations = field(default_factory=Specialisations)

    def __post_init__(self) -> None:
        check_function(self.fn, has_aux=self.has_aux, return_ids=self.return_ids, sens_param=self.sens_param)
        check_positions(self.positions)
        if self.positions is None and self.weights is None and not self.by_all_tensors:
            raise blamed(ArgumentError("There is nothing to differentiate by. Give `grad_position` or `weights`."))

    @property
    def __func__(self) -> object:
        """The user's function, whose free variables `jit` keeps an eye on."""
        inner = self.fn._function if isinstance(self.fn, Jitted) else self.fn
        return getattr(inner, "__func__", inner) if isinstance(inner, _Gradient | MethodType) else inner

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if context.settings.grad_for_scalar:
            args = tuple(Tensor(x, dtypes.float32) if type(x) in (int, float) else x for x in args)
        inputs = args[:-1] if self.sens_param and "sens" not in kwargs else args
        replay.rewind(self.fn, (inputs, {name: x for name, x in kwargs.items() if name != "sens"}))
        if (isinstance(self.fn, Jitted) or context.is_graph_mode()) and context.may_compile() and not scope.current():
            return self.specialisations.call(self, args, kwargs)
        tape = Tape(_listed(self.weights), may_record=True)
        return tape.run(lambda: self._differentiate(tape, list(args), kwargs))

    def _differentiate(self, tape: Tape, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if self.sens_param and not (args or "sens" in kwargs):
            raise blamed(ArgumentError("With sens_param, the last argument must be the gradient of the output."))
        sens = (kwargs.pop("sens") if "sens" in kwargs else args.pop()) if self.sens_param else None
        if self.by_all_tensors:
            positions = [at for at, arg in enumerate(args) if tensors_in(arg)]
        else:
            positions = chosen_positions(self.positions, args, must_be_float=self.weights is None)
        for at in positions:
            args[at] = trees.map_leaves(tape.watched, args[at])
        result = tape.call(self.fn, args, kwargs)
        main, aux = split_aux(result) if self.has_aux else (result, ())
        by = [args[at] for at in positions], self.weights
        by_inputs, by_weights = tape.gradients(*_seeds(values_of(main), sens), by)
        gradients = self._arranged(positions, by_inputs, by_weights)
        if self.with_value:
            return result, gradients
        return (gradients, aux) if self.has_aux else gradients

    def _arranged(self, positions: Sequence[int], by_inputs: Any, by_weights: Any) -> Any:
        if self.return_ids:
            by_inputs = list(zip(positions, by_inputs, strict=True))
            names = [weight.name for weight in _listed(self.weights)]
            named = tuple(zip(names, trees.leaves(by_weights), strict=False))
            by_weights = named[0] if isinstance(self.weights, Parameter) else named
        by_inputs = by_inputs[0] if len(positions) == 1 and not self.by_all_tensors else tuple(by_inputs)
        if self.weights is None:
            return by_inputs
        return (by_inputs, by_weights) if self.positions is not None or self.by_all_tensors else by_weights


def grad(
    fn: Callable[..., Any],
    grad_position: Positions = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """A function that gives the gradient of the sum of `fn`'s outputs: by arguments, by `weights`, or a pair of both.

    With `has_aux`, only the first output counts, and the others come back too. `return_ids` pairs each gradient with
    its position or name. With `sens_param`, a further argument gives the gradient of the output.
    """
    return _Gradient(fn, grad_position, _checked(weights), has_aux, return_ids, sens_param)


def value_and_grad(
    fn: Callable[..., Any],
    grad_position: Positions = 0,
    weights: Weights = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """`grad`, for a function that returns all outputs of `fn` and the gradient."""
    return _Gradient(fn, grad_position, _checked(weights), has_aux, return_ids, sens_param, with_value=True)


def get_grad(gradients: Any, identifier: int | Parameter) -> Any:
    """Picks the gradient of a position or a parameter from the result of `grad(..., return_ids=True)`."""
    if not isinstance(identifier, int | Parameter) or isinstance(identifier, bool):
        raise blamed(ArgumentError(f"get_grad takes a position or a Parameter, not {identifier!r}."))
    wanted = identifier.name if isinstance(identifier, Parameter) else identifier
    pending = [gradients]
    while pending:
        if isinstance(entry := pending.pop(0), tuple | list):
            if len(entry) == 2 and type(entry[0]) is type(wanted) and entry[0] == wanted:
                return entry[1]
            pending += entry
    raise blamed(ArgumentError(f"There is no gradient for {wanted!r}. Ask for it, with return_ids=True."))


class GradOperation:
    """The older spelling of `grad`: by the first argument, or all with `get_all`, or weights with `get_by_list`."""

    def __init__(self, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False) -> None:
        self.get_all, self.get_by_list = settings.flag("get_all", get_all), settings.flag("get_by_list", get_by_list)
        self.sens_param = settings.flag("sens_param", sens_param)

    def __call__(self, fn: Callable[..., Any], weights: Weights = None) -> Callable[..., Any]:
        """The function that gives the gradients. With `get_by_list`, `weights` are by default all trainable ones."""
        if self.get_by_list and weights is None:
            weights = getattr(fn, "trainable_params", tuple)()
        position = None if self.get_all or self.get_by_list else 0
        weights = _checked(weights) if self.get_by_list else None
        return _Gradient(fn, position, weights, sens_param=self.sens_param, by_all_tensors=self.get_all)


def vjp(fn: Callable[..., Any], *inputs: Any, weights: Weights = None, has_aux: bool = False) -> tuple[Any, ...]:
    """The outputs of `fn`, a function from their gradients to those of `inputs` (and `weights`), and any aux."""
    check_function(fn, has_aux=has_aux)
    weights = _checked(weights)
    tape = Tape(_listed(weights))
    watched, outputs = (), None

    def forward() -> Any:
        nonlocal watched, outputs
        watched = trees.map_leaves(tape.watched, inputs)
        result = tape.call(fn, watched, {})
        main, aux = split_aux(result) if has_aux else (result, ())
        outputs = values_of(main)
        return main, aux

    def pull_back(*cotangents: Any) -> Any:
        passage, by = Passage(), watched if weights is None else (watched, weights)
        passage.wants_compilation = tape.wants_compilation
        return passage.run(lambda: tape.gradients(*_seeds(outputs, cotangents), by))

    main, aux = tape.run(forward)
    return (main, pull_back, unpacked(aux)) if has_aux else (main, pull_back)


def jvp(fn: Callable[..., Any], inputs: Any, v: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The outputs of `fn`, their derivatives along the direction `v` of `inputs`, and any aux."""
    check_function(fn, has_aux=has_aux)
    tape = Tape()

    def forward() -> Any:
        args = trees.map_leaves(tape.watched, inputs if isinstance(inputs, tuple | list) else (inputs,))
        wrt, tangents = _seeds(values_of(args), v, "`v`", "inputs")
        result = tape.call(fn, args, {})
        main, aux = split_aux(result) if has_aux else (result, ())
        slopes = pushed_forward(main, wrt, tangents)
        return (main, slopes, unpacked(aux)) if has_aux else (main, slopes)

    found: tuple[Any, ...] = tape.run(forward)
    return found


def pushed_forward(result: Any, wrt: Sequence[Value], tangents: Sequence[Value | None]) -> Any:
    """The tree `result`, with the derivative of each tensor in its place."""
    outputs = [tensor._value for tensor in tensors_in(result)]
    slopes = map(autodiff.or_zeros, autodiff.jvp(outputs, wrt, tangents), outputs)
    return with_derivatives(result, lambda _: next(slopes))


def tensors_in(tree: Any) -> list[Tensor]:
    return [leaf for leaf in trees.leaves(tree) if isinstance(leaf, Tensor)]


def split_aux(result: Any) -> tuple[Any, tuple[Any, ...]]:
    if not isinstance(result, tuple | list) or len(result) < 2:
        raise blamed(ArgumentError("With has_aux, the function must return a tuple of two or more outputs."))
    return result[0], tuple(result[1:])


def unpacked(entries: Sequence[Any]) -> Any:
    return entries[0] if len(entries) == 1 else tuple(entries)


def check_function(fn: object, **flags: object) -> None:
    if not callable(fn):
        raise blamed(ArgumentError(f"Expected a function or a cell, not a {type(fn).__name__}."))
    for name, flag in flags.items():
        settings.flag(name, flag)


def check_positions(positions: object) -> None:
    listed = positions if isinstance(positions, tuple) else (positions,)
    is_valid = listed and all(type(at) is int and at >= 0 for at in listed) and len(set(listed)) == len(listed)
    if positions is not None and not is_valid:
        raise blamed(ArgumentError(f"grad_position must be a position from 0 on, or a tuple of such: {positions!r}."))


def chosen_positions(positions: Positions, args: Sequence[Any], must_be_float: bool = True) -> list[int]:
    listed = [] if positions is None else [positions] if isinstance(positions, int) else list(positions)
    for at in listed:
        if at >= len(args):
            raise blamed(ArgumentError(f"grad_position is {at}, but the call has {len(args)} positional arguments."))
        if not tensors_in(args[at]):
            raise blamed(ArgumentError(f"Argument {at} is a {type(args[at]).__name__}. Only a Tensor has a gradient."))
    found = {tensor._value.dtype for at in listed for tensor in tensors_in(args[at])}
    if must_be_float and found.isdisjoint(dtypes.FLOATS):
        raise blamed(DTypeError(f"A tensor of {found.pop()} has no gradient. Cast it to a float type."))
    return listed


def _seeds(
    values: Any, given: Any, subject: str = "`sens`", of: str = "outputs"
) -> tuple[list[Value], list[Value | None]]:
    """The values in a tree, and what the user has `given` for each. By default that is ones."""
    leaves, structure = trees.flatten(values)
    if given is None and (kind := next(filter(None, trees.bundles(structure)), None)):
        raise blamed(DTypeError(f"A {kind.__name__} has no gradient. Return a real, dense tensor, or use vjp."))
    entries = [1] * len(leaves) if given is None else trees.leaves(given)
    if len(entries) != len(leaves):
        raise blamed(ArgumentError(f"{subject} has {len(entries)} entries for {len(leaves)} {of}. Give one for each."))
    pairs = [(leaf, entry) for leaf, entry in zip(leaves, entries, strict=True) if isinstance(leaf, Value)]
    return [leaf for leaf, _ in pairs], [None if x is None else as_gradient(x, leaf, subject) for leaf, x in pairs]


def _checked(weights: Any) -> Weights:
    if weights is None or isinstance(weights, Parameter):
        return weights
    if not isinstance(weights, list | tuple) or not all(isinstance(weight, Parameter) for weight in weights):
        raise blamed(ArgumentError("`weights` must be a Parameter or a list of them, as from trainable_params()."))
    return tuple(weights)


def _listed(weights: Weights) -> Sequence[Parameter]:
    return [weights] if isinstance(weights, Parameter) else weights or ()
