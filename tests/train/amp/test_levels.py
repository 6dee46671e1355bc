"""What each level computes in which type, eagerly and compiled."""

import copy

import numpy as np
import pytest
from support.training_cases import Watch, assert_close, batch, mlp, normed_mlp, running, seeded, snapshot

import mindcc as ms
from mindcc import amp, nn, ops
from mindcc.ir import dtypes
from mindcc.ir import ops as ir

FINE = ms.Tensor([[1 + 2**-12]])  # both half floats round it to 1
LEVELS = ["O0", "O1", "O2", "O3", "auto"]


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stages = nn.CellList([nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.Tanh(), nn.Flatten(), nn.Dense(64, 6)])
        self.stages.extend([nn.LayerNorm((6,)), nn.Dense(6, 3, has_bias=False)])

    def construct(self, x):
        for stage in self.stages:
            x = stage(x)
        return x


def identity(has_bias=False):
    return nn.Dense(1, 1, "ones", "zeros", has_bias)


@pytest.mark.parametrize(
    ("level", "widths", "result"),
    [("O0", "444444", 4), ("O1", "444444", 4), ("O2", "222222", 4), ("O3", "222222", 4), ("auto", "244444", 2)],
)
def test_the_type_after_each_stage(level, widths, result):
    net, found = seeded(Net()), []
    wanted, names = net(batch(2, 4, 4)[0]), list(snapshot(net))
    mixed = amp.auto_mixed_precision(net, level)
    for stage in list(net.stages)[1:]:
        stage.register_forward_pre_hook(lambda cell, inputs: found.append(inputs[0].itemsize))
    outputs = mixed(batch(2, 4, 4)[0])
    assert ("".join(map(str, found)), outputs.itemsize) == (widths, result)
    assert list(snapshot(mixed)) == names
    assert all(weight.dtype is ms.float32 for weight in mixed.get_parameters())
    np.testing.assert_allclose(outputs.asnumpy(), wanted.asnumpy(), atol=1e-2)
    assert (outputs.tolist() == wanted.tolist()) == (level == "O0")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("make", "shape", "dtype"),
    [
        pytest.param(normed_mlp, [4], ms.float16, id="dense"),
        pytest.param(Net, [2, 4, 4], ms.float16, id="convolution", marks=pytest.mark.full),
        pytest.param(Net, [2, 4, 4], ms.bfloat16, id="bfloat16", marks=pytest.mark.full),
    ],
)
def test_training_compiled_against_eager_and_against_float32(make, shape, dtype, level, monkeypatch):
    def train(level, is_compiled):
        net = amp.auto_mixed_precision(seeded(make()), level, dtype)
        manager = amp.FixedLossScaleManager(256)
        optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.9)
        step = amp.build_train_network(net, optimizer, nn.CrossEntropyLoss(), loss_scale_manager=manager)
        with running(is_compiled):
            losses = [float(step(*batch(*shape))[0]) for _ in range(4)]
        assert losses[-1] < losses[0] - 0.1
        return snapshot(net)

    watch, unit = Watch(monkeypatch), 2**-10 if dtype is ms.float16 else 2**-7
    compiled = train(level, True)
    assert_close(compiled, train(level, False), unit, unit)
    assert_close(compiled, train("O0", False), 4 * unit, 4 * unit)
    graph, _update = watch.graphs
    products = {x.dtype for x in graph.values if x.op in (ir.matmul, ir.conv, ir.conv_weight_grad)}
    assert products == {dtypes.float32 if level == "O0" else np.dtype(ms.dtype_to_nptype(dtype))}
    pairs = [x for x in graph.values if x.op is ir.cast and x.args[0].op is ir.cast]
    assert not [x for x in pairs if x.dtype in dtypes.HALVES and x.args[0].args[0].dtype == x.dtype]


class Spellings(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense, self.pinned = identity(), identity().to_float(ms.float32)

    def construct(self, x):
        one = ops.ones_like(x)
        return self.dense(x), self.pinned(x), ops.MatMul()(x, one), x @ one, ops.relu(x), x * 1


def rounded(net):
    return "".join("x" if float(output) == 1 else "." for output in net(FINE))


@pytest.mark.parametrize(
    ("level", "wanted"), [("O0", "......"), ("O1", "x.x.x."), ("O2", "xxxxxx"), ("O3", "xxxxxx"), ("auto", "x.xx..")]
)
def test_which_spellings_are_lowered(level, wanted):
    assert rounded(amp.auto_mixed_precision(Spellings(), level)) == wanted


def test_custom_lists():
    assert rounded(amp.custom_mixed_precision(Spellings(), white_list=[ops.ReLU])) == "....x."
    assert rounded(amp.custom_mixed_precision(Spellings(), white_list=[Spellings])) == "x.xxxx"
    amp.get_white_list().clear()
    assert {nn.Dense, ops.MatMul} <= set(amp.get_white_list())


@pytest.mark.parametrize(("level", "wanted"), [("O2", [-1, 1]), ("O3", [0, 0])])
def test_a_black_listed_norm_computes_in_float32(level, wanted):
    net = nn.SequentialCell(nn.LayerNorm((2,), epsilon=1e-12))
    assert amp.auto_mixed_precision(net, level)(ms.Tensor([1, 1 + 2**-12])).tolist() == pytest.approx(wanted, abs=1e-3)
    assert net(ms.Tensor([1.0, 2.0])).dtype is ms.float16
    assert net.to_float(ms.float32)(ms.Tensor([1.0, 2.0])).dtype is ms.float32


def mixed_by_a_step(net, level):
    step = amp.build_train_network(net, nn.SGD(net.trainable_params()), nn.MSELoss(), level)
    return step.network.backbone_network


@pytest.mark.parametrize("level", ["O2", "O3"])
def test_a_model_leaves_the_network_in_float32(level, tmp_path):
    net, large = nn.Dense(2, 1, "ones", "zeros"), ms.Tensor([[4e4, 4e4]])
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.0), amp_level=level)
    with ms.eager():
        model.train(1, [(np.ones((2, 2), np.float32), np.ones((2, 1), np.float32))])
        assert model.train_network.network.backbone_network(large).tolist() == [[np.inf]]
        ms.export(net, large, file_name=tmp_path / "net")
        for run in net, model.predict, nn.GraphCell(ms.load(tmp_path / "net.mindir")):
            assert run(large).tolist() == [[8e4]]


def test_a_steps_level_overrides_only_an_earlier_to_float():
    mixed = mixed_by_a_step(net := Spellings(), "O2")
    assert (rounded(mixed), rounded(net)) == ("xxxxxx", "......")
    net.pinned.to_float(ms.float32)
    assert rounded(mixed) == rounded(copy.deepcopy(mixed)) == "x.xxxx"


def test_compiled_code_tells_the_levels_of_one_network_apart():
    class Normed(nn.Cell):
        def __init__(self):
            super().__init__()
            self.norm = nn.LayerNorm((2,), epsilon=1e-12)

        @ms.jit
        def construct(self, x):
            return self.norm(x)

    net, x = Normed(), ms.Tensor([1, 1 + 2**-12])
    assert [round(float(mixed_by_a_step(net, level)(x)[1])) for level in ("O2", "O3")] == [1, 0]


def test_a_network_that_was_lowered_in_place_is_not_exported_unawares(tmp_path):
    mixed = amp.auto_mixed_precision(net := identity(), "O2")
    with pytest.raises(ms.Error, match=r"left this network in float16.*to_float"):
        ms.export(net, FINE, file_name=tmp_path / "net")
    for make, wanted in (lambda: mixed, 1), (lambda: net.to_float(ms.float32), float(FINE)):
        ms.export(make(), FINE, file_name=tmp_path / "net")
        with ms.eager():
            assert float(nn.GraphCell(ms.load(tmp_path / "net.mindir"))(FINE)) == wanted


def test_auto_on_a_function_and_around_compiled_code():
    product = ms.jit(lambda x: ops.matmul(x, x))

    def function(x):
        half = product(x)
        return half, ops.exp(half), ops.tanh(half), ops.bias_add(half, x[0]), ops.matmul(*[x.astype(ms.float64)] * 2)

    assert product(FINE).dtype is ms.float32
    assert [x.itemsize for x in amp.auto_mixed_precision(function, "auto")(FINE)] == [2, 4, 2, 4, 8]
    assert product(FINE).dtype is ms.float32


class Optional(nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = identity()

    def construct(self, x):
        if x.sum() > 0:
            x = self.dense(x) * 2
        return x


def test_an_input_meets_a_half_float_after_a_branch():
    net = ms.jit(amp.auto_mixed_precision(Optional(), "O2"))
    assert [float(net(x)) for x in (FINE, -FINE)] == [2, -1]


@pytest.mark.parametrize("level", LEVELS[1:])
@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.TransformerEncoderLayer(4, 2, 8),
        lambda: nn.LSTM(4, 3),
        lambda: nn.GRU(4, 3),
        lambda: nn.Conv1d(5, 2, 3),
    ],
    ids=["transformer", "LSTM", "GRU", "Conv1d"],
)
def test_larger_layers(make, level):
    def first(outputs):
        return (outputs[0] if isinstance(outputs, tuple) else outputs).asnumpy()

    net, x = seeded(make()), batch(5, 4)[0]
    wanted = first(net(x))
    np.testing.assert_allclose(first(amp.auto_mixed_precision(net, level)(x)), wanted, atol=2e-2)


@pytest.mark.parametrize("is_compiled", [False, True])
def test_float16_gradients_vanish_without_the_scale_and_survive_with_it(is_compiled):
    def moves(level, **options):
        net, entropy = mlp(), nn.CrossEntropyLoss()
        before, optimizer = snapshot(net), nn.SGD(net.trainable_params(), 1e8)
        step = amp.build_train_network(net, optimizer, lambda x, y: entropy(x, y) * 1e-8, level, **options)
        with running(is_compiled and level == "O2"):
            step(*batch())
        return {name: before[name] - after for name, after in snapshot(net).items()}

    assert not any(move.any() for move in moves("O2", loss_scale_manager=None).values())
    survived = moves("O2")
    assert all(move.all() for move in survived.values())
    assert_close(survived, moves("O0"), 1e-2, 1e-3)


def test_the_backward_pass_of_a_rounded_loss_starts_in_float32():
    weight = ms.Parameter([1.0], "w")
    cell = nn.FixedLossScaleUpdateCell(2**24)
    step = nn.TrainOneStepWithLossScaleCell(lambda: (weight * 0.25).astype(ms.float16), nn.SGD([weight], 1.0), cell)
    with ms.eager():
        assert not step()[1]
    assert weight.tolist() == [0.75]


def test_what_build_train_network_makes():
    def build(level, divisor=1.0, **options):
        optimizer = nn.SGD((net := mlp()).trainable_params(), loss_scale=divisor)
        return amp.build_train_network(net, optimizer, nn.CrossEntropyLoss(), level, **options)

    assert [type(build(level)) is nn.TrainOneStepCell for level in LEVELS] == [True, True, False, True, True]
    assert build("O0", 64.0, loss_scale_manager=amp.FixedLossScaleManager(64, False)).sens == 64
    for divisor, unscales in (1.0, False), (64.0, True):
        with pytest.raises(ValueError, match="Make those equal"):
            build("O0", divisor, loss_scale_manager=amp.FixedLossScaleManager(64, unscales))
    assert all(cell.training for _, cell in build("O2").cells_and_names())
    mixed, found = build("O0", cast_model_type=ms.bfloat16).network.backbone_network, []
    mixed[0].register_forward_hook(lambda cell, inputs, output: found.append(output.dtype))
    mixed(batch()[0])
    assert found == [ms.bfloat16]
    with pytest.raises(ValueError, match="'loss_scale'"):
        build("O0", loss_scale=2)
    with pytest.raises(ValueError, match="boost_level"):
        build("O0", boost_level="O3")


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [
        (lambda: amp.auto_mixed_precision(mlp(), "O4"), ValueError),
        (lambda: amp.auto_mixed_precision(mlp(), "O2", ms.float32), ValueError),
        (lambda: amp.auto_mixed_precision(abs, "O2"), TypeError),
        (lambda: amp.custom_mixed_precision(mlp()), ValueError),
        (lambda: amp.custom_mixed_precision(mlp(), white_list=[], black_list=[]), ValueError),
        (lambda: amp.custom_mixed_precision(mlp(), black_list=[ops.MatMul]), TypeError),
        (lambda: amp.custom_mixed_precision(mlp(), white_list=[nn.ReLU()]), TypeError),
    ],
)
def test_refusals(mistake, kind):
    with pytest.raises(kind) as caught:
        mistake()
    assert isinstance(caught.value, ms.Error)
