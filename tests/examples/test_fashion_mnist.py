"""Both Fashion-MNIST examples: on a few made-up pictures, and in full on the real ones."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import call, mindcc_command
from support.trainings import write_idx

import mindcc as ms

REAL = Path("/usr/share/datasets/fashion-mnist")
SOURCE = ROOT / "examples" / "fashion_mnist_c" / "train.c"


@pytest.fixture(autouse=True)
def beside_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")


@pytest.fixture
def stripes(tmp_path):
    """The class says which rows of a noisy picture are bright."""
    rng = np.random.default_rng(0)
    for part, count in (("train", 1500), ("t10k", 200)):
        labels = rng.integers(10, size=count)
        bright = np.arange(28)[:, None] // 2 == labels[:, None, None] + 2
        write_idx(
            tmp_path / "data", part, rng.integers(100, size=(count, 28, 28)) + 150 * bright, labels, part == "train"
        )
    return tmp_path / "data"


def accuracy_in(text):
    return float(re.search(r"test accuracy ([\d.]+)%", text)[1])


def train_in_python(*words):
    return accuracy_in(call(sys.executable, "examples/fashion_mnist.py", *words).stdout)


def train_in_c(folder):
    """Follows the commands in the source's comment."""
    shown, cmake_folder = "", Path(ms.__file__).with_name("cmake")
    for line in re.findall(r"^ {5}(\S.*)$", SOURCE.read_text().partition("*/")[0], re.MULTILINE):
        line = line.replace("$(mindcc --cmake-dir)", shlex.quote(str(cmake_folder)))
        words = shlex.split(line.replace("$DATA", shlex.quote(str(folder))))
        if words[0] == "mindcc":
            mindcc_command(*words[1:])
        else:
            shown += call(*words).stdout
    return accuracy_in(shown)


def test_python(stripes):
    assert train_in_python(stripes) > 95


def test_c(stripes):
    assert train_in_c(stripes) > 95
    network = runpy.run_path("examples/fashion_mnist.py")["make_network"]()
    missing, unused = ms.load_param_into_net(network, ms.load_checkpoint("build/fashion/trained.ckpt"))
    assert (missing, "scale_sense" in unused) == ([], True)
    image, label = next(iter(ms.dataset.MnistDataset(stripes, "test").map(ms.dataset.vision.ToTensor()).batch(20)))
    assert (network(image).asnumpy().argmax(1) == label.asnumpy()).mean() > 0.9
    assert "cannot open" in call("build/fashion/train", "nowhere", 1, status=1).stderr


@pytest.mark.full
def test_python_on_the_real_pictures():
    single, mixed = (train_in_python(REAL, "--amp", level) for level in ("O0", "O2"))
    assert min(single, mixed) >= 90
    assert abs(single - mixed) <= 0.5


@pytest.mark.full
def test_c_on_the_real_pictures():
    assert train_in_c(REAL) >= 90
