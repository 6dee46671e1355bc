"""The scopes of differentiation. Even eagerly they build a graph, which is computed at the end or when read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ContextDecorator
from functools import partial
from typing import Any

from mindcc._tensor import context, scope, trees
from mindcc._tensor.blame import blamed
from mindcc._tensor.hooks import Hooks
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.recording import derivatives, record
from mindcc._tensor.scope import Scope
from mindcc._tensor.sparse import as_rows
from mindcc._tensor.tensor import Tensor
from mindcc._tracing import capture
from mindcc._tracing.compiled import compute_compiled
from mindcc.ir import autodiff, dtypes, ops
from mindcc.ir.autodiff.accumulation import total
from mindcc.ir.errors import ArgumentError, Error, ShapeError, UnsupportedError
from mindcc.ir.ops.markers import stop_gradient, watch, with_gradient
from mindcc.ir.ops.movement import BYPASSED
from mindcc.ir.value import Value


class Passage(Scope):
    """A scope whose code runs exactly once, so that its writes simply take effect when it closes."""

    runs_once = True

    def run(self, body: Callable[[], Any]) -> Any:
        """What `body` returns, with a new tensor for each tensor or value in it."""
        if self.parent is None and not self.records:
            record.settle()
        with self:
            leaves, structure = trees.flatten(body())
            leaves = [leaf._value if isinstance(leaf, Tensor) else leaf for leaf in leaves]
        leaves += self.writes.values()
        if self.records and self.wants_compilation:
            record.ask_for_compilation()
        elif self.parent is None and self.wants_compilation and context.may_compile():
            pending = list(dict.fromkeys(x for x in leaves if isinstance(x, Value) and not x.is_constant))
            known = dict(zip(pending, compute_compiled(pending) if pending else (), strict=True))
            leaves = [known.get(x, x) if isinstance(x, Value) else x for x in leaves]
        for tensor, value in zip(self.writes, leaves[len(leaves) - len(self.writes) :], strict=True):
            tensor._write(value)
        return trees.unflatten(structure, (Tensor._of(x) if isinstance(x, Value) else x for x in leaves))


class Tape(Passage):
    """Inside it, `weights` and the results of `watched` are variables."""

    differentiates = True

    def __init__(self, weights: Iterable[Parameter] = (), may_record: bool = False) -> None:
        """With `may_record`, the outermost tape adds to the record. Its graph must not be needed after it closes."""
        self.records = may_record and record.is_on() and not any(x.differentiates for x in scope.enclosing())
        if self.records and not scope.current():
            record.begin()
        elif not scope.current():
            record.settle()
        super().__init__()
        self.wants_compilation = context.is_graph_mode()
        # A weight that is written on the way becomes a new variable, and gets the gradients of all.
        self.variables: dict[Tensor, list[Value]] = {
            w: [watch(w._operand() if self.records else w._value)] for w in weights if w.requires_grad
        }
        self.weights = frozenset(w for w in self.variables if isinstance(w, Parameter))
        self.originals: dict[Tensor, Tensor] = {}
        self.hooks: defaultdict[Value, list[Hooks]] = defaultdict(list)

    def read_outer(self, tensor: Tensor) -> Value:
        return self.variables[tensor][0] if tensor in self.weights else super().read_outer(tensor)

    def write(self, tensor: Tensor, value: Value) -> None:
        if tensor in self.weights:
            self.variables[tensor].append(value := watch(value))
        super().write(tensor, value)

    def watched(self, leaf: Any) -> Any:
        """A variable to stand for an argument, which thus differs from any other use of the same tensor."""
        if not isinstance(leaf, Tensor) or leaf in self.weights or leaf._value.dtype not in dtypes.FLOATS:
            return leaf
        twin = Tensor._of(watch(leaf._value))
        self.variables[twin], self.originals[twin] = [twin._value], leaf
        return twin

    def call(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        result = traceable(function)(*args, **kwargs)
        for twin, original in self.originals.items():
            if twin._value is not self.variables[twin][0]:
                original._write(twin._value)
        return result

    def attach(self, tensor: Tensor, hooks: Hooks, is_used: bool, outer: Sequence[Scope]) -> None:
        """A value that has been used already gets the hooks itself, since a marker would miss those uses."""
        value = tensor._value
        if is_used and (value in BYPASSED or outer[0] is not self):
            problem = "This hook would miss the earlier uses of its tensor"
            raise blamed(UnsupportedError(f"{problem}. Register it right where the tensor is made."))
        if outer[0] is self:
            tensor._stored = watch(value)  # or a later reshape could reach past it
            for tape in outer:
                if isinstance(tape, Tape):
                    tape.hooks[value if is_used else tensor._stored].append(hooks)
        else:  # the value is about to be built again, as part of a body
            (tensor._stored,) = with_gradient(
                [value], [value], lambda grads, *_: [grads[0] and _after_hooks([hooks], grads[0])]
            )

    def gradients(self, outputs: Sequence[Value], cotangents: Sequence[Value | None], by: Any) -> Any:
        """The tree `by`, with the gradient of each tensor in its place."""
        wrt = [value for values in self.variables.values() for value in values]
        hooks = {value: partial(_after_hooks, lists) for value, lists in self.hooks.items()}
        try:
            if self.records and not hooks and not any(weight._has_row_gradient for weight in self.weights):
                shares = dict(zip(wrt, derivatives.backward(outputs, cotangents, wrt, self.since), strict=True))
            else:
                shares = dict(zip(wrt, autodiff.backward(outputs, cotangents, wrt, hooks), strict=True))
        except Error as error:
            blamed(error)
            raise
        found: dict[Tensor, Value] = {}
        for tensor, values in self.variables.items():
            original = self.originals.get(tensor, tensor)
            scope.depend_on(original)
            if own := [share for value in values if (share := shares[value])]:
                hooks_of_it = [original._gradient_hooks] if original._gradient_hooks else []
                found[tensor] = _after_hooks(hooks_of_it, total(own))

        def gradient(tensor: Tensor) -> Any:
            whole = found.get(tensor) or autodiff.or_zeros(None, tensor._value)
            return as_rows(whole) if isinstance(tensor, Parameter) and tensor._has_row_gradient else whole

        return with_derivatives(by, gradient)


class _Detached(Passage):
    stops_gradients = True

    def __init__(self) -> None:
        self.records = record.is_on()
        super().__init__()

    def read_outer(self, tensor: Tensor) -> Value:
        return stop_gradient(super().read_outer(tensor))


class _no_grad(ContextDecorator):
    """No gradient flows through what is computed inside. It is a `with` block, or a decorator."""

    def __init__(self) -> None:
        self._open: list[_Detached | None] = []

    def __enter__(self) -> None:
        self._open.append(_Detached().__enter__() if scope.current() else None)

    def __exit__(self, *error: object) -> None:
        if detached := self._open.pop():
            detached.__exit__()
            for tensor, value in detached.writes.items():
                tensor._write(value)


def _after_hooks(lists: Iterable[Hooks], grad: Value) -> Value:
    for hook in (hook for hooks in lists for hook in hooks):
        if (replaced := traceable(hook)(Tensor._of(grad))) is not None:
            grad = as_gradient(replaced, grad, "What the hook returned")
    return grad


def as_gradient(given: Any, like: Value, subject: str) -> Value:
    """A tensor or a number from the user, as the cotangent of `like`. A single element is repeated."""
    if not isinstance(given, Tensor | int | float):
        raise blamed(ArgumentError(f"{subject} must be a tensor, not a {type(given).__name__}."))
    value = ops.cast(given._value, like.dtype) if isinstance(given, Tensor) else ops.scalar(given, like.dtype)
    if value.shape != like.shape and value.size != 1:
        raise blamed(ShapeError(f"{subject} has the shape {list(value.shape)}, but is the gradient of {like.type}."))
    return value if value.shape == like.shape else ops.broadcast(ops.reshape(value, ()), like.shape)


def with_derivatives(tree: Any, derivative: Callable[[Tensor], Any]) -> Any:
    """`tree` with that of each tensor, in order, and None for all else. A sparse tensor keeps its indices."""
    leaves, structure = trees.flatten(tree)
    found = [derivative(leaf) if isinstance(leaf, Tensor) else None for leaf in leaves]
    for at, bundle in enumerate(trees.bundles(structure)):
        if bundle and leaves[at]._value.dtype not in dtypes.FLOATS:
            found[at] = leaves[at]._value
    return trees.unflatten(structure, found)


def values_of(tree: Any) -> Any:
    return trees.map_leaves(lambda leaf: leaf._value if isinstance(leaf, Tensor) else leaf, tree)


def traceable(function: Callable[..., Any]) -> Callable[..., Any]:
    return capture.converted(function) if scope.has_unknowns() else function
