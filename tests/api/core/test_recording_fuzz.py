"""Random loops with views, writes, shared memory, branches and changing Python state: recorded, they mean the same."""

import contextlib
import random

import numpy as np
import pytest

import mindcc as ms
from mindcc import Parameter, Tensor, nn, ops
from mindcc._tensor import compiling
from mindcc._tensor.recording import programs
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph

SHAPE, SLOTS, TURNS = (2, 3), 5, 6


class World:
    """Each public method is one statement, on the slots `a`, `b` and `c`."""

    def __init__(self, seed):
        self.rng, self.coin = np.random.default_rng(seed), random.Random(seed)
        self.weights = [Parameter(self._fresh(), f"w{at}") for at in range(3)]
        self.tensors = [Tensor(self._fresh()) for _ in range(SLOTS)]
        self.arrays, self.seen, self.kept, self.settings = {}, [], [], {"gain": 0.5}
        self.optimizers = [nn.Momentum(self.weights[:2], 0.1, 0.5), nn.SGD(self.weights[1:], 0.1)]
        self.scaled = ms.jit(lambda x: ops.tanh(x * self.weights[0]))

    def _fresh(self):
        return self.rng.standard_normal(SHAPE, np.float32)

    def _any(self, at):
        return (*self.tensors, *self.weights)[at % (SLOTS + 3)]

    def _set(self, at, tensor):
        self.tensors[at % SLOTS] = tensor

    def load(self, a, b, c):
        self._set(a, Tensor(self._fresh()))

    def compute(self, a, b, c):
        self._set(a, ops.tanh(self._any(b) + self._any(c) * self.settings["gain"]))

    def weigh(self, a, b, c):
        self._set(a, ops.sin(self._any(b) * self.weights[c % 3]))

    def anneal(self, a, b, c):
        self.settings["gain"] *= -0.9

    def view(self, a, b, c):
        x = self._any(b)
        self._set(a, [x.T.T, x[:, :], x.reshape(3, 2).reshape(SHAPE), ops.split(x, 2)[0], x[::-1]][c % 5])

    def copy(self, a, b, c):
        self._set(a, self._any(b).copy())

    def write_row(self, a, b, c):
        self._any(a)[c % 2] = ops.cos(self._any(b)[0])

    def write_piece(self, a, b, c):
        ops.unbind(self._any(a), 1)[c % 3].mul_(0.5)

    def write_all(self, a, b, c):
        self._any(a).copy_(self._any(b))

    def assign(self, a, b, c):
        ops.assign(self.weights[a % 3], self._any(b) * 0.5)

    def swap(self, a, b, c):
        first, second = self.weights[a % 3], self.weights[b % 3]
        old = first.value()
        first.set_data(second)
        second.set_data(old)

    def share(self, a, b, c):
        self.arrays[a % 2] = self._any(b).asnumpy()

    def wrap(self, a, b, c):
        self.arrays[a % 2] = self._fresh()
        self._set(b, Tensor.from_numpy(self.arrays[a % 2]))

    def write_array(self, a, b, c):
        if a % 2 in self.arrays:
            self.arrays[a % 2][b % 2, c % 3] += 0.25

    def read_array(self, a, b, c):
        self.seen.append(np.array(self.arrays.get(a % 2, 0)))

    def drop_array(self, a, b, c):
        self.arrays.pop(a % 2, None)

    def look(self, a, b, c):
        self.seen.append(np.array(self._any(a)))

    def keep(self, a, b, c):
        self.kept.append(self._any(a) * self.weights[b % 3])

    def branch(self, a, b, c):
        (self.compute if self._any(b).sum() > 0.123 else self.weigh)(a, b, c)

    def toss(self, a, b, c):
        (self.assign if self.coin.random() < 0.5 else self.compute)(a, b, c)

    def call_compiled(self, a, b, c):
        self._set(a, self.scaled(self._any(b).copy()))

    def train(self, a, b, c):
        def loss(x):
            y = x * self.weights[0] + self.weights[1]
            y = ops.tanh(y) if self.coin.random() < 0.5 or a % 2 else y * self.settings["gain"]
            if c % 3 == 0:
                self.kept.append(y)
            if c % 4 == 0 and y.mean() > 0.123:
                y[0] = self._any(b)[1]
            if c % 5 == 0:
                ops.assign(self.weights[2], ops.stop_gradient(ops.tanh(y)))
            return ops.sin(y * self.weights[2]).mean()

        optimizer = self.optimizers[b % 2]
        value, gradients = ms.value_and_grad(loss, None, optimizer.parameters)(self._any(a))
        optimizer(ops.clip_by_global_norm(gradients, 0.3) if b % 3 == 0 else gradients)
        self.kept.append(value)
        if c % 2:
            self._set(c, gradients[0])


STATEMENTS = [name for name in vars(World) if not name.startswith("_") and name != "call_compiled"] + ["train"] * 4


def observed(seed, statements, mode):
    rng, world = random.Random(seed), World(seed)
    body = [(rng.choice(statements), *(rng.randrange(120) for _ in "abc")) for _ in range(rng.randint(3, 12))]
    with mode:
        for _ in range(TURNS):
            for name, *slots in body:
                getattr(world, name)(*slots)
        return [*world.seen, *map(np.array, (*world.kept, *world.tensors, *world.weights, *world.arrays.values()))]


def check(seed, statements=STATEMENTS):
    expected, found = (observed(seed, statements, mode) for mode in (ms.eager(), contextlib.nullcontext()))
    for got, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-4, err_msg=f"seed {seed}")


class Evaluated:
    """Works in place as compiled code does, and is far quicker to make."""

    def __init__(self, graph, target, threads):
        self.buffers, after = [], [entry.after for entry in graph.state]
        self.graph = Graph.of([*graph.inputs, *(entry.before for entry in graph.state)], [*graph.outputs, *after])

    def lend(self, buffers):
        self.buffers = buffers

    def call(self, arrays):
        results = [np.array(x) for x in evaluate(self.graph, [*arrays, *self.buffers])]
        for buffer in reversed(self.buffers):
            buffer[...] = results.pop()
        return tuple(results)


@pytest.fixture(autouse=True)
def own_programs(monkeypatch):
    monkeypatch.setattr(programs, "_known", programs.Recent(64))


@pytest.mark.parametrize("least_work", [0, programs._WORK_WORTH_COMPILING])
@pytest.mark.parametrize("first", [0, *(pytest.param(x, marks=pytest.mark.full) for x in range(40, 400, 40))])
def test_records_run_in_place(monkeypatch, first, least_work):
    monkeypatch.setattr(compiling, "compile_borrowing", Evaluated)
    monkeypatch.setattr(programs, "_WORK_WORTH_COMPILING", least_work)
    for seed in range(first, first + 40):
        check(seed)


@pytest.mark.parametrize("seed", [1000, *(pytest.param(x, marks=pytest.mark.full) for x in range(1001, 1012))])
def test_records_compile(monkeypatch, seed):
    monkeypatch.setattr(programs, "_WORK_WORTH_COMPILING", 0)
    check(seed, [*STATEMENTS, "call_compiled", "call_compiled"])
