import gc
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.programs import counter

import mindcc
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.frontend import mindir
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Symbol
from mindcc.ir.graph import Graph, State
from mindcc.ir.value import Type

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def parameter(*shape, dtype=dtypes.float32, name="x"):
    return ops.parameter(Type(dtype, shape), name)


def compiled(inputs, outputs, state=(), threads=1):
    return compile_graph(Graph.of(inputs, outputs, state), TARGETS["generic"], threads)


@pytest.fixture(scope="module", params=[2, Symbol("n", 1, 4).dim], ids=["fixed", "ranged"])
def doubler(request):
    x = parameter(request.param, 3)
    return compiled([x], [x * 2])


def unaligned(array):
    view = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


@pytest.mark.parametrize(
    "x",
    [
        X,
        np.repeat(X, 2, 1)[:, ::2],
        X[::-1].copy()[::-1],
        np.asfortranarray(X),
        X.astype(">f4"),
        unaligned(X),
        np.frombuffer(X.tobytes(), np.float32).reshape(2, 3),
        X.astype(np.float64),
        X.tolist(),
        X.view(np.recarray),
    ],
)
def test_every_layout_gives_the_right_answer(doubler, x):
    np.testing.assert_array_equal(doubler(x), 2 * X, strict=True)
    np.testing.assert_array_equal(x, X)


@pytest.mark.parametrize("inputs", [(), (X, X), (X.T,), (X.ravel(),), (X.astype(np.int32),)])
def test_wrong_inputs_are_refused_by_name(doubler, inputs):
    with pytest.raises(mindcc.Error, match="'x'"):
        doubler(*inputs)


def test_outputs_are_fresh(doubler):
    first, second = doubler(X), doubler(X + 1)
    assert first.flags.writeable
    np.testing.assert_array_equal([first, second], [2 * X, 2 * X + 2])


def test_scalars_empty_tensors_and_bfloat16():
    inputs = [parameter(), parameter(0, 3), parameter(2, dtype=dtypes.bfloat16)]
    scalar, empty, halves = compiled(inputs, [x + x for x in inputs])(1.5, np.zeros((0, 3)), [1, 2])
    np.testing.assert_array_equal(scalar, np.float32(3), strict=True)
    assert empty.shape == (0, 3)
    assert (halves.dtype, halves.tolist()) == (dtypes.bfloat16, [2, 4])


def test_ranged_and_measured_sizes():
    x = parameter(Symbol("n", 0, 9).dim)
    model = compiled([x], [ops.concat(x, x, axis=0), ops.true_positions(x > 0)])
    for values in ([], [1, -1, 2], [-1], [1] * 9):
        twice, positions = model(values)
        assert twice.tolist() == 2 * values
        assert positions.tolist() == [at for at, value in enumerate(values) if value > 0]
    with pytest.raises(mindcc.Error, match=r"n is 0\.\.9"):
        model(np.zeros(10))


def test_python_threads_take_turns():
    x, total = parameter(200, 200), parameter(name="calls")
    model = compiled([x], [ops.sum((x @ x) @ x), total], [State(total, total + 1, np.zeros((), np.float32))], threads=2)

    def work(scale):
        results = [model(np.eye(200, dtype=np.float32) * scale) for _ in range(10)]
        assert [result for result, _ in results] == [200 * scale**3] * 10
        return [int(calls) for _, calls in results]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(np.concatenate(list(pool.map(work, range(4))))) == list(range(40))


def test_a_child_that_was_forked_during_a_call_can_call():
    x = parameter(2, 3)
    model = compiled([x], [x * 2], threads=2)
    with model._model.lock:  # as another thread would hold it
        child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(int(model(X).sum() != 2 * X.sum())))
        child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.full
def test_a_million_calls_leak_nothing():
    def resident_pages_after(calls):
        for _ in range(calls):
            model(X)
        return int(Path("/proc/self/statm").read_text().split()[1])

    x = parameter(2, 3)
    model = compiled([x], [x * 2], threads=2)
    before = resident_pages_after(10_000)
    assert resident_pages_after(1_000_000) - before < 64


def test_a_model_lives_as_long_as_its_call_and_no_longer():
    def threads():
        return len(list(Path("/proc/self/task").iterdir()))

    x = parameter(2, 3)
    gc.collect()
    call = compiled([x], [x + ops.constant(X)], threads=3).call
    gc.collect()
    np.testing.assert_array_equal(call([X]), 2 * X)
    running = threads()
    del call
    assert eventually(lambda: threads() <= running - 2)


def eventually(condition):
    """A thread that has been joined may stay listed for a moment."""
    return any(condition() or threading.Event().wait(0.01) for _ in range(1000))


def test_a_state_of_format_version_1_loads(tmp_path):
    """Users keep such bytes, so every later version must open them."""
    saved_after_two_calls = b"mindccstate\0" + bytes.fromhex("01000000 80afb0bd2cc18e76 00000040") + bytes(60)
    model = compile_graph(mindir.read(counter(tmp_path / "counter.mindir")).graph(), TARGETS["generic"])
    model.load_state(bytearray(saved_after_two_calls))
    assert model(np.float32([1, 2, 3])).tolist() == [3, 6, 9]
