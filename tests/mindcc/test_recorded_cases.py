"""Files that MindSpore exported give MindSpore's results: through `mindcc.compile`, and as built executables."""

import pytest
from support.cases import CORPUS, FIXTURES, PUBLISHED, cases
from support.programs import mindcc_command, run_executable

import mindcc
from mindcc.frontend import mindir


def full(*found):
    return [pytest.param(case, marks=pytest.mark.full) for case in found]


@pytest.mark.parametrize("case", [*cases(FIXTURES), *full(*cases(CORPUS), *cases(PUBLISHED))], ids=str)
def test_from_python(case):
    case.check(mindcc.compile(case.path, threads=2))


@pytest.mark.parametrize("case", full(*cases(FIXTURES), *cases(CORPUS, "graphs/", "models/")), ids=str)
def test_as_an_executable(case, tmp_path):
    inputs = zip(mindir.read(case.path).inputs, case.inputs, strict=True)
    shapes = [f"--shape={given.name}={','.join(map(str, array.shape))}" for given, array in inputs]
    mindcc_command("build", case.path, "-o", tmp_path / "model", *shapes)
    case.compare(run_executable([tmp_path / "model"], tmp_path, *case.inputs))
