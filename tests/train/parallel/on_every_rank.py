"""Runs under mpiexec: python on_every_rank.py FOLDER CHECK... Each check compares with NumPy, or with one process."""

import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from as_a_rank import FOLDER, RANK, SHARDED, SIZE, STEPS, adam, alone, configure, in_stages, momentum, step_of
from support.ranks import ROWS, Net, assert_close, batch, weights

import mindcc as ms
from mindcc import boost, communication, dataset, nn, ops, train
from mindcc.experimental import optim


def saved(cell, name):
    ms.save_checkpoint(cell, FOLDER / f"{name}{RANK}.ckpt")
    return {key: x.asnumpy() for key, x in ms.load_checkpoint(FOLDER / f"{name}{RANK}.ckpt").items()}


def meet():
    ops.AllReduce()(ms.Tensor(0))


def collectives():
    everyones = np.random.default_rng(0).normal(size=(SIZE, 2 * SIZE, 3)).astype(np.float32)
    x, rows, reverse = ms.Tensor(everyones[RANK]), slice(2 * RANK, 2 * RANK + 2), list(range(SIZE))[::-1]
    communication.create_group("reverse", reverse)
    communication.create_group("alike", list(range(RANK % 2, SIZE, 2)))
    assert (communication.get_rank("reverse"), communication.get_local_rank()) == (SIZE - 1 - RANK, RANK)

    def exchange(x):
        ops.Broadcast(0)((x * 2,))  # of which no rank uses the result
        return (
            *(ops.AllReduce(op)(x) for op in ("sum", "max", "min", "prod")),
            *(ops.ReduceScatter(op)(x) for op in ("sum", "max")),
            ops.AllGather("reverse")(x),
            ops.AllReduce(group="alike")(x),
            *ops.Broadcast(1)((x, x > 0)),
            ops.AllReduce()(x.astype(ms.float16)),
            ops.AllReduce()((x * 10).astype(ms.int8)),
            ops.AllReduce()(ops.ones((5,), ms.float32)),
        )

    expected = [
        *(combine(everyones, axis=0) for combine in (np.sum, np.max, np.min, np.prod)),
        *(combine(everyones, axis=0)[rows] for combine in (np.sum, np.max)),
        np.concatenate(everyones[reverse]),
        everyones[RANK % 2 :: 2].sum(0),
        *(everyones[1], everyones[1] > 0),
        everyones.astype(np.float16).astype(np.float32).sum(0).astype(np.float16),
        (everyones * 10).astype(np.int8).sum(0, dtype=np.int8),
        np.full(5, SIZE, np.float32),
    ]
    for function in (exchange, ms.jit(exchange)):
        for found, wanted in zip(function(x), expected, strict=True):
            np.testing.assert_allclose(found.asnumpy(), wanted, 1e-5, 1e-6, strict=True)

    def repeated(x, count):
        while count > 0:
            x, count = ops.AllReduce()(x) / SIZE + RANK, count - 1
        return x

    found = ms.jit(repeated)(x, ms.Tensor(2)).asnumpy()
    np.testing.assert_allclose(found, everyones.mean(0) + (SIZE - 1) / 2 + RANK, 1e-5, 1e-6)


def derivatives():
    everyones = np.random.default_rng(1).normal(size=(SIZE, SIZE, 2))

    def objective(x):
        mixed = ops.AllReduce()(x) * ops.AllReduce("max")(x) + ops.Broadcast(1)((x,))[0] * ops.AllReduce("prod")(x)
        return (ops.sin(mixed).sum() + ops.cos(ops.ReduceScatter()(x) * ops.AllGather()(x)).sum()) * (RANK + 1)

    def of_all_ranks(xs):
        mixed = xs.sum(0) * xs.max(0) + xs[1] * xs.prod(0)
        return sum((np.sin(mixed).sum() + np.cos(xs.sum(0)[at] * xs).sum()) * (at + 1) for at in range(SIZE))

    nudges = 1e-6 * np.eye(everyones.size).reshape(*everyones.shape, *everyones.shape)[RANK]
    expected = [[(of_all_ranks(everyones + x) - of_all_ranks(everyones - x)) / 2e-6 for x in row] for row in nudges]
    for function in (ms.grad(objective), ms.jit(ms.grad(objective))):
        np.testing.assert_allclose(function(ms.Tensor(everyones[RANK])).asnumpy(), expected, 1e-5, 1e-6)


def data_parallel():
    """Through `Model`, a sharded dataset and two buckets, from weights that differ until they are broadcast."""
    expected, _ = alone(momentum)
    columns = tuple(np.concatenate([batch(at)[column].asnumpy() for at in range(STEPS)]) for column in range(2))
    for is_sunk in (False, True):
        configure(parameter_broadcast=True, all_reduce_fusion_config=[3])
        rows, net = dataset.NumpySlicesDataset(columns, shuffle=False, num_shards=SIZE, shard_id=RANK), Net(RANK)
        model = train.Model(net, nn.MSELoss(), momentum(net.trainable_params()))
        model.train(1, rows.batch(ROWS // SIZE), dataset_sink_mode=is_sunk)
        assert_close(weights(model.train_network), expected)


def sharded_optimizers():
    others = [lambda x: nn.Lamb(x, 0.02, weight_decay=0.1), lambda x: optim.AdamW(x, 0.02), nn.RMSProp]
    for optimizer in [adam, *others]:
        expected, _ = alone(optimizer)
        configure(**SHARDED)
        step = step_of(Net(), optimizer)
        with nullcontext() if optimizer is adam else ms.eager():
            for at in range(STEPS):
                step(*batch(at, RANK, SIZE))
        assert {x.shape for x in step.get_parameters() if x.name.endswith(".b.weight")} == {(8 // SIZE, 8)}
        assert_close(expected, saved(step, "whole"), 1e-4)


def pipelines():
    expected, losses = alone(momentum, wrap=in_stages(1))
    for count in sorted({2, SIZE}):
        width = SIZE // count
        for mode in (nullcontext, ms.eager):
            configure(parallel_mode="semi_auto_parallel", pipeline_stages=count, **SHARDED)
            step = step_of(net := Net(), momentum, in_stages(count))
            assert len(net.trainable_params()) == 8 // count
            with mode():
                found = [float(step(*batch(at, RANK % width, width))) for at in range(STEPS)]
            np.testing.assert_allclose(ops.AllReduce()(ms.Tensor(found)).asnumpy() / SIZE, losses, 1e-5)
            assert_close(expected, saved(step, "staged"))


def pipeline_by_hand():
    """With an optimizer that is older than the stages. Then `Model` leaves every rank with all the weights."""
    expected, _ = alone(momentum, wrap=in_stages(1))
    configure(parallel_mode="semi_auto_parallel", pipeline_stages=SIZE)
    optimizer = momentum((net := Net()).trainable_params())
    loss, reducer = in_stages(SIZE)(nn.WithLossCell(net, nn.MSELoss())), nn.PipelineGradReducer(optimizer.parameters, 8)
    gradient = ms.grad(lambda *inputs: loss(*inputs) * 8, None, optimizer.parameters)
    with ms.eager():
        for at in range(STEPS - 1):
            optimizer(reducer(gradient(*batch(at))))
        train.Model(loss, optimizer=optimizer).train(1, [batch(STEPS - 1)])
        assert_close(weights(net), expected)
        np.testing.assert_allclose(float(loss(*batch(9))), 4 * float(loss.network(*batch(9))), 1e-5)
        with pytest.raises(ms.Error, match="only by its parameters"):
            ms.grad(loss)(*batch(0))


def overflow():
    """In a pipeline, only the first stage sees the infinity: tanh hides it from the others."""
    for count in (1, SIZE):
        configure(parallel_mode="semi_auto_parallel", pipeline_stages=count, **SHARDED)
        step = step_of(net := Net(), momentum, in_stages(count), nn.DynamicLossScaleUpdateCell(1024, 2, 100))
        before, (x, label) = weights(net), batch(0, RANK % (SIZE // count), SIZE // count)
        spoilt = x.copy()
        spoilt[0, 0] = np.inf if RANK == 0 else 0
        assert step(spoilt, label)[1]
        assert_close(weights(net), before, 0)
        assert (float(step.scale_sense), int(step.optimizer.global_step)) == (512, 0)
        assert not step(x, label)[1]
        found = saved(net, "scaled")
        assert_close(found, alone(momentum, 1, in_stages(1))[0])


def sharded_checkpoints():
    """Leaves its files for one process to resume from, and itself resumes in another layout."""
    expected, _ = alone(steps=STEPS + 1)
    configure(**SHARDED, strategy_ckpt_config={"save_file": FOLDER / "strategy.ckpt"})
    config = train.CheckpointConfig(STEPS, integrated_save=False)
    with ms.eager():
        batches = [batch(at, RANK, SIZE) for at in range(STEPS)]
        train.Model(step_of(Net())).train(1, batches, train.ModelCheckpoint("net", FOLDER, config))
        meet()
        configure(parallel_mode="semi_auto_parallel", pipeline_stages=2, **SHARDED)
        step = step_of(Net(seed=1), adam, lambda cell: nn.PipelineCell(cell, 1, {"": 0, "_backbone.d": 1}))
        files = [FOLDER / f"rank_{rank}" / f"net-1_{STEPS}.ckpt" for rank in range(SIZE)]
        ms.load_distributed_checkpoint(step, files, train_strategy_filename=FOLDER / "strategy.ckpt")
        step(*batch(STEPS, RANK % (SIZE // 2), SIZE // 2))
    assert_close(expected, saved(step, "resumed"), 1e-4)


def exported():
    configure()
    x, path = batch(0)[0], FOLDER / f"net{RANK}.mindir"
    ms.export(net := Net(), x, file_name=path)
    stage = Path(ms.export_split_mindir(path, SIZE, RANK))
    assert b"a.bias" in stage.read_bytes() if RANK == 0 else b"a.bias" not in stage.read_bytes()
    np.testing.assert_allclose(ms.compile(stage)(x.asnumpy()), net(x).asnumpy(), 1e-5, 1e-6)


def adasum():
    def combined(changes, level):
        if len(changes) == 1:
            return changes[0]
        a, b = (combined(half, level - 1) for half in np.split(changes, 2))
        if a.size % 2**level:
            return (a + b) / 2
        ab, aa, bb = (np.vdot(x, y) + 1e-12 for x, y in ((a, b), (a, a), (b, b)))
        return (1 - ab / (2 * aa)) * a + (1 - ab / (2 * bb)) * b

    def change(server, servers):
        net = Net(width=6)
        inputs = [ops.cat(x) for x in zip(*(batch(0, at, SIZE) for at in range(SIZE) if at // devices == server))]  # noqa: B905
        gradients = ms.grad(nn.WithLossCell(net, nn.MSELoss()), None, net.trainable_params())(*inputs)
        return [-0.1 * x.asnumpy().astype(np.float64) for x in gradients]

    for servers in sorted({2, SIZE}):
        configure(gradients_mean=True)
        net, devices = Net(width=6), SIZE // servers
        config = {"boost": {"less_bn": False, "grad_freeze": False}, "common": {"device_number": devices}}
        optimizer, before = nn.SGD(net.trainable_params(), 0.1), weights(net)
        step = ms.build_train_network(net, optimizer, nn.MSELoss(), boost_level="O2", boost_config_dict=config)
        assert isinstance(step, boost.BoostTrainOneStepCell)
        first = float(step(*batch(0, RANK, SIZE)))
        changes = zip(*(change(server, servers) for server in range(servers)), strict=True)
        moves = [combined(np.stack(x), servers.bit_length() - 1) for x in changes]
        assert_close(weights(net), {name: before[name] + x for name, x in zip(before, moves, strict=True)})
        assert [float(step(*batch(at, RANK, SIZE))) for at in range(40)][-1] < first / 4


def plateaus():
    """The score falls on the first rank, but its mean rises."""

    class Scoring(train.Callback):
        def on_train_epoch_end(self, run_context):
            args = run_context.original_args()
            args.eval_results = {"score": args.cur_epoch_num * (3 if RANK else -1)}

    configure(gradients_mean=True)
    step, plateau = step_of(Net()), train.ReduceLROnPlateau("score", 0.5, patience=1, mode="min")
    train.Model(step).train(3, [batch(0, RANK, SIZE)], [Scoring(), plateau])
    assert float(step.optimizer.learning_rate) == pytest.approx(0.02 / 4)
    with pytest.raises(ms.Error, match="rank 0 has a ReduceLROnPlateau, but rank 1 has nothing"):
        train.Model(step).train(1, [batch(0, RANK, SIZE)], [] if RANK else [plateau])


def synchronised_norm():
    sizes = np.arange(SIZE + 1) * (np.arange(SIZE + 1) + 3)
    x, slopes = np.random.default_rng(0).normal(size=(2, sizes[-1], 3, 2, 2)).astype(np.float32)

    def run(norm, rows):
        weighted = ms.grad(lambda x: (norm(x) * ms.Tensor(slopes[rows])).sum())
        return weighted(ms.Tensor(x[rows])).asnumpy(), norm.moving_variance.asnumpy()

    own = slice(sizes[RANK], sizes[RANK + 1])
    found, expected = run(nn.SyncBatchNorm(3).set_train(), own), run(nn.BatchNorm2d(3).set_train(), slice(None))
    np.testing.assert_allclose(found[0], expected[0][own], 1e-4, 1e-5)
    np.testing.assert_allclose(found[1], expected[1], 1e-5)


def disagreements():
    configure(gradients_mean=True)
    with pytest.raises(ms.Error, match=r"rank 0 has b.weight: Float32\[8, 8\], but rank 1 has b.weight: Float32\[9"):
        step_of(Net(width=8 + RANK))
    with pytest.raises(ms.Error, match="rank 0 has 2 batches, but rank 1 has 3 batches"):
        train.Model(step_of(Net())).train(1, [batch(0)] * (2 + RANK))


for check in sys.argv[2:]:
    globals()[check]()
    print("passed", check, flush=True)
