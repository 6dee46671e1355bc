"""Makes pairs of an input and an output the model's own state, as a decoder's cache or a filter's memory.

One that has a ranged axis lies in a room for its longest, and a further state holds its length. Beyond that length the
room has only zeros. What the model adds at the end is written there, and the rest stays where it is.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Shape, Symbol
from mindcc.ir.errors import ArgumentError, Fault
from mindcc.ir.given_sizes import Unstated, symbols_in
from mindcc.ir.graph import LENGTH, Graph, MeasuredSize, State, close, subgraphs, walk
from mindcc.ir.operator import replace_at
from mindcc.ir.ops.fitting import resized
from mindcc.ir.substitution import inline
from mindcc.ir.value import Type, Value, next_serial, origin


def streamed(trace: Callable[[list[Shape]], Graph], pairs: Mapping[int, int], shapes: Sequence[Shape]) -> Graph:
    """What `trace` gives for the `shapes`, with the output `pairs[i]` as the next content of the input `i`.

    Of sizes that bound each other, the newest gets the bound. That must not be one that the caller chooses.
    """
    guesses = (x.guess for x in symbols_in(shapes) if isinstance(x, Unstated) and x.guess is not None)
    told = {*symbols_in(shape for at, shape in enumerate(shapes) if at not in pairs), *symbols_in([tuple(guesses)])}
    newest = {x: x.but().dim for x in symbols_in(shapes) if x not in told and not isinstance(x, Unstated)}
    graph = trace([tuple(dims.substitute(size, newest) for size in shape) for shape in shapes])
    return _Streamer(graph, pairs).result()


@dataclass(frozen=True)
class _Pair:
    past: Value
    present: Value
    axis: int

    @property
    def may_stay(self) -> bool:
        """A branch may return an empty constant for it, as a merged decoder does for its encoder's cache."""
        return any(set(body.inputs).isdisjoint(walk([x])) for body, x in _ways(self.present))

    @property
    def lengths(self) -> tuple[Dim, Dim, bool]:
        return self.past.shape[self.axis], self.present.shape[self.axis], self.may_stay

    @property
    def only_grows(self) -> bool:
        """Whether each entry stays in its place, or else all are new. Only then does a shorter length mean anything."""

        def grows(present: Value, past: Value) -> bool:
            while _extends(present, self.axis):
                present = present.args[0]
            return present is past

        def grows_on(body: Graph, present: Value) -> bool:
            pasts = [x for x, arg in zip(body.inputs, self.present.args[0].args[1:], strict=True) if arg is self.past]
            return all(grows(_without_cuts(present), x) or x not in walk([present]) for x in pasts)

        ways = list(_ways(self.present))
        return all(grows_on(*way) for way in ways) if ways else grows(self.present, self.past)


class _Streamer:
    def __init__(self, graph: Graph, pairs: Mapping[int, int]) -> None:
        self.graph, self.places = graph, pairs
        self.inputs = tuple(x for at, x in enumerate(graph.inputs) if at not in pairs)
        found = [(graph.inputs[before], graph.outputs[after]) for before, after in pairs.items()]
        axes = [_growing_axis(*pair) for pair in found]
        self.fixed = [pair for pair, axis in zip(found, axes, strict=True) if axis is None]
        self.growing = [_Pair(*pair, axis) for pair, axis in zip(found, axes, strict=True) if axis is not None]
        self.known = set(symbols_in(x.shape for x in self.inputs))
        self.first_sizes: list[tuple[Symbol, Value]] = []
        self.last_sizes: list[tuple[Symbol, Value]] = []
        self.new: dict[Value, Value] = {}
        self.rooms: dict[Value, tuple[Value, int]] = {}  # a room that starts with each value, and the axis

    def result(self) -> Graph:
        graph, kinds = self.graph, list(dict.fromkeys(pair.lengths for pair in self.growing))
        for pair in self.growing:
            longest = max(dims.upper(x.shape[pair.axis]) for x in (pair.past, pair.present))
            type = Type(pair.past.dtype, replace_at(pair.past.shape, pair.axis, longest))
            self.rooms[pair.past] = ops.parameter(type, pair.past.attrs["name"]), pair.axis
        own = {x for pair in self.growing for x in _extensions(pair)}
        for value in walk([*graph.roots, *(pair.past for pair in self.growing)]):
            with origin(value.origin):
                self.new[value] = self.rebuilt(value, value in own)
        state = [replace(entry, after=self.new[entry.after]) for entry in graph.state]
        state += [State(past, self.new[present], np.zeros(past.shape, past.dtype)) for past, present in self.fixed]
        first_length = len(state)
        can_rewind = not state and all(pair.may_stay or pair.only_grows for pair in self.growing)
        can_rewind &= sum(not may_stay for *_, may_stay in kinds) == 1
        for at, kind in enumerate(kinds):
            pair = next(pair for pair in self.growing if pair.lengths == kind)
            state.append(self.length(pair, LENGTH if can_rewind and not pair.may_stay else f"{LENGTH}.{at}"))
        state += [self.room(pair, first_length + kinds.index(pair.lengths)) for pair in self.growing]
        kept = [at for at in range(len(graph.outputs)) if at not in self.places.values()]
        sizes = (*self.first_sizes, *((x, self.new[count]) for x, count in graph.sizes), *self.last_sizes)
        outputs = tuple(self.new[graph.outputs[at]] for at in kept)
        return Graph(self.inputs, outputs, tuple(state), sizes, tuple(graph.names[at] for at in kept))

    def rebuilt(self, value: Value, is_extension: bool) -> Value:
        if is_extension:
            room, axis = self.rooms[value.args[0]]
            self.rooms[value] = _extended(room, value, [self.new[arg] for arg in value.args[1:]], axis), axis
        if value in self.rooms:
            room, axis = self.rooms[value]
            return ops.narrow(room, axis, 0, value.shape[axis])
        if value.op is ops.cond and not self.rooms.keys().isdisjoint(value.args):
            condition, *captured = (self.new[arg] for arg in value.args)
            since = next_serial()  # a view that is made within a way is not copied for it
            captured = [
                self.rebuilt(old, False) if old in self.rooms else x
                for old, x in zip(value.args[1:], captured, strict=True)
            ]
            ways = [
                Graph.of((), inline(body, captured), since=since)
                for body in (value.attrs["if_true"], value.attrs["if_false"])
            ]
            (if_true, if_false), captured = close(ways, since)
            return ops.cond(condition, *captured, if_true=if_true, if_false=if_false)
        return value.with_args([self.new[arg] for arg in value.args])

    def length(self, pair: _Pair, name: str) -> State:
        before, (past, present, may_stay) = ops.parameter(Type(dtypes.int64, ()), name), pair.lengths
        if unknown := dims.symbols(past) - self.known:
            symbol, *others = unknown
            if others or past != symbol.dim:
                raise ArgumentError(f"The length of the state {_name(pair.past)} is {past}. Give it a plain range.")
            self.known.add(symbol)
            self.first_sizes.append((symbol, ops.minimum(before, symbol.high)))
            problem = "is longer than its range, or the model's positions, allow. Reset the model, or rewind it."
        else:
            problem = f"has another length than the {past} that the inputs ask for. Reset the model, or rewind it."
        after = ops.scalar(present, dtypes.int64)
        after = ops.where(_is_empty(pair.present), before, after) if may_stay else after
        fault = Fault("size", f"The state {_name(pair.past)} {problem}")
        return State(before, ops.checked(after, ops.equal(before, past), fault), np.zeros((), np.int64))

    def room(self, pair: _Pair, length_at: int) -> State:
        before, axis = self.rooms[pair.past]
        after = self.rooms[pair.present][0] if _extensions(pair) else self.replaced(pair, before)
        zeros = np.broadcast_to(np.zeros((), before.dtype), [*map(int, before.shape)])
        return State(before, after, zeros, (axis, length_at))

    def replaced(self, pair: _Pair, room: Value) -> Value:
        """`room`, with the whole of the present in the place of the past."""
        present, span = self.new[pair.present], dims.maximum(*pair.lengths[:2])
        is_whole = ops.constant(True)
        for axis, size in enumerate(room.shape):
            if axis != pair.axis:
                is_whole &= ops.equal(ops.scalar(present.shape[axis], dtypes.int64), size)
                present = resized(present, axis, size)
        if pair.may_stay:
            count = ops.where(_is_empty(pair.present), 0, ops.scalar(span, dtypes.int64))
            self.last_sizes.append((symbol := MeasuredSize("count", 0, dims.upper(span), count), count))
            span, is_whole = symbol.dim, is_whole | _is_empty(pair.present)
        places = ops.along(ops.iota(length=span), pair.axis, room.rank)
        fault = Fault("size", f"The model gives the state {_name(pair.past)} another shape than {pair.past.type}.")
        written = ops.scatter(room, places, ops.gather(present, places, pair.axis), pair.axis)
        return ops.checked(written, is_whole, fault)


def _growing_axis(past: Value, present: Value) -> int | None:
    axes = [axis for axis, size in enumerate(past.shape) if dims.symbols(size)]
    subject = f"The state {_name(past)} is {past.type}"
    if len(axes) > 1 or any(dims.bounds(past.shape[axis])[0] for axis in axes):
        raise ArgumentError(f"{subject}. Give each of its sizes a number, but for one with a range from 0.")
    is_alike = (past.dtype, past.rank) == (present.dtype, present.rank) and all(
        at in axes or old == new or (axes and dims.symbols(new))
        for at, (old, new) in enumerate(zip(past.shape, present.shape, strict=True))
    )
    if not is_alike:
        raise ArgumentError(f"{subject}, but becomes {present.type}. If it grows, give that size a range from 0.")
    return axes[0] if axes else None


def _extends(value: Value, axis: int) -> bool:
    """Whether it is its first argument, with changes only at the end of `axis` or at some places along it."""
    if value.op is ops.pad:
        widths = enumerate(value.attrs["widths"])
        return all(a == 0 and (dims.surely_at_most(0, b) if at == axis else b == 0) for at, (a, b) in widths)
    return value.op in (ops.concat, ops.scatter) and value.attrs["axis"] == axis


def _extensions(pair: _Pair) -> list[Value]:
    """The steps from the past to the present, if there are only such as `_extends` knows."""
    steps = [pair.present]
    while _extends(steps[-1], pair.axis):
        steps.append(steps[-1].args[0])
    return steps[:-1] if steps[-1] is pair.past else []


def _extended(room: Value, value: Value, operands: Sequence[Value], axis: int) -> Value:
    start, end = value.args[0].shape[axis], value.shape[axis]
    if value.op is ops.scatter:
        indices, updates = ops.cast(operands[0], dtypes.int64), operands[1]
        is_outside = (indices < -end) | (indices >= end)
        places = ops.where(is_outside, room.shape[axis], ops.where(indices < 0, indices + end, indices))
        return ops.scatter(room, places, updates, **value.attrs)
    if value.op is ops.pad and operands[0].data is not None and not any(operands[0].data.tobytes()):
        return room
    added = operands[0] if value.op is ops.pad else ops.concat(*operands, axis=axis)
    return ops.scatter(room, ops.along(ops.iota(length=end - start) + start, axis, room.rank), added, axis)


def _ways(value: Value) -> Iterator[tuple[Graph, Value]]:
    """What each way of a branch gives for it."""
    if value.op is ops.result and value.args[0].op is ops.cond:
        yield from ((body, body.outputs[value.attrs["index"]]) for body in subgraphs(value.args[0]))


def _without_cuts(value: Value) -> Value:
    """A way of a branch brings its result to the size that was chosen."""
    while value.op is ops.gather and any(x.op is ops.iota for x in (value.args[1], *value.args[1].args)):
        value = value.args[0]
    return value


def _is_empty(value: Value) -> Value:
    return ops.equal(ops.scalar(value.size, dtypes.int64), 0)


def _name(past: Value) -> str:
    return repr(past.attrs["name"])
