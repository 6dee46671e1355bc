"""The gradient of long attention goes straight to its queries, keys and values, so that no scores are kept."""

from collections.abc import Collection

from mindcc.ir import dims, ops
from mindcc.ir.attention import attention_gradients, attention_of, slope_steps
from mindcc.ir.value import Value

_MOST_KEPT_SCORES = 256 * 256  # of one head


def shares_of_attention(
    grad: Value, value: Value, active: Collection[Value], watched: Collection[Value]
) -> list[tuple[Value, Value]] | None:
    """Each source with its share. Other users of the scores add theirs in the usual way."""
    found = attention_of(value, lambda _: True)
    if found is None or found.is_guarded or dims.upper(dims.product(found.product.shape[-2:])) <= _MOST_KEPT_SCORES:
        return None
    if any(x in watched or x.dtype != value.dtype for x in found.between) or slope_steps(found.steps) is None:
        return None
    operands = (arg for x in found.between[1:] for arg in x.args if arg not in found.between)
    (q, k, v), product = found.operands(), found.product
    if q.shape[-1] != v.shape[-1] or any(x in active for x in operands):
        return None
    others = found.turned_others(lambda x: ops.swap_axes(x, -1, -2))
    joined = attention_gradients(q, k, v, value, grad, *others, steps=tuple(found.steps))
    queries, keys = product.shape[-2:]
    of_q, of_k, of_v = (ops.narrow(joined, -2, *x) for x in ((0, queries), (queries, keys), (queries + keys, keys)))
    of_q, of_k = (ops.reshape(x, (*product.shape[:-2], *x.shape[-2:])) for x in (of_q, of_k))
    return [(product.args[0], of_q), (product.args[1], ops.swap_axes(of_k, -1, -2)), (value.args[1], of_v)]
