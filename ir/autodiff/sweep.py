"""Reverse mode: one sweep from the outputs to the variables, over the values that lie between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

from mindcc.ir import ops
from mindcc.ir.autodiff.accumulation import total
from mindcc.ir.autodiff.attention import shares_of_attention
from mindcc.ir.autodiff.rules import FLAT, JOINT_RULES, RULES, Cotangents, is_differentiable, or_zeros, sum_to
from mindcc.ir.errors import ShapeError, UnsupportedError
from mindcc.ir.graph import walk
from mindcc.ir.operator import Composite
from mindcc.ir.ops.markers import watch
from mindcc.ir.substitution import substitute
from mindcc.ir.value import Value, origin

Hook: TypeAlias = Callable[[Value], Value]


def backward(
    outputs: Sequence[Value], cotangents: Cotangents, wrt: Sequence[Value], hooks: Mapping[Value, Hook] | None = None
) -> list[Value | None]:
    """The cotangent of each of `wrt`, given those of `outputs`. None stands for zeros, on both sides.

    The values in `wrt` count as independent: nothing behind them is looked at. Each should be a parameter or a `watch`,
    which no constructor sees through. A hook replaces the whole cotangent of its value, before that is passed on.
    """
    variables, hooks = set(wrt), hooks or {}
    watched = variables | hooks.keys()
    seeds = [(output, grad) for output, grad in zip(outputs, cotangents, strict=True) if grad is not None]
    active = dependants((output for output, _ in seeds), variables)
    pending: defaultdict[Value, list[Value]] = defaultdict(list)
    of_results: defaultdict[Value, defaultdict[int, list[Value]]] = defaultdict(lambda: defaultdict(list))
    for output, seed in seeds:
        if seed.type != output.type:
            raise ShapeError(f"The gradient of an output of {output.type} must have that type, not {seed.type}.")
        pending[output].append(seed)
    found: dict[Value, Value | None] = {}
    for value in reversed(active):
        if value not in pending and value not in of_results:
            continue
        with origin(value.origin):
            if value.type.parts:
                parts = of_results.pop(value)
                grads = [total(parts[at]) if at in parts else None for at in range(len(value.type.parts))]
            else:
                grad = total(pending.pop(value))
                grad = hooks[value](grad) if value in hooks else grad
                grads = [grad]
                if value in variables:
                    found[value] = grad
                    continue
                if value.op is ops.result:
                    of_results[value.args[0]][value.attrs["index"]].append(grad)
                    continue
            shares: Iterable[tuple[Value, Value | None]] | None
            shares = shares_of_attention(grad, value, active, watched) if value.op is ops.matmul else None
            wanted = [arg in active for arg in value.args]
            for arg, share in shares or zip(value.args, _pull_back(grads, value, wanted), strict=True):
                if arg in active and share is not None:
                    pending[arg].append(sum_to(share, arg.shape))
    return [found.get(value) for value in wrt]


def gradients(outputs: Sequence[Value], cotangents: Cotangents, wrt: Sequence[Value]) -> list[Value]:
    """`backward`, with zeros written out."""
    return list(map(or_zeros, backward(outputs, cotangents, wrt), wrt))


def jvp(outputs: Sequence[Value], wrt: Sequence[Value], tangents: Cotangents) -> list[Value | None]:
    """Forward mode, as the reverse mode of `backward`, which is linear in its cotangents."""
    probes = [watch(or_zeros(None, output)) for output in outputs]
    pairs = [
        (grad, tangent)
        for grad, tangent in zip(backward(outputs, probes, wrt), tangents, strict=True)
        if grad is not None
    ]
    return backward([grad for grad, _ in pairs], [tangent for _, tangent in pairs], probes)


def dependants(outputs: Iterable[Value], variables: set[Value]) -> dict[Value, None]:
    """The values that `outputs` need and that can have a slope by `variables`, arguments first."""
    oldest = min((value.serial for value in variables), default=0)
    found: dict[Value, None] = {}
    for value in walk(outputs, stop=lambda value: value.serial < oldest or value in variables or value.op in FLAT):
        follows = value.op not in FLAT and any(arg in found for arg in value.args)
        if (follows or value in variables) and is_differentiable(value):
            found[value] = None
    return found


def through_formula(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    """Differentiates a composite as what it stands for."""
    inputs = [ops.parameter(arg.type) for arg in node.args]
    shares = backward([node.op.function(*inputs, **node.attrs)], grads, inputs)
    given = dict(zip(inputs, node.args, strict=True))
    return [
        substitute([share], given)[0] if share and is_wanted else None
        for share, is_wanted in zip(shares, wanted, strict=True)
    ]


def _pull_back(grads: Cotangents, node: Value, wanted: Sequence[bool]) -> Cotangents:
    if node.op in JOINT_RULES:
        return JOINT_RULES[node.op](grads, node, wanted)
    if rules := RULES.get(node.op):
        return [
            rules[at](grads[0], node, *node.args, **node.attrs) if is_wanted and at in rules else None
            for at, is_wanted in enumerate(wanted)
        ]
    if isinstance(node.op, Composite):
        return through_formula(grads, node, wanted)
    place = f" in '{node.origin}'" if node.origin else ""
    raise UnsupportedError(f"{node.op.name}{place} has no derivative. Use stop_gradient, or give its cell a bprop.")
