"""Each algorithm against its formula in NumPy, and training a CNN. adasum needs ranks: see tests/train/parallel."""

from collections import Counter

import numpy as np
import pytest
from support.ranks import Net, assert_close, batch, weights

import mindcc as ms
from mindcc import boost, nn, train


def only(name, **settings):
    return {"boost": {"less_bn": False, "grad_freeze": False, name: True}, **({name: settings} if settings else {})}


def boosted(net, optimizer, config, **options):
    return ms.build_train_network(net, optimizer, nn.MSELoss(), boost_level="O1", boost_config_dict=config, **options)


def flat(net):
    return np.concatenate([x.asnumpy().ravel() for x in net.trainable_params()]).astype(np.float64)


def loss_and_gradient(vector, step):
    """Of `Net`, by hand."""
    x, label = (part.asnumpy().astype(np.float64) for part in batch(step))
    shapes = [(8, 4), (8,), (8, 8), (8,), (8, 8), (8,), (4, 8), (4,)]
    parts = np.split(vector, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    a, a0, b, b0, c, c0, d, d0 = (part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))
    early = np.tanh(x @ a.T + a0)
    middle = np.maximum(early @ b.T + b0, 0)
    late = middle @ c.T + c0 + early
    error = late @ (d.T + a) + d0 - label
    by_out = 2 * error / error.size
    by_late = by_out @ (d + a.T)
    by_middle = by_late @ c * (middle > 0)
    by_early = (by_late + by_middle @ b) * (1 - early**2)
    pairs = [(by_early, x), (by_middle, early), (by_late, middle), (by_out, late)]
    gradients = [found for by, given in pairs for found in (by.T @ given, by.sum(0))]
    gradients[0] += late.T @ by_out
    return (error**2).mean(), np.concatenate([found.ravel() for found in gradients])


def test_less_bn_head_and_centralization():
    ms.set_seed(0)
    net = nn.SequentialCell(nn.Conv1d(16, 16, 1, has_bias=True), nn.Flatten(), nn.Dense(16, 3))
    optimizer, start = nn.SGD(net.trainable_params(), 0.5), weights(net)
    step = boosted(net, optimizer, only("less_bn"))
    rng = np.random.default_rng(0)
    x, label = rng.normal(size=(5, 16)), rng.normal(size=(5, 3))
    now = {"0.weight": start["0.weight"], "0.bias": start["0.bias"], "2.weight": start["2.weight"]}
    now = {name: array.astype(np.float64) for name, array in now.items()} | {"2.multiplier": np.ones(1)}

    def loss(w):
        rows = (x @ w["0.weight"][:, :, 0, 0].T + w["0.bias"], w["2.weight"])
        hidden, head = (part / np.linalg.norm(part, axis=1, keepdims=True) for part in rows)
        return ((w["2.multiplier"] * hidden @ head.T - label) ** 2).mean()

    def slope(name):
        nudges = 1e-6 * np.eye(now[name].size).reshape(-1, *now[name].shape)
        found = [loss(now | {name: now[name] + nudge}) - loss(now | {name: now[name] - nudge}) for nudge in nudges]
        return np.reshape(found, now[name].shape) / 2e-6

    slopes = {name: slope(name) for name in now}
    slopes["0.weight"] -= slopes["0.weight"].mean((1, 2, 3), keepdims=True)
    ms.ops.assign(optimizer.learning_rate, 0.25)
    with ms.eager():
        assert float(step(ms.Tensor(x[..., None], ms.float32), ms.Tensor(label, ms.float32))) == pytest.approx(
            loss(now)
        )
    assert weights(net).keys() == now.keys()
    assert_close(weights(net), {name: now[name] - 0.25 * slopes[name] for name in now})


def test_accumulation():
    net = Net()
    step, w = (
        boosted(net, nn.SGD(net.trainable_params(), 0.1), only("grad_accumulation", grad_accumulation_step=3)),
        flat(net),
    )
    for at in range(7):
        step(*batch(at))
        if at % 3 == 2:
            w = w - 0.1 * np.mean([loss_and_gradient(w, earlier)[1] for earlier in range(at - 2, at + 1)], 0)
        np.testing.assert_allclose(flat(net), w, 1e-5, 1e-6)


@pytest.mark.parametrize("way", ["a step for each subset", "one step for all"])
def test_freezing(way):
    """`Net` has two blocks: a and b, then c and d. Each subset has a momentum of its own."""
    net = Net()
    config = only("grad_freeze", param_groups=2, freeze_type=0, freeze_p=0.67, total_steps=3)
    step, w = boosted(net, nn.Momentum(net.trainable_params(), 0.1, 0.9), config), flat(net)
    call, speeds, starts = step if way.startswith("a step") else step.compile_and_run, [0, 0], [0, 40 + 72]
    for at, subset in enumerate([0, 0, 1] * 2 + [0]):
        call(*batch(at))
        speeds[subset] = 0.9 * speeds[subset] + loss_and_gradient(w, at)[1][starts[subset] :]
        w[starts[subset] :] -= 0.1 * speeds[subset]
        np.testing.assert_allclose(flat(net), w, 1e-5, 1e-6)
    assert {"subset0.moments.a.bias", "subset1.moments.d.bias", "subset1.global_step"} <= step.parameters_dict().keys()
    assert len(step.parameters_dict()) == len(list(step.get_parameters()))


def test_the_drawn_order_of_freezing():
    sequence = np.array(boost.GradientFreeze(4, 1, 0.7, 1).generate_freeze_index_sequence(4, 1, 0.7, 20000))
    assert (len(sequence), sequence[0]) == (20200, 0)
    shares = np.cumsum(sequence > 0)[:-1] / np.arange(1, len(sequence))
    np.testing.assert_array_equal(sequence[1:] > 0, shares < 1 - 0.7)
    counts = Counter(sequence.tolist())
    np.testing.assert_allclose([counts[at] / counts[3] for at in (1, 2)], [3, 2], 0.1)


@pytest.mark.parametrize("scale", [1.0, 1024.0])
def test_dim_reduce(scale, tmp_path):
    net, rho, gamma, alpha, sigma, rate = Net(), 0.55, 0.9, 0.01, 0.4, 1.0
    w, rng = flat(net), np.random.default_rng(0)
    earlier = np.stack([flat(Net(seed)) for seed in range(1, 6)])
    for seed in range(1, 6):
        ms.save_checkpoint(Net(seed), tmp_path / f"{seed}.ckpt")
    basis = np.linalg.eigh(np.cov(earlier.T))[1][:, -3:].T
    config = only("dim_reduce", n_components=3, weight_load_dir=tmp_path, alpha=alpha)
    manager = ms.FixedLossScaleManager(scale, drop_overflow_update=False)
    step = boosted(net, nn.SGD(net.trainable_params(), rate, loss_scale=scale), config, loss_scale_manager=manager)
    hessian, last, move, momentum, taken = np.eye(3), np.zeros(3), np.zeros(3), 0, set()
    for at in rng.integers(0, 9, 14):
        loss, gradient = loss_and_gradient(w, at)
        slope, new = basis @ gradient, hessian
        if (curvature := (slope - last) @ move) > 1e-20:
            factor = np.eye(3) - np.outer(slope - last, move) / curvature
            new = factor.T @ hessian @ factor + np.outer(move, move) / curvature
        direction = -new @ slope
        trials = {r: loss_and_gradient(w + rate * r * basis.T @ direction, at)[0] for r in (1, rho)}
        r = next((r for r, tried in trials.items() if tried < loss + sigma * r * slope @ direction), 0)
        if r:
            hessian, last, move = new, slope, r * direction
        momentum = gamma * momentum + gradient - basis.T @ slope
        w = w - rate * (alpha * momentum - r * basis.T @ direction)
        taken.add(r)
        step(*batch(at))
        np.testing.assert_allclose(flat(net), w, 1e-3, 1e-3)
    assert taken == {1, rho, 0}


def test_grouped_loss_scales():
    net = Net()
    manager = boost.GroupLossScaleManager(1024, [net.trainable_params()[:4], net.trainable_params()[4:]])
    step = boosted(net, nn.SGD(net.trainable_params(), 0.1), only("loss_scale_group"), loss_scale_manager=manager)
    w, scales, group = flat(net), np.array([1024.0, 1024.0]), np.repeat([0, 1], [112, 108])
    for at in range(4):
        x, label = batch(at)
        overflows = np.array([at == 1, False])
        x[0, 0] = np.inf if at == 1 else x[0, 0]  # which tanh hides from the second group
        assert bool(step(x, label)[1]) == overflows.any()
        before, scales = scales, scales * np.where(overflows, 2**-0.5, 2**0.001)
        if not overflows.any():
            w = w - 0.1 * loss_and_gradient(w, at)[1] * (before / scales)[group]
        np.testing.assert_allclose(manager.scales.asnumpy(), scales, 1e-6)
        np.testing.assert_allclose(flat(net), w, 1e-5, 1e-6)


def stripes(count, seed):
    """Images with a bright row, a bright column, or neither."""
    rng = np.random.default_rng(seed)
    images, labels = rng.normal(0, 0.5, (count, 1, 8, 8)).astype(np.float32), rng.integers(0, 3, count, np.int32)
    for image, label, at in zip(images, labels, rng.integers(0, 8, count), strict=True):
        (image[0], image[0].T, np.zeros((8, 8)))[label][at] += 2
    return images, labels


@pytest.mark.full
@pytest.mark.parametrize(
    "name", ["O1", "less_bn", "grad_freeze", "grad_accumulation", "dim_reduce", "loss_scale_group"]
)
def test_it_trains_a_cnn(name, tmp_path):
    ms.set_seed(0)
    layers = [nn.Conv2d(1, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Conv2d(16, 16, 3), nn.BatchNorm2d(16), nn.ReLU()]
    net = nn.SequentialCell(*layers, nn.MaxPool2d(8), nn.Flatten(), nn.Dense(16, 3))
    parameters, batches, options = net.trainable_params(), [stripes(32, seed) for seed in range(40)], {}
    settings = {
        "grad_freeze": {"param_groups": 2, "total_steps": 200},
        "grad_accumulation": {"grad_accumulation_step": 2},
        "dim_reduce": {"n_components": 4, "weight_load_dir": tmp_path, "alpha": 0.5},
    }
    if name == "dim_reduce":
        start, keeping = weights(net), train.ModelCheckpoint("early", tmp_path, train.CheckpointConfig(8))
        train.Model(net, nn.CrossEntropyLoss(), nn.SGD(parameters, 0.1)).train(1, batches, keeping)
        ms.load_param_into_net(net, {key: ms.Tensor(x) for key, x in start.items()})
    if name == "loss_scale_group":
        manager = boost.GroupLossScaleManager(2**17, [parameters[:3], parameters[3:]])
        options = {"amp_level": "O2", "loss_scale_manager": manager}
    config = {"grad_freeze": settings["grad_freeze"]} if name == "O1" else only(name, **settings.get(name, {}))
    optimizer = nn.SGD(parameters, 0.05, momentum=0.0 if name == "dim_reduce" else 0.9)
    model = train.Model(
        net, nn.CrossEntropyLoss(), optimizer, {"acc"}, boost_level="O1", boost_config_dict=config, **options
    )
    model.train(4, batches, train.BackupAndRestore(tmp_path / "backup"))
    assert model.eval([stripes(200, 99)])["acc"] > 0.9
