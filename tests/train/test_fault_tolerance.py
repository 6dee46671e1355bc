"""`TFTRegister` saves the last whole step."""

import signal
from contextlib import nullcontext

import numpy as np
import pytest

import mindcc as ms
from mindcc import nn, train


def model_of():
    net = nn.Dense(2, 3, "ones", "zeros")
    return train.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 0.1, 0.9))


@pytest.mark.usefixtures("graph_mode")
@pytest.mark.parametrize("cause", ["step", "callback", "signal"])
def test_what_is_saved_is_the_state_after_so_many_steps(cause, tmp_path):
    def interfere(run_context):
        if run_context.original_args().cur_step_num == 2 and cause != "step":
            signal.raise_signal(signal.SIGTERM) if cause == "signal" else 1 / 0

    batches = [(np.float32([[1, 2]]), np.int32([label])) for label in (0, 1, 7, 2)]
    callbacks = [train.LambdaCallback(on_train_step_end=interfere), train.TFTRegister(0, "", 0, tmp_path)]
    with nullcontext() if cause == "signal" else pytest.raises((ms.Error, ZeroDivisionError)):
        model_of().train(1, batches, callbacks)
    saved = ms.load_checkpoint(tmp_path / "tft_saved_checkpoints-step_2" / "rank_0" / "ttp_rank_0-1_2.ckpt")
    (twin := model_of()).train(1, batches[:2])
    for parameter in twin.train_network.get_parameters():
        np.testing.assert_array_equal(saved[parameter.name].asnumpy(), parameter.asnumpy())
