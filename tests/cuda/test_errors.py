"""What is missing or fails is named."""

import gc

import pytest
from support.cases import ROOT, fixture
from support.programs import BIAS, DIGITS, counter, mindcc_command

import mindcc
from mindcc._cli.main import main
from mindcc.execution.cuda import device, nvcc


def test_without_nvcc(monkeypatch, tmp_path):
    for variable in ("NVCC", "CUDA_HOME", "CUDA_PATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(nvcc, "_homes", list)
    with pytest.raises(mindcc.Error, match="nvcc was not found"):
        mindcc.compile(DIGITS, target="cuda")
    mindcc_command("emit", DIGITS, "--target", "cuda", "-o", tmp_path / "project")
    assert list(tmp_path.glob("project/*.cu"))


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("CUDA_EMULATOR_DEVICE", "no-driver", "No NVIDIA driver"),
        ("CUDA_EMULATOR_DEVICE", "none", "sees no GPU"),
        ("CUDA_EMULATOR_DEVICE", "70", r"too old.*7\.5.*has 7\.0"),
        ("CUDA_EMULATOR_MEMORY", "100", r"too little free memory.*needs \d+ bytes"),
        ("CUDAARCHS", "70;80", "from 75 on"),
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


@pytest.mark.parametrize(
    ("listed", "capability", "flags"),
    [
        ("", 86, "compute_86,code=sm_86"),
        ("", 120, "compute_90,code=compute_90"),
        ("80-real;90a", 86, "compute_80,code=sm_80 compute_90a,code=sm_90a compute_90a,code=compute_90a"),
        ("75-virtual", 0, "compute_75,code=compute_75"),
        ("all-major", 0, "-arch=all-major"),
    ],
)
@pytest.mark.usefixtures("emulator")
def test_architectures(listed, capability, flags, monkeypatch):
    monkeypatch.setenv("CUDAARCHS", listed)
    assert [x.removeprefix("-gencode=arch=") for x in nvcc.Nvcc.find(capability).system_flags] == flags.split()


def test_the_toolkit_in_nvidias_packages(monkeypatch, tmp_path):
    for name in "bin/nvcc", "lib/libcudart_static.a":
        (path := tmp_path / "nvidia/cu99" / name).parent.mkdir(parents=True)
        path.touch(0o755)
    for variable in ("NVCC", "CUDA_HOME", "CUDA_PATH"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    found = nvcc.Nvcc.find()
    assert found.compiler == (str(tmp_path / "nvidia/cu99/bin/nvcc"),)
    assert f"-L{path.parent}" in found.libraries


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
        for number in range(1, 2 if has_control_flow else 4):
            y = model(*inputs)
            assert has_control_flow or y.tolist() == (BIAS * number).tolist()
        model.reset()

    use()
    gc.collect()
    held = emulator.held
    for calls in range(60):
        emulator.fail_after(calls)
        replays = emulator.replays
        try:
            use()
        except mindcc.Error as error:
            assert "CUDA failed with error 999" in str(error)
        else:
            has_given_up_graphs = not has_control_flow and emulator.replays == replays
            assert emulator.fail_after(-1) >= 0 or has_given_up_graphs, f"the failure of call {calls} was not reported"
    gc.collect()
    assert emulator.held == held
