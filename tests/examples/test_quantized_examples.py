"""The page on quantisation, the Fashion-MNIST network in int8, and the text generator beside `transformers`."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support.cases import ROOT
from support.programs import STRICT, call, mindcc_command

import mindcc
from mindcc import nn

EXAMPLES = ROOT / "examples"
FASHION = "/usr/share/datasets/fashion-mnist"
TEXTS = [
    "The history of the compiler begins with",
    "She'll say:  it's 1,024 o'clock!\n\n\tCafé, naïve, 東京 🙂 -- don't   stop \n",
]


def test_the_page(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    (tmp_path / "build").mkdir()
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/quantization.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        mindcc_command(*line.split()[1:])
    assert np.load("build/answer/out0.npy").argmax() == 7


@pytest.mark.full
def test_fashion_mnist_loses_under_half_a_point(tmp_path):
    example = runpy.run_path(str(EXAMPLES / "fashion_mnist.py"))
    mindcc.set_seed(0)
    network, rows = example["make_network"](), example["load"](FASHION, "train")
    optimizer = nn.Adam(network.trainable_params(), nn.CosineDecayLR(0.0, 0.003, len(rows)))
    mindcc.Model(network, nn.CrossEntropyLoss(), optimizer).train(1, rows)
    batches = [image for (image, _), _ in zip(rows, range(5), strict=False)]
    mindcc.export(network.set_train(False), batches[0], file_name=tmp_path / "net")
    np.savez(tmp_path / "data.npz", [batch.asnumpy() for batch in batches])
    mindcc_command("quantize", tmp_path / "net.mindir", "--calibration", tmp_path / "data.npz")

    tests = [(image.asnumpy(), label.asnumpy()) for image, label in example["load"](FASHION, "test")]
    models = [mindcc.compile(tmp_path / f"{name}.mindir") for name in ("net", "net_int8")]
    exact, rounded = (np.mean([model(x).argmax(1) == label for x, label in tests]) for model in models)
    assert exact > 0.85 and exact - rounded < 0.005


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    call(sys.executable, EXAMPLES / "gpt2.py", folder)
    return folder


@pytest.fixture(scope="module")
def oracle():
    import transformers

    name = "distilbert/distilgpt2"
    return transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModelForCausalLM.from_pretrained(name)


def generator(model):
    library, program = model.with_name("libgpt2.a"), model.with_suffix("")
    mindcc_command("build", model, "--name", "gpt2", "--kind", "static", "-o", library)
    sources = (EXAMPLES / "gpt2_c").glob("*.c")
    call("cc", *STRICT, "-O2", f"-I{model.parent}", *sources, library, "-lm", "-pthread", "-o", program)
    return lambda *words: call(program, model.with_name("merges.txt"), *words).stdout


@pytest.mark.full
def test_the_generator_in_float32_equals_transformers(folder, oracle):
    (tokenizer, model), generate = oracle, generator(folder / "gpt2.mindir")
    for text in TEXTS:
        prompt = tokenizer(text, return_tensors="pt")
        tokens = model.generate(**prompt, max_new_tokens=48, do_sample=False)[0, prompt.input_ids.shape[1] :]
        expected = tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        assert generate(text, "48") == expected + "\n"
        assert float(generate(text, "perplexity").split()[1]) == pytest.approx(perplexity(oracle, text), 1e-4)


@pytest.mark.full
def test_the_generator_in_int4_stays_a_language_model(folder, oracle):
    mindcc_command("quantize", folder / "gpt2.mindir", "--weights", "int4")
    text = Path("/usr/share/common-licenses/GPL-3").read_text()[:3000]
    found = generator(folder / "gpt2_int4.mindir")(text, "perplexity")
    assert float(found.split()[1]) < 1.3 * perplexity(oracle, text)


@torch.no_grad()
def perplexity(oracle, text):
    tokenizer, model = oracle
    tokens = tokenizer(text, return_tensors="pt").input_ids[:, :1024]
    return model(tokens, labels=tokens).loss.exp().item()
