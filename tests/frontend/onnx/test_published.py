"""Twenty pretrained models as people publish them, with default options, against ONNX Runtime."""

import runpy

import numpy as np
import onnx
import pytest
from support.cases import ROOT
from support.onnx_models import oracle

import mindcc

pytestmark = pytest.mark.full

PATHS = sorted(ROOT.glob("build/published/*.onnx"))
# A level that rounds the other way spreads through the layers. So does ONNX Runtime's rounding of 4-bit products.
TOLERANCES = {"minilm_int8": 0.1, "minilm_fp16": 5e-3, "smollm2_q4": 0.1}
# On the way: Kokoro sums its pitch over 100,000 samples before a sine, and its int8 LSTMs round at every step.
INNER_TOLERANCES = {"kokoro": 0.02, "kokoro_int8": 0.1}


def assert_near(found, expected, tolerance, name=""):
    np.testing.assert_allclose(found, expected, 0, tolerance * np.abs(expected).max(), err_msg=name, strict=True)


def in_step_with_us(path, inputs, folder):
    """The oracle's output if it goes on from our values wherever the last bit decides much, after checking them.

    Kokoro rounds durations, and takes phases, which flip by 2 pi. One flip changes all the sound that follows.
    """
    model = onnx.load(path)
    graph, makers = model.graph, {name: node for node in model.graph.node for name in node.output}
    jumps = {node.input[0] for node in graph.node if node.op_type in ("Round", "DynamicQuantizeLinear")}
    spectra = {node.output[0] for node in graph.node if node.op_type == "STFT"}
    names = sorted((jumps | spectra) & set(makers))
    described = [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]
    graph.output.extend(described)
    onnx.save(model, folder / "ours.onnx")
    ours = mindcc.compile(folder / "ours.onnx", threads=1).run(inputs)
    for name, output in zip(names, graph.output[1:], strict=True):
        output.name = makers[name].output[list(makers[name].output).index(name)] = f"{name}, theirs"
    graph.input.extend(described)
    onnx.save(model, folder / "theirs.onnx")
    output, *theirs = oracle(folder / "theirs.onnx")(*({**inputs, **ours}[x.name] for x in graph.input))
    for name, expected in zip(names, theirs, strict=True):
        assert_near(ours[name], expected, INNER_TOLERANCES[path.stem], name)
    return output


def test_all_are_there():
    assert len(PATHS) == 20


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_it_runs_untouched(path, tmp_path):
    model, inputs = mindcc.compile(path, threads=1), dict(np.load(path.with_suffix(".npz")))
    if path.stem.startswith("kokoro"):
        expected = in_step_with_us(path, inputs, tmp_path)
    else:
        expected = oracle(path)(*(inputs[x.name] for x in model.inputs))[0]
    assert_near(next(iter(model.run(inputs).values())), expected, TOLERANCES.get(path.stem, 5e-4))


def test_whisper_understands_piper(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "speech.wav")])
    runpy.run_path(str(ROOT / "examples" / "speech.py"), run_name="__main__")
    assert "weather is warm today" in capsys.readouterr().out.lower()
