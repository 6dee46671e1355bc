"""What NVIDIA's own compiler makes of the sources. That needs the CUDA toolkit, but no GPU."""

import re

import numpy as np
import pytest
from support import cuda_cases, random_graphs
from support.cases import ROOT
from support.cuda import HAS_GPU
from support.cuda_cases import benchmark_step
from support.programs import DIGITS, SEVEN, call, mindcc_command

from mindcc.codegen.project.layout import Weights
from mindcc.codegen.targets import CUDA_ARCHITECTURES, TARGETS
from mindcc.execution.compile import make_options, write
from mindcc.execution.cuda.nvcc import Nvcc
from mindcc.frontend import mindir
from mindcc.ir import dtypes

pytestmark = pytest.mark.full


@pytest.fixture(autouse=True)
def nvcc(monkeypatch):
    """It takes the place of the fixture that names the emulator."""
    monkeypatch.setenv("CUDAARCHS", ";".join(CUDA_ARCHITECTURES))


def compile_strictly(graph, folder, target="cuda"):
    """Returns the PTX, once nothing has warned and no kernel has spilled or put an array on its stack."""
    project, toolchain = write(graph, make_options("m", TARGETS[target], 1), folder, Weights.LOADED), Nvcc.find()
    project.weights.unlink()
    for source in (*project.kernel_sources, *project.other_sources):
        strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror", "-Xptxas=-v", "--keep", "-c", source]
        report = call(*toolchain.compiler, *toolchain.flags_for(source), *strict, cwd=folder).stderr
        assert "warning" not in report
        assert set(re.findall(r"(\d+) bytes spill", report)) <= {"0"}
        assert set(re.findall(r"_(?:product|attention)_.*\n *(\d+) bytes stack", report)) <= {"0"}
        assert source.endswith(".c") or all(f"for 'sm_{x}'" in report for x in CUDA_ARCHITECTURES)
    return "".join(path.read_text() for path in folder.glob("*.ptx"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("build/bench/suite/*.mindir")), ids=lambda path: path.stem)
def test_the_suite(path, tmp_path):
    model = mindir.read(path)
    assert "mma.sync" not in compile_strictly(model.graph([x.shape for x in model.inputs]), tmp_path)


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("name", ["mlp", "lenet5", "resnet8", "encoder"])
def test_training_steps(name, level, tmp_path):
    assert ("mma.sync" in compile_strictly(benchmark_step(name, level), tmp_path)) == (level == "O2")


@pytest.mark.parametrize("family", ["large_tiles", "convolutions", "reductions", "lines", "attention", "ranged"])
def test_families(family, tmp_path):
    compile_strictly(cuda_cases.graph_of(getattr(cuda_cases, family))[0], tmp_path)


@pytest.mark.parametrize(
    ("dtype", "target", "instruction"),
    [
        (dtypes.float16, "cuda", "m16n8k16.row.col.f32.f16.f16.f32"),
        (dtypes.bfloat16, "cuda", "m16n8k16.row.col.f32.bf16.bf16.f32"),
        (dtypes.float32, "cuda-tf32", "m16n8k8.row.col.f32.tf32.tf32.f32"),
    ],
    ids=["float16", "bfloat16", "tf32"],
)
def test_tensor_cores(dtype, target, instruction, tmp_path):
    ptx = compile_strictly(cuda_cases.graph_of(cuda_cases.large_tiles, dtype)[0], tmp_path, target)
    products = [entry for entry in ptx.split(".entry ")[1:] if "_product_" in entry.partition("(")[0]]
    assert products
    assert all(f"mma.sync.aligned.{instruction}" in entry for entry in products)


@pytest.mark.parametrize("seed", range(20))
def test_random_graph(seed, tmp_path):
    compile_strictly(random_graphs.draw(seed).graph, tmp_path)


def check_digits(program, folder):
    done = call(program, SEVEN, "-o", folder / "answer", status=0 if HAS_GPU else 1)
    if HAS_GPU:
        assert np.load(folder / "answer/out0.npy").argmax() == 7
    else:
        assert re.search("No NVIDIA driver|sees no GPU", done.stderr)
    assert not re.search("cublas|cudnn", call("ldd", program).stdout)


def test_an_executable(tmp_path):
    mindcc_command("build", DIGITS, "--target", "cuda", "-o", tmp_path / "digits")
    check_digits(tmp_path / "digits", tmp_path)


def test_the_project_builds_with_cmake(tmp_path):
    mindcc_command("emit", DIGITS, "--target", "cuda", "-o", tmp_path / "project")
    call("cmake", "-S", tmp_path / "project", "-B", tmp_path / "build")
    call("cmake", "--build", tmp_path / "build")
    check_digits(tmp_path / "build/digits", tmp_path)
