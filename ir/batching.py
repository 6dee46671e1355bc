"""Vectorisation: values that were made for one example, made again for a batch of them along a new first axis."""

from collections.abc import Callable, Mapping, Sequence

from mindcc.ir import ops
from mindcc.ir.dims import Dim
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import MeasuredSize, symbols_of, walk
from mindcc.ir.operator import Composite, Operator
from mindcc.ir.ops import markers
from mindcc.ir.value import Value, origin

_ALONG_AXES = (ops.reduce, ops.accumulate, ops.argsort, ops.softmax, ops.log_softmax, ops.standardize)
_WITH_ALL_BATCHED = (*_ALONG_AXES, ops.concat, ops.scatter, markers.found_first)
_BROADCASTING = (
    ops.matmul,
    ops.gather,
    ops.relu,
    ops.silu,
    ops.softplus,
    ops.gelu,
    markers.watch,
    markers.stop_gradient,
)
_OVER_IMAGES = (ops.windows, ops.pool, ops.conv, ops.conv_input_grad)


def batched(outputs: Sequence[Value], batches: Mapping[Value, Value]) -> list[Value]:
    """`outputs` for each example of `batches`, which maps parameters to values with a further first axis."""
    batcher = _Batcher(batches)
    oldest = min(value.serial for value in batches)
    values = list(walk(outputs, stop=lambda value: value.serial < oldest))
    for value in values:
        if any(arg in batcher.stacks for arg in value.args):
            with origin(value.origin):
                batcher.stacks[value] = batcher.apply(value)
    counts = [size.count for value in values for size in symbols_of(value) if isinstance(size, MeasuredSize)]
    if any(value in batches for value in walk(counts, stop=lambda value: value.serial < oldest)):
        raise UnsupportedError("Under vmap, no size can depend on the data. Use a mask, as with `where`.")
    return [batcher.whole(output) for output in outputs]


class _Batcher:
    def __init__(self, batches: Mapping[Value, Value]) -> None:
        self.stacks = {value: [batch] for value, batch in batches.items()}  # one for each result
        self.size: Dim = next(iter(batches.values())).shape[0]

    def whole(self, value: Value) -> Value:
        return self.stacks[value][0] if value in self.stacks else ops.broadcast(value, (self.size, *value.shape))

    def apply(self, value: Value) -> list[Value]:
        op, args = value.op, value.args
        if op is ops.result:
            return [self.stacks[args[0]][value.attrs["index"]]]
        if op is ops.require:
            return [ops.broadcast(value.with_args([self.whole(args[0])]), (self.size,))]
        if op is ops.provided:
            return [ops.provided(*map(self.whole, args))]
        if isinstance(op, ops.Elementwise) or op in _BROADCASTING:
            return [op(*(self.ready_to_broadcast(arg, value.rank) for arg in args), **_with_later_axes(value))]
        if op in _WITH_ALL_BATCHED:
            return [op(*map(self.whole, args), **_with_later_axes(value))]
        if not any(arg in self.stacks for arg in args[1:]):
            if op in _MOVES:
                return [_MOVES[op](self.whole(args[0]), value)]
            if op in _OVER_IMAGES:
                images = ops.reshape(self.whole(args[0]), (self.size * value.shape[0], *args[0].shape[1:]))
                return [ops.reshape(value.with_args([images, *args[1:]]), (self.size, *value.shape))]
        if isinstance(op, Composite):
            inputs = [ops.parameter(arg.type) if arg in self.stacks else arg for arg in args]
            stacks = {new: self.whole(old) for new, old in zip(inputs, args, strict=True) if new is not old}
            return batched([op.function(*inputs, **value.attrs)], stacks)
        return self.one_by_one(value)

    def ready_to_broadcast(self, arg: Value, rank: int) -> Value:
        if arg not in self.stacks:
            return ops.with_rank(arg, rank + 1) if arg.rank else arg
        return ops.reshape(self.whole(arg), (self.size, *[1] * (rank - arg.rank), *arg.shape))

    def one_by_one(self, value: Value) -> list[Value]:
        varying = [arg for arg in dict.fromkeys(value.args) if arg in self.stacks]

        def example(*elements: Value) -> list[Value]:
            given = dict(zip(varying, elements, strict=True))
            one = value.with_args([given.get(arg, arg) for arg in value.args])
            return ops.results(one) if one.type.parts else [one]

        return ops.trace_scan(example, [], [self.whole(arg) for arg in varying])


def _with_later_axes(value: Value) -> dict[str, object]:
    attrs = dict(value.attrs)
    if "axis" in attrs:
        attrs["axis"] = attrs["axis"] % value.rank + 1
    if "axes" in attrs:
        attrs["axes"] = tuple(axis % value.rank + 1 for axis in attrs["axes"])
    return attrs


_MOVES: dict[Operator[...], Callable[[Value, Value], Value]] = {
    ops.reshape: lambda x, one: ops.reshape(x, (x.shape[0], *one.shape)),
    ops.broadcast: lambda x, one: ops.broadcast(x, (x.shape[0], *one.shape)),
    ops.transpose: lambda x, one: ops.transpose(x, (0, *(axis + 1 for axis in one.attrs["axes"]))),
    ops.pad: lambda x, one: ops.pad(x, one.args[1], widths=((0, 0), *one.attrs["widths"])),
    ops.section: lambda x, one: ops.section(
        x, (0, *one.attrs["starts"]), (1, *one.attrs["steps"]), (x.shape[0], *one.shape)
    ),
    markers.opaque: lambda x, one: x,
}
