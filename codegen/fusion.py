"""Decides which values are stored, and which kernel computes each.

Going backward, a view or an elementwise value is left to be computed in place if a single *stage* needs it, at one
index, or if it is *light*. Every other value is a stage itself. Going forward, an elementwise stage then joins the
latest group that it reads from, if it reads that group element for element: this makes epilogues, with any number of
outputs.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from mindcc.codegen import kernel_ops, quantized_ops
from mindcc.codegen.cuda_ops import product
from mindcc.codegen.early import early_values
from mindcc.codegen.indexing import MAX_GROWTH, MAX_VIEWS, Index, base_of, growth, keeps_order
from mindcc.codegen.levels import by_level
from mindcc.codegen.light import light_values
from mindcc.ir import dims, ops
from mindcc.ir.custom import custom
from mindcc.ir.dims import Dim, Shape
from mindcc.ir.graph import Graph, symbols_of, walk
from mindcc.ir.operator import View, replace_at
from mindcc.ir.ops.collectives import Collective
from mindcc.ir.ops.markers import opaque
from mindcc.ir.value import Value

_CPU = (kernel_ops.contract, kernel_ops.convolve, kernel_ops.slide, kernel_ops.winograd, kernel_ops.winograd_weights)
_ATTENTION = (kernel_ops.attention, kernel_ops.attention_backward)
_TUNED = (*_CPU, quantized_ops.integer_contract, quantized_ops.nibble_contract, product, *_ATTENTION)
_TAKE_EPILOGUES = (*_TUNED, ops.reduce, ops.softmax, ops.standardize)
CONTROL = (ops.cond, ops.while_loop, ops.scan)

# This keeps functions small, and with them the C compiler's time linear in the size of the graph.
_MAX_OPERATIONS = 48
_LARGE_BYTES = 16 << 10


@dataclass(frozen=True, eq=False)
class Piece:
    """A stage that writes `value` into result number `slot` of `whole`, from the index `starts` on.

    Concatenation, padding and a loop's initial values thereby cost nothing once the stage joins its producer.
    """

    value: Value
    whole: Value
    starts: Index
    slot: int = 0


Stage = Value | Piece


@dataclass(eq=False)
class Group:
    """One kernel: its anchor, if it is more than elementwise, and the stages that follow from that."""

    anchor: Value | None
    shape: Shape
    stages: list[Stage] = field(default_factory=list)
    stored: list[Value] = field(default_factory=list)
    reads: dict[Value, bool] = field(default_factory=dict)  # what it loads, and whether only element for element
    computed: list[Value] = field(default_factory=list)

    @property
    def pieces(self) -> list[Piece]:
        return [stage for stage in self.stages if isinstance(stage, Piece)]


class Reach(IntEnum):
    SAME = 0  # element for element, in row-major order
    MOVED = 1  # each element at most once
    REPEATED = 2
    ADDRESSED = 3  # the kernel needs it in memory


class Access(NamedTuple):
    stage: Stage
    reach: Reach
    path: tuple[Hashable, ...] = ()  # tells apart the different indices at which one stage needs a value


def fuse(graph: Graph, state: set[Value], status: Value | None = None) -> list[Group]:
    """The groups of `graph`, in an order in which they can run. `state` are the parameters that results replace.

    The `status` is the first output, and is computed as early as it can be.
    """
    is_training = not graph.sizes and any(value.rank > 1 for value in state)
    order = _with_readers_first(by_level(graph, state, _is_heavy, status) if is_training else graph.values)
    return _Grouping(graph, _Staging(graph, order, early_values(graph) if is_training else set()), order).groups


def _with_readers_first(order: list[Value]) -> list[Value]:
    """The fixed parts of a tensor are read before a scatter overwrites it."""
    parts: defaultdict[Value, list[Value]] = defaultdict(list)
    for value in (value for value in order if value.op is ops.section):
        if not any(map(symbols_of, walk([value], stop=lambda x: not isinstance(x.op, View)))):
            parts[base_of(value)].append(value)
    found: dict[Value, None] = {}
    for value in order:
        earlier = parts.get(without_reshapes(value.args[0]), ()) if value.op is ops.scatter else ()
        found |= dict.fromkeys([*walk(earlier, stop=found.__contains__), value] if earlier else [value])
    return list(found)


class _Staging:
    def __init__(self, graph: Graph, order: list[Value], early: set[Value]) -> None:
        self.accesses: defaultdict[Value, dict[Access, None]] = defaultdict(dict)
        self.copies: Counter[Value] = Counter()  # the most that the reshapes after a value make of an index
        self.pinned = {*graph.roots, *early}
        self.stages: set[Value] = set()
        self.pieces: defaultdict[Value, list[Piece]] = defaultdict(list)
        self.reads: defaultdict[Stage, list[tuple[Value, bool]]] = defaultdict(list)
        self.computed: defaultdict[Stage, list[Value]] = defaultdict(list)
        self.epilogues, self.light = _possible_epilogues(graph), light_values(graph)
        self.order = {value: at for at, value in enumerate(order)}
        self.scatters = {without_reshapes(x.args[0]): x for x in graph.values if x.op is ops.scatter}
        for value in reversed(graph.values):
            if value in self.accesses or value in self.pinned:  # else it only tells an `opaque` when to run
                self.visit(value, list(self.accesses.pop(value, ())))

    def visit(self, value: Value, accesses: list[Access]) -> None:
        copies = max(self.copies[value], 1) * growth(value)
        inlined = copies <= MAX_GROWTH and self.can_inline(value, accesses)
        for arg in value.args:
            self.copies[arg] = max(self.copies[arg], copies if inlined else growth(value))
        if inlined:
            for access in accesses:
                self.computed[access.stage].append(value)
                self.pass_on(value, access)
            return
        for access in accesses:
            in_step = _is_pointwise(access.stage) or _scatters_into(access.stage, value)
            self.reads[access.stage].append((value, access.reach == Reach.SAME and in_step))
        if not (value.is_constant or value.op is ops.parameter):
            self.stages.add(value)
            self.computed[value].append(value)
            self.begin_stage(value)

    def can_inline(self, value: Value, accesses: list[Access]) -> bool:
        if value in self.pinned or not _is_pointwise(value) or value.op is quantized_ops.saturate:
            return False  # levels are there to be stored
        if _turns_rows(value) and any(access.reach == Reach.REPEATED for access in accesses):
            return False
        if self.scatters and self.is_overtaken(value, accesses):
            return False
        if isinstance(value.op, View):
            return all(len(access.path) < MAX_VIEWS and self.has_room(access.stage, 2) for access in accesses)
        if value.op in (ops.iota, ops.dimension):
            return all(access.reach != Reach.ADDRESSED for access in accesses)
        if value in self.light and len({access.stage for access in accesses}) == len(accesses):
            return all(reach <= Reach.MOVED and self.has_room(stage) for stage, reach, _ in accesses)
        stage, reach, _ = accesses[0]
        if value in self.epilogues and not (reach == Reach.SAME and _is_pointwise(stage)):
            return False
        return len(accesses) == 1 and reach <= Reach.MOVED and self.has_room(stage)

    def is_overtaken(self, value: Value, accesses: list[Access]) -> bool:
        """Whether it is a small part of what a scatter could overwrite, but for a later use of that part."""
        scatter = self.scatters.get(base_of(value.args[0])) if value.op in (ops.section, ops.gather) else None
        if scatter is None or dims.upper(value.size) * 2 > dims.upper(scatter.size):
            return False
        latest = max(self.order.get(x.whole if isinstance(x, Piece) else x, 0) for x, _, _ in accesses)
        return self.order.get(value, latest) < self.order.get(scatter, 0) < latest

    def has_room(self, stage: Stage, factor: int = 1) -> bool:
        return len(self.computed[stage]) < factor * _MAX_OPERATIONS

    def begin_stage(self, value: Value) -> None:
        if _is_pointwise(value):
            self.pass_on(value, Access(value, Reach.SAME))
            return
        self.pieces[value] = list(_pieces(value))
        for piece in self.pieces[value]:
            self.need(piece.value, Access(piece, Reach.SAME))
        first_operand = len(self.pieces[value])
        for position, arg in enumerate(value.args[first_operand:]):
            if value.op in (*CONTROL, custom) or isinstance(value.op, Collective):
                self.pinned.add(arg)
            reach = Reach.ADDRESSED if value.op in _TUNED else Reach.REPEATED if value.op is ops.pad else Reach.MOVED
            is_overwritten = position == 0 and _scatters_into(value, without_reshapes(arg))
            if position and value.op is ops.scatter and _may_read_its_target(arg, value):
                self.pinned.add(arg)
            self.need(arg, Access(value, Reach.SAME if is_overwritten else reach, (position,)))

    def pass_on(self, value: Value, access: Access) -> None:
        for position, arg in enumerate(value.args[:1] if value.op is opaque else value.args):
            reach = _reach(value, position)
            path = access.path if reach == Reach.SAME else (*access.path, value)
            self.need(arg, Access(access.stage, max(reach, access.reach), path))

    def need(self, value: Value, access: Access) -> None:
        self.accesses[value][access] = None


class _Grouping:
    def __init__(self, graph: Graph, staging: _Staging, order: list[Value]) -> None:
        self.staging = staging
        self.groups: list[Group] = []
        self.position: dict[Value, int] = {}
        self.earliest = 0  # no stage moves before the measuring of a size
        self.fence = 0  # nor does the user of an `opaque` move before that
        counts = {count for _, count in graph.sizes}
        for value in order:
            if value.op is ops.result and value in staging.stages:
                self.position[value] = self.position[value.args[0]]
            elif value in staging.stages:
                for piece in staging.pieces[value]:
                    self.place(piece, piece.value)
                self.position[value] = self.place(value, value)
            if value in counts:
                self.earliest = len(self.groups)
            if value.op is opaque:
                self.fence = len(self.groups)
        readers = Counter(value for group in self.groups for value in group.reads)
        for group in self.groups:
            values = [stage for stage in group.stages if isinstance(stage, Value)]
            group.stored = [value for value in values if readers[value] or value in staging.pinned]

    def place(self, stage: Stage, value: Value) -> int:
        reads = self.staging.reads[stage]
        at = max((self.position.get(source, -1) for source, _ in reads), default=-1)
        is_fenced = any(x.op is opaque for x in self.staging.computed[stage])
        if not (_is_pointwise(stage) and at >= max(self.earliest, self.fence * is_fenced) and self.can_join(stage, at)):
            at = len(self.groups)
            self.groups.append(Group(None if _is_pointwise(stage) else value, value.shape))
        group = self.groups[at]
        group.stages.append(stage)
        group.computed += self.staging.computed[stage]
        for source, same in reads:
            if self.position.get(source) != at:
                group.reads[source] = same and group.reads.get(source, True)
        return at

    def can_join(self, stage: Stage, at: int) -> bool:
        group = self.groups[at]
        if group.anchor and group.anchor.op not in _TAKE_EPILOGUES:
            return False
        if group.anchor is None and all(map(_only_moves, group.computed)) and any(map(_turns_rows, group.computed)):
            return False  # a plain transposition has a kernel of its own, which writes one tensor
        if len(group.computed) + len(group.stages) + len(self.staging.computed[stage]) > _MAX_OPERATIONS:
            return False
        return all(same for source, same in self.staging.reads[stage] if self.position.get(source) == at)


def _is_pointwise(stage: Stage) -> bool:
    """Whether `stage` has a formula for each element."""
    if isinstance(stage, Piece):
        return True
    return isinstance(stage.op, View | ops.Elementwise) or stage.op in (ops.iota, ops.dimension, ops.gather)


def without_reshapes(value: Value) -> Value:
    while value.op is ops.reshape:
        value = value.args[0]
    return value


def _scatters_into(stage: Stage, value: Value) -> bool:
    """`value` is stored anyhow. If the result takes over its memory, the kernel can write just the updates."""
    is_scatter = isinstance(stage, Value) and stage.op is ops.scatter and without_reshapes(stage.args[0]) is value
    return is_scatter and not _is_pointwise(value)


def _may_read_its_target(operand: Value, scatter: Value) -> bool:
    """Computed within the scatter, a small `operand` would keep that from working in place."""
    if dims.upper(operand.size) * 2 > dims.upper(scatter.size):
        return False
    target = without_reshapes(scatter.args[0])
    return not _is_pointwise(target) and target in walk([operand], stop=lambda x: not _is_pointwise(x))


def _only_moves(value: Value) -> bool:
    return isinstance(value.op, View) or value.op is kernel_ops.copy


def _turns_rows(value: Value) -> bool:
    """Whether it is a large transpose that no kernel could read in vectors."""
    if value.op is not ops.transpose or value.type.max_bytes < _LARGE_BYTES or value.shape[-1] == 1:
        return False
    return any(size != 1 for size in value.args[0].shape[value.attrs["axes"][-1] + 1 :])


def _is_heavy(value: Value) -> bool:
    return not (
        _is_pointwise(value) or value.op in (ops.pad, ops.concat, ops.parameter, ops.result) or value.is_constant
    )


def _reach(value: Value, position: int) -> Reach:
    """How a pointwise value reads one of its arguments."""
    if value.op is ops.gather and position == 0:
        return Reach.ADDRESSED
    if value.op in (ops.transpose, ops.section):
        return Reach.SAME if keeps_order(value) else Reach.MOVED
    return Reach.SAME if value.args[position].size == value.size and value.op is not ops.windows else Reach.REPEATED


def _possible_epilogues(graph: Graph) -> set[Value]:
    """The values that follow element for element from an anchor. There they cost least, while its result is at hand."""
    found: set[Value] = set()
    users = Counter(arg for value in graph.values for arg in set(value.args))
    for value in graph.values:
        if value.op is ops.multiply and users[value] == 1 and all(users[arg] > 1 for arg in value.args):
            continue  # both factors are stored for others, so a sum of it needs no third tensor
        sources = (arg for at, arg in enumerate(value.args) if arg in found and _reach(value, at) == Reach.SAME)
        if value.op in _TAKE_EPILOGUES or (_is_pointwise(value) and value.op is not opaque and any(sources)):
            found.add(value)
    return found


def _pieces(whole: Value) -> Iterator[Piece]:
    """The pieces that the leading arguments of `whole` are."""
    if whole.op is ops.pad:
        yield Piece(whole.args[0], whole, tuple(before for before, _ in whole.attrs["widths"]))
    elif whole.op is ops.concat:
        start: Dim = 0
        for part in whole.args:
            yield Piece(part, whole, replace_at((0,) * whole.rank, whole.attrs["axis"], start))
            start += part.shape[whole.attrs["axis"]]
    elif whole.op in (ops.while_loop, ops.scan):
        for slot in range(whole.attrs.get("carried", len(whole.type.parts))):
            yield Piece(whole.args[slot], whole, (0,) * whole.args[slot].rank, slot)
