"""The benchmark's ONNX files, and a pretrained MiniLM as PyTorch exported it."""

import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support.cases import BENCH_MODELS, ROOT
from support.onnx_models import assert_same, oracle
from support.programs import mindcc_command

import mindcc
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Options
from mindcc.codegen.targets import TARGETS
from mindcc.frontend import formats

pytestmark = pytest.mark.full

RANGE = {"input_ids": "b:1..2,n:1..512"}


def steps_of(path, shapes=None):
    return generate(formats.read(path).graph(shapes), Options("net", TARGETS["avx2"], 1)).steps


def minilm(name):
    from huggingface_hub import hf_hub_download

    return hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx")


def tokens(batch, length):
    ids = np.random.default_rng(length).integers(1000, 30000, (batch, length))
    mask = np.ones_like(ids)
    mask[1:, (length + 1) // 2 :] = 0
    return ids, mask, ids % 2


@pytest.mark.parametrize("path", BENCH_MODELS, ids=lambda path: path.stem)
def test_twins_have_the_same_kernels_and_answers(path):
    twin = path.with_suffix(".onnx")
    ours, theirs = ([(step.kind, step.flops) for step in steps_of(file)] for file in (twin, path))
    assert ours == theirs
    with np.load(path.with_suffix(".npz")) as arrays:
        x, expected = arrays["in0"], arrays["out0"]
    np.testing.assert_allclose(
        mindcc.compile(twin, threads=1)(x), expected, 0, 5e-4 * np.abs(expected).max(), strict=True
    )


def test_minilm_at_any_length_from_one_build():
    model, expected = mindcc.compile(minilm("model"), shapes=RANGE, threads=1), oracle(minilm("model"))
    for inputs in (tokens(*shape) for shape in [(1, 1), (1, 16), (2, 37), (1, 128), (1, 512)]):
        assert_same(model(*inputs), expected(*inputs))


def test_minilm_gets_the_tuned_kernels():
    steps = steps_of(Path(minilm("model")), [(1, 128)] * 3)
    kinds = Counter(step.kind for step in steps)
    assert (kinds["attention"], kinds["standardize"], kinds["elementwise"]) == (6, 13, 1)
    assert [step.result for step in steps if step.kind == "reduce"] == ["bool[1, 1]", "int32[]"]  # checks of ids


def test_quantised_minilm():
    """A level that rounds the other way spreads through the layers, so the vectors agree only in direction."""
    model, expected = (
        mindcc.compile(minilm("model_quantized"), shapes=RANGE, threads=1),
        oracle(minilm("model_quantized")),
    )
    for inputs in tokens(1, 16), tokens(2, 37):
        ours, (theirs,) = model(*inputs), expected(*inputs)
        assert (ours * theirs).sum() > 0.995 * np.linalg.norm(ours) * np.linalg.norm(theirs)


def test_minilm_as_mindir(tmp_path):
    mindcc_command("convert", minilm("model"), "--shape", "input_ids=1,n:1..512", "-o", tmp_path / "net.mindir")
    inputs = tokens(1, 21)
    assert_same(mindcc.compile(tmp_path / "net.mindir", threads=1)(*inputs), oracle(minilm("model"))(*inputs))


def test_the_example(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["", "When does my train depart?"])
    runpy.run_path(str(ROOT / "examples" / "sentence_embeddings.py"), run_name="__main__")
    assert "The train to Lyon" in capsys.readouterr().out.splitlines()[0]
