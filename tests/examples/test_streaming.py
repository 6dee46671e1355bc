"""Published models that keep their state: text generators and a voice detector, beside ONNX Runtime."""

import itertools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT
from support.onnx_models import model_of, oracle
from support.programs import call, mindcc_command

import mindcc

pytestmark = pytest.mark.full

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
PUBLISHED, STATE = ROOT / "build" / "published", {"past_key_values.*": "present.*"}


def run_comment(source, folder, monkeypatch):
    """Runs the commands at the top of an example, and returns what the last one prints."""
    (folder / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    lines = re.findall(r"^ {5}(\S.*?)(?: \*/)?$", Path(source).read_text().partition("#include")[0], re.MULTILINE)
    return [call(*shlex.split(line)).stdout for line in lines][-1]


def text_inputs(tokens, start):
    end = start + len(tokens)
    positions, mask = np.arange(start, end)[None], np.ones((1, end), np.int64)
    return {"input_ids": np.array([tokens]), "attention_mask": mask, "position_ids": positions}


@pytest.mark.parametrize("name", ["distilgpt2", "smollm2", "smollm2_gqa"])
def test_200_greedy_tokens_are_onnx_runtimes(name):
    path, sizes = (
        PUBLISHED / f"{name}.onnx",
        {"batch_size": 1, "sequence_length": "1..8", "past_sequence_length": "0..255"},
    )
    model, expected = mindcc.compile(path, sizes=sizes, state=STATE), oracle(path)
    given = dict(np.load(path.with_suffix(".npz")))
    pasts = [name for name in given if name.startswith("past")]
    given |= {name: given[name][:, :, :0] for name in pasts}
    tokens, seen = [464, 2106, 286, 262, 3303], 0
    for _ in range(200):
        inputs = text_inputs(tokens[seen:], seen)
        given |= {name: x for name, x in inputs.items() if name in given}
        logits, *presents = expected(*given.values())
        given |= {name: presents[2 * int(name.split(".")[1]) + name.endswith("value")] for name in pasts}
        seen = len(tokens)
        tokens.append(model.run({x.name: inputs[x.name] for x in model.inputs})["logits"][0, -1].argmax())
        assert tokens[-1] == logits[0, -1].argmax(), seen


def test_whispers_merged_decoder_keeps_its_encoders_cache():
    path = PUBLISHED / "whisper_decoder.onnx"
    given, expected = dict(np.load(path.with_suffix(".npz"))), oracle(path)
    pasts = [name for name in given if name.startswith("past")]
    shapes = {name: "1,6,heard:0..1500,64" if "encoder" in name else "1,6,past:0..447,64" for name in pasts}
    shapes |= {"input_ids": "1,1..4", "encoder_hidden_states": "1,1500,384"}
    model = mindcc.compile(path, shapes=shapes, state=STATE)
    given |= {name: given[name][:, :, :0] for name in pasts} | {"input_ids": np.array([[50258, 50259, 50359, 50363]])}
    for step in range(6):
        given["use_cache_branch"] = np.array([step > 0])
        logits, *presents = expected(*given.values())
        np.testing.assert_allclose(model(**{x.name: given[x.name] for x in model.inputs}), logits, 0, 2e-3)
        given |= {name: x for name, x in zip(pasts, presents, strict=True) if x.size}
        given["input_ids"] = logits[:, -1:].argmax(2)


def continued_by_pytorch(text_of, count):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer, model = (
        AutoTokenizer.from_pretrained(SMOLLM),
        AutoModelForCausalLM.from_pretrained(SMOLLM, dtype="float32"),
    )
    given = tokenizer(text_of(tokenizer), return_tensors="pt")
    tokens = model.generate(**given, max_new_tokens=count, do_sample=False)[0, given["input_ids"].shape[1] :]
    return tokenizer.decode(tokens, skip_special_tokens=True)


def test_the_chat_answers_as_pytorch_does():
    questions, messages = ["What is the capital of France?", "Which river flows through it?"], []
    for question in questions:
        messages.append({"role": "user", "content": question})
        answer = continued_by_pytorch(
            lambda x: x.apply_chat_template(messages, add_generation_prompt=True, tokenize=False), 30
        )
        messages.append({"role": "assistant", "content": answer})
    command = sys.executable, ROOT / "examples/chat/chat.py", PUBLISHED / "smollm2_gqa.onnx", "--tokens", 30
    assert call(*command, input="\n".join(questions)).stdout == "".join(x["content"] + "\n" for x in messages[1::2])


def test_the_generator_in_c(tmp_path, monkeypatch):
    (tmp_path / "build" / "smollm2").mkdir(parents=True)
    (tmp_path / "build" / "smollm2" / "model.onnx").symlink_to(PUBLISHED / "smollm2_gqa.onnx")
    (tmp_path / "build" / "smollm2" / "smollm2_gqa.onnx.data").symlink_to(PUBLISHED / "smollm2_gqa.onnx.data")
    expected = continued_by_pytorch(lambda _: "Paris is the capital of", 40)
    assert run_comment(ROOT / "examples/chat/generate.c", tmp_path, monkeypatch) == expected + "\n"


def test_the_voice_detector(tmp_path, monkeypatch):
    run_comment(ROOT / "examples/voice_detector/main.c", tmp_path, monkeypatch)
    sound = np.int16(8000 * np.sin(np.arange(512 * 20) ** 1.3 / 90))
    found = subprocess.run(
        "build/voice_detector", input=sound.tobytes(), capture_output=True, check=True
    ).stdout.split()
    expected, state = oracle("build/silero/silero_vad/data/silero_vad.onnx"), np.zeros((2, 1, 128), np.float32)
    padded = np.float32(np.pad(sound, (64, 0)) / 32768)
    for start, chance in zip(range(0, len(sound), 512), found, strict=True):
        wanted, state = expected(padded[None, start : start + 576], state, np.array(16000))
        assert float(chance) == pytest.approx(wanted.item(), abs=2e-4)


def test_calibrated_int4_keeps_gpt2s_perplexity(tmp_path):
    from transformers import AutoTokenizer

    tokenizer, path = AutoTokenizer.from_pretrained("distilbert/distilgpt2"), PUBLISHED / "distilgpt2.onnx"
    given = {
        name: x[:, :, :0] if name.startswith("past") else None for name, x in np.load(path.with_suffix(".npz")).items()
    }

    def inputs(file):
        return given | text_inputs(tokenizer.encode(Path(file).read_text())[:1024], 0)

    def perplexity(file):
        text = inputs("/usr/share/common-licenses/GPL-3")
        logits = np.float64(mindcc.compile(file).run(text)["logits"][0, :-1])
        logits -= logits.max(1, keepdims=True)
        return np.exp(np.mean(np.log(np.exp(logits).sum(1)) - logits[range(1023), text["input_ids"][0, 1:]]))

    np.savez(tmp_path / "text.npz", **{name: x[None] for name, x in inputs(ROOT / "docs/architecture.md").items()})
    sizes = "--size=batch_size=1", "--size=sequence_length=1024", "--size=past_sequence_length=0"
    options = "--weights", "int4", "--calibration", tmp_path / "text.npz", "-o", tmp_path / "int4.mindir"
    mindcc_command("quantize", path, *sizes, *options)
    exact, rounded = perplexity(path), perplexity(tmp_path / "int4.mindir")
    print(f"The perplexity goes from {exact:.2f} to {rounded:.2f}.")
    assert rounded < 1.08 * exact
    assert (tmp_path / "int4.mindir").stat().st_size < path.stat().st_size / 5


def test_a_decoder_of_over_2_gb_needs_little_beside_its_weights(tmp_path):
    width, layers, rng = 4096, 9, np.random.default_rng(0)
    pasts = "".join(f', float[1, past, {width}] "past_key_values.{at}"' for at in range(layers))
    presents = "".join(f', float[] "present.{at}"' for at in range(layers))
    layer = """q{0} = MatMul(x{0}, wq{0}) k{0} = MatMul(x{0}, wk{0})
        "present.{0}" = Concat<axis=1>("past_key_values.{0}", k{0})
        t{0} = Transpose<perm=[0, 2, 1]>("present.{0}") s{0} = MatMul(q{0}, t{0}) p{0} = Softmax(s{0})
        m{0} = MatMul(p{0}, "present.{0}") u{0} = MatMul(m{0}, wu{0}) h{0} = Tanh(u{0}) x{1} = MatMul(h{0}, wd{0}) """
    nodes = "".join(layer.format(at, at + 1) for at in range(layers))
    model = model_of(f"g (float[1, 1, {width}] x0{pasts}) => (float[] x{layers}{presents}) {{ {nodes} }}")
    x = expected = rng.standard_normal((1, 1, width), np.float32)
    for at, name in itertools.product(range(layers), ("wq", "wk", "wu", "wd")):
        weights = (rng.random((width, width), np.float32) - 0.5) / 16
        weights.tofile(tmp_path / f"{name}{at}")
        tensor = model.graph.initializer.add(name=f"{name}{at}", dims=weights.shape, data_type=1, data_location=1)
        tensor.external_data.add(key="location", value=tensor.name)
        expected = expected if name == "wq" else np.tanh(expected @ weights) if name == "wu" else expected @ weights
    (tmp_path / "net.onnx").write_bytes(model.SerializeToString())
    np.save(tmp_path / "x.npy", x)
    options = "--state=past_key_values.*=present.*", "--size=past=0..255", "--weights=separate"
    call(sys.executable, "-m", "mindcc", "build", tmp_path / "net.onnx", *options, "-o", tmp_path / "net")
    measure = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    peak = call(sys.executable, "-c", measure, tmp_path / "net", tmp_path / "x.npy", "-o", tmp_path / "out").stdout
    np.testing.assert_allclose(np.load(tmp_path / "out" / "out0.npy"), expected, 0, 2e-3)
    assert 2**31 < 1024 * int(peak.split()[-1]) < 1.1 * (tmp_path / "net.weights").stat().st_size
