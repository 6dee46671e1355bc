"""Editors and type checkers see the public names without running anything."""

import importlib
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "tools/api.py"))
MODULES = TOOL["public_modules"]()

CALLS = """
import numpy as np

import mindcc as ms
from mindcc import Tensor, mint, nn, ops
from mindcc import numpy as mnp

x = ms.Tensor(np.ones((2, 2)), ms.float32)
assert_type(x, Tensor)
assert_type(2 * x @ x.T + 1 > 0, Tensor)
assert_type(x[0, 1:].sum(dim=0, keepdim=True).float(), Tensor)
assert_type(x.sort(), tuple[Tensor, Tensor])
assert_type(x.add_(1).shape[0] + x.size, Any)
assert_type(ops.softmax(ops.cat([x, x], 1), axis=-1), Tensor)
assert_type(ops.max(x, 1), tuple[Tensor, Tensor])
assert_type(ops.conv2d(x, x, stride=(1, 2)), Tensor)
assert_type(ops.ReduceSum(keep_dims=True)(x, 0), Tensor)
assert_type(mint.mean(mint.zeros((2, 3), dtype=ms.float16), dim=0), Tensor)
assert_type(mint.nn.functional.relu(x), Tensor)
assert_type(mnp.fft.fft(mnp.dot([[1, 2]], x)), Tensor)
assert_type(nn.Dense(2, 3).weight, ms.Parameter)
assert_type(nn.Dense(2, 3)(x), Tensor)
assert_type(nn.MSELoss()(x, x), Tensor)
assert_type(ms.jit(nn.ReLU())(x), Tensor)
nn.Dense(2, 3).bias.set_data(x)
groups = [{"params": nn.Dense(2, 3).trainable_params(), "lr": 0.1}, {"order_params": [ms.Parameter(x)]}]
nn.Adam(groups, nn.WarmUpLR(0.1, 3))


class Own(nn.Cell):
    def construct(self, first: Tensor, *, count: int = 1) -> tuple[Tensor, int]:
        return first, count

    @ms.jit(jit_level="O1")
    def compiled(self, first: Tensor) -> Tensor:
        return first


assert_type(Own()(x, count=2), tuple[Tensor, int])
assert_type(Own().compiled(x), Tensor)
Own().compiled(x, x)  # type: ignore[call-arg]
ops.softmax(x, axes=1)  # type: ignore[call-arg]
ops.ReduceSum(keepdims=True)  # type: ignore[call-arg]
ops.sofmax  # type: ignore[attr-defined]
nn.Dens  # type: ignore[attr-defined]
x.sofmax  # type: ignore[attr-defined]
"""


def test_the_stubs_and_the_reference_are_current():
    stale = [path.name for path, text in TOOL["files"]().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run tools/api.py."


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_function_and_class_has_a_docstring_of_its_own(module):
    offered = {name: getattr(module, name) for name in module.__all__}
    assert not [name for name, x in offered.items() if (inspect.isclass(x) or inspect.isroutine(x)) and not x.__doc__]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_an_editor_completes_every_name(module):
    script = jedi.Script(f"import {module.__name__} as module\nmodule.", project=jedi.Project(ROOT))
    assert {name for name in module.__all__ if name[0] != "_"} <= {found.name for found in script.complete()}


def test_every_method_of_a_tensor_has_a_docstring():
    tensor = importlib.import_module("mindcc").Tensor
    assert not [name for name in dir(tensor) if not name.startswith("_") and not getattr(tensor, name).__doc__]


def test_mypy_knows_every_name_and_the_types_in_the_readme(tmp_path):
    names = "".join(f"from {module.__name__} import {', '.join(module.__all__)}\n" for module in MODULES)
    programs = {f"names_{at}": f"{line}\n" for at, line in enumerate(names.splitlines())}
    programs["calls"] = f"from typing import Any, assert_type\n{CALLS}"
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    programs |= {f"readme_{at}": text for at, text in enumerate(examples)}
    for name, text in programs.items():
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", *tmp_path.glob("*.py")]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert examples and checked.returncode == 0, checked.stdout + checked.stderr
