"""`mindcc build --target cortex-m4`: its answers on an emulated board, and its report."""

import numpy as np
import pytest
from support.cases import ROOT, fixture
from support.firmware import Firmware
from support.programs import DIGITS, call, mindcc_command

import mindcc
from mindcc._cli.main import main

# From the architectures: the float32 feature maps that must be alive together, where they are largest.
LIVE_BYTES = {
    "dscnn": 4 * 25 * 5 * (64 + 64),
    "resnet8": 4 * 32 * 32 * (16 + 16 + 16),
    "mobilenetv1_025": 4 * 48 * 48 * (8 + 16),
}


def check_report(firmware, stack):
    report = firmware.report
    assert stack <= report["deepest call"] <= 1.25 * stack
    assert 0.9 * report["code"] <= firmware.linked_code() < 40_000
    assert f"NET_MEMORY_BYTES {report['NET_MEMORY_BYTES']}\n" in (firmware.folder / "net.h").read_text()
    sizes = call("arm-none-eabi-size", "--totals", firmware.folder / "libnet.a").stdout.splitlines()[-1].split()
    assert list(map(int, sizes[:3])) == [report["code"] + report["weights"], 0, 0], "all of it lies in flash"


@pytest.mark.parametrize("name", ["cnn", "training_step"])
def test_recorded_cases(name, tmp_path, capsys):
    case = fixture(name)
    firmware = Firmware(case.path, tmp_path, capsys)
    results, stack = firmware.run(case.inputs, case.expected(), case.calls)
    for number, outputs in enumerate(results, 1):
        case.compare(outputs, number)
    check_report(firmware, stack)
    assert firmware.report["inputs and outputs"] == sum(x.nbytes for x in case.inputs + case.expected())


@pytest.mark.full
@pytest.mark.parametrize("name", LIVE_BYTES)
def test_the_small_models_of_the_suite(name, tmp_path, capsys):
    path = ROOT / "build" / "bench" / "suite" / f"{name}.mindir"
    with np.load(path.with_suffix(".npz")) as arrays:
        x, expected = arrays["in0"], arrays["out0"]
    firmware = Firmware(path, tmp_path, capsys)
    ((got,),), stack = firmware.run([x], [expected])
    np.testing.assert_allclose(got, expected, 0, 5e-4 * np.abs(expected).max())
    check_report(firmware, stack)
    assert firmware.report["NET_MEMORY_BYTES"] <= 1.1 * LIVE_BYTES[name]
    print(name, firmware.report, "linked code:", firmware.linked_code(), "stack touched:", stack)


@pytest.mark.parametrize("name", ["digits", pytest.param("dscnn", marks=pytest.mark.full)])
def test_int8_gives_the_results_of_this_machine_in_little_memory(name, tmp_path, capsys):
    source = DIGITS if name == "digits" else ROOT / "build" / "bench" / "suite" / f"{name}.mindir"
    x = np.load(DIGITS.with_name("seven.npy")) if name == "digits" else np.load(source.with_suffix(".npz"))["in0"]
    np.savez(data := tmp_path / "data.npz", x)
    mindcc_command("quantize", source, "--calibration", data, "-o", path := tmp_path / "q.mindir")
    capsys.readouterr()
    firmware, expected = Firmware(path, tmp_path, capsys), mindcc.compile(path)(x)
    ((got,),), stack = firmware.run([x], [expected])
    np.testing.assert_allclose(got, expected, 1e-5 * (name == "digits"))  # which ends with a softmax
    assert firmware.report["NET_MEMORY_BYTES"] + firmware.report["inputs and outputs"] + stack < 24_000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("build", "--kind", "exe"), "Use --kind static"),
        (("build", "--kind", "shared"), "Use --kind static"),
        (("emit", "--threads", "2"), "no threads"),
        (("run",), "cannot run the target 'cortex-m4'"),
    ],
)
def test_what_bare_metal_lacks_is_refused(words, message, tmp_path, capsys):
    assert main([*words, str(DIGITS), "--target", "cortex-m4", "-o", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
