"""What a run that fails or is interrupted leaves behind, and what it tells."""

import signal
import time
from pathlib import Path

import numpy as np
import pytest
from support.programs import STRICT, call, mindcc_command

import mindcc as ms
from mindcc import Tensor, amp, nn, ops
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.schedule import polls
from mindcc.codegen.targets import TARGETS


def classifier(rate=0.1, level="O0"):
    ms.set_seed(0)
    net = nn.SequentialCell(nn.Dense(4, 64), nn.BatchNorm1d(64), nn.Dropout(p=0.5), nn.Dense(64, 3))
    return amp.build_train_network(net, nn.Adam(net.trainable_params(), rate), nn.CrossEntropyLoss(), level)


def everything(cell):
    return [x.asnumpy().tobytes() for x in (*cell.get_parameters(), ms.get_rng_state())]


ROWS, LABELS = Tensor(np.random.default_rng(0).normal(size=(4, 4)), ms.float32), Tensor([0, 1, 2, 0])


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_a_step_that_fails_changes_nothing(level):
    step = classifier(level=level)
    step(ROWS, LABELS)
    before = everything(step)
    with pytest.raises(IndexError, match=r"label.*3 classes.*\n  layer .*\n  at .*test_runs.py"):
        step(ROWS, LABELS + 1)
    assert everything(step) == before
    step(ROWS, LABELS)
    assert everything(step) != before


def test_checks_of_inputs_cost_a_step_no_copy_of_its_weights():
    graph = trace(classifier([0.1] * 3), [ROWS, LABELS]).graph()
    steps = generate(graph, Options("net", TARGETS["avx2"], 1)).steps
    updates = [at for at, step in enumerate(steps) if step.result == ", ".join(["float32[64, 4]"] * 3)]
    assert [steps[at].kind for at in updates] == ["matmul"]
    assert all("[64, 4]" not in step.result for step in steps[updates[0] + 1 :])


@pytest.mark.parametrize("way", ["compile", "export"])
def test_standalone_steps_fail_too(tmp_path, way):
    def standalone(step):
        if way == "compile":
            return ms.compile(step, ROWS, LABELS, threads=1)
        ms.export(step, ROWS, LABELS, file_name=tmp_path / "step")
        return ms.compile(tmp_path / "step.mindir", threads=1)

    rows, labels = ROWS.asnumpy(), LABELS.asnumpy()
    listed, scaled = standalone(classifier([0.1, 0.1])), standalone(classifier(level="O2"))
    listed(rows, labels), listed(rows, labels)
    with pytest.raises(RuntimeError, match="ended, after 2 steps"):
        listed(rows, labels)
    assert all(scaled(rows * np.nan, labels)[1] for _ in range(1000))
    with pytest.raises(RuntimeError, match="1000 steps in a row"):
        scaled(rows * np.nan, labels)
    assert np.isfinite(scaled(rows, labels)[0])


def test_a_momentum_that_would_be_ignored_is_refused():
    net = nn.Dense(4, 3)
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), nn.SGD(net.trainable_params(), 0.1))
    step(ROWS, LABELS)
    ops.assign(step.optimizer.momentum, 0.9)
    with pytest.raises(RuntimeError, match="without momentum"):
        step(ROWS, LABELS)


class Walker(nn.Cell):
    """Follows links from `at` until it meets 0. It writes before, in and after its loop, and checks its own writes."""

    def __init__(self):
        super().__init__()
        self.links = Tensor([0, 0, 1, 9, 4, 2])
        self.calls, self.visits = ms.Parameter(0, "calls"), ms.Parameter(ops.zeros(6), "visits")
        self.log = ms.Parameter(ops.zeros(4, ms.int64), "log")

    def construct(self, at):
        self.log[self.calls] = at
        self.calls += 1
        while at != 0:
            self.visits[at] += 1
            at = self.links[at]
        if self.visits[5] > 0:
            assert self.log[0] != self.log[1]
        return self.calls * 1, self.visits.sum()


@pytest.mark.parametrize("threads", [1, 2])
def test_checks_in_loops_and_branches_and_of_written_state(threads):
    model = ms.compile(Walker(), Tensor(0), threads=threads)
    assert model(5) == (1, 3)
    with pytest.raises(IndexError, match=r"self.(visits|links)\[at\]"):
        model(3)
    with pytest.raises(AssertionError, match=r"self.log\[0\]"):
        model(5)
    assert [model(at) for at in (2, 1, 0)] == [(2, 5), (3, 6), (4, 6)]
    with pytest.raises(IndexError, match=r"self.log\[self.calls\]"):
        model(4)  # which would never end


def test_a_function_without_results_is_checked():
    @ms.jit
    def check(x):
        assert x > 0

    assert check(Tensor(1)) is None
    with pytest.raises(AssertionError):
        check(Tensor(0))
    with pytest.raises(ms.Error, match="Return a tensor"):
        ms.compile(check, Tensor(1))


def test_cached_code_names_the_lines_of_the_function_at_hand():
    for at, function in enumerate([lambda x, first: x[first], lambda x, first: x.select(0, first)]):
        with pytest.raises(IndexError, match=f"test_runs.py:{function.__code__.co_firstlineno}"):
            ms.jit(function)(ROWS, Tensor(4 + at))
    with pytest.raises(IndexError, match="again"):
        ms.jit(lambda x, first: x[first])(ROWS, Tensor(4))  # again


def test_a_skipped_update_cannot_fail():
    class Careful(nn.SGD):
        def construct(self, gradients):
            assert ops.isfinite(gradients[0]).all()
            return super().construct(gradients)

    net = nn.Dense(4, 3)
    step = amp.build_train_network(net, Careful(net.trainable_params(), 0.1), nn.CrossEntropyLoss(), "O2")
    assert step(ROWS * np.nan, LABELS)[1]


@pytest.fixture
def alarm():
    """Calls a handler every 50 ms."""
    found = signal.getsignal(signal.SIGALRM)
    yield lambda handler: (signal.signal(signal.SIGALRM, handler), signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05))
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, found)


@pytest.mark.parametrize("threads", [1, 2])
def test_signal_handlers_run_during_a_call_and_can_end_it(alarm, threads):
    model, heard = ms.compile(Walker(), Tensor(0), threads=threads), []

    def handler(*_):
        heard.append(time.monotonic())
        if len(heard) == 3:
            raise KeyboardInterrupt

    alarm(handler)
    with pytest.raises(KeyboardInterrupt):
        model(4)
    assert model(2) == (1, 2)


@pytest.mark.parametrize("wrap", [ms.jit, lambda cell: ms.compile(cell, Tensor(0))], ids=["jit", "compile"])
def test_a_signal_handler_can_write_parameters_but_not_call_the_model(alarm, wrap):
    walker = Walker()
    model = wrap(walker)
    model(Tensor(1))

    def handler(*_):
        signal.setitimer(signal.ITIMER_REAL, 0)
        walker.visits.set_data(ops.ones(6))
        model(Tensor(1))

    alarm(handler)
    with pytest.raises(ms.Error, match="signal handler"):
        model(Tensor(4))
    assert walker.visits.tolist() == [1] * 6 and model(Tensor(0))[0] == 2


def test_a_counter_leaves_a_long_loop_cancellable():
    counter, lstm = ms.Parameter(0.0, "counter"), nn.LSTM(4, 4)
    graph = trace(lambda x: lstm(x * counter.add_(1))[0], [ops.ones((9, 1, 4))]).graph()
    assert "mc_is_cancelled" in generate(graph, Options("net", TARGETS["avx2"], 1)).schedule


def test_a_long_kernel_runs_in_pieces(monkeypatch, empty_cache):
    monkeypatch.setattr(polls, "_LONGEST_CALL_CYCLES", 2000)
    a, b = np.random.default_rng(0).normal(size=(2, 200, 200)).astype(np.float32)
    graph = trace(ops.matmul, [Tensor(a), Tensor(b)]).graph()
    assert "part++" in generate(graph, Options("net", TARGETS["avx2"], 2)).schedule
    np.testing.assert_allclose(ms.compile(ops.matmul, a, b, threads=2)(a, b), a @ b, atol=1e-4)


@pytest.mark.parametrize("sanitizer", ["address,undefined", "thread"])
def test_the_c_interface(tmp_path, sanitizer):
    holder = nn.SequentialCell({'a"*/\\n%s': Walker()})
    ms.export(holder, Tensor(0), file_name=tmp_path / "walker")
    mindcc_command("emit", tmp_path / "walker.mindir", "--target", "generic", "--threads", 3, "-o", tmp_path / "c")
    sources = [Path(__file__).with_name("walker.c"), *tmp_path.glob("c/walker*.c")]
    flags = [*STRICT, f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", f"-I{tmp_path}/c"]
    call("clang", *flags, *sources, "-o", tmp_path / "user", "-lm", "-pthread")
    said = call(tmp_path / "user").stdout
    assert "out of range for an axis of length 6" in said and repr('a"*/\\n%s') in said
