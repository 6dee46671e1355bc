import re
import runpy

import pytest
from support.cases import ROOT

import mindcc as ms


@pytest.mark.parametrize("page", ["training.md", "mixed-precision.md"])
def test_the_examples_run(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    for at, block in enumerate(blocks):
        ms.set_seed(0)
        (script := tmp_path / f"example{at}.py").write_text(block)  # `jit` reads the source
        runpy.run_path(str(script))
