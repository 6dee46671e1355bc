"""`export_split_mindir`: one pipeline stage of a model's file, as a file of its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from mindcc._checkpoint.files import PathLike
from mindcc._exchange import paths
from mindcc._parallel.staging import Cut, Line, Part
from mindcc._tensor import settings as check
from mindcc._tensor.exchanging import TURN
from mindcc.frontend import mindir
from mindcc.frontend.mindir.writer import write
from mindcc.ir import ops
from mindcc.ir.errors import SettingError, UnsupportedError
from mindcc.ir.graph import Graph, State, walk
from mindcc.ir.ops import collectives
from mindcc.ir.value import Value


def export_split_mindir(
    file_name: PathLike, device_num: int = 8, rank_id: int = 0, dynamic: bool = True, sapp: bool = True
) -> str:
    """Cuts NAME.mindir into `device_num` stages with about equal shares of its weights, and writes that of `rank_id`.

    Returns the path, NAME_split/rank_N.mindir. Each stage takes all the inputs, and returns all the outputs.
    """
    check.only("dynamic", dynamic, True)
    check.only("sapp", sapp, True)
    if check.whole("rank_id", rank_id, 0) >= check.whole("device_num", device_num, 2):
        raise SettingError(f"`rank_id` must be below `device_num`, which is {device_num}, not {rank_id}.")
    path = paths.to_write(file_name)
    graph = mindir.read(path).graph_with_weights()
    if graph.sizes:
        raise UnsupportedError("A model with sizes that depend on the data cannot be cut into stages.")
    written = [state for state in graph.state if state.after is not state.before]
    wanted = [*graph.outputs, *(state.after for state in written)]
    stages = _balanced(_in_order_of_use(graph, wanted), device_num)
    line = Line(range(device_num), rank_id, turn := ops.parameter(collectives.TURN, TURN.name))
    part = Part(Cut(wanted, stages), line, wanted, "split")
    outputs = [line.from_its_stage(part.own.get(x, x), part.cut.stages.get(x)) for x in graph.outputs]
    new = {x: part.written(x.before.attrs["name"], stages.get(x.before), x.after) for x in written}
    state = [replace(x, after=new.get(x) or x.before) for x in graph.state]
    stage = Graph.of(graph.inputs, outputs, [*state, State(turn, line.turn, np.zeros((), np.float32))])
    return str(write(stage, path.with_name(f"{path.stem}_split") / f"rank_{rank_id}.mindir"))


def _in_order_of_use(graph: Graph, roots: Sequence[Value]) -> list[Value]:
    """The weights, as the inputs meet them."""
    weights = {state.before for state in graph.state}
    met: dict[Value, None] = {}
    sources: dict[Value, list[Value]] = {}  # of each value that depends on weights alone
    for value in walk(roots):
        behind = [value] if value in weights else [x for arg in value.args for x in sources.get(arg, ())]
        if value not in graph.inputs and all(arg in sources for arg in value.args):
            sources[value] = list(dict.fromkeys(behind))
        else:
            met |= dict.fromkeys(behind)
    return list(met)


def _balanced(weights: Sequence[Value], count: int) -> dict[Value, int]:
    if len(weights) < count:
        raise SettingError(f"The model has {len(weights)} weights, which are too few for {count} stages.")
    ends, stages, stage = list(accumulate(x.type.max_bytes for x in weights)), {}, 0
    for at, (weight, end) in enumerate(zip(weights, ends, strict=True)):
        fair = (end - weight.type.max_bytes // 2 - 1) * count // ends[-1]
        stages[weight] = stage = max(min(fair, stage + bool(at)), stage, count - len(weights) + at)  # none stays empty
    return stages
