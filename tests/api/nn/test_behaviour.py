"""What no oracle shows: randomness, state, open sizes and errors."""

import re

import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor, mint, nn, ops
from mindcc.common.initializer import initializer


def test_dropout_keeps_the_mean_and_draws_anew_in_compiled_code_too():
    layer, x = nn.Dropout(p=0.25), ops.ones(4000)
    assert layer(x).tolist() == x.tolist()
    runs = []
    for call in layer.set_train(), ms.jit(lambda x: layer(x)):
        ms.set_seed(1)
        runs.append([call(x).tolist() for _ in range(2)])
    (first, second), compiled = runs
    assert compiled == [first, second] and first != second
    assert set(first) == {0, np.float32(4 / 3)} and np.mean(first) == pytest.approx(1, abs=0.03)
    value, slope = ms.value_and_grad(lambda x: layer(x))(x)
    assert slope.tolist() == value.tolist()


def test_the_first_argument_of_dropout_is_the_share_kept():
    ms.set_seed(0)
    assert (nn.Dropout(0.9).set_train()(ops.ones(4000)).asnumpy() > 0).mean() == pytest.approx(0.9, abs=0.02)
    assert ops.dropout(Tensor([np.inf, 1.0]), 1.0).tolist() == [0, 0]


def test_channel_dropout_drops_whole_channels():
    ms.set_seed(0)
    y = nn.Dropout2d().set_train()(ops.ones((4, 8, 3, 3))).asnumpy()
    assert (y == y[..., :1, :1]).all() and set(y.flat) == {0, 2}


def test_dropout_in_a_recurrent_stack_acts_between_its_layers():
    x = ops.ones((3, 2, 4))
    for depth in 1, 2:
        layer = nn.GRU(4, 4, depth, dropout=0.5)
        assert (layer(x)[0].tolist() == layer.set_train()(x)[0].tolist()) == (depth == 1)


@pytest.mark.parametrize("wrap", [lambda f: f, ms.jit], ids=["eager", "compiled"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_statistics_that_are_not_finite_stay_out_of_the_moving_ones(wrap):
    layer = nn.BatchNorm1d(4, momentum=0.5).set_train()
    wrap(lambda x: layer(x))(Tensor([[np.inf, np.nan, 3e30, 1.0], [0.0, 0.0, -3e30, 5.0]]))
    assert (layer.moving_mean.tolist(), layer.moving_variance.tolist()) == ([0, 0, 0, 1.5], [1, 1, 1, 4.5])


def test_half_precision_leaves_the_statistics_in_float32():
    layer = nn.BatchNorm1d(1, momentum=0.5, moving_mean_init=1 + 2**-12).set_train().to_float(ms.float16)
    y = layer(Tensor([[1000.0], [-1000.0]]))
    assert y.dtype == ms.float16 and y.tolist() == [[1], [-1]]
    assert (layer.moving_mean.item(), layer.moving_variance.item()) == (0.5 + 2**-13, 1e6 + 0.5)


def test_a_subclass_of_layer_norm_gets_its_statistics():
    layer = nn.LayerNorm((2,))
    assert [x.tolist() for x in layer.layer_norm(Tensor([[1.0, 5.0]]), layer.gamma, layer.beta)] == [
        [[-1, 1]],
        [[3]],
        [[4]],
    ]


def test_a_subclass_of_conv2d_convolves_with_other_weights():
    layer = nn.Conv2d(1, 1, 2, has_bias=True)
    assert layer.conv2d(ops.ones((1, 1, 2, 2)), ops.ones((1, 1, 2, 2))).tolist() == [[[[4, 2], [2, 1]]]]


def test_inplace_writes_the_input():
    x = Tensor([-1.0, 7.0])
    assert mint.nn.ReLU6(inplace=True)(x) is x and x.tolist() == [0, 6]


def test_a_label_out_of_range_is_a_fault_of_a_compiled_loss():
    loss = ms.jit(nn.CrossEntropyLoss(reduction="none"))
    np.testing.assert_allclose(loss(ops.zeros((2, 2)), Tensor([1, -100])).asnumpy(), [np.log(2), 0], 1e-6)
    for label in 2, -1:
        with pytest.raises(IndexError, match="2 classes"):
            loss(ops.zeros((2, 2)), Tensor([1, label]))


def test_a_loss_of_the_users():
    class Cubed(nn.LossBase):
        def construct(self, logits, labels):
            return self.get_loss((logits - labels) ** 3, Tensor([1.0, 0.5]))

    assert [Cubed(how)(Tensor([1.0, 3.0]), ops.ones(2)).tolist() for how in ("none", "sum", "mean")] == [[0, 4], 4, 2]


class Reader(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.SequentialCell(nn.Conv1d(3, 4, 3, 2), nn.BatchNorm1d(4), nn.AvgPool1d(2, 1, "same"))
        self.lstm = nn.LSTM(4, 2, batch_first=True, bidirectional=True)
        self.mixer = nn.TransformerEncoderLayer(4, 2, 6, batch_first=True)

    def construct(self, x):
        return self.mixer(self.lstm(self.stem(x).swapaxes(1, 2))[0])


def test_the_batch_and_the_length_can_stay_open(tmp_path):
    net = Reader()
    ms.export(net, Tensor(shape=(None, 3, None), dtype=ms.float32), file_name=str(tmp_path / "net"))
    loaded = nn.GraphCell(ms.load(str(tmp_path / "net.mindir")))
    x = Tensor(np.random.default_rng(0).normal(size=(2, 3, 9)), ms.float32)
    np.testing.assert_allclose(loaded(x).asnumpy(), net(x).asnumpy(), 1e-4, 1e-5)


def test_an_error_names_the_layer_the_values_and_the_line():
    net = nn.SequentialCell({"stem": nn.SequentialCell({"conv": nn.Conv2d(3, 8, 3)})})
    with pytest.raises(
        ValueError, match=r"Conv2d expects 3 input channels but got 9\. The input looks channels-last"
    ) as e:
        net(ops.ones((1, 9, 9, 3)))
    assert all(part in str(e.value) for part in ("'stem.conv'", "float32[1, 9, 9, 3]", "net(ops.ones((1, 9, 9, 3)))"))


ROWS, IMAGE = ops.ones((2, 3)), ops.ones((2, 3, 4, 4))
MISTAKES = [
    (lambda: nn.Dense(48, 2)(IMAGE), ValueError, "expects 48 input features but got 4. Flatten"),
    (lambda: nn.Dense(3, 2)(Tensor(np.ones((2, 3)))), TypeError, "weights of float32 but got an input of float64"),
    (lambda: nn.Dense(3, 2)([[1.0, 2.0, 3.0]]), TypeError, "must be a tensor, not a list"),
    (lambda: nn.Dense(3.0, 2), TypeError, "`in_channels` must be an integer"),
    (lambda: nn.Dense(3, 2, activation="swish"), ValueError, "`activation` must be one of"),
    (lambda: nn.Dense(3, 2, ops.ones((3, 2))), ValueError, "must have the shape (2, 3)"),
    (lambda: nn.Conv2d(3, 4, 3, padding=1), ValueError, "`padding` needs pad_mode='pad'"),
    (lambda: nn.Conv2d(3, 4, 3, group=2), ValueError, "`in_channels` is 3, which `group` of 2 does not divide"),
    (lambda: nn.Conv2d(3, 4, 5, pad_mode="valid")(IMAGE), ValueError, "does not fit"),
    (lambda: nn.Conv2d(3, 4, 3)(ROWS), ValueError, "must have rank 4"),
    (lambda: nn.MaxPool2d(2, ceil_mode=True), ValueError, "`ceil_mode` needs pad_mode='pad'"),
    (lambda: nn.BatchNorm2d(4)(IMAGE), ValueError, "expects 4 channels but got 3"),
    (lambda: nn.BatchNorm2d(3)(ROWS), ValueError, "BatchNorm2d must have rank 4"),
    (lambda: nn.LayerNorm(3), TypeError, "such as (3,)"),
    (lambda: nn.LayerNorm((4, 4))(IMAGE), ValueError, "set begin_norm_axis"),
    (lambda: nn.Embedding(3, 2)(Tensor([3])), ValueError, "table of 3 rows, counted from 0. It is 3"),
    (lambda: nn.Embedding(3, 2)(ROWS), TypeError, "takes integers"),
    (lambda: mint.nn.Embedding(3, 2, max_norm=1.0), NotImplementedError, "`max_norm=1.0` is not supported"),
    (lambda: nn.CrossEntropyLoss()(ROWS, Tensor([0, 3])), ValueError, "for 3 classes"),
    (lambda: nn.CrossEntropyLoss()(ROWS, Tensor([[0], [1]])), ValueError, "labels of the shape [2]"),
    (lambda: nn.SoftmaxCrossEntropyWithLogits()(ROWS, Tensor([0, 1])), ValueError, "Pass sparse=True"),
    (lambda: nn.MSELoss("average"), ValueError, "`reduction` must be one of"),
    (lambda: nn.LSTM(4, 2)(IMAGE[0], ROWS), TypeError, "a pair of tensors"),
    (lambda: nn.MultiheadAttention(4, 2)(*[IMAGE[0]] * 3, attn_mask=ROWS), ValueError, "must have the shape [3, 3]"),
    (lambda: ops.interpolate(IMAGE, 8, 2.0), ValueError, "either `size` or `scale_factor`"),
    (lambda: initializer("he_normal", (3,)), ValueError, "needs at least 2 axes"),
]


@pytest.mark.parametrize(("mistake", "kind", "message"), MISTAKES, ids=[row[2] for row in MISTAKES])
def test_mistake(mistake, kind, message):
    with pytest.raises(kind, match=re.escape(message)) as caught:
        mistake()
    assert isinstance(caught.value, ms.Error)
