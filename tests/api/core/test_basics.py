"""Tensors, parameters, the tree of cells, settings and absent names."""

import copy
import pickle

import numpy as np
import pytest

import mindcc as ms
from mindcc import Parameter, Tensor, nn
from mindcc._tensor import context


@pytest.fixture
def settings():
    before = dict(vars(context.settings))
    yield
    vars(context.settings).update(before)


@pytest.mark.parametrize(
    ("data", "dtype"),
    [
        (1.5, ms.float32),
        ([1, 2], ms.int64),
        (True, ms.bool_),
        (np.zeros(2), ms.float64),
        ([np.float16(1)], ms.float16),
        (np.zeros(2, ">i2"), ms.int16),
        ([Tensor(1), Tensor(2.0)], ms.float32),
    ],
)
def test_element_types(data, dtype):
    assert Tensor(data).dtype is dtype is pickle.loads(pickle.dumps(dtype))


@pytest.mark.parametrize("data", [[[1], [1, 2]], "text", [None]])
def test_bad_data(data):
    with pytest.raises(ms.Error):
        Tensor(data)


def test_a_tensor_owns_its_elements():
    array = np.zeros(2, np.float32)
    tensor = Tensor(array)
    twins = [Tensor(tensor), copy.copy(tensor), copy.deepcopy(tensor[:])]
    array[0] = np.array(tensor)[0] = 1
    assert not np.shares_memory(np.from_dlpack(tensor), tensor.asnumpy())
    tensor[1] = 2
    assert [x.tolist() for x in (tensor, *twins)] == [[0, 2], *[[0, 0]] * 3]


def test_views_follow_and_pass_on_writes():
    array = np.arange(6.0).reshape(2, 3)
    tensor = Tensor(array)
    views = [x.T[1:][::-1] for x in (array, tensor)]
    for whole, view in zip((array, tensor), views, strict=True):
        view[0] = 9
        whole[0, 1] = -1
    assert (tensor.tolist(), views[1].tolist()) == (array.tolist(), views[0].tolist())


def test_a_parameter_keeps_its_shape_and_type():
    parameter = Parameter([1.0, 2.0], "p")
    assert parameter.set_data(Tensor([3, 4])).dtype is ms.float32
    with pytest.raises(ValueError, match=r"'p' has the shape \(2,\)"):
        parameter.set_data(Tensor([1.0, 2.0, 3.0]))
    twin = pickle.loads(pickle.dumps(parameter))
    assert (twin.name, twin.requires_grad, twin.tolist()) == ("p", True, [3, 4])


def test_names_follow_the_tree():
    shared, outer = nn.Dense(1, 1), nn.Cell()
    outer.block = nn.SequentialCell(shared, nn.Dense(1, 1, has_bias=False))
    outer.scale = Parameter(1.0)
    assert [p.name for p in outer.get_parameters()] == ["scale", "block.0.weight", "block.0.bias", "block.1.weight"]
    outer.again = shared
    del outer.scale
    assert len(outer.trainable_params()) == 3


def test_a_missing_super_init_is_explained():
    class Forgetful(nn.Cell):
        def __init__(self):
            self.layer = nn.ReLU()

    with pytest.raises(ms.Error, match=r"super\(\).__init__"):
        Forgetful()


def test_absent_names():
    with pytest.raises(AttributeError, match=r"MindSpore has mindspore\.Profiler, but mindcc does not"):
        _ = ms.Profiler
    with pytest.raises(ImportError, match="MindSpore has"):
        from mindcc import Profiler  # noqa: F401
    with pytest.raises(ms.Error, match=r"Cell\.shard"):
        _ = nn.Cell().shard
    assert not hasattr(Tensor(1), "nonsense")


def test_common_settings_of_scripts(settings):
    ms.set_context(mode=ms.GRAPH_MODE, jit_config={"jit_level": "O1"}, deterministic="ON", jit_syntax_level=ms.LAX)
    ms.device_context.cpu.op_tuning.threads_num(1)
    net = nn.ReLU()
    net.set_jit_config(ms.JitConfig(jit_level="O0"))
    assert (ms.get_context("runtime_num_threads"), ms.jit_class(dict), net(Tensor(-1.0))) == (1, dict, 0)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("jit_config", {"infer_boost": "on"}, "infer_boost"),
        ("jit_config", {"debug_level": "DEBUG"}, "debug_level"),
        ("save_graphs", "all", "save_graphs"),
        ("device_target", "Ascend", "Ascend"),
        ("enable_magic", True, "enable_magic"),
        ("runtime_num_threads", -1, "runtime_num_threads"),
    ],
)
def test_other_settings_are_refused_by_name(settings, name, value, message):
    with pytest.raises(ms.Error, match=message):
        ms.set_context(mode=ms.GRAPH_MODE, **{name: value})
    assert ms.get_context("mode") == ms.PYNATIVE_MODE
