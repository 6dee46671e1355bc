"""`all_finite`, and the three ways to move a loss scale."""

import numpy as np
import pytest
from support.training_cases import running

import mindcc as ms
from mindcc import amp, nn

both_ways = pytest.mark.parametrize("is_compiled", [False, True])


@both_ways
def test_all_finite_sees_each_element_and_is_not_fooled_by_large_ones(is_compiled):
    kinds = [(ms.float32, 3e38, 70001), (ms.float16, 65504, 37), (ms.bfloat16, 3e38, 37), (ms.float64, 1e308, 1)]
    good = [ms.Tensor(np.full(size, greatest), dtype) for dtype, greatest, size in kinds]
    check = ms.jit(lambda *tensors: amp.all_finite((*tensors, ms.Tensor([1]))))
    with running(is_compiled):
        assert check(*good).tolist() is True
        for at, tensor in enumerate(good):
            for place, poison in ((0, np.inf), (tensor.size // 2, -np.inf), (-1, np.nan)):
                bad = tensor.asnumpy().copy()
                bad[place] = poison
                assert check(*good[:at], ms.Tensor(bad), *good[at + 1 :]).tolist() is False
    assert amp.all_finite(())


def trajectories(scale, factor, window, pattern):
    scaler, manager = amp.DynamicLossScaler(scale, factor, window), amp.DynamicLossScaleManager(scale, factor, window)
    cell, held = manager.get_update_cell(), ms.Parameter(float(scale))
    step = ms.jit(lambda overflow: (scaler.adjust(~overflow), cell(held, overflow)))
    for mark in pattern:
        step(ms.Tensor(mark == "X"))
        manager.update_loss_scale(mark == "X")
        yield float(scaler.scale_value), float(held), manager.get_loss_scale()


@both_ways
@pytest.mark.parametrize(
    ("scale", "window", "pattern", "wanted"),
    [
        (4, 2, "...X.X....XXXXX..", [4, 8, 8, 4, 4, 2, 2, 4, 4, 8, 4, 2, 1, 1, 1, 1, 2]),
        (2.0**126, 1, "...X", [2.0**127] * 3 + [2.0**126]),
    ],
    ids=["floor", "cap"],
)
def test_scaler_cell_and_manager_agree(scale, window, pattern, wanted, is_compiled):
    with running(is_compiled):
        assert list(trajectories(scale, 2, window, pattern)) == [(x, x, x) for x in wanted]


@both_ways
def test_a_scale_need_not_fit_the_type_of_the_tensors(is_compiled):
    scaler, greatest = amp.StaticLossScaler(2**26), amp.StaticLossScaler(2.0**127)
    step = ms.jit(lambda x, y: (scaler.scale([x]), scaler.unscale(scaler.scale(x)), greatest.unscale(y)))
    with running(is_compiled):
        (scaled,), restored, one = step(ms.Tensor(2.0**-12, ms.float16), ms.Tensor(2.0**127))
    assert (scaled.dtype, float(scaled), float(restored), float(one)) == (ms.float16, 2**14, 2**-12, 1)


def test_overflows_without_end_raise():
    manager, scaler = amp.DynamicLossScaleManager(), amp.DynamicLossScaler(8, 2, 2)
    for note in (manager.update_loss_scale, ms.jit(lambda overflow: scaler.adjust(~overflow))):
        for _ in range(1000):
            note(ms.Tensor(True))
        with pytest.raises(RuntimeError, match="not finite"):
            note(ms.Tensor(True))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: amp.StaticLossScaler(0.5),
        lambda: amp.FixedLossScaleManager(1e39),
        lambda: amp.DynamicLossScaleManager(scale_window=0),
        lambda: nn.DynamicLossScaleUpdateCell(8, 0.5, 2),
        lambda: amp.all_finite([1.0]),
        lambda: amp.StaticLossScaler(2).scale(ms.Tensor(1)),
        lambda: amp.DynamicLossScaler(2, 2, 2).adjust(ms.Tensor([True, True])),
    ],
)
def test_refusals(mistake):
    with pytest.raises(ms.Error):
        mistake()
