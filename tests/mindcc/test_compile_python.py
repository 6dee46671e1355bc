"""`mindcc.compile` of cells and functions."""

import numpy as np
import pytest

import mindcc as ms
from mindcc import nn

ROW = np.float32([[1, 2]])


def test_a_network_that_was_left_in_float16_is_refused():
    ms.amp.auto_mixed_precision(net := nn.Dense(2, 2), "O2")
    with pytest.raises(ms.Error, match="left this network in float16"):
        ms.compile(net, ROW)


def test_a_model_without_an_optimizer_leaves_its_network_alone():
    ms.Model(net := nn.Dense(2, 2), amp_level="O2")
    assert ms.compile(net, ROW)(ROW).dtype == np.float32


class Accumulator(nn.Cell):
    def __init__(self):
        super().__init__()
        self.scale, self.total = ms.Parameter(2.0), ms.Parameter([0.0, 0.0])

    def construct(self, rows):
        assert rows.min() >= 0
        for row in rows:
            self.total += row * self.scale
        return self.total


def test_weights_are_frozen_and_state_is_the_models():
    net = Accumulator()
    model = ms.compile(net, ROW, shapes={"rows": "1..8,2"}, threads=1)
    net.scale.set_data(5)
    assert model(ROW).tolist() == [2, 4]
    with pytest.raises(AssertionError, match=r"rows.min\(\) >= 0"):
        model(-ROW)
    assert model(np.ones((3, 2))).tolist() == [8, 10]
    model.reset()
    assert (model(ROW).tolist(), net.total.tolist()) == ([2, 4], [0, 0])
    with pytest.raises(ValueError, match=r"'rows' expects"):
        model(np.ones((9, 2)))


def test_the_cache_tells_initial_states_apart():
    for start in (0, 10):
        net = Accumulator()
        net.total.set_data(start)
        assert ms.compile(net, ms.Tensor(ROW), threads=1)(ROW)[0] == start + 2


def test_arguments_and_results_are_flat_arrays():
    def function(pair, negate):
        pair[0][0] = 7
        return {"sum": -(pair[0] + pair[1]) if negate else None, "rest": (None, 3)}

    example, given = ms.Tensor(ROW), ROW.copy()
    total, three = ms.compile(function, (example, example), True)(given, ROW * 2)
    assert (type(total), total.tolist(), three, given.tolist()) == (np.ndarray, [[-9, -11]], 3, ROW.tolist())


def test_declared_inputs_serve_as_examples():
    net = nn.ReLU()
    net.set_inputs(ms.Tensor(shape=[None, 2], dtype=ms.float32))
    with pytest.raises(ms.Error, match="has open sizes"):
        ms.compile(net)


@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        ((Accumulator(), ROW), {"shapes": {"x": "1,2"}}, "It has: 'rows'"),
        ((ms.jit(Accumulator()), ROW), {"shapes": {"rows": "2"}}, "its shape cannot be"),
        ((lambda x: "text", ROW), {}, "arrays only"),
        ((Accumulator, ROW), {}, "a cell or a function"),
        (("model.mindir", ROW), {}, "needs no example"),
        (("model.mindir", "generic"), {}, "Give options by name: target="),
    ],
)
def test_refusals(args, options, message):
    with pytest.raises(ms.Error, match=message):
        ms.compile(*args, **options)
