"""Ends a step before it writes anything, if the ranks would not stay one model.

Nothing is known of how a user's step has made its gradients, and it may be eager. So the ranks compare the numbers
themselves: a few sums over samples, in one small exchange.
"""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mindcc._parallel import context
from mindcc._tensor import places, scope, trees
from mindcc._tensor.exchanging import TURN, among
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import Fault
from mindcc.ir.formulas.exchanges import joined, parted
from mindcc.ir.graph import subgraphs, walk
from mindcc.ir.operator import mentions_symbols
from mindcc.ir.ops.faults import require
from mindcc.ir.ops.markers import opaque, stop_gradient
from mindcc.ir.value import Value

T = TypeVar("T")

_RUN = 64  # so many samples make a sum
_SHARES = np.linspace(1, 2, _RUN, dtype=np.float32)  # of each in it, so that their order counts
_DEEPEST_FORMULA = 8
_TOLERANCE = 1e-4  # ranks on different processors round differently

_FAILED = "Another rank has failed in this step."
_GRAPHS = (
    "The ranks differ in their graphs, although their inputs have the same shapes. Give all the same layers, loss and "
    "settings, and pass what may differ as a tensor."
)
_RATES = (
    "The ranks differ in their learning rates, or in other settings or counts of the optimizer. Give all the same, and "
    "the same callbacks and schedulers."
)
_WEIGHTS = (
    "The ranks differ in their weights. Load or change them on every rank, or before the optimizer is made, or train "
    "with Model."
)
_GRADIENTS = (
    "The ranks give the optimizer different gradients. Pass them through "
    "nn.DistributedGradReducer(optimizer.parameters), before any clipping."
)
_STREAMS = (
    "This step was exported for another rank, since it draws random numbers outside the function that it "
    "differentiates. Draw them inside, or export a step for each rank."
)
_BATCHES = (
    "The stages of a pipeline got different batches. Give rank r of each stage the same shard, and give all ranks one "
    "seed with set_seed."
)


class _Marks(NamedTuple):
    """Numbers that the ranks should have in common, each to a small share of its scale."""

    numbers: Value
    scales: Value


def compare_step(
    weights: Sequence[Parameter],
    gradients: Sequence[Tensor],
    rates: Sequence[Tensor],
    numbers: Iterable[object] = (),
    before: Mapping[Parameter, Value] = {},
) -> None:
    """For an optimizer that is about to update `weights`, or has changed them from what they were `before`.

    `numbers` are its other tensors and settings.
    """
    if not (place := _place()):
        return
    peers, rates, numbers = weights[0]._peers or place.replicas, list(dict.fromkeys(rates)), list(numbers)
    own = {x: gradient._value for x, gradient in zip(weights, gradients, strict=False) if x.requires_grad}
    graph = list(walk(own.values())) if scope.is_compiling() else []
    passed = reduce(ops.bitwise_and, [x.args[0] for x in graph if x.op is require], ops.constant(True))
    own = own if len(peers) > 1 else {}
    passed, inputs, graphs, scalars, settings, values, slopes = _agreement(
        peers,
        "update",
        passed,
        *map(_exactly, _described(graph)),
        _each([*rates, *(x for x in numbers if isinstance(x, Tensor))]),
        _exactly([[x for x in numbers if _is_plain(x)]]),
        _sampled([before.get(x) or x._value for x in own]),
        _sampled([*own.values()]),
    )
    verdicts = {_GRAPHS: graphs | ~inputs, _RATES: scalars & settings, _WEIGHTS: values, _GRADIENTS: slopes}
    if len(place.pipeline) > 1:  # stages may have groups of their own, so only a single rate is compared
        single = _each(rates) if len(rates) == 1 else _Marks(_floats([0]), _floats([np.inf]))
        passed, rate = _agreement(place.pipeline, "rate", passed, single)
        verdicts[_RATES] &= rate
    elif any(x.op is ops.parameter and x.attrs["name"] == places.KNOWN_REPLICA for x in graph):
        known = places.known_replica(place.replicas.index(place.rank))._value
        verdicts[_STREAMS] = ops.equal(known, places.position_among(place.replicas))
    _require({_FAILED: passed, **verdicts})


def compared(update: Callable[[], T], weights: Sequence[Parameter], arguments: Any, rates: Sequence[Tensor]) -> T:
    """Calls any optimizer, and then `compare_step`. One that exchanges anything sees to its gradients itself."""
    if not _place():
        return update()
    turn, before = TURN._value, {x: x._value for x in weights if x.requires_grad}
    gradients = [Tensor._of(x._value) for x in trees.leaves(arguments) if isinstance(x, Tensor)]
    result = update()
    if TURN._value is turn and any(x._value is not value for x, value in before.items()):
        compare_step(weights, gradients, rates, before=before)
    return result


def compare_batches(inputs: Any) -> None:
    """For a pipeline, whose later stages may need only the labels. So it is enough that one tensor is the same."""
    tensors = [x._value for x in trees.leaves(inputs) if isinstance(x, Tensor) and x.ndim]
    if (place := _place()) and (batch := [x for x in tensors if not mentions_symbols(x.shape)]):
        _, *verdicts = _agreement(place.pipeline, "batch", ops.constant(True), *(_sampled([x]) for x in batch))
        _require({_BATCHES: reduce(ops.bitwise_or, verdicts)})


def _place() -> places.Place | None:
    return places.find() if context.in_company() or scope.is_compiling() else None


def _agreement(ranks: Sequence[int], subject: str, passed: Value, *marks: _Marks) -> list[Value]:
    """Whether `passed` holds on all `ranks`, and then for each of `marks` whether they agree on it."""
    numbers, scales = (joined(column) for column in zip(*marks, strict=True))
    numbers = ops.where(ops.equal(numbers - numbers, 0), numbers, 0)  # MPI's maximum of NaN may differ among ranks
    parts = [ops.cast(~passed, dtypes.float32), numbers, -numbers, ops.where(scales >= 0, scales, 0)]
    with among(ranks, "comparison", subject) as group:
        failed, most, least, scales = parted(group.all_reduce(joined(parts), "maximum"), parts)
    are_close = parted(most + least <= scales * _TOLERANCE, [x.numbers for x in marks])
    return [ops.equal(failed, 0), *(ops.reshape(ops.reduce(x, "minimum", 0), ()) for x in are_close)]


def _require(verdicts: Mapping[str, Value]) -> None:
    """Of several that fail, the first is the cause of the others."""
    turn, has_failed = TURN._value, ops.constant(False)
    for message, holds in verdicts.items():
        turn = ops.checked(turn, holds | has_failed, fault=Fault("training", message))
        has_failed |= ~holds
    TURN._write(turn)


def _sampled(tensors: Sequence[Value]) -> _Marks:
    samples = joined([*map(_sample, tensors), _floats([0])])
    runs = ops.reshape(ops.pad(samples, widths=[(0, -samples.size % _RUN)]), (-(-samples.size // _RUN), _RUN))
    return _Marks(ops.sum(runs * ops.constant(_SHARES), 1), ops.sum(ops.absolute(runs), 1))


def _sample(x: Value) -> Value:
    """Elements from every row and every column: a gradient may be zero but for one of either."""
    step = 1
    if x.rank > 1 and x.size:
        rows, columns = int(x.shape[0]), int(x.size) // int(x.shape[0])
        step = next(n for n in range(min(rows, columns), 0, -1) if math.gcd(n, columns) == 1)
    return ops.cast(stop_gradient(_every(step, x, _DEEPEST_FORMULA)), dtypes.float32)


def _every(step: int, x: Value, depth: int) -> Value:
    """A formula is applied to samples of its operands. Otherwise `x` would be stored, and no update be in place."""
    if depth and x.op is opaque:
        return opaque(_every(step, x.args[0], depth - 1), *x.args[1:])
    if depth and isinstance(x.op, ops.Elementwise) and all(arg.size == 1 or arg.shape == x.shape for arg in x.args):
        return x.op(*(_every(step, arg, depth - 1 if arg.size != 1 else 0) for arg in x.args), **x.attrs)
    return ops.slice_axis(ops.reshape(x, (x.size,)), 0, step=step)


def _each(tensors: Sequence[Tensor]) -> _Marks:
    numbers = joined([*(ops.cast(x._value, dtypes.float32) for x in tensors), _floats([0])])
    return _Marks(numbers, ops.absolute(numbers))


def _exactly(things: Iterable[object]) -> _Marks:
    """In any order, since a user's sets may have another on each rank."""
    digest = sum(zlib.crc32(repr(thing).encode()) for thing in things) % 2**24  # which float32 holds
    return _Marks(_floats([digest]), _floats([0]))


def _described(graph: Sequence[Value]) -> tuple[list[object], Iterator[object]]:
    """The types of its inputs, and its operations."""
    since = active.root.since if (active := scope.current()) else None  # state has that for its serial
    return [str(x.type) for x in graph if x.op is ops.parameter and x.serial != since], _operations(graph)


def _operations(values: Iterable[Value]) -> Iterator[object]:
    """Without the elements of constants that are not scalars, for those may be a rank's own data."""
    for value in values:
        plain = [x for name, x in value.attrs.items() if name not in ("name", "ranks") and _is_plain(x)]
        yield (
            value.op.name,
            str(value.type),
            plain,
            value.data.item() if value.data is not None and not value.rank else 0,
        )
        for body in subgraphs(value):
            yield from _operations(body.values)


def _is_plain(setting: object) -> bool:
    return all(map(_is_plain, setting)) if isinstance(setting, tuple) else isinstance(setting, int | float | str)


def _floats(numbers: Sequence[float]) -> Value:
    return ops.constant(numbers, dtypes.float32)
