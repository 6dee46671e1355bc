"""Hands attention to its kernel, which stores no scores. Heads that share keys and values read them through a view."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from mindcc.codegen import kernel_ops
from mindcc.codegen.indexing import base_of, view_strides
from mindcc.codegen.kernel_ops import copy
from mindcc.codegen.targets import Target
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.attention import Attention, Step, attention_gradients, attention_of
from mindcc.ir.operator import View
from mindcc.ir.rewrite import IsPrivate, Rule, rule
from mindcc.ir.value import Value

_WIDEST_HEAD = 512
_MANY_KEYS = 256  # so many rows, with other heads between them, crowd some sets of the cache and are not read ahead


def fuse(is_suited: Callable[[Attention], bool]) -> Rule:
    turned = cache(_turned)  # a mask that all layers share is stored once

    @rule(ops.matmul)
    def fuse_attention(value: Value, is_private: IsPrivate) -> Value | None:
        if (found := attention_of(value, is_private)) is None or not is_suited(found):
            return None
        k, factor = _unscaled(found.product.args[1])
        steps, others = found.steps, found.turned_others(turned)
        if factor:
            shifted = (replace(x, operands=tuple(at + (at >= 0) for at in x.operands)) for x in steps)
            steps, others = [Step("multiply", "float32", (0, -1 - len(others))), *shifted], [*others, factor]
        return kernel_ops.attention(*found.operands(k), *others, steps=tuple(steps), is_guarded=found.is_guarded)

    return fuse_attention


def cpu_rules(target: Target) -> tuple[Rule, ...]:
    def is_suited(found: Attention) -> bool:
        (q, k), v = found.product.args, found.result.args[1]
        is_across = view_strides(k)[-2] != 1 or view_strides(v)[-1] != 1
        if kernel_ops.has_few_queries(found.result, target.lanes) and is_across:
            return False
        return 0 < min(int(q.shape[-1]), int(v.shape[-1])) <= max(int(q.shape[-1]), int(v.shape[-1])) <= _WIDEST_HEAD

    @rule(kernel_ops.attention)
    def split_keys(value: Value, _: IsPrivate) -> Value | None:
        """If there are fewer queries than threads, each thread takes a part of the keys."""
        q, v = value.args[0], value.args[2]
        queries, keys = (dims.upper(size) for size in (dims.product(q.shape[:-1]), v.shape[-2]))
        parts = min(-(-target.threads // max(queries, 1)), keys // _MANY_KEYS)
        if parts < 2 or value.attrs["parts"] > 1 or not kernel_ops.has_few_queries(q, target.lanes):
            return None
        found, width = kernel_ops.attention(*value.args, **{**value.attrs, "parts": parts}), v.shape[-1]
        sums, peaks, totals = (ops.narrow(found, -1, *span) for span in ((0, width), (width, 1), (width + 1, 1)))
        factors = ops.exp(peaks - ops.reduce(peaks, "maximum", -2))
        total = ops.sum(totals * factors, -2)
        counts = total > 0 if value.attrs["is_guarded"] else ops.scalar(v.shape[-2], dtypes.int64) > 0
        return ops.where(counts, ops.sum(sums * factors, -2) / total, 0)

    return fuse(is_suited), address_operands, split_keys, claim_gradients


@rule(kernel_ops.attention, kernel_ops.attention_backward)
def address_operands(value: Value, _: IsPrivate) -> Value:
    """Keys and values are read where they lie, if strides can say where that is."""
    q, k, v, *others = value.args
    is_reread = dims.upper(q.shape[-2]) > _MANY_KEYS
    rows = [_addressed(x, is_reread) for x in (ops.swap_axes(k, -1, -2), v)]
    return value.with_args([q, k if rows[0] is None else ops.swap_axes(rows[0], -1, -2), rows[1] or v, *others])


@rule(attention_gradients)
def claim_gradients(value: Value, _: IsPrivate) -> Value:
    q, k, v, result, grad, *others = value.args
    return kernel_ops.attention_backward(q, k, v, result, grad, *map(_along_queries, others), **value.attrs)


def _addressed(x: Value, is_reread: bool) -> Value | None:
    """None if it serves as it is."""
    apart, step = view_strides(x)[-2:]
    is_crowded = is_reread and dims.upper(x.shape[-2]) > _MANY_KEYS and apart not in (None, 0, x.shape[-1])
    return copy(x) if (apart is None or step is None or is_crowded) and not x.is_constant else None


def _turned(x: Value) -> Value:
    return _along_queries(ops.swap_axes(x, -1, -2))


def _along_queries(x: Value) -> Value:
    is_in_order = not x.rank or 1 in x.shape[-2:] or view_strides(x)[-1] in (0, 1)
    if is_in_order:
        return x
    return x.with_args([_along_queries(x.args[0])]) if _keeps_matrices(x) else copy(x)


def _keeps_matrices(x: Value) -> bool:
    return x.op in (ops.broadcast, ops.reshape) and x.shape[-2:] == x.args[0].shape[-2:]


def _unscaled(k: Value) -> tuple[Value, Value | None]:
    """Exporters scale both factors of the scores. A cache of keys would be copied for that."""
    if isinstance(k.op, View) and base_of(k).op is ops.multiply:
        source, factor = _unscaled(k.args[0])
        return k.with_args([source]), factor
    match k:
        case Value(ops.multiply, (x, factor)) if factor.data is not None and factor.size == 1 and x.shape == k.shape:
            return (x, ops.reshape(factor, ())) if 0 < factor.data.item() <= 1 else (k, None)
    return k, None
