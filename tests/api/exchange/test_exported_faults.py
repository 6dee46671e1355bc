"""An exported file fails where `jit` does, and keeps its state. MindSpore runs it, without the checks."""

import numpy as np
import pytest
from support.cases import evaluator
from support.exported import arrays, open_like
from support.real_mindspore import run_in_mindspore

import mindcc as ms
from mindcc import Parameter, Tensor, nn, ops
from mindcc.frontend import mindir
from mindcc.frontend.mindir.writer import write
from mindcc.ir import ops as ir
from mindcc.ir.graph import Graph
from mindcc.ir.value import Type
from mindcc.nn.probability import distribution
from mindcc.nn.reinforcement import TensorsQueue

TABLE = Tensor([1.0, 2.0, 3.0, 4.0])
GOOD, BAD = Tensor([1, 3], ms.int32), Tensor([0, 9], ms.int32)


def asserting(n):
    assert n.max() < 4
    return n * 2


def in_a_branch(n):
    if n.sum() > 5:
        assert n.min() > 0
        n = n + 1
    return n


def in_a_loop(n):
    total, at = Tensor(0.0), n.min()
    while at <= n.max():
        total, at = total + TABLE[at], at + 1
    return total


def with_a_constant_result(n):
    assert n.max() < 4
    return TABLE, 7


STATELESS = {
    "index": (lambda n: TABLE[n], IndexError),
    "label": (lambda n: ops.cross_entropy(n[:, None] * TABLE, n), IndexError),
    "division": (lambda n: 12 // n, ZeroDivisionError),
    "assertion": (asserting, AssertionError),
    "branch": (in_a_branch, AssertionError),
    "loop": (in_a_loop, IndexError),
    "constant": (with_a_constant_result, AssertionError),
    "distribution": (lambda n: distribution.Normal().log_prob(0.0, 0.0, n.float()), ValueError),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "net.mindir"


def flat(results):
    return np.concatenate([np.ravel(x) for x in arrays(results)])


@pytest.mark.parametrize("axes", [(), (0,)], ids=["fixed", "open"])
@pytest.mark.parametrize("name", STATELESS)
def test_the_file_fails_as_the_function_does(name, axes, path):
    function, error = STATELESS[name]
    ms.export(function, open_like(GOOD, *axes), file_name=path)
    for _ in "as exported", "as loaded and exported again":
        run = evaluator(mindir.read(path).graph([(2,)]))
        np.testing.assert_allclose(flat(run(GOOD.asnumpy())), flat(function(GOOD)), 1e-5)
        with pytest.raises(error) as caught:
            run(BAD.asnumpy())
        assert isinstance(caught.value, ms.Error)
        ms.export(nn.GraphCell(ms.load(path)), GOOD, file_name=path)


def test_an_assertion_is_named_without_the_folders_of_its_author(path):
    ms.export(asserting, GOOD, file_name=path)
    assert b"exchange/" not in path.read_bytes()
    with pytest.raises(AssertionError, match=r"test_exported_faults\.py:\d+"):
        ms.compile(path)(BAD.asnumpy())


class Counting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.calls = Parameter(Tensor(0), "calls")

    def construct(self, n):
        self.calls += 1
        assert n.max() < 4
        return self.calls.value()


@pytest.mark.parametrize("load", [ms.compile, lambda path: nn.GraphCell(ms.load(path))], ids=["compile", "GraphCell"])
def test_a_failed_call_leaves_the_state(load, path):
    ms.export(Counting(), GOOD, file_name=path)
    model = load(path)
    assert int(model(GOOD)) == 1
    with pytest.raises(AssertionError):
        model(BAD)
    assert int(model(GOOD)) == 2


def test_an_assertion_needs_a_result(path):
    def check(n):
        assert n.max() < 4

    with pytest.raises(ms.Error, match="Return a tensor"):
        ms.export(check, GOOD, file_name=path)


def with_two_rates():
    net = nn.Dense(1, 1, "ones", "zeros")
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.SGD(net.trainable_params(), [0.1, 0.2]))
    return step, [Tensor([[1.0]]), Tensor([[2.0]])], 2, "learning rates has ended"


def overflowing():
    loss = nn.WithLossCell(net := nn.Dense(1, 1, "ones", "zeros"), nn.MSELoss())
    step = nn.TrainOneStepWithLossScaleCell(loss, nn.SGD(net.trainable_params()), Tensor(2.0))
    return step, [Tensor([[1.0]]), Tensor([[np.inf]])], 1000, "not finite in more than 1000 steps"


def with_two_queued():
    queue = TensorsQueue(ms.float32, [(4,)], 3)
    for factor in 1, 2:
        queue.put([TABLE * factor])
    return lambda x: queue.pop()[0] + x, [TABLE], 2, "is empty"


STATEFUL = [with_two_rates, overflowing, with_two_queued]


@pytest.mark.parametrize("make", STATEFUL, ids=lambda make: make.__name__)
def test_a_file_with_state_fails_in_its_time(make, path):
    net, inputs, calls, message = make()
    ms.export(net, *inputs, file_name=path)
    model = ms.compile(path, threads=1)
    for _ in range(calls):
        model(*arrays(inputs))
    for _ in range(2):
        with pytest.raises(RuntimeError, match=message):
            model(*arrays(inputs))


@pytest.mark.full
def test_mindspore_runs_the_files(tmp_path):
    nets = {name: (function, [GOOD]) for name, (function, _) in STATELESS.items()}
    nets |= {make.__name__: make()[:2] for make in STATEFUL} | {"counting": (Counting(), [GOOD])}
    calls, expected = {}, {}
    for name, (net, inputs) in nets.items():
        ms.export(net, *inputs, file_name=(path := tmp_path / f"{name}.mindir"))
        with ms.eager():
            calls[path], expected[path] = [arrays(inputs)] * 2, [flat(net(*inputs)) for _ in range(2)]
    for path, results in run_in_mindspore(calls).items():
        assert not isinstance(results, str), f"{path.name}: {results}"
        np.testing.assert_allclose(list(map(flat, results)), expected[path], 1e-5, err_msg=path.name)


@pytest.mark.parametrize("divide", [ir.divide, ir.fmod])
def test_a_division_that_is_not_checked_stays_so(divide, path):
    n = ir.parameter(Type(np.dtype(np.int32), (2,)), "n")
    write(Graph.of([n], [divide(13, n)]), path)
    (found,) = evaluator(mindir.read(path).graph())(BAD.asnumpy())
    assert found.tolist() == [0, 1 if divide is ir.divide else 4]
