import numpy as np
import pytest

import mindcc as ms
from mindcc import Parameter, Tensor, ops


@pytest.mark.parametrize("run", [lambda function: function, ms.jit])
def test_writes_happen_in_order(run):
    weight, velocity, steps = Parameter([1.0, 2.0]), Parameter([0.0, 0.0]), Parameter(Tensor([0], ms.int32))

    @run
    def step(gradient):
        before = weight * 1
        ops.ApplyMomentum()(weight, velocity, 0.5, gradient, 0.5)
        ops.AssignAdd()(steps, 1)
        weight[0].mul_(2)
        return ops.depend(before, ops.ScatterAdd()(weight, Tensor([1]), Tensor([10.0])))

    assert [step(Tensor([1.0, 2.0])).tolist() for _ in range(2)] == [[1, 2], [1, 11]]
    assert (weight.tolist(), velocity.tolist(), steps.tolist()) == ([0.5, 19.5], [1.5, 3], [2])


def test_augmented_assignment_leaves_other_names_alone():
    x = y = Tensor([1.0])
    y += 1
    assert (x.item(), y.item()) == (1, 2)


def test_a_body_for_each_type():
    scale = ops.MultitypeFuncGraph("scale")
    scale.register("Number", "Tensor")(lambda factor, x: x * factor)
    scale.register("Bool", "Tensor")(lambda flag, x: -x)
    scale.register("Tensor", "Tensor")(lambda factor, x: x / factor)
    parts = Tensor(2.0), (Tensor(4.0),)
    found = [ops.HyperMap()(ops.partial(scale, factor), parts) for factor in (3, True, Tensor(2.0))]
    assert found == [(6, (12,)), (-2, (-4,)), (1, (2,))]
    with pytest.raises(TypeError, match=r"no body for \(str, Tensor\)"):
        scale("a", parts[0])


def test_a_reversed_map_keeps_the_order_of_its_results():
    seen = []
    assert ops.Map(reverse=True)(lambda x: seen.append(x) or -x, [1, 2]) == (-1, -2)
    assert seen == [2, 1]


def test_constexpr():
    assert ops.constexpr(len)("ab") == ops.constexpr(name="count")(len)("ab") == 2


def test_sizes_may_stay_open(tmp_path):
    class Network(ms.nn.Cell):
        def construct(self, x):
            batch, length = x.shape[:2]
            y = x.reshape(batch * length, -1).view(batch, length, 2, 2).transpose(1, 2).flatten(2) / length
            z = ops.cat([ops.ones((batch, 1, 4)), x], 1) + ops.arange(length + 1)[:, None]
            z[:, 0] = 5
            z[:, 1:, 2] = x[..., 0]
            mask = ops.tril(ops.ones((length, length))).expand(batch, -1, -1)
            return y, z[:, ::-1], mask @ x, x[:, -1].std(), length * x.max(axis=1), x.repeat(1, 2, 1).cumsum(1)

    ms.export(Network(), Tensor(shape=[None, None, 4], dtype=ms.float32), file_name=str(tmp_path / "open"))
    model = ms.compile(tmp_path / "open.mindir", shapes={"x": "1..4,1..8,4"})
    for shape in (1, 1, 4), (3, 5, 4):
        x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        for found, expected in zip(model(x), Network()(Tensor(x)), strict=True):
            np.testing.assert_allclose(found, expected, 1e-5, 1e-5)
