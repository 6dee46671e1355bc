"""Runs under mpiexec: python as_one_model.py FOLDER [CHECK...]. By default the ranks train one model, or refuse."""

import sys
from contextlib import nullcontext

import numpy as np
import pytest
from as_a_rank import FOLDER, RANK, SHARDED, SIZE, STEPS, adam, alone, configure, in_stages, momentum, step_of
from support.ranks import Net, assert_close, batch, weights

import mindcc as ms
from mindcc import amp, dataset, nn, ops, train
from mindcc.experimental import optim

LAST = SIZE - 1
CHECKS = {}


def check(function):
    return CHECKS.setdefault(function.__name__, function)


def everyones(x):
    return ops.AllGather()(ms.Tensor(x).expand_dims(0)).asnumpy()


def assert_alike(cell):
    for name, x in weights(cell).items():
        assert (everyones(x) == x).all(), name


def assert_distinct(x):
    assert len({row.tobytes() for row in everyones(x)}) == SIZE


def own_step(net, optimizer, between=lambda gradients: gradients, wrap=lambda cell: cell):
    gradient = ms.grad(wrap(nn.WithLossCell(net, nn.MSELoss())), None, optimizer.parameters)
    return lambda *inputs: optimizer(between(gradient(*inputs)))


def own_batch(step):
    return batch(step, RANK, SIZE)


@check
def without_a_seed():
    """It comes first, since a seed stays. The first layer is frozen, so no optimizer knows of it."""
    configure(gradients_mean=True)
    net = nn.SequentialCell(nn.Dense(4, 4), nn.Dropout(p=0.5), nn.Dense(4, 4)).set_train()
    net[2].weight.set_data(np.random.default_rng().normal(size=(4, 4)))
    optimizer = optim.SGD(net[2].trainable_params(), 0.1)
    own_step(net, optimizer, nn.DistributedGradReducer(optimizer.parameters))(*own_batch(0))
    assert_alike(net)
    assert_distinct(net[1](ops.ones((64,))))


@check
def weights_that_differ():
    expected, _ = alone(momentum)
    configure(gradients_mean=True)
    net = Net(RANK)
    net.frozen = ms.Parameter(np.float32([RANK]), requires_grad=False)
    model = train.Model(net, nn.MSELoss(), momentum(net.trainable_params()))
    model.train(1, [own_batch(at) for at in range(STEPS)])
    assert_close(expected, weights(model.train_network))
    assert float(net.frozen) == 0


@check
def a_checkpoint_that_one_rank_loads():
    for optimizer in (adam, lambda x: optim.Adam(x, 0.02)):
        expected, _ = alone(optimizer, 2)
        with ms.eager():
            (first := step_of(Net(), optimizer))(*batch(0))
            ms.save_checkpoint(first, path := FOLDER / f"first{RANK}.ckpt")
            configure(gradients_mean=True)
            for loader, is_in_model in ((0, False), (LAST, False), (LAST, True)):
                step = step_of(Net(seed=1), optimizer)
                if is_in_model:
                    step(*own_batch(5))
                if loader == RANK:
                    ms.load_checkpoint(path, step)
                train.Model(step).train(1, [own_batch(1)]) if is_in_model else step(*own_batch(1))
                assert_close(weights(step), expected, 1e-4)
    for settings, wrap in ((SHARDED, in_stages(1)), ({"pipeline_stages": SIZE}, in_stages(SIZE))):
        configure(**settings)
        step = step_of(Net(), adam, wrap)
        if RANK == 0:
            ms.load_param_into_net(step, {name: ms.Tensor(x) for name, x in weights(step).items()})
        with pytest.raises(ms.Error, match=r"Rank 0 has set .* load it on every rank"):
            step(*own_batch(0))


@check
def shards_under_seeds_that_differ():
    configure(gradients_mean=True)
    ms.set_seed(RANK)
    numbers = dataset.NumpySlicesDataset(np.arange(8 * SIZE), "number", num_shards=SIZE, shard_id=RANK)
    adam(Net().trainable_params())
    for _ in range(2):
        assert sorted(everyones([int(x) for (x,) in numbers]).ravel()) == list(range(8 * SIZE))


@check
def dropout():
    """The gradient of the weight is the sum of the masks."""

    class Masking(nn.Cell):
        def __init__(self):
            super().__init__()
            self.weight, self.drop = ms.Parameter(np.zeros(64, np.float32)), nn.Dropout(p=0.5)

        def construct(self, x):
            return (self.drop(x) * self.weight).sum()

    def seeded():
        ms.set_seed(3)
        net = Masking().set_train()
        return net, nn.TrainOneStepCell(net, nn.SGD(net.trainable_params(), 1.0))

    configure(gradients_mean=False)
    (net, _), x = seeded(), ops.ones((64,))
    assert_distinct(mask := net.drop(x))
    assert_distinct(ops.randn(4, seed=1))
    assert len({row.tobytes() for row in everyones(ms.mint.rand(4, generator=ms.Generator().manual_seed(1)))}) == 1
    assert ms.jit(seeded()[0].drop)(x).tolist() == mask.tolist()
    expected = -everyones(mask).sum(0)
    for mode in (nullcontext, ms.eager):
        net, step = seeded()
        with mode():
            step(x)
        np.testing.assert_array_equal(net.weight.asnumpy(), expected)

    net, step = seeded()
    if RANK == LAST:
        ms.export(step, x, file_name=FOLDER / "masking.mindir")
    everyones(0)
    model = ms.compile(FOLDER / "masking.mindir")
    model(x.asnumpy())
    assert model(x.asnumpy()) == [net.drop(x) for _ in range(2)][1].asnumpy() @ expected


@check
def running_statistics():
    configure(gradients_mean=True)
    for mode in (nullcontext, ms.eager):
        norm = nn.BatchNorm1d(4, momentum=0.5).set_train()
        with mode():
            step_of(norm)(*own_batch(0))
        variances = [batch(0, rank, SIZE)[0].asnumpy().var(0, ddof=1) for rank in range(SIZE)]
        np.testing.assert_allclose(norm.moving_mean.asnumpy(), batch(0)[0].asnumpy().mean(0) / 2, 1e-5, 1e-7)
        np.testing.assert_allclose(norm.moving_variance.asnumpy(), (1 + np.mean(variances, 0)) / 2, 1e-5)


@check
def metrics():
    """The ranks do not divide the rows, and none may count twice."""

    class Median(train.Metric):
        def clear(self):
            self.seen = []

        def update(self, prediction, label):
            self.seen += label.tolist()

        def eval(self):
            return np.median(self.seen), len(self.seen)

    configure(gradients_mean=True)
    x, y = np.random.default_rng(0).normal(size=(2, 2 * SIZE + 1, 4)).astype(np.float32)
    model = train.Model(nn.Identity(), nn.MSELoss(), metrics={"mae": train.MAE(), "median": Median()})
    expected = {"mae": pytest.approx(np.abs(x - y).sum(1).mean()), "median": (pytest.approx(np.median(y)), len(y))}
    shard = {"num_shards": SIZE, "shard_id": RANK}
    assert model.eval(dataset.NumpySlicesDataset((x, y), **shard).batch(2)) == expected
    assert (
        model.eval(dataset.GeneratorDataset(lambda: zip(x, y, strict=True), ["x", "y"], **shard).batch(2)) == expected
    )
    if RANK == 0:
        assert model.eval(dataset.NumpySlicesDataset((x, y)).batch(2)) == expected


@check
def questions_about_all_stages():
    def trained(stages, clip, compiled=lambda step: step):
        configure(pipeline_stages=stages) if stages > 1 else configure()
        optimizer = nn.SGD((net := Net()).trainable_params(), 1.0)
        compiled(own_step(net, optimizer, clip, in_stages(stages)))(*batch(0))
        return {x.name: x.asnumpy().copy() for x in net.trainable_params()}

    for clip, compiled in (
        (lambda x: ops.clip_by_global_norm(x, 0.5), [ms.jit]),
        (lambda x: ops.clip_by_norm(x, 0.1, float("inf")), []),
        (lambda x: [ops.clip_by_norm(one, 0.1) for one in x], []),
    ):
        assert_close(trained(SIZE, clip, *compiled), trained(1, clip))
    configure(pipeline_stages=SIZE)
    own = ms.Tensor([np.inf if RANK == LAST else 0.0])
    assert (bool(amp.all_finite((own,))), bool(amp.all_finite(own))) == (False, RANK != LAST)


class Plain(nn.Optimizer):
    """A user's optimizer, which may reduce the gradients itself."""

    def __init__(self, parameters, reduces=False):
        super().__init__(0.05, parameters)
        self.reduces = reduces

    def construct(self, gradients):
        for weight, gradient in zip(self.parameters, averaged(gradients) if self.reduces else gradients, strict=True):
            ops.assign_sub(weight, self.get_lr() * gradient)


def averaged(gradients):
    return tuple(ops.AllReduce()(x) / SIZE for x in gradients)


def eagerly(step):
    return step


@check
def steps_that_do_not_reduce():
    configure(gradients_mean=True)
    for optimizer, modes in ((adam, (eagerly, ms.jit)), (optim.Adam, [eagerly]), (Plain, (eagerly, ms.jit))):
        for compiled in modes:
            before = weights(net := Net())
            with pytest.raises(ms.Error, match=r"different gradients.*DistributedGradReducer"):
                compiled(own_step(net, optimizer(net.trainable_params())))(*own_batch(0))
            if optimizer is not Plain or compiled is ms.jit:
                assert_close(weights(net), before, 0)
    table = ms.Parameter(np.zeros((1000, 8), np.float32))
    for own in (np.outer(np.arange(1000) == 500 + RANK, np.ones(8)), np.full((1000, 8), (-1) ** RANK)):
        with pytest.raises(ms.Error, match="different gradients"):
            nn.SGD([table])((ms.Tensor(own, ms.float32),))


@check
def steps_that_reduce():
    def trained(optimizer, between, inputs, compiled=eagerly):
        optimizer = optimizer((net := Net()).trainable_params())
        step = compiled(own_step(net, optimizer, between(optimizer)))
        for at in range(2):
            step(*inputs(at))
        return weights(net)

    def clipped(reduce):
        return lambda gradients: ops.clip_by_global_norm(reduce(gradients), 0.5)

    configure()
    expected = trained(Plain, lambda _: clipped(tuple), batch)
    unclipped = trained(Plain, lambda _: tuple, batch)
    configure(gradients_mean=True)
    for optimizer, between, compiled in (
        (lambda x: nn.SGD(x, 0.05), lambda x: clipped(nn.DistributedGradReducer(x.parameters)), ms.jit),
        (lambda x: optim.SGD(x, 0.05), lambda _: clipped(averaged), eagerly),
        (Plain, lambda _: clipped(averaged), eagerly),
    ):
        assert_close(trained(optimizer, between, own_batch, compiled), expected)
    assert_close(trained(lambda x: Plain(x, reduces=True), lambda _: tuple, own_batch), unclipped)


@check
def ranks_that_differ():
    configure(gradients_mean=True)
    is_odd = RANK == LAST
    with ms.eager():
        for optimizer in (
            lambda x: nn.Adam(x, 0.1 + 0.01 * is_odd),
            lambda x: nn.Adam(x, beta2=0.99 if is_odd else 0.999),
            lambda x: nn.SGD(x, [0.1 + is_odd] * 2),
            lambda x: optim.SGD(x, 0.1, weight_decay=0.1 * is_odd),
        ):
            with pytest.raises(ms.Error, match="differ in their learning rates"):
                step_of(Net(), optimizer)(*own_batch(0))
    halving = train.LearningRateScheduler(lambda rate, step: rate / 2 if is_odd else rate)
    with pytest.raises(ms.Error, match="differ in their learning rates"):
        train.Model(step := step_of(net := Net())).train(2, [own_batch(0)], halving)
    assert int(step.optimizer.global_step) == 1
    step.optimizer.learning_rate.set_data(0.1)
    net.c.bias.set_data(net.c.bias + 0.01 * is_odd)
    with pytest.raises(ms.Error, match="differ in their weights"):
        step(*own_batch(0))

    step = step_of(nn.SequentialCell(nn.Dense(4, 4), nn.LeakyReLU(0.1 if is_odd else 0.2)))
    with pytest.raises(ms.Error, match="differ in their graphs"):
        step(*own_batch(0))
    step_of(net := nn.Dense(4, 4))(*(x[: 2 + is_odd] for x in own_batch(0)))
    assert_alike(net)


@check
def stages_that_differ():
    configure(pipeline_stages=SIZE)
    with ms.eager():
        with pytest.raises(ms.Error, match="differ in their learning rates"):
            step_of(Net(), lambda x: nn.SGD(x, 0.1 * (1 + RANK)), in_stages(SIZE))(*batch(0))
        step = step_of(net := Net(), adam, in_stages(SIZE))
        with pytest.raises(ms.Error, match="got different batches"):
            step(*batch(RANK))
    x, label = batch(0)
    net(x)
    step(x + RANK, label)
    with pytest.raises(ms.Error, match="this rank's copy is out of date"):
        net(x)
    ms.save_checkpoint(net, path := FOLDER / f"stages{RANK}.ckpt")
    ms.load_checkpoint(path, net)
    assert (everyones(net(x)) == net(x).asnumpy()).all()


@check
def faults_that_all_meet():
    """They leave the ranks in step."""
    configure(gradients_mean=True)
    step = step_of(Net(), lambda x: nn.SGD(x, [0.1]))
    with pytest.raises(ms.Error, match="rate"):
        train.Model(step).train(2, [own_batch(0)])
    assert_alike(step)


for name in sys.argv[2:] or CHECKS:
    CHECKS[name]()
print("all passed", flush=True)
