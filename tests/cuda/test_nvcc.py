"""What NVIDIA's own compiler makes of the sources. That needs the CUDA toolkit, but no GPU."""

import importlib.util
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support import cuda_cases, random_graphs
from support.cases import ROOT
from support.cuda import HAS_GPU
from support.cuda_cases import benchmark_step
from support.graphs import given, graph_of
from support.programs import DIGITS, SEVEN, call, mindcc_command

from mindcc.codegen.generate import generate
from mindcc.codegen.project.layout import Weights
from mindcc.codegen.project.write import write_project
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import make_options
from mindcc.execution.cuda.nvcc import Nvcc
from mindcc.frontend import formats, mindir
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas.indexing import top_k
from mindcc.ir.ranging import FIRST_MAX_LENGTH

pytestmark = pytest.mark.full

CAPABILITIES = (75, 80, 90, 120)
FEW_BLOCKS = 32
LONG_BLOCK = {"product": 1 << 24, "attention": 1 << 24, "other": 1 << 17}  # operations: about 0.1 ms of one processor


@pytest.fixture(autouse=True)
def nvcc(monkeypatch):
    """It takes the place of the fixture that names the emulator."""
    monkeypatch.setenv("CUDAARCHS", ";".join(f"{x}-real" for x in CAPABILITIES))


def compile_strictly(graph, folder, target="cuda"):
    """Returns the PTX, if nothing warns, and no kernel has too few threads, spills, or puts an array on its stack."""
    options = make_options("m", TARGETS[target], 1)
    program, toolchain = generate(graph, options), Nvcc.find()
    starved = (x for x in program.steps if 0 < x.tasks < FEW_BLOCKS)
    assert not [x for x in starved if x.flops > x.tasks * LONG_BLOCK.get(x.kind, LONG_BLOCK["other"])]
    project = write_project(graph, program, options, folder, Weights.LOADED)
    project.weights.unlink()
    for source in (*project.kernel_sources, *project.other_sources):
        strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror", "-Xptxas=-v", "--keep", "-c", source]
        report = call(*toolchain.compiler, *toolchain.flags_for(source), *strict, cwd=folder).stderr
        assert "warning" not in report
        assert set(re.findall(r"(\d+) bytes spill", report)) <= {"0"}
        assert set(re.findall(r"_(?:product|attention)_.*\n *(\d+) bytes stack", report)) <= {"0"}
        assert source.endswith(".c") or all(f"for 'sm_{x}'" in report for x in CAPABILITIES)
    return "".join(path.read_text() for path in folder.glob("*compute_80.ptx"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("build/bench/suite/*.mindir")), ids=lambda path: path.stem)
def test_the_suite(path, tmp_path):
    model = mindir.read(path)
    assert "mma.sync" not in compile_strictly(model.graph([x.shape for x in model.inputs]), tmp_path)


@pytest.mark.parametrize("path", sorted(ROOT.glob("build/published/*.onnx")), ids=lambda path: path.stem)
def test_published_models(path, tmp_path):
    model = formats.read(path)
    with np.load(path.with_suffix(".npz")) as arrays:
        compile_strictly(
            model.graph([arrays[x.name].shape for x in model.inputs], max_length=FIRST_MAX_LENGTH), tmp_path
        )


def test_an_embeddings_gradient_and_a_million_elements(tmp_path):
    def work(table, ids, grads, x):
        return ops.scatter(table, ids, grads, 0, "add"), ops.true_positions(x > 0), top_k(x, 10, 0)[0]

    count = 4096 * 39
    compile_strictly(
        graph_of(work, given(10_000, 16), given(count, 1, dtype=np.int32), given(count, 16), given(10**6)), tmp_path
    )


@pytest.mark.parametrize("dtype", [dtypes.float16, dtypes.bfloat16], ids=str)
def test_attention_in_half_floats(dtype, tmp_path):
    assert "mma.sync" in compile_strictly(cuda_cases.graph_of(cuda_cases.attention, dtype)[0], tmp_path)


@pytest.mark.parametrize("dtype", [dtypes.float16, dtypes.bfloat16], ids=str)
def test_the_inner_loop_of_a_product_only_moves_vectors_and_multiplies(dtype, tmp_path):
    compile_strictly(graph_of(ops.matmul, *(given(4096, 4096, dtype=dtype) for _ in "ab")), tmp_path)
    (disassembler,) = Path(importlib.util.find_spec("nvidia").submodule_search_locations[0]).glob("cu*/bin/nvdisasm")
    for cubin in tmp_path.glob("m_kernels_1.*_[89]0.cubin"):
        code = call(disassembler, "-c", cubin).stdout
        loops = (found[2] for found in re.finditer(r"(?s)(?=(\.L_x_\d+):(.*)BRA `\(\1\))", code))
        used = Counter(
            re.findall(r"\*/\s+(?:@!?U?P\d )?([A-Z][\w.]*)", max((x for x in loops if "HMMA" in x), key=len))
        )
        assert sum(count for name, count in used.items() if name.startswith("HMMA.16816")) == 32
        assert {re.sub(r"\.(E|BYPASS|LTC128B)", "", x) for x in used if re.match("LD[GSL](?!DEP)", x)} <= {
            "LDGSTS.128",
            "LDSM.16.M88.4",
            "LDSM.16.MT88.4",
        }
        assert not [name for name in used if re.match("F2F|HADD2|PRMT|I2F|F2I", name)]
    assert used


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("name", ["mlp", "lenet5", "resnet8", "encoder"])
def test_training_steps(name, level, tmp_path):
    assert ("mma.sync" in compile_strictly(benchmark_step(name, level), tmp_path)) == (level == "O2")


@pytest.mark.parametrize(
    "family",
    [
        "large_tiles",
        "convolutions",
        "reductions",
        "lines",
        "long_lines",
        "attention",
        "ranged",
        "levels",
        "narrow_weights",
    ],
)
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
