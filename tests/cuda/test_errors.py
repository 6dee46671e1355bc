"""What is missing or fails is named."""

import gc

import pytest
from support.cases import ROOT, fixture
from support.programs import BIAS, DIGITS, counter, mindcc_command

import mindcc
from mindcc._cli.main import main
from mindcc.execution.cuda import device


def test_without_nvcc(monkeypatch, tmp_path):
    for variable in ("NVCC", "CUDA_HOME", "CUDA_PATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(mindcc.Error, match="nvcc was not found"):
        mindcc.compile(DIGITS, target="cuda")
    mindcc_command("emit", DIGITS, "--target", "cuda", "-o", tmp_path / "project")
    assert list(tmp_path.glob("project/*.cu"))


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("CUDA_EMULATOR_DEVICE", "no-driver", "No NVIDIA driver"),
        ("CUDA_EMULATOR_DEVICE", "none", "sees no GPU"),
        ("CUDA_EMULATOR_DEVICE", "75", r"too old.*8\.0.*has 7\.5"),
        ("CUDA_EMULATOR_MEMORY", "100", r"too little free memory.*needs \d+ bytes"),
        ("CUDAARCHS", "75;80", "from 80 on"),
        ("NVCC", "no-such-nvcc", "NVCC names 'no-such-nvcc'"),
        ("NVCC", "false", "nvcc failed"),
        ("MINDCC_EMULATOR", "env", "cannot run under an emulator"),
    ],
)
@pytest.mark.usefixtures("emulator")
def test_an_unfit_machine(variable, value, message, monkeypatch, tmp_path):
    monkeypatch.setenv(variable, value)
    monkeypatch.setattr(device, "_device", device.Device)  # asks again
    with pytest.raises(mindcc.Error, match=message):
        mindcc.compile(counter(tmp_path / "m.mindir"), target="cuda")


@pytest.mark.parametrize("option", [{"threads": 2}, {"tune": True}], ids=str)
def test_options_for_cpus_are_refused(option):
    with pytest.raises(mindcc.Error, match=f"'{next(iter(option))}' is for CPUs"):
        mindcc.compile(DIGITS, target="cuda", **option)


def test_profiling_is_refused(capsys):
    assert main(["bench", str(DIGITS), "--target", "cuda", "--profile"]) == 1
    assert "'profile' is for CPUs" in capsys.readouterr().err


def test_a_custom_operator_is_refused_by_name():
    smooth = mindcc.custom_operator(ROOT / "examples/operators/smooth.c", "smooth")
    with pytest.raises(mindcc.Error, match="custom operator 'smooth' is C for a CPU"):
        mindcc.compile(lambda x: smooth(x), BIAS, target="cuda")


@pytest.mark.parametrize("has_control_flow", [False, True])
def test_every_call_that_fails_is_reported_and_nothing_leaks(has_control_flow, emulator, tmp_path):
    loop = fixture("while_nested_break")
    path, inputs = (loop.path, loop.inputs) if has_control_flow else (counter(tmp_path / "m.mindir"), [BIAS])

    def use():
        model = mindcc.compile(path, target="cuda")
        for _ in range(1 if has_control_flow else 3):
            model(*inputs)
        model.reset()

    use()
    gc.collect()
    held = emulator.held
    for calls in range(45):
        emulator.fail_after(calls)
        try:
            use()
        except mindcc.Error as error:
            assert "CUDA failed with error 999" in str(error)
        else:
            assert emulator.fail_after(-1) >= 0, f"the failure of call {calls} was not reported"
    gc.collect()
    assert emulator.held == held
