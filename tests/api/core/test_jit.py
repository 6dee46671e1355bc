"""`jit` and graph mode: what is compiled when, and that no change goes unseen."""

import copy
import gc
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from support.captured import assert_same

import mindcc as ms
from mindcc import Parameter, Tensor, nn
from mindcc._tracing import specialisations

X = [1.0, 2.0]
FACTOR, CONFIG, OPTIONS = 2.0, {"factor": 2.0}, SimpleNamespace(factor=2.0)


@pytest.fixture
def traces(monkeypatch):
    """Grows by one with each trace."""
    found, trace = [], specialisations.trace
    monkeypatch.setattr(specialisations, "trace", lambda *args: found.append(args) or trace(*args))
    return found


class Scale(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight, self.factor = Parameter([2.0, 2.0]), 1.0

    def construct(self, x):
        return x * (self.weight * (self.factor if not self.training else 2 * self.factor))


class Outer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.inner = Scale()

    @ms.jit
    def construct(self, x):
        return self.inner(x)


class Running(nn.Cell):
    def __init__(self):
        super().__init__()
        self.total = Parameter([0.0, 0.0])

    @ms.jit
    def construct(self, x):
        self.total += x
        return self.total


@ms.jit
def scaled(x, factor=2.0):
    return x * factor


def test_one_trace_for_each_signature(traces):
    function, x = ms.jit(lambda x, factor: x * factor), Tensor(X)
    for _ in range(2):
        assert_same(function(x, 2.0), [2, 4] * np.ones(2))
        assert_same(function(x + 1, 2.0), np.array([4, 6]))
        assert_same(function(np.float32(X), factor=2.0), np.array([2, 4]))
        assert np.signbit(function(x, -0.0).asnumpy()).all()
        assert not np.signbit(function(x, 0.0).asnumpy()).any()
    assert len(traces) == 4


def test_mutable_numbers_are_inputs(traces):
    function = ms.jit(lambda x, factor: x * factor)
    assert [float(function(Tensor(3.0), ms.mutable(k))) for k in (1.0, 2.5)] == [3, 7.5]
    assert len(traces) == 1


def test_a_const_arg_is_known_while_tracing():
    function, count = ms.jit(lambda x, n: x * int(n)), Tensor([2], const_arg=True)
    assert_same(function(Tensor(X), count), np.array([2, 4]))
    count[0] = 4
    assert_same(function(Tensor(X), count), np.array([4, 8]))


CHANGES = {
    "set_data": lambda net: net.inner.weight.set_data(Tensor([4.0, 4.0])),
    "through a view": lambda net: net.inner.weight[:1].__setitem__(0, 5.0),
    "another parameter": lambda net: setattr(net.inner, "weight", Parameter([4.0, 4.0])),
    "another type": lambda net: net.inner.weight.set_dtype(ms.float64),
    "an attribute": lambda net: setattr(net.inner, "factor", 2.0),
    "training": lambda net: net.inner.set_train(),
    "a hook": lambda net: net.inner.register_forward_hook(lambda cell, inputs, output: -output),
    "a pre-hook": lambda net: net.inner.register_forward_pre_hook(lambda cell, inputs: -inputs[0]),
    "another layer": lambda net: setattr(net, "inner", nn.Identity()),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_is_seen(change):
    net, x = Outer(), Tensor(X)
    before = net(x)
    change(net)
    with ms.eager():
        expected = net(x)
    assert repr(net(x)) == repr(expected) != repr(before)


def test_a_removed_hook_and_a_flag_that_comes_back(traces):
    net, x = Outer(), Tensor(X)
    for flag in (False, True) * 3:
        assert net.set_train(flag)(x)[0] == 2 + 2 * flag
    assert len(traces) == 2
    handle = net.inner.register_forward_hook(lambda cell, inputs, output: -output)
    assert net(x)[0] == -4
    handle.remove()
    assert net(x)[0] == 4


def test_a_weight_that_keeps_changing_stops_being_built_in(traces):
    net, x = Outer(), Tensor(X)
    for step in range(2, 10):
        net.inner.weight.set_data(step)
        assert net(x)[0] == step
    assert len(traces) == 3


def test_one_function_sees_what_another_writes():
    weight = Parameter([1.0, 1.0])
    read, write = ms.jit(lambda x: x * weight), ms.jit(lambda x: weight.set_data(weight + x))
    view, snapshot = weight[1:], weight.value()
    for step in range(3):
        assert read(Tensor(X))[0] == 1 + step
        write(Tensor(X))
    assert_same((view, snapshot), (np.array([7]), np.ones(2)))


def helper(x):
    return x * FACTOR


def test_changed_python_variables_are_seen(monkeypatch):
    net, enclosed = Outer(), 2.0

    class Plain:
        def __init__(self):
            self.factor = 2.0

        @ms.jit
        def method(self, x):
            return x * self.factor

    plain = Plain()
    functions = [
        plain.method,
        ms.jit(lambda x: helper(x)),
        ms.jit(lambda x: x * enclosed),
        ms.jit(lambda x: x * CONFIG["factor"]),
        ms.jit(lambda x: x * OPTIONS.factor),
        ms.jit(lambda x: x * (2 * net.inner.factor)),
    ]
    assert [function(Tensor(X))[0] for function in functions] == [2] * 6
    plain.factor, enclosed, net.inner.factor = 4.0, 4.0, 2.0
    monkeypatch.setitem(globals(), "FACTOR", 4.0)
    monkeypatch.setitem(CONFIG, "factor", 4.0)
    monkeypatch.setattr(OPTIONS, "factor", 4.0)
    assert [function(Tensor(X))[0] for function in functions] == [4] * 6


def test_a_functions_own_variables_cause_no_new_trace(traces):
    @ms.jit
    def function(x):
        def scale(y):
            return y * factor

        factor = 1.0
        x = scale(x)
        factor = 2.0
        return scale(x)

    assert [function(Tensor(X))[0] for _ in range(3)] == [2, 2, 2]
    assert len(traces) == 1


def test_writes_to_arguments_and_outer_tensors():
    outer, whole = Tensor(X), Tensor([X, X])

    @ms.jit
    def function(x):
        x[0] = outer[1]
        outer[1] += 1

    function(whole[0])
    function(whole[1])
    assert_same((whole, outer), (np.array([[2, 2], [3, 2]]), np.array([1, 4])))
    with pytest.raises(ms.Error, match="shares its elements"):
        function(outer)


def test_overlapping_arguments_are_refused_if_one_is_written():
    @ms.jit
    def function(x, y):
        x[0] = 5
        return y * 1

    x = Tensor(X)
    assert function(x, x)[0] == 5
    with pytest.raises(ms.Error, match="shares its elements"):
        function(x, x[:1])


def test_results_keep_their_nesting_and_share_nothing():
    net = Running()
    first = net(Tensor(X))
    net(Tensor(X))
    assert_same((first, net.total), (np.array([1, 2]), np.array([2, 4])))
    result = ms.jit(lambda x: {"a": [x, None], "b": ("text", 3, x[:0])})(Tensor(X))
    assert_same(result, {"a": [np.array(X), None], "b": ("text", 3, np.zeros(0))})


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda cell: pickle.loads(pickle.dumps(cell))])
def test_copies_are_independent(duplicate):
    net = Running()
    net(Tensor(X))
    net.function = scaled
    twin = duplicate(net)
    assert [twin(Tensor(X))[0], twin(Tensor(X))[0], net(Tensor(X))[0], twin.function(Tensor(X))[0]] == [2, 3, 2, 2]


def test_a_shallow_copy_has_its_own_attributes():
    net = Scale()
    assert net.compile_and_run(Tensor(X))[0] == 2
    twin = copy.copy(net)
    twin.factor = 2.0
    assert [cell.compile_and_run(Tensor(X))[0] for cell in (twin, net)] == [4, 2]


def test_a_cell_from_an_older_process_is_watched():
    net = Scale()
    vars(net)["_mc_born"] = 10**15
    net = pickle.loads(pickle.dumps(net))
    assert [net.set_train(flag).compile_and_run(Tensor(X))[0] for flag in (False, True)] == [2, 4]


def test_declared_inputs_are_checked():
    net = Scale()
    net.set_inputs(Tensor(shape=[None, 2], dtype=ms.float32))
    assert net(Tensor([X])).shape == (1, 2)
    with pytest.raises(ValueError, match=r"declared as float32\[-1, 2\], but is float32\[2\]"):
        net(Tensor(X))
    with pytest.raises(TypeError, match="int64"):
        net(Tensor([[1, 2]]))


def test_an_error_names_the_layer_the_values_and_the_line():
    with pytest.raises(
        ValueError, match=r"(?s)float32\[3\].*Scale 'inner'.*test_jit.py:\d+, in construct: return x \*"
    ):
        Outer()(Tensor([1.0, 2.0, 3.0]))


def test_traced_tensors_cannot_be_read_or_kept():
    kept, cell = [], nn.Cell()
    ms.jit(lambda x: kept.append(x * 2.0) or x * 2.0)(Tensor(X))
    for misuse, message in [
        (lambda: kept[0] + 1, "escaped"),
        (lambda: ms.jit(lambda x: x + kept[0])(Tensor(X)), "escaped"),
        (lambda: ms.jit(lambda x: x.asnumpy())(Tensor(X)), "only at run time"),
        (lambda: ms.jit(lambda x: setattr(cell, "last", x))(Tensor(X)), "attribute 'last'"),
        (lambda: ms.jit(lambda x: SimpleNamespace(x=x))(Tensor(X)), "inside a SimpleNamespace"),
    ]:
        with pytest.raises(ms.Error, match=message):
            misuse()


def test_threads_share_one_trace(traces):
    function = ms.jit(lambda x: x * 2.0)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda k: float(function(Tensor([k, k], ms.float32))[0]), range(40))) == [*range(0, 80, 2)]
    assert len(traces) == 1


def test_calls_leak_nothing():
    net, x = Running(), Tensor(X)

    def held_after(calls):
        for _ in range(calls):
            scaled(net(x))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(1)
    tracemalloc.start()
    try:
        assert -held_after(100) + held_after(2000) < 10_000
    finally:
        tracemalloc.stop()


def test_the_least_recently_used_signature_goes(monkeypatch, traces):
    monkeypatch.setattr(specialisations, "_MOST_SIGNATURES", 2)
    function = ms.jit(lambda x, tag: x * 2.0)
    for tag in "abaca":
        function(Tensor(X), tag)
    assert len(traces) == 3


def test_a_second_process_generates_no_code_and_import_is_light():
    script = """
import sys, mindcc as ms
assert "numpy" not in sys.modules
assert ms.jit(lambda x: x * 2.0)(ms.Tensor([1.0, 2.0])).tolist() == [2, 4]
assert not {"jinja2", "mindcc.codegen.generate"} & sys.modules.keys()
"""
    ms.jit(lambda x: x * 2.0)(Tensor(X))
    subprocess.run([sys.executable, "-c", script], check=True)
