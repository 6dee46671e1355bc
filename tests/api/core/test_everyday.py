"""Buffers, state dicts, flags, and settings that scripts often use."""

import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc._tensor.context import settings


@pytest.fixture(autouse=True)
def usual_settings_afterwards():
    before = dict(vars(settings))
    yield
    vars(settings).clear()
    vars(settings).update(before)


class Shifted(nn.Cell):
    def __init__(self, shift):
        super().__init__()
        self.dense, self.doubles = nn.Dense(1, 1), False
        self.register_buffer("shift", Tensor([shift]))
        self.register_buffer("scratch", Tensor([1]), persistent=False)

    def construct(self, x):
        return (self.dense(x) + self.shift) * (2 if self.doubles else 1)


def test_a_state_dict_reaches_compiled_code(is_graph_mode):
    first, second, x = nn.SequentialCell(Shifted(3.0)), nn.SequentialCell(Shifted(0.0)), Tensor([[1.0]])
    assert list(first.state_dict()) == ["0.shift", "0.dense.weight", "0.dense.bias"]
    assert [name for name, _ in first.named_buffers()] == ["0.shift", "0.scratch"]
    assert second(x) != first(x)
    assert second.load_state_dict(first.state_dict()) == ([], [])
    assert second(x) == first(x)
    assert second.add_flags_recursive(doubles=True)(x) == first(x) * 2


def test_a_state_that_does_not_fit_changes_nothing():
    net, other = Shifted(1.0), Shifted(2.0).state_dict()
    for wrong in (other | {"dense.bias": ops.ones(2)}, other | {"more": ops.ones(1)}):
        with pytest.raises(ms.Error, match=r"'dense.bias' has the shape|\['more'\]"):
            net.load_state_dict(wrong)
    assert net.shift == 1
    assert net.load_state_dict({"shift": Tensor([5.0])}, strict=False).missing_keys == ["dense.weight", "dense.bias"]


def test_checkpoints_keep_buffers(tmp_path):
    ms.save_checkpoint(nn.WithLossCell(nn.SequentialCell(Shifted(3.0)), nn.MSELoss()), tmp_path / "net.ckpt")
    assert ms.load_param_into_net(
        net := nn.SequentialCell(Shifted(0.0)), ms.load_checkpoint(tmp_path / "net.ckpt")
    ) == ([], [])
    assert net[0].shift == 3


def test_to_converts_only_floats():
    net = Shifted(1.0).to("CPU").to(dtype=ms.float16)
    assert [x.dtype for x in (net.dense.weight, net.shift, net.scratch)] == [ms.float16, ms.float16, ms.int64]


def test_small_names():
    array = np.ones((2, 3), np.float32)
    shared, array[0, 0] = ms.from_numpy(array), 5
    assert (shared.strides, Tensor.sum(shared.init_data()), ms.is_tensor(array), ms.bool) == (
        (12, 4),
        10,
        False,
        ms.bool_,
    )
    assert ms.int8 in ms.int_ and ms.int8 in ms.number and ms.int8 not in ms.float_
    assert ops.ReduceSum().add_prim_attr("keep_dims", True).add_prim_attr("note", 1)(shared, 0).shape == (1, 3)
    assert [bool(ops.AllFinite()([shared, Tensor([x])])) for x in (1.0, np.inf)] == [False, True]
    assert ms.amp._grad_scale_map(Tensor(2.0), (shared,))[0].sum() == 20
    with pytest.raises(ms.Error, match="--weights int4"):
        Tensor([1], ms.qint4x2)


def test_settings_for_other_devices_are_kept():
    ms.set_context(max_device_memory="1GB", device_id=3, jit_config={"jit_level": "O1"})
    assert (ms.get_context("max_device_memory"), ms.get_jit_config()) == ("1GB", {"jit_level": "O1"})


def test_printing_to_a_file(tmp_path, capsys):
    ms.set_context(print_file_path=tmp_path / "print.data")
    for x in (1.0, 2.0):
        ms.jit(lambda x: ops.Print()("twice", x * 2))(Tensor([[x]], ms.float16))
    _, first, word, second = ms.parse_print(tmp_path / "print.data")
    assert (word, first.tolist(), second.tolist(), second.dtype, capsys.readouterr().out) == (
        "twice",
        [[2]],
        [[4]],
        ms.float16,
        "",
    )


def test_graphs_are_saved_after_each_pass_even_if_nothing_runs(tmp_path):
    ms.set_context(mode=ms.GRAPH_MODE, save_graphs=True, save_graphs_path=tmp_path / "graphs", precompile_only=True)
    assert nn.Dense(4, 4)(ops.ones((3, 4))) is None
    first, *_, last = (path.read_text() for path in sorted((tmp_path / "graphs").iterdir()))
    assert "= matmul(" in first and "= contract(" in last


def test_gradients_by_numbers():
    ms.set_context(grad_for_scalar=True)
    assert ms.grad(lambda x, y: x * y * y, (0, 1))(Tensor(2.0), 3) == (9, 12)


def test_mixed_precision_twice_warns(caplog):
    ms.amp.auto_mixed_precision(ms.amp.auto_mixed_precision(nn.Dense(1, 1), "O1"), "O2")
    assert "in mixed precision already" in caplog.text


def test_cells_that_take_their_own_batches():
    data = ms.dataset.NumpySlicesDataset(np.float32([-1, 2, 3]), shuffle=False).batch(1)
    helper = ms.DatasetHelper(data)
    taking = nn.GetNextSingleOp(*helper.types_shapes(), data.__transfer_dataset__.queue_name)
    net = ms.connect_network_with_dataset(nn.ReLU(), helper)
    assert [net(), taking()[0], *(net(*batch) for batch in helper)] == [0, 2, 0, 2, 3]
    assert nn.VirtualDatasetCellTriple(ops.where)(Tensor(False), Tensor(1), Tensor(2)) == 2


def test_parameters_are_grouped_as_before():
    old, new = nn.Dense(1, 1), nn.Dense(1, 1)
    groups = ms.boost.ParameterProcess.generate_group_params(
        new.trainable_params(), [{"params": [old.bias], "lr": 0.5}]
    )
    assert [(x["params"][0].name, x.get("lr")) for x in groups] == [("bias", 0.5), ("weight", None)]
    assert groups[0]["params"][0] is new.bias


def test_the_ranks_in_a_file_of_groups(tmp_path):
    (tmp_path / "groups.pb").write_bytes(bytes([0x12, 4, 8, 0, 8, 3]))
    assert ms.restore_group_info_list(tmp_path / "groups.pb") == [0, 3]
