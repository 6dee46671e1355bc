import re
import shlex

import pytest
from onnx import defs
from support.cases import ROOT
from support.programs import mindcc_command

from mindcc.frontend.onnx import standard
from mindcc.frontend.onnx.operators import TABLE

PAGE = (ROOT / "docs" / "onnx.md").read_text()


@pytest.mark.parametrize(
    ("page", "product"), [("onnx", "gained.mindir"), ("sizes", "step/step.h"), ("state", "mean/mean.h")]
)
def test_the_examples_run(tmp_path, monkeypatch, page, product):
    text = (ROOT / f"docs/{page}.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    (command,) = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    mindcc_command(*shlex.split(command)[1:])
    assert (tmp_path / product).exists()


def test_the_listed_operators_are_the_table():
    listed = re.findall(r"`(\w+)`", PAGE.partition("## Operators")[2].partition("### Remarks")[0])
    assert sorted(listed) == sorted(name.rpartition(".")[2] for name in TABLE)


def test_entries_know_every_attribute_of_the_standard():
    unknown = set()
    for name, opset in ((name, opset) for name in TABLE for opset in range(11, standard.NEWEST_OPSET + 1)):
        if defs.has(name, opset):
            unknown |= {
                f"{name}.{x}" for x in defs.get_schema(name, opset).attributes if x not in TABLE[name].parameters
            }
    assert unknown == {"Constant.sparse_value", "Constant.value_string", "Constant.value_strings"}
