"""Ways to change a derivative: `bprop`, backward hooks, `stop_gradient` and recomputation.

Each leaves a marker in the graph, which holds a Python function that differentiation calls on tensors.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from mindcc._tensor import scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.exported_gradients import with_recorded_gradient
from mindcc._tensor.hooks import Hooks
from mindcc._tensor.operation import wrap
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.gradients import check_function, tensors_in, unpacked
from mindcc._tracing.tape import Passage, Tape, as_gradient, traceable, values_of
from mindcc.ir import autodiff, dtypes
from mindcc.ir.autodiff.rules import Cotangents
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.ops import markers
from mindcc.ir.ops.markers import Pullback
from mindcc.ir.value import Value

T = TypeVar("T")
Forward = Callable[..., Any]

_RECOMPUTE_OPTIONS = {
    "use_reentrant": (True, False),
    "early_stop": (True, False),
    "output_recompute": (False,),
    "context_fn": (None,),
}


def stop_gradient(value: T) -> T:
    """The same tensors, as constants to differentiation."""
    stopped = trees.map_leaves(
        lambda x: Tensor._of(markers.stop_gradient(x._value)) if isinstance(x, Tensor) else x, value
    )
    return cast(T, stopped)


class InsertGradientOf:
    """An identity whose gradient is `f(gradient)`."""

    def __init__(self, f: Callable[..., Any]) -> None:
        check_function(f)
        self.f = f

    def __call__(self, x: Any) -> Any:
        """Returns `x`, marked."""
        return _intercepted(x, lambda grad: traceable(self.f)(grad), is_hook=False)


class HookBackward:
    """An identity that shows `hook_fn` the tuple of its arguments' gradients. What that returns replaces them."""

    def __init__(self, hook_fn: Callable[..., Any], cell_id: str = "") -> None:
        check_function(hook_fn)
        self.hook_fn, self.cell_id = hook_fn, cell_id

    def __call__(self, *inputs: Any) -> Any:
        """Returns the inputs, marked: one by itself, or several as a tuple."""
        return unpacked(_intercepted(inputs, lambda grads: traceable(self.hook_fn)(grads)))


def recompute(block: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Calls `block`. Compiled differentiation then runs it again, rather than keep its intermediate results."""
    check_function(block)
    check_recompute_options({name: kwargs.pop(name) for name in list(kwargs) if name in _RECOMPUTE_OPTIONS})
    return cast(T, recomputing(traceable(block))(*args, **kwargs))


def check_recompute_options(options: dict[str, Any]) -> None:
    """Those that choose between ways of replaying Python do not matter, since it is the graph that is replayed."""
    for name, setting in options.items():
        if setting not in _RECOMPUTE_OPTIONS.get(name, ()):
            raise blamed(UnsupportedError(f"Recomputation has no option {name}={setting!r} in mindcc. Leave it out."))


def recomputing(forward: Forward) -> Forward:
    def call(*args: Any, **kwargs: Any) -> Any:
        if not scope.current() or _is_for_a_file():
            return forward(*args, **kwargs)
        region = Passage()
        result = region.run(lambda: forward(*args, **kwargs))
        outputs = values_of(tensors_in(result))
        return _with_tensors(result, _floats_from(autodiff.recomputed(outputs, region.since), outputs))

    return call


def with_bprop(forward: Forward, bprop: Callable[..., Any], weights: Sequence[Tensor]) -> Forward:
    """`bprop(*inputs, out, dout)` gives a gradient for each input; with `weights`, those and a dict of theirs."""

    def call(*args: Any, **kwargs: Any) -> Any:
        inputs = values_of(tensors_in((args, kwargs, weights)))
        result = forward(*args, **kwargs)

        def pullback(grads: Cotangents, inputs: Sequence[Value], outputs: Sequence[Value], _: object) -> Cotangents:
            given, named, own = _with_tensors((args, kwargs, weights), inputs)
            out = _with_tensors(result, outputs)
            returned = traceable(bprop)(*given, out, _as_gradients(result, grads, outputs), **named)
            by_weights: Any = {}
            if weights and isinstance(returned, tuple) and len(returned) == 2 and isinstance(returned[1], dict):
                returned, by_weights = returned
            shares = shares_of(returned, given, "bprop") + [None] * len(tensors_in(named))
            return shares + shares_of([by_weights.get(weight) for weight in weights], own, "bprop")

        return _marked(result, inputs, pullback, is_hook=False)

    return call


def with_backward_hooks(forward: Forward, cell: object, before: Hooks, after: Hooks) -> Forward:
    """`before` see the gradients of the outputs on their way in; `after` see those of the inputs on their way out."""

    def call(*args: Any, **kwargs: Any) -> Any:
        arrived: list[Any] = [()]

        def leave(grads: Any) -> Any:
            for hook in after:
                grads = _replaced(grads, traceable(hook)(cell, grads, arrived[0]))
            return grads

        def enter(grads: Cotangents, _: object, outputs: Sequence[Value], wanted: Sequence[bool]) -> Cotangents:
            given = _as_gradients(several, grads, outputs)
            for hook in before:
                given = _replaced(given, traceable(hook)(cell, given))
            arrived[0] = given
            if not any(wanted[len(outputs) :]):  # no gradient will reach the inputs
                leave((None,) * len(args))
            return shares_of(given, _with_tensors(several, outputs), "A backward hook") + [None] * len(inputs)

        marked = _intercepted(args, leave) if after else args
        inputs = _floats(marked)
        result = forward(*marked, **kwargs)
        several = result if isinstance(result, tuple) else (result,)
        return _marked(result, [*values_of(tensors_in(result)), *inputs], enter)

    return call


def _intercepted(tree: Any, change: Callable[[Any], Any], is_hook: bool = True) -> Any:
    """`tree`, whose gradients go through `change` as a tree of the same form."""

    def pullback(grads: Cotangents, inputs: Sequence[Value], *_: object) -> Cotangents:
        changed = change(_as_gradients(tree, grads, inputs))
        if changed is None:
            return grads
        like = _with_tensors(tree, inputs)
        return shares_of(changed, like if isinstance(like, tuple) else (like,), "A backward hook")

    return _marked(tree, values_of(tensors_in(tree)), pullback, is_hook)


def _marked(tree: Any, inputs: Sequence[Value], pullback: Pullback, is_hook: bool = True) -> Any:
    """An export runs no hook, since most are there for their effects in Python."""
    outputs = values_of(tensors_in(tree))
    mark = with_recorded_gradient if _is_for_a_file() and not is_hook else markers.with_gradient
    return _with_tensors(tree, _floats_from(mark(outputs, inputs, pullback), outputs))


def _is_for_a_file() -> bool:
    """Whether only those who load the exported model will differentiate this."""
    return markers.is_exporting.get() and not any(isinstance(active, Tape) for active in scope.enclosing())


def _floats_from(marked: Sequence[Value], plain: Sequence[Value]) -> list[Value]:
    """Whatever is not a float has no gradient, and stays as it is: it may well be a known size."""
    return [new if old.dtype in dtypes.FLOATS else old for old, new in zip(plain, marked, strict=True)]


def shares_of(returned: Any, inputs: Sequence[Any], subject: str) -> list[Value | None]:
    """The user's gradients for `inputs`, as one for each tensor among those."""
    entries = returned if isinstance(returned, tuple | list) else (returned,)
    if len(entries) != len(inputs):
        raise blamed(ArgumentError(f"{subject} gave {len(entries)} gradients, but must give {len(inputs)}."))
    shares: list[Value | None] = []
    for at, (entry, given) in enumerate(zip(entries, inputs, strict=True)):
        if entry is None or not _floats(given):
            shares += [None] * len(tensors_in(given))
        elif isinstance(given, Tensor):
            shares.append(as_gradient(entry, given._value, f"{subject}'s gradient {at}"))
        else:
            shares += shares_of(trees.leaves(entry), trees.leaves(given), subject)
    return shares


def _replaced(grads: tuple[Any, ...], returned: Any) -> tuple[Any, ...]:
    return grads if returned is None else tuple(returned) if isinstance(returned, tuple | list) else (returned,)


def _as_gradients(tree: Any, grads: Cotangents, values: Sequence[Value]) -> Any:
    filled = map(autodiff.or_zeros, grads, values)
    return trees.map_leaves(lambda leaf: Tensor._of(next(filled)) if isinstance(leaf, Tensor) else None, tree)


def _floats(tree: Any) -> list[Value]:
    return [value for value in values_of(tensors_in(tree)) if value.dtype in dtypes.FLOATS]


def _with_tensors(tree: Any, values: Sequence[Value]) -> Any:
    """`tree` with tensors of `values` in the places of its own."""
    remaining = iter(values)
    return wrap(trees.map_leaves(lambda leaf: next(remaining) if isinstance(leaf, Tensor) else leaf, tree))
