"""Twenty pretrained models as people publish them, with default options, against ONNX Runtime."""

import runpy

import numpy as np
import pytest
from support.cases import ROOT
from support.onnx_models import oracle

import mindcc

pytestmark = pytest.mark.full

PATHS = sorted(ROOT.glob("build/published/*.onnx"))
# A level that rounds the other way spreads through the layers. So does ONNX Runtime's rounding of 4-bit products.
TOLERANCES = {"minilm_int8": 0.1, "minilm_fp16": 5e-3, "smollm2_q4": 0.1}


def loudness(sound):
    """Of each tenth of a second. A phase within Kokoro flips by 2 pi with rounding, and changes the whole waveform."""
    return np.sqrt(np.square(sound[0, : sound.size // 2400 * 2400]).reshape(-1, 2400).mean(1))


def test_all_are_there():
    assert len(PATHS) == 20


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_it_runs_untouched(path):
    model, inputs = mindcc.compile(path, threads=1), dict(np.load(path.with_suffix(".npz")))
    found, expected = next(iter(model.run(inputs).values())), oracle(path)(*(inputs[x.name] for x in model.inputs))[0]
    tolerance = TOLERANCES.get(path.stem, 5e-4)
    if path.stem.startswith("kokoro"):
        found, expected, tolerance = loudness(found), loudness(expected), 0.35
    np.testing.assert_allclose(found, expected, 0, tolerance * np.abs(expected).max(), strict=True)


def test_whisper_understands_piper(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "speech.wav")])
    runpy.run_path(str(ROOT / "examples" / "speech.py"), run_name="__main__")
    assert "weather is warm today" in capsys.readouterr().out.lower()
