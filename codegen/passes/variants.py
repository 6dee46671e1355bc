"""What each instruction set of a portable target makes of the one lowered graph, whose weights they all share."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mindcc.codegen.kernel_ops import contract
from mindcc.codegen.multipliers import FLOATS, LEVELS, Multiplier
from mindcc.codegen.passes import multiplying
from mindcc.codegen.passes.integers import ROWS_FOR_TILES
from mindcc.codegen.quantized_ops import integer_contract, nibble_contract
from mindcc.codegen.targets import Target
from mindcc.ir import dims
from mindcc.ir.graph import Graph, subgraphs
from mindcc.ir.rewrite import IsPrivate, rewrite, rule
from mindcc.ir.value import Value


def worthwhile(lowered: Graph, target: Target) -> tuple[Target, ...]:
    """The instruction sets of `target`, less those whose further instructions the graph has no use for."""
    products = list(_products(lowered))
    has_levels = any(x.op is integer_contract or x.attrs.get("rounds") for x in products)

    def gains(variant: Target, base: Target) -> bool:
        others = (_multiplier(x, variant, target) != _multiplier(x, base, target) for x in products)
        return (has_levels and variant.header != base.header) or any(others)

    return tuple(x for x in target.instruction_sets if x.refines not in target.variants or gains(x, x.refines))


def specialised(lowered: Graph, variant: Target, target: Target) -> Graph:
    @rule(contract, integer_contract)
    def take_multiplier(value: Value, _: IsPrivate) -> Value | None:
        best = _multiplier(value, variant, target)
        return value.op(*value.args, **{**value.attrs, "multiplier": best}) if best else None

    return rewrite(lowered, [take_multiplier]) if target.variants and variant.multipliers else lowered


def _multiplier(product: Value, variant: Target, target: Target) -> Multiplier | None:
    """A better one than `product` has, which reads the same panels."""
    if product.attrs.get("multiplier") not in (FLOATS, LEVELS):
        return None
    a, panels, *_ = product.args
    rows = math.prod(dims.upper(size) for size, other in zip(a.shape, panels.shape[:-3], strict=False) if other == 1)
    if product.op is integer_contract:
        fitting = (x for x in variant.multipliers if x.operand == LEVELS.operand)
        depth = int(panels.shape[-2]) * LEVELS.per_word
        return next((x for x in fitting if rows >= ROWS_FOR_TILES and x.padded(depth) == depth), None)
    variant = replace(variant, rounds_products=target.rounds_products)
    best, _ = multiplying.choose(variant, a, panels, rows, panels.shape[-2], product.shape[-1], may_pack=False)
    return None if best == FLOATS else best


def _products(graph: Graph) -> Iterator[Value]:
    for value in graph.values:
        if value.op in (contract, integer_contract, nibble_contract):
            yield value
        for body in subgraphs(value):
            yield from _products(body)
