"""`TrainOneStepCell`, with and without a loss scale, and the smaller wrappers."""

import numpy as np
import pytest
import torch
from support.training_cases import Watch, assert_close, batch, bits, mlp, normed_mlp, running, snapshot, with_loss

import mindcc as ms
from mindcc import amp, nn, ops
from mindcc._tensor import trees
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.execution import machine
from mindcc.execution.compile import make_options
from mindcc.experimental import optim
from mindcc.ir import ops as ir

both_ways = pytest.mark.parametrize("is_compiled", [False, True])


def poisoned(poison=np.nan):
    x, y = batch()
    x[0, 0] = poison
    return x, y


def scaled_step(net, optimizer, kind=nn.TrainOneStepWithLossScaleCell):
    return kind(with_loss(net), optimizer, nn.DynamicLossScaleUpdateCell(1024, 2, 2)).set_train()


def torch_gradients(net, sens=1.0):
    (x, y), weights = batch(), [torch.tensor(w.asnumpy(), requires_grad=True) for w in net.trainable_params()]
    logits = torch.tanh(torch.tensor(x.asnumpy()) @ weights[0].T + weights[1]) @ weights[2].T + weights[3]
    loss = torch.nn.functional.cross_entropy(logits, torch.tensor(y.asnumpy()).long())
    found = torch.autograd.grad(loss * sens, weights)
    return loss.item(), {w.name: gradient.numpy() for w, gradient in zip(net.trainable_params(), found, strict=True)}


@both_ways
def test_a_step_against_torch(is_compiled):
    net = mlp()
    before, (loss, gradients) = snapshot(net), torch_gradients(net, 3.0)
    with running(is_compiled):
        found, named = nn.TrainOneStepCell(with_loss(net), nn.SGD(net.trainable_params(), 0.5), 3.0, True)(*batch())
    assert float(found) == pytest.approx(loss, rel=1e-5)
    assert_close(named, gradients)
    assert_close(snapshot(net), {name: before[name] - 0.5 * gradients[name] for name in before})


class Clipping(nn.TrainOneStepWithLossScaleCell):
    """As MindSpore's users write it."""

    def construct(self, *inputs):
        loss = self.network(*inputs)
        status, scale = self.start_overflow_check(loss, self.scale_sense)
        gradients = self.grad(self.network, self.weights)(*inputs, ops.ones_like(loss) * scale)
        gradients = self.grad_reducer(self.hyper_map(lambda gradient: gradient / scale, gradients))
        overflow = self.process_loss_scale(self.get_overflow_status(status, gradients))
        if not overflow:
            self.optimizer(ops.clip_by_global_norm(gradients, 0.1))
        return loss, overflow


STEPS = {
    "plain": lambda net, optimizer: nn.TrainOneStepCell(with_loss(net), optimizer).set_train(),
    "scaled": scaled_step,
    "subclass": lambda net, optimizer: scaled_step(net, optimizer, Clipping),
}


@pytest.mark.parametrize("kind", STEPS)
def test_a_step_is_one_call_of_c_and_agrees_with_eager(kind, is_graph_mode, monkeypatch):
    """In the default mode, a step that may be skipped ends one call at its verdict."""
    watch, states = Watch(monkeypatch), []
    expected = (1, 5) if is_graph_mode or kind == "plain" else (2, 9)
    for is_compiled in (False, True):
        net = normed_mlp()
        step = STEPS[kind](net, nn.Momentum(net.trainable_params(), nn.CosineDecayLR(0.01, 0.1, 5), 0.9))
        with running(is_compiled):
            for at in range(5):
                step(*(poisoned() if at == 1 and kind != "plain" else batch()))
        assert (len(watch.graphs), watch.calls) == (expected if is_compiled else (0, 0))
        states.append(snapshot(step))
    assert_close(*states)
    assert states[1]["global_step"] == (5 if kind == "plain" else 4)


@both_ways
def test_a_call_and_then_its_gradient_are_one_run(is_compiled):
    found = []
    for kind in (nn.TrainOneStepWithLossScaleCell, Clipping):
        ms.set_seed(0)
        net = nn.SequentialCell(nn.Dropout(p=0.5), normed_mlp())
        step = scaled_step(net, nn.SGD(net.trainable_params(), 0.0), kind)
        with running(is_compiled and kind is Clipping):
            losses = [float(step(*batch())[0]) for _ in range(3)]
        found.append(snapshot(net) | {"losses": losses})
    assert_close(*found)


class Counting(nn.Optimizer):
    """Its state is partly a plain tensor."""

    def __init__(self, weights):
        super().__init__(0.1, weights)
        self.calls = ms.Tensor(0)

    def construct(self, gradients):
        self.calls.add_(1)
        for weight, gradient in zip(self.parameters, gradients, strict=True):
            ops.assign_sub(weight, self.get_lr() * gradient)


@both_ways
@pytest.mark.parametrize(
    "make", [lambda weights: nn.Adam(weights, [0.1, 0.2]), pytest.param(optim.AdamW, marks=pytest.mark.full), Counting]
)
def test_a_skipped_step_says_so_and_leaves_no_trace(make, is_compiled):
    net, twin = normed_mlp(), normed_mlp()
    step, steady = (scaled_step(x, make(x.trainable_params())) for x in (net, twin))
    with running(is_compiled):
        assert [float(x) for x in step(*batch())[1:]] == [False, 1024]
        before = bits(step.optimizer), bits(net)
        for poison, scale in ((np.nan, 1024), (np.inf, 512)):
            assert [float(x) for x in step(*poisoned(poison))[1:]] == [True, scale]
            assert (bits(step.optimizer), bits(net)) == before
        step(*batch()), steady(*batch()), steady(*batch())
    assert bits(step.optimizer) == bits(steady.optimizer) != before[0]
    assert make is not Counting or int(step.optimizer.calls) == 2


@pytest.mark.parametrize("inside_jit", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_long_run_of_overflows_ends_in_an_error(inside_jit):
    net, bad = mlp(), poisoned()
    cell = scaled_step(net, nn.SGD(net.trainable_params()))
    step = ms.jit(lambda x, y: cell(x, y)[0]) if inside_jit else cell
    step(*bad), step(*batch())
    for _ in range(1000):
        step(*bad)
    assert float(cell.scale_sense) == 1
    with pytest.raises(RuntimeError, match="more than 1000 steps in a row"):
        step(*bad)


def test_a_fixed_scale_can_be_replaced_without_compiling(is_graph_mode, monkeypatch):
    watch, net = Watch(monkeypatch), mlp()
    step = nn.TrainOneStepWithLossScaleCell(with_loss(net), nn.SGD(net.trainable_params(), 1.0), ms.Tensor([8.0]))
    for scale in (8.0, 2.0**100, 0.5):
        step.set_sense_scale(ms.Tensor(scale))
        before, (_, gradients) = snapshot(net), torch_gradients(net)
        assert step(*batch())[2].tolist() == [scale]
        assert_close(snapshot(net), {name: before[name] - gradients[name] for name in before})
    assert len(watch.graphs) == (1 if is_graph_mode else 2)


def test_gradients_pass_through_the_reducer_before_the_verdict():
    net = mlp()
    step = scaled_step(net, nn.SGD(net.trainable_params()))
    step.grad_reducer = lambda gradients: [gradient * np.inf for gradient in gradients]
    with ms.eager():
        assert step(*batch())[1]


@pytest.mark.parametrize("kind", ["plain", "scaled"])
def test_a_weight_and_its_moments_are_updated_in_one_pass(kind):
    net = nn.Dense(100, 64, has_bias=False)
    step = STEPS[kind](net, nn.Adam(net.trainable_params()))
    program = generate(trace(step, batch(100)).graph(), make_options("step", machine.resolve_target("native"), 1))
    counts = [x.result.count("float32[64, 100]") for x in program.steps if "Adam" in x.layers]
    assert [count for count in counts if count] == [3]


@pytest.mark.full
def test_an_exported_step_skips_as_its_cell_does(tmp_path):
    net = mlp()
    step = scaled_step(net, nn.Adam(net.trainable_params(), [0.1] * 3))
    ms.export(step, *batch(), file_name=str(tmp_path / "step"), file_format="MINDIR")
    model = ms.compile(tmp_path / "step.mindir")
    for x, y in (batch(), poisoned(), batch(), batch()):
        with ms.eager():
            wanted = list(map(float, step(x, y)))
        np.testing.assert_allclose(list(map(float, model(x.asnumpy(), y.asnumpy()))), wanted, 1e-5)


def test_frozen_layers_cost_no_gradient_code_or_memory():
    graphs = []
    for frozen in (0, 4):
        net = nn.SequentialCell(nn.Dense(4, 256), nn.Tanh(), nn.Dense(256, 256), nn.Tanh(), nn.Dense(256, 3))
        for weight in net.trainable_params()[:frozen]:
            weight.requires_grad = False
        step = nn.TrainOneStepCell(with_loss(net), nn.Momentum(net.trainable_params(), 0.1, 0.9))
        traced = trace(step, batch(count=96))
        graphs.append(traced.graph(frozen=traced.read_only))
    assert [sum(value.op is ir.matmul for value in graph.values) for graph in graphs] == [8, 4]
    options = make_options("step", machine.resolve_target("native"), 1)
    whole, head = (generate(graph, options) for graph in graphs)
    assert head.state_bytes < 8 * 1024 < 256 * 256 * 8 < whole.state_bytes
    assert head.arena_bytes < whole.arena_bytes


@pytest.mark.parametrize("wrapper", [nn.GradAccumulationCell, nn.MicroBatchInterleaved, nn.PipelineCell])
def test_pieces_of_a_batch_add_up(wrapper):
    net = mlp()
    loss, gradients = torch_gradients(net, 3.0)
    pieces = wrapper(with_loss(net), 3)
    found, found_gradients = nn.ForwardValueAndGrad(pieces, net.trainable_params(), get_by_list=True)(*batch())
    assert float(found) == pytest.approx(3 * loss, rel=1e-5)
    assert_close(dict(zip(gradients, found_gradients, strict=True)), gradients)
    with pytest.raises(ValueError, match="10 cannot be cut into 3"):
        pieces(*batch(count=10))


def test_cells_that_differentiate():
    net = mlp()
    gradients = torch_gradients(net, 2.0)[1]
    assert_close(
        dict(zip(gradients, nn.WithGradCell(net, nn.CrossEntropyLoss(), 2.0)(*batch()), strict=True)), gradients
    )
    weight, a, b = ms.Parameter([5.0]), ms.Tensor([2.0]), ms.Tensor([3.0])

    def run(*inputs, **options):
        cell = nn.ForwardValueAndGrad(lambda a, b: a * b * weight, [weight], **options)
        return list(trees.map_leaves(float, cell(a, b, *inputs)))

    assert run() == [30, 15]
    assert run(get_all=True) == [30, (15, 10)]
    assert run(ms.Tensor([2.0]), get_all=True, get_by_list=True, sens_param=True) == [30, ((30, 20), (12,))]


def test_evaluation_and_assignment():
    net, (x, y) = mlp().to_float(ms.float16), batch()
    loss, outputs, labels = nn.WithEvalCell(net, nn.CrossEntropyLoss(), True)(x, y)
    assert (loss.dtype, outputs.dtype, labels.dtype) == (ms.float32, ms.float32, ms.int32)
    assert float(loss) == pytest.approx(torch_gradients(net)[0], rel=1e-2)
    ms.jit(nn.ParameterUpdate(net[2].bias))(ms.Tensor([1.0, 2.0, 3.0]))
    assert net[2].bias.tolist() == [1, 2, 3]


def test_wrappers_keep_the_names_of_parameters():
    net = mlp()
    names = list(snapshot(net))
    step = amp.build_train_network(net, nn.SGD(net.trainable_params()), nn.CrossEntropyLoss(), "O2")
    assert list(snapshot(net)) == names
    assert {"scale_sense", "current_iterator_step", "last_overflow_iterator_step"} <= snapshot(step).keys()
    assert len(snapshot(step)) == len(list(step.get_parameters()))


def test_refusals():
    net = mlp()
    optimizer = nn.SGD(net.trainable_params())
    with pytest.raises(ms.Error, match="then an optimizer"):
        nn.TrainOneStepCell(optimizer, net)
    with pytest.raises(ms.Error, match="get_update_cell"):
        nn.TrainOneStepWithLossScaleCell(net, optimizer, amp.DynamicLossScaleManager())
    with pytest.raises(ms.Error, match="positive"):
        nn.TrainOneStepWithLossScaleCell(net, optimizer, ms.Tensor(0.0))
    with pytest.raises(ms.Error, match="should return its loss"):
        nn.TrainOneStepCell(lambda x: None, optimizer)(batch()[0])
    with pytest.raises(ms.Error, match="stage_config"):
        nn.PipelineCell(net, 2, {"no such cell": 0})
