"""The manual's code runs, and its links lead somewhere."""

import re
from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT
from support.manual import PAGES, blocks, run_page
from support.programs import call

import mindcc

pytestmark = pytest.mark.usefixtures("beside_examples")
# Below, and beside the tests of CUDA and of several ranks.
RUN_ELSEWHERE = {"README", "cli", "quantization", "shipping", "web", "embedding", "cuda", "distributed"}


@pytest.mark.parametrize("page", [x for x in PAGES if "```python" in PAGES[x] and x not in RUN_ELSEWHERE])
def test_the_assertions_of_a_page_hold(page):
    assert "assert" in "".join(blocks(page, "python"))
    mindcc.set_seed(0)
    run_page(page)


@pytest.mark.parametrize("page", ["README", "cli", "quantization"])
def test_the_commands_of_a_page_read_a_seven(page):
    Path("build").mkdir()
    run_page(page)
    assert np.load("build/answer/out0.npy").argmax() == 7


def test_the_web(monkeypatch):
    monkeypatch.setenv("CC", "clang")
    run_page("web")
    Path("page.mjs").write_text("".join(blocks("web", "js")))
    assert call("node", "page.mjs").stdout == "1 by 10\n"


@pytest.mark.full
@pytest.mark.usefixtures("cmake_package")
def test_embedding():
    run_page("embedding")
    head = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app embed.c)\n"
    Path("examples/CMakeLists.txt").write_text(head + "".join(blocks("embedding", "cmake")))
    call("cmake", "-S", "examples", "-B", "app")
    call("cmake", "--build", "app")
    assert call("app/app").stdout == "digit 7\n"


@pytest.mark.full
def test_the_readme_builds_a_published_model():
    run_page("README", may_download=True)
    assert "attention_mask" in call("build/minilm", "--help").stdout


@pytest.mark.full
def test_shipping():
    run_page("shipping", may_download=True)
    assert np.load("build/answer/out0.npy").shape == (1, 4, 384)


@pytest.mark.full
def test_generating():
    import torch
    from transformers import AutoModelForCausalLM

    Path("gpt2").mkdir()
    Path("gpt2/model.onnx").symlink_to(ROOT / "build/published/distilgpt2.onnx")
    tokens = run_page("streaming", may_download=True)["tokens"]
    oracle = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    assert oracle.generate(torch.tensor([tokens[:-8]]), max_new_tokens=8, do_sample=False)[0].tolist() == tokens


def test_links_lead_somewhere():
    def anchors(text):
        return {
            re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in re.findall(r"^#+ (.*)", text, re.MULTILINE)
        }

    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
            path = page.parent / (file or page.name)
            if not path.exists() or (anchor and anchor not in anchors(path.read_text())):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken
