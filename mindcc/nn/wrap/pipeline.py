"""Runs the pieces of a batch through stages on several ranks: one forward pass, then one backward pass, by turns.

Forward and backward passes interleave, so the gradients are computed along with the loss. The loss then has them as
its derivative.
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mindcc._parallel import context, staleness
from mindcc._parallel.aligning import align
from mindcc._parallel.staging import Line, Part, Recording
from mindcc._tensor import places, scope, trees
from mindcc._tensor import settings as check
from mindcc._tensor.exchanging import TURN
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc._tracing.cell import Cell
from mindcc._tracing.tape import Passage, Tape
from mindcc._training.updates import scalar
from mindcc.ir import autodiff, dtypes, ops
from mindcc.ir.autodiff.accumulation import total
from mindcc.ir.autodiff.rules import Cotangents
from mindcc.ir.errors import SettingError, UnsupportedError
from mindcc.ir.ops.markers import stop_gradient, with_gradient
from mindcc.ir.value import Value
from mindcc.nn.wrap.gradients import before_casts, expected_sens


def place(network: Cell, stage_config: Mapping[str, int]) -> dict[Parameter, int]:
    """Gives each parameter the stage of the nearest cell around it, and freezes those of other ranks' stages."""
    cells, stages = dict(network.cells_and_names()), dict[Parameter, int]()
    for path, stage in check.instance("stage_config", stage_config, dict).items():
        cells[check.choice("A key of stage_config", path, cells)].pipeline_stage = stage
    if context.stages() == 1:
        return {}
    for path, cell in reversed(cells.items()):  # children first
        if cell.pipeline_stage is not None:
            if (stage := check.whole("pipeline_stage", cell.pipeline_stage, 0)) >= context.stages():
                raise SettingError(f"{path!r} has the pipeline_stage {stage}, but there are only {context.stages()}.")
            shared = {x: min(stage, stages.get(x, stage)) for x in cell.get_parameters(expand=False)}
            stages = dict.fromkeys(cell.get_parameters(), stage) | stages | shared
    if lacking := [parameter for parameter in network.get_parameters() if parameter not in stages]:
        raise SettingError(f"{lacking[0].name!r} is in no stage. Set `pipeline_stage` on a cell that holds it.")
    if idle := set(range(context.stages())).difference(stages.values()):
        raise SettingError(f"Stage {min(idle)} has no parameters. Give it a cell with some, or use fewer stages.")
    staleness.guard(network, {x for x, stage in stages.items() if stage != context.stage() and x.requires_grad})
    for parameter, stage in stages.items():
        parameter._stage = stage
        if stage != context.stage():
            parameter.requires_grad, parameter._is_volatile = False, True
    align(stages, is_start=True)
    return stages


def run(network: Callable[..., Any], stages: Mapping[Parameter, int], pieces: Sequence[Any]) -> Any:
    """The sum of the network's outputs for `pieces`, on every stage."""
    entering = places.is_within_pipeline.set(True)
    try:
        return Passage().run(lambda: _Schedule(network, stages).run(pieces))
    finally:
        places.is_within_pipeline.reset(entering)


class _Schedule:
    def __init__(self, network: Callable[..., Any], stages: Mapping[Parameter, int]) -> None:
        self.network, self.stages = network, stages
        self.line = Line(context.pipeline(), context.stage(), TURN._value)
        self.is_differentiated = any(isinstance(active, Tape) for active in scope.enclosing())
        self.sens = scalar("sens", expected_sens.get())  # so that a loss scale protects each stage
        self.weights = [x for x, stage in stages.items() if stage == self.line.stage and x.requires_grad]
        self.shares: dict[Parameter, list[Value]] = {weight: [] for weight in self.weights}
        self.outside: dict[Value, None] = {}  # what the pieces use besides the weights

    def run(self, pieces: Sequence[Any]) -> Any:
        variables = [weight._value for weight in self.weights]
        head_start = len(self.line.ranks) - 1 - self.line.stage
        unfinished: deque[tuple[Recording, Part]] = deque()
        rows = []
        for at, piece in enumerate(pieces):
            recording, part = self.forward(at, piece)
            rows.append([part.own.get(x, x) for x in recording.outputs])
            unfinished += [(recording, part)] * self.is_differentiated
            if len(unfinished) > head_start:
                self.backward(*unfinished.popleft())
        while unfinished:
            self.backward(*unfinished.popleft())
        columns = zip(recording.outputs, zip(*rows, strict=True), strict=True)
        sums = [self.line.from_its_stage(total(column), part.cut.stages.get(x)) for x, column in columns]
        TURN._write(stop_gradient(self.line.turn))
        if not self.is_differentiated:
            return recording.result(sums)
        staleness.count_step()
        loss, *others = with_gradient([ops.widen(sums[0]), *sums[1:]], [*variables, *self.outside], self.pull_back)
        return recording.result([ops.cast(loss, sums[0].dtype), *others])

    def forward(self, number: int, piece: Any) -> tuple[Recording, Part]:
        recording = Recording(self.network, trees.map_leaves(self.in_its_turn, piece), self.stages.keys())
        cut = recording.cut(self.stages)
        part = Part(cut, self.line, [*recording.outputs, *recording.writes.values()], number)
        for tensor, value in recording.writes.items():
            stage = self.stages.get(tensor) if isinstance(tensor, Parameter) else None
            if written := part.written(getattr(tensor, "name", "a tensor"), stage, value):
                tensor._write(stop_gradient(written))
        self.outside |= {x: None for x in cut.given if x not in cut.stages and not (x.is_constant or x.type.parts)}
        return recording, part

    def in_its_turn(self, leaf: Any) -> Any:
        """Or else the compiler would be free to run all forward passes first."""
        if not (isinstance(leaf, Tensor) and leaf.ndim and scope.is_compiling()):
            return leaf
        return Tensor._of(ops.where(ops.equal(self.line.turn, 0), leaf._value, ops.scalar(0, leaf._typed.dtype)))

    def backward(self, recording: Recording, part: Part) -> None:
        outputs, cotangents, crossings, own = [], [], part.cut.crossings, self.line.stage
        loss = next(iter(recording.outputs), None)
        if loss is None or loss.size != 1 or loss.dtype not in dtypes.FLOATS:
            raise UnsupportedError("To be differentiated, a pipeline must return its loss first, as a single number.")
        if part.has(loss):
            outputs.append(wide := ops.widen(before_casts(part.own[loss])))
            cotangents.append(ops.reshape(ops.cast(self.sens, wide.dtype), wide.shape))
        for at, value in _floats(part.sent).items():
            with self.line.among((crossings[at].destination, own), part.subject, "back", at) as group:
                outputs.append(value)
                cotangents.append(group.receive(value.type))
        received = _floats(part.received)
        variables = {x: recording.variables[x] for x in self.weights if x in recording.variables}
        shares = autodiff.backward(outputs, cotangents, [*received.values(), *variables.values()])
        for (at, value), share in zip(received.items(), shares, strict=False):
            with self.line.among((own, crossings[at].source), part.subject, "back", at) as group:
                group.send(autodiff.or_zeros(share, value))
        for weight, share in zip(variables, shares[len(received) :], strict=True):
            self.shares[weight] += filter(None, [share])

    def pull_back(self, grads: Cotangents, inputs: object, outputs: object, wanted: Sequence[bool]) -> Cotangents:
        if any(grads[1:]) or any(wanted[len(self.weights) :]):
            raise UnsupportedError("A pipeline has the gradient of its first output only, and only by its parameters.")
        if grads[0] is None:
            return [None] * len(wanted)
        factor = ops.reshape(grads[0], ()) / ops.cast(self.sens, grads[0].dtype)
        sums = [total(shares) if shares else None for shares in self.shares.values()]
        return [*(x and x * ops.cast(factor, x.dtype) for x in sums), *[None] * len(self.outside)]


def _floats(values: Mapping[int, Value]) -> dict[int, Value]:
    return {at: value for at, value in values.items() if value.dtype in dtypes.FLOATS}
