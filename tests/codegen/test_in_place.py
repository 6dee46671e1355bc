"""Writes to parts of a large state, through any views, give what NumPy gives and copy nothing."""

import numpy as np
import pytest

import mindcc as ms
from mindcc._tracing.standalone import Standalone
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS

SHAPE = (4, 6, 32, 20)


def by_keys(cache, row, at):
    for layer in range(4):
        cache[layer, :, at] = row
        row = row + cache[layer, 1, 0]
    return row


def through_views(cache, row, at):
    layer = cache[2]
    layer[1:3][:, at] = row
    cache[3, 5][7, 2:9] = row[:7] * cache[0, 0, 1, :7]
    return cache[2, 2].sum(0)


def from_itself(cache, row, at):
    cache[1, 0, at] = cache[1, 0, at - 1] + row
    cache[3, 2, 4:6] += row
    return cache[1, 0, at] * 2


def after_reading_the_old(cache, row, at):
    old = cache[1, 2] * 1
    cache[1, 2, at] = row
    return old + cache[1, 2].sum()


class Holder(ms.nn.Cell):
    def __init__(self, step, first):
        super().__init__()
        self.step, self.cache = step, ms.Parameter(first, requires_grad=False)

    def construct(self, row, at):
        return self.step(self.cache, row, at), self.cache[:, :, :, 3].sum()


@pytest.mark.parametrize("step", [by_keys, through_views, from_itself, after_reading_the_old])
def test_a_step_writes_in_place(step):
    rng = np.random.default_rng(0)
    cache, row = rng.standard_normal(SHAPE, np.float32), rng.standard_normal(20, np.float32)
    net = Holder(step, cache.copy())
    model = ms.compile(net, row, np.array(0), threads=2)
    for at in (3, -1, 0, 3):
        found = model(row, np.array(at))
        np.testing.assert_allclose(found[0], step(cache, row, at), 1e-5, 1e-5)
        np.testing.assert_allclose(found[1], cache[:, :, :, 3].sum(), 1e-4, 1e-4)
    before = model.save_state()
    with pytest.raises(IndexError):
        model(row, np.array(32))
    assert model.save_state() == before
    graph = Standalone.of(net, (row, np.array(0))).graph([(20,), ()], None)
    program = generate(graph, Options("net", TARGETS["avx2"], 1))
    assert program.arena_bytes < cache.nbytes / 8
    assert sum(step.flops for step in program.steps) < cache.size / 2
