"""Finds kernels that should take turns band by band, so that what passes between them never leaves the cache.

A band is one row of pixels. This fuses the expand, depthwise and project convolutions of a block, or a convolution and
its pooling.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from mindcc.codegen import tiles
from mindcc.codegen.fusion import Group
from mindcc.codegen.indexing import base_index, counters_of, split_terms, stride_along
from mindcc.codegen.kernel_ops import contract, slide
from mindcc.codegen.multipliers import FLOATS
from mindcc.codegen.targets import Target
from mindcc.ir import dims, ops
from mindcc.ir.graph import Graph
from mindcc.ir.operator import View
from mindcc.ir.value import Value

_MOST_WINDOWS = 2  # at the start of a thread's share, each window adds rows that are computed twice
_MOST_MEMBERS = 8


@dataclass(frozen=True)
class Link:
    """Band `i` of a kernel needs `window` bands of `value`, from `i * stride - before` on."""

    value: Value
    kept: bool  # others read `value` too, so all of it is stored
    stride: int = 1
    window: int = 1
    before: int = 0
    as_many_bands: bool = True  # in `value` as in its reader

    @property
    def is_one_to_one(self) -> bool:
        return self.as_many_bands and (self.stride, self.window, self.before) == (1, 1, 0)


@dataclass(frozen=True)
class Chain:
    groups: tuple[Group, ...]
    links: tuple[Link, ...]  # one fewer

    @property
    def reads(self) -> dict[Value, bool]:
        return {value: False for group in self.groups for value in group.reads}

    @property
    def stored(self) -> list[Value]:
        return [value for group in self.groups for value in group.stored]


def find_chains(graph: Graph, groups: Sequence[Group], target: Target, threads: int) -> list[Group | Chain]:
    """`groups`, with each chain in the place of its last member."""
    finder = _Finder(graph, groups, target, threads)
    chains: dict[Group, Chain] = {}
    for previous, group in pairwise(groups):
        if chain := finder.image(chains.get(previous, Chain((previous,), ())), group):
            chains |= dict.fromkeys(chain.groups, chain)
    return [chains.get(group, group) for group in groups if group not in chains or chains[group].groups[-1] is group]


class _Finder:
    def __init__(self, graph: Graph, groups: Sequence[Group], target: Target, threads: int) -> None:
        self.target, self.threads = target, threads
        self.users = Counter([*graph.roots, *(arg for value in graph.values for arg in value.args)])
        self.makers = {value: group for group in groups for value in group.stored}

    def link(self, group: Group) -> Link | None:
        """To what the anchor of `group` works on, if that is all that its maker writes."""
        if not (group.anchor and group.anchor.args):
            return None
        path = [group.anchor.args[0]]
        while path[-1] not in group.reads and isinstance(path[-1].op, View):
            path.append(path[-1].args[0])
        maker = self.makers.get(path[-1])
        if maker is None or maker.stored != path[-1:] or maker.pieces or dims.bounds(path[-1].size)[0] == 0:
            return None
        return Link(path[-1], kept=any(self.users[value] > 1 for value in path))

    def image(self, chain: Chain, consumer: Group) -> Chain | None:
        """`chain` made one longer."""
        producer, link = chain.groups[-1], self.link(consumer)
        if link is None or self.makers[link.value] is not producer:
            return None
        if not (self.works_by_row(producer) and self.works_by_row(consumer) and consumer.anchor):
            return None
        if link.value.shape[:2] != producer.shape[:2] or (link := _reach_over_rows(consumer.anchor, link)) is None:
            return None
        longer = Chain((*chain.groups, consumer), (*chain.links, link))
        return longer if _is_sound(longer) and self.pays(longer) else None

    def works_by_row(self, group: Group) -> bool:
        anchor = group.anchor
        if anchor is None or anchor.rank < 4:
            return False
        if anchor.op is contract:
            width, pixels = dims.upper(anchor.shape[2]), dims.upper(dims.product(anchor.shape[1:3]))
            return anchor.attrs["multiplier"] == FLOATS and tiles.as_good(self.target, anchor, width, pixels)
        return anchor.op is slide or (anchor.op is ops.reduce and min(anchor.attrs["axes"]) >= 2)

    def pays(self, chain: Chain) -> bool:
        """If a thread's share of the last link would leave L2, while its ring and all the weights stay there."""
        link, l2_bytes = chain.links[-1], self.target.l2_bytes
        row_bytes = link.value.type.max_bytes // dims.upper(dims.product(link.value.shape[:2]))
        products = [group.anchor for group in chain.groups if group.anchor and group.anchor.op is contract]
        return (
            link.value.type.max_bytes > self.threads * l2_bytes
            and row_bytes * link.window <= l2_bytes // 2
            and sum(product.args[1].type.max_bytes for product in products) <= l2_bytes // 4
            and sum(link.window > 1 for link in chain.links) <= _MOST_WINDOWS
            and len(chain.groups) <= _MOST_MEMBERS
        )


def _reach_over_rows(anchor: Value, link: Link) -> Link | None:
    """`link`, with the rows of its image that one row of `anchor` reads."""
    x = anchor.args[0]
    if link.value.rank < 4 or link.value.shape[0] != anchor.shape[0]:
        return None
    counters, index = counters_of(x.shape)
    image, row = base_index(x, index, link.value)[:2]
    if image != index[0]:
        return None
    link = replace(link, as_many_bands=link.value.shape[1] == anchor.shape[1])
    if anchor.op is slide:
        attrs, before = anchor.attrs, anchor.attrs["padding"][0][0]
        window = (attrs["window"][0] - 1) * attrs["dilations"][0] + 1
        is_plain = row == index[1] and isinstance(before, int)
        return replace(link, stride=attrs["strides"][0], window=window, before=before) if is_plain else None
    stride, (low, high) = stride_along(row, counters[1]), dims.bounds(split_terms(row, counters[1:2])[0])
    is_plain = isinstance(stride, int) and stride > 0
    return replace(link, stride=int(stride or 0), window=high - low + 1, before=-low) if is_plain else None


def _is_sound(chain: Chain) -> bool:
    """A value that is kept must be computed once and whole, and no member may read it ahead of its turn.

    Both hold if its reader ends the chain, and is a reduction of each of its rows.
    """
    *earlier, link = chain.links
    reader = chain.groups[-1]
    if any(x.kept for x in earlier):
        return False
    is_row_sum = reader.anchor is not None and reader.anchor.op is ops.reduce and reader.computed == [reader.anchor]
    return not link.kept or (is_row_sum and link.is_one_to_one)
