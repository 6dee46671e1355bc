"""Models through `mindcc.compile` and the command line, with arrays on either side."""

import gc
from pathlib import Path

import numpy as np
import pytest
from support.cases import CORPUS, FIXTURES, ROOT, cases
from support.cuda import needs_gpu, on_device
from support.graphs import given, graph_of
from support.manual import run_page
from support.programs import BIAS, DIGITS, SEVEN, biased, call, counter, mindcc_command, run_executable, two_inputs

import mindcc
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import compile_graph
from mindcc.execution.cuda import exchange
from mindcc.execution.cuda.nvcc import Nvcc
from mindcc.ir import dtypes, ops

SLICE = ("transformer", "while_nested_break", "nonzero", "training_step", "lstm")
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def recorded():
    for case in (*cases(FIXTURES), *cases(CORPUS)):
        yield case if case.folder == FIXTURES and case.name in SLICE else pytest.param(case, marks=pytest.mark.full)


@pytest.mark.parametrize("case", list(recorded()), ids=str)
def test_recorded_case(case):
    case.check(mindcc.compile(case.path, target="cuda"))


@pytest.mark.full
@pytest.mark.parametrize("path", sorted(ROOT.glob("build/bench/suite/*.mindir")), ids=lambda path: path.stem)
def test_the_suite(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        found, expected = mindcc.compile(path, target="cuda")(arrays["in0"]), arrays["out0"]
    np.testing.assert_allclose(found, expected, 0, 5e-4 * np.abs(expected).max(), strict=True)


def test_an_executable_with_separate_weights(tmp_path):
    mindcc_command("build", DIGITS, "--target", "cuda", "--weights", "separate", "-o", tmp_path / "digits")
    (found,) = run_executable([tmp_path / "digits"], tmp_path, np.load(SEVEN))
    np.testing.assert_allclose(found, np.load(SEVEN.with_name("seven_expected.npy")), atol=1e-4)


class Interface:
    """Speaks only the older protocol, as Numba's arrays do."""

    def __init__(self, array, **changes):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__ | changes


@pytest.mark.parametrize("wrap", [lambda x: x, Interface, lambda x: Interface(x, stream=2)])
def test_device_arrays_are_not_copied(wrap, emulator, tmp_path):
    model, x = mindcc.compile(biased(tmp_path / "m.mindir"), target="cuda"), wrap(on_device(X))
    before = emulator.bytes_in, emulator.bytes_out
    y = model(model(x))
    assert (emulator.bytes_in, emulator.bytes_out) == before
    np.testing.assert_array_equal(np.asarray(y), X + 2 * BIAS, strict=True)


def test_unfit_device_arrays_are_refused(tmp_path):
    model = mindcc.compile(biased(tmp_path / "m.mindir"), target="cuda")
    for x, message in (
        (on_device(X.astype(np.float64)), "expects float32"),
        (on_device(X.T), r"got the shape \[3, 2\]"),
        (Interface(on_device(X), strides=(4, 8)), "row-major"),
        (Interface(on_device(X), mask=X), "mask"),
    ):
        with pytest.raises(mindcc.Error, match=message):
            model(x)


def test_open_sizes_with_inputs_on_both_sides(tmp_path):
    model = mindcc.compile(two_inputs(tmp_path / "m.mindir"), target="cuda")
    assert model(mindcc.Tensor(BIAS), BIAS)[0].tolist() == [20, 40, 60]
    total, product = model(on_device(BIAS), [1, 2, 3])
    assert (np.asarray(total).tolist(), np.asarray(product).tolist()) == ([11, 22, 33], [10, 40, 90])


@pytest.mark.parametrize("dtype", dtypes.ALL, ids=str)
def test_dlpack_describes_an_array_and_keeps_it(dtype, emulator):
    import torch

    array = on_device(X.astype(dtype))
    capsule = array.__dlpack__()
    assert exchange.borrow(array).dtype == dtype
    del array
    gc.collect()
    on_device(np.zeros_like(X, dtype))  # it would take a block that was freed
    tensor = exchange._tensor_in(capsule)
    assert (tensor.device_type, tensor.device_id) == (2, 0)
    tensor.device_type = 1  # the emulator's memory is the host's, so PyTorch can be the reader
    found = torch.from_dlpack(capsule)
    assert (str(found.dtype), found.tolist()) == (f"torch.{dtype}", X.astype(dtype).tolist())


@needs_gpu
def test_pytorch_lends_and_borrows(tmp_path):
    import torch

    y = mindcc.compile(biased(tmp_path / "m.mindir"), target="cuda")(torch.from_numpy(X).cuda())
    for tensor in (torch.from_dlpack(y), torch.as_tensor(y, device="cuda")):
        assert tensor.data_ptr() == y.__cuda_array_interface__["data"][0]
        np.testing.assert_array_equal(tensor.cpu().numpy(), X + BIAS)


def test_a_repeated_run_is_one_graph_and_sends_no_weights(emulator, tmp_path):
    model = mindcc.compile(counter(tmp_path / "m.mindir"), target="cuda")
    assert model(BIAS).tolist() == BIAS.tolist()
    launches, replays, sent = emulator.launches, emulator.replays, emulator.bytes_in
    assert [model(BIAS)[0] for _ in range(3)] == [20, 30, 40]
    assert (emulator.launches, emulator.replays, emulator.bytes_in) == (launches, replays + 3, sent + 3 * BIAS.nbytes)
    model.reset()
    assert model(BIAS)[0] == 10


def test_without_graphs_runs_are_launched_plainly(emulator, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_EMULATOR_NO_GRAPHS", "1")
    model, replays = mindcc.compile(counter(tmp_path / "m.mindir"), target="cuda"), emulator.replays
    assert [model(BIAS)[0] for _ in range(4)] == [10, 20, 30, 40]
    assert emulator.replays == replays


def test_a_dropped_result_is_not_used_again_while_others_may_read_it(emulator, tmp_path):
    model, x = mindcc.compile(biased(tmp_path / "m.mindir"), target="cuda"), on_device(X)
    address, waits = model(x).__cuda_array_interface__["data"][0], emulator.waits
    assert model(x).__cuda_array_interface__["data"][0] == address
    assert emulator.waits > waits


@pytest.mark.usefixtures("emulator", "gpu")
def test_any_device_number(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_EMULATOR_GPUS", "2")
    first = mindcc.compile(path := biased(tmp_path / "m.mindir"), target="cuda")
    mindcc.set_device("GPU", 1)
    y = mindcc.compile(path, target="cuda")(on_device(X))
    assert y.__dlpack_device__()[1] == 1
    np.testing.assert_array_equal(first(np.asarray(y)), X + 2 * BIAS)
    with pytest.raises(mindcc.Error, match="not on the model's GPU"):
        first(y)
    mindcc.set_device("GPU", 2)
    with pytest.raises(mindcc.Error, match="no GPU 2: the driver sees 2"):
        mindcc.compile(path, target="cuda")


def test_a_misaligned_array_is_staged():
    w = np.arange(256, dtype=np.float16).reshape(16, 16) % 7
    model = compile_graph(graph_of(lambda x: x @ ops.constant(w), given(8, 16, dtype=np.float16)), TARGETS["cuda"])
    x = np.arange(129, dtype=np.float16) % 5
    array = on_device(x)
    shifted = Interface(array, data=(array.__cuda_array_interface__["data"][0] + 2, False), shape=(8, 16))
    np.testing.assert_array_equal(np.asarray(model(shifted)), x[1:].reshape(8, 16) @ w)


def test_graphs_follow_sizes_and_are_released(emulator, tmp_path):
    gc.collect()
    held = emulator.held
    model = mindcc.compile(two_inputs(tmp_path / "m.mindir"), target="cuda", shapes={"a": "n:0..9", "b": "n:0..9"})
    for n in [size for size in (3, 1, 0, 9, 5, 3, 7, 1) for _ in range(3)]:
        x = np.arange(n, dtype=np.float32)
        assert model(x, x)[1].tolist() == (x * x).tolist()
    del model
    assert emulator.held == held


@pytest.mark.usefixtures("gpu")
def test_the_manual(beside_examples, tmp_path, capsys):
    run_page("cuda")
    assert capsys.readouterr().out.startswith("7\n")
    assert run_executable([tmp_path / "digits-gpu"], tmp_path, np.load(SEVEN))[0].argmax() == 7


def test_the_c_interface_with_streams(tmp_path):
    path, user = counter(tmp_path / "counter.mindir"), Path(__file__).with_name("streams.c")
    mindcc_command("build", path, "--target", "cuda", "--kind", "static", "-o", tmp_path / "libcounter.a")
    compiler = Nvcc.find().compiler
    call(*compiler, "-c", user, "-I.", "-o", "user.o", cwd=tmp_path)
    call(*compiler, "user.o", "libcounter.a", "-lm", "-o", "user", cwd=tmp_path)
    assert call(tmp_path / "user").stdout == "done\n"


def test_an_enqueued_fault_keeps_the_state_until_it_is_taken(tmp_path):
    class Tally(mindcc.nn.Cell):
        def __init__(self):
            super().__init__()
            self.counts = mindcc.Parameter(np.zeros(3, np.float32), "counts")

        def construct(self, at):
            self.counts[at] += 1
            return self.counts.sum()

    mindcc.export(Tally(), mindcc.Tensor(0), file_name=tmp_path / "tally")
    mindcc_command("build", tmp_path / "tally.mindir", "--target", "cuda", "-o", tmp_path / "libtally.a")
    compiler = Nvcc.find().compiler
    call(*compiler, "-c", Path(__file__).with_name("faults.c"), "-I.", "-o", "user.o", cwd=tmp_path)
    call(*compiler, "user.o", "libtally.a", "-lm", "-o", "user", cwd=tmp_path)
    assert "out of range" in call(tmp_path / "user").stdout


@pytest.mark.parametrize(("command", "says"), [("inspect", "_DEVICE_BYTES"), ("verify", "agree"), ("bench", "median")])
def test_commands(command, says, tmp_path, capsys):
    mindcc_command(command, counter(tmp_path / "m.mindir"), "--target", "cuda")
    assert says in capsys.readouterr().out
