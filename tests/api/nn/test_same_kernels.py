"""The benchmark's models, defined on mindcc, compile to the kernels that MindSpore's exports of them do."""

import importlib.util
import re
import sys

import numpy as np
import pytest
from support.cases import BENCH_MODELS, ROOT

import mindcc as ms
from mindcc._tracing.tracing import trace
from mindcc.codegen.generate import generate
from mindcc.codegen.targets import TARGETS
from mindcc.execution.compile import make_options
from mindcc.frontend.mindir import read

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """benchmarks/architectures.py with the import changed."""
    folder = tmp_path_factory.mktemp("architectures")
    with pytest.MonkeyPatch.context() as patch:
        for name in "cells", "architectures":
            source = (ROOT / "benchmarks" / f"{name}.py").read_text()
            (folder / f"{name}.py").write_text(re.sub(r"\bmindspore\b", "mindcc", source))
            spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
            patch.setitem(sys.modules, name, module := importlib.util.module_from_spec(spec))
            spec.loader.exec_module(module)
    return module.SUITE | module.EXTRA


def kernels(graph):
    """What each computes, a leading axis of length 1 aside, and the bytes that all move."""
    program = generate(graph, make_options("model", TARGETS["avx2"], 1))
    steps = [(step.kind, step.result.replace("[1, ", "["), step.flops) for step in program.steps]
    return steps, sum(step.bytes for step in program.steps)


@pytest.mark.parametrize("path", BENCH_MODELS, ids=lambda path: path.stem)
def test_same_kernels(path, models):
    net, rng = models[path.stem][0](), np.random.default_rng(0)
    for parameter in net.get_parameters():  # ones and zeros would be folded away
        parameter.set_data(rng.random(parameter.shape, np.float32))
    with np.load(path.with_suffix(".npz")) as arrays:
        x = ms.Tensor(arrays["in0"])
    traced = trace(net, [x])
    (ours, traffic), (theirs, limit) = kernels(traced.graph(traced.read_only)), kernels(read(path).graph([x.shape]))
    assert ours == theirs and traffic <= limit
