"""Data sinking: in graph mode or under `jit`, many steps in one C call, as a `scan` over their stacked batches."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from mindcc._tensor import context, trees
from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.compiled import Compiled
from mindcc._tracing.jit import Jitted
from mindcc._tracing.specialisations import Specialisations
from mindcc._tracing.tracing import Traced, trace
from mindcc.dataset.chunks import Row, alike, stacked
from mindcc.dataset.dataset import Dataset
from mindcc.dataset.feed import QUEUES, Feed, as_tensors
from mindcc.ir import dims, ops
from mindcc.ir.graph import Graph
from mindcc.ir.ops.control import results, scan
from mindcc.ir.value import Type

_MOST_STEPS, _MOST_BYTES = 4096, 64 << 20  # of one call: its inputs and outputs are in memory all at once


def compiled_call(step: Callable[..., Any]) -> Callable[..., Any]:
    """`step`, compiled in either mode. In the default one, its Python still runs at each call."""
    if isinstance(step, Cell):
        return step if step._mc_is_step or step._mc_always_compiles else step._mc_as_step
    own = Specialisations()
    return step if isinstance(step, Jitted) else lambda *args: own.step(step, args, {})


class Sink:
    """Runs `step` on batch after batch. One compilation serves any number of batches of one kind."""

    def __init__(self, step: Callable[..., Any]) -> None:
        self._step, self._single = step, compiled_call(step)
        self._known: dict[Hashable, tuple[Compiled, int]] = {}

    def run(self, batches: Iterable[Row]) -> Iterator[tuple[Row, Any]]:
        """Yields each batch with its result, once the call that it belongs to has ended."""
        if not (context.may_compile() and (context.is_graph_mode() or isinstance(self._step, Jitted))):
            yield from ((batch, self._single(*as_tensors(batch))) for batch in batches)
            return
        for group in alike(batches, lambda batch: self._loop_for(batch)[1]):
            compiled, _ = self._loop_for(group[0])
            leaves, structure = trees.flatten(compiled([Tensor._over(column) for column in stacked(group)]))
            for at, batch in enumerate(group):
                yield batch, trees.unflatten(structure, [_of_step(leaf, at) for leaf in leaves])

    def _loop_for(self, batch: Row) -> tuple[Compiled, int]:
        """The code for batches like this one, and how many it takes at most."""
        key = tuple((column.dtype, column.shape) for column in batch)
        if key not in self._known or not self._known[key][0].is_current():
            traced = trace(self._step, as_tensors(batch))
            moved = sum(dims.upper(x.size) * x.dtype.itemsize for x in (*traced.inputs, *traced.outputs))
            most = max(2, min(_MOST_STEPS, _MOST_BYTES // max(moved, 1)))
            self._known[key] = Compiled(_looped(traced, dims.Symbol("steps", 1, most).dim)), most
        return self._known[key]


def _looped(traced: Traced, steps: dims.Dim) -> Traced:
    """The same function along a new first axis of its inputs and outputs. What it writes is carried."""
    graph, read_only = traced.graph(), set(traced.read_only)
    inner = dict(zip(traced.state, graph.state, strict=True))
    carried, fixed = [x for x in inner if x not in read_only], [x for x in inner if x in read_only]
    body = Graph.of(
        [*(inner[x].before for x in carried), *graph.inputs, *(inner[x].before for x in fixed)],
        [*(inner[x].after for x in carried), *graph.outputs],
    )
    before = {x: ops.parameter(state.before.type, state.before.attrs["name"]) for x, state in inner.items()}
    inputs = [ops.parameter(Type(x.dtype, (steps, *x.shape)), x.attrs["name"]) for x in graph.inputs]
    operands = [*(before[x] for x in carried), *inputs, *(before[x] for x in fixed)]
    ends = results(scan(*operands, body=body, length=steps, carried=len(carried), sliced=len(inputs)))
    after = before | dict(zip(carried, ends, strict=False))
    state = {x: (before[x], after[x]) for x in inner}
    return replace(
        traced, inputs=inputs, outputs=ends[len(carried) :], written_inputs={}, state=state, passed=ops.constant(True)
    )


def _of_step(leaf: Any, at: int) -> Any:
    return Tensor._over(leaf._array()[at, ...]) if isinstance(leaf, Tensor) else leaf


def data_sink(fn: Callable[..., Any], dataset: Iterable[Any], sink_size: int = 1, **others: Any) -> Callable[[], Any]:
    """A function that runs `fn` on the next `sink_size` batches in one compiled call, and returns the last result.

    At the end of the dataset it starts again.
    """
    check.refuse_options("data_sink", others)
    sink, feed, steps = Sink(check.function("fn", fn)), Feed(dataset), check.whole("sink_size", sink_size)
    return lambda: [result for _, result in sink.run(feed.take(steps))][-1]


class DatasetHelper:
    """Each loop over it gives an epoch's batches as tuples of tensors: `sink_size` of them, or else one pass."""

    def __init__(
        self, dataset: Iterable[Any], dataset_sink_mode: bool = True, sink_size: int = -1, epoch_num: int = 1
    ) -> None:
        self._dataset, self._feed = dataset, Feed(dataset)
        self._steps = steps_per_epoch(dataset_sink_mode, sink_size)
        if isinstance(dataset, Dataset):
            QUEUES[name := f"queue{id(self._feed)}"] = self._feed
            vars(dataset)["__transfer_dataset__"] = SimpleNamespace(queue_name=name)

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        if self._steps == -1 and self._feed.taken:
            self._feed.move_to(self._feed.seed, self._feed.passes + 1, 0)
        return (tuple(as_tensors(batch)) for batch in self._feed.epoch(self._steps))

    def sink_size(self) -> int | None:
        """The number of batches in each loop, if that is known."""
        return self._feed.size if self._steps == -1 else self._steps

    def types_shapes(self) -> tuple[Sequence[Any], Sequence[tuple[int, ...]]]:
        """The type and the shape of each column in the first batch."""
        batch = as_tensors(next(Feed(self._dataset).take(1)))
        return [x.dtype for x in batch], [x.shape for x in batch]


def connect_network_with_dataset(network: Cell, dataset_helper: DatasetHelper) -> Callable[..., Any]:
    """`network`, compiled. It takes the items of `dataset_helper` or, called with nothing, the next batch."""
    step, feed = compiled_call(network), check.instance("dataset_helper", dataset_helper, DatasetHelper)._feed
    return _Connected(network, lambda *batch: step(*(batch or as_tensors(next(feed.take(1))))))


class _Connected(Cell):
    def __init__(self, network: Cell, step: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.__step = network, step

    def __call__(self, *batch: Tensor) -> Any:
        return self.__step(*batch)


def steps_per_epoch(is_sunk: bool, sink_size: int) -> int:
    """-1 stands for a whole pass, which an epoch always is without sinking."""
    steps = -1 if sink_size == -1 else check.whole("sink_size", sink_size)
    return steps if check.flag("dataset_sink_mode", is_sunk) else -1
