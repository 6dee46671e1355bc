"""Four small networks, and their training step in each framework."""

import importlib
from types import SimpleNamespace

import numpy as np

# The shape of a batch. All have ten classes, and train in float32 by SGD with momentum.
WORKLOADS = {"mlp": (64, 784), "lenet5": (64, 1, 32, 32), "resnet8": (32, 3, 32, 32), "encoder": (16, 64, 128)}
RATE, MOMENTUM = 0.01, 0.9


def network(name, kit):
    """`kit` has what the frameworks spell differently."""
    nn, chain, dense, conv = kit.nn, kit.chain, kit.dense, kit.conv

    class Residual(kit.base):
        def __init__(self, body, shortcut=None):
            super().__init__()
            self.body, self.shortcut = body, nn.Identity() if shortcut is None else shortcut

        def construct(self, x):
            return self.body(x) + self.shortcut(x)

        forward = construct

    class Mean(kit.base):
        def __init__(self, axes):
            super().__init__()
            self.axes = axes

        def construct(self, x):
            return x.mean(self.axes)

        forward = construct

    attend = kit.attend

    class Attention(kit.base):
        def __init__(self):
            super().__init__()
            self.q, self.k, self.v, self.out = (dense(128, 128) for _ in range(4))

        def construct(self, x):
            heads = (x.shape[0], x.shape[1], 4, 32)
            q = self.q(x).reshape(heads).swapaxes(1, 2)
            k = self.k(x).reshape(heads).swapaxes(1, 2)
            v = self.v(x).reshape(heads).swapaxes(1, 2)
            return self.out(attend(q, k, v).swapaxes(1, 2).reshape(x.shape))

        forward = construct

    def unit(channels, filters, window, stride=1):
        return chain(conv(channels, filters, window, stride, window // 2), nn.BatchNorm2d(filters))

    def block(channels, filters, stride):
        body = chain(unit(channels, filters, 3, stride), nn.ReLU(), unit(filters, filters, 3))
        return chain(Residual(body, unit(channels, filters, 1, stride) if stride > 1 else None), nn.ReLU())

    def encoder_layer():
        mlp = chain(kit.norm(128), dense(128, 512), nn.GELU(), dense(512, 128))
        return chain(Residual(chain(kit.norm(128), Attention())), Residual(mlp))

    if name == "mlp":
        return chain(dense(784, 512), nn.ReLU(), dense(512, 512), nn.ReLU(), dense(512, 10))
    if name == "lenet5":
        stages = (chain(conv(a, b, 5, 1, 0), nn.ReLU(), nn.MaxPool2d(2, 2)) for a, b in ((1, 6), (6, 16)))
        return chain(*stages, nn.Flatten(), dense(400, 120), nn.ReLU(), dense(120, 84), nn.ReLU(), dense(84, 10))
    if name == "resnet8":
        blocks = (block(16, 16, 1), block(16, 32, 2), block(32, 64, 2))
        return chain(unit(3, 16, 3), nn.ReLU(), *blocks, Mean((2, 3)), dense(64, 10))
    return chain(encoder_layer(), encoder_layer(), Mean(1), dense(128, 10))


def initial_weights(parameters):
    rng = np.random.default_rng(1)
    for parameter in parameters:
        shape = tuple(parameter.shape)
        bound = 0.5 if len(shape) == 1 else (3 / np.prod(shape[1:])) ** 0.5
        yield parameter, rng.uniform(-bound, bound, shape).astype(np.float32)


def cell_network(ms, name):
    """mindcc and MindSpore run the same code."""
    nn, ops = ms.nn, ms.ops

    def attend(q, k, v):
        return ops.matmul(ops.softmax(ops.matmul(q, k.swapaxes(2, 3)) * 32**-0.5, -1), v)

    def conv(channels, filters, window, stride, padding):
        return nn.Conv2d(channels, filters, window, stride, pad_mode="pad", padding=padding)

    spellings = {"base": nn.Cell, "chain": nn.SequentialCell, "dense": nn.Dense, "norm": lambda n: nn.LayerNorm((n,))}
    net = network(name, SimpleNamespace(nn=nn, conv=conv, attend=attend, **spellings))
    for parameter, weights in initial_weights(net.trainable_params()):
        parameter.set_data(ms.Tensor(weights))
    return net


def cell_step(framework, name, x, labels, threads, device="CPU"):
    """`mindcc.default` is the loop of the tutorials, in the default mode."""
    ms = importlib.import_module(framework.removesuffix(".default"))
    mode = ms.PYNATIVE_MODE if framework.endswith(".default") else ms.GRAPH_MODE
    ms.set_context(mode=mode, device_target=device, runtime_num_threads=threads)
    nn, net = ms.nn, cell_network(ms, name)
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, loss), nn.Momentum(net.trainable_params(), RATE, MOMENTUM))
    step.set_train()
    x, labels = ms.Tensor(x), ms.Tensor(labels.astype(np.int32))
    gradients_of = ms.value_and_grad(step.network, None, step.weights)

    def by_hand(x, labels):
        value, gradients = gradients_of(x, labels)
        step.optimizer(gradients)
        return value

    return lambda: float((step if mode == ms.GRAPH_MODE else by_hand)(x, labels).asnumpy())


def torch_network(name):
    import torch
    from torch import nn

    spellings = {"base": nn.Module, "chain": nn.Sequential, "dense": nn.Linear, "norm": nn.LayerNorm}
    attend = nn.functional.scaled_dot_product_attention
    net = network(
        name, SimpleNamespace(nn=nn, conv=lambda *args: nn.Conv2d(*args, bias=False), attend=attend, **spellings)
    )
    for parameter, weights in initial_weights(net.parameters()):
        parameter.data = torch.from_numpy(weights)
    return net


def torch_step(framework, name, x, labels, threads, device="cpu"):
    """With channels last and the fused optimizer, which are PyTorch's fastest here. Batches start on the host."""
    import torch
    from torch import nn

    torch.set_num_threads(threads)
    net, x, labels = torch_network(name).to(device), torch.from_numpy(x), torch.from_numpy(labels)
    if x.ndim == 4:
        net, x = net.to(memory_format=torch.channels_last), x.to(memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(net.parameters(), RATE, MOMENTUM, fused=True)
    model = torch.compile(net) if framework == "torch.compile" else net

    def step():
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(x.to(device)), labels.to(device))
        loss.backward()
        optimizer.step()
        return loss.item()

    return step
