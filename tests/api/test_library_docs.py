import logging
import re
import runpy

import pytest
from support.cases import ROOT


@pytest.mark.parametrize("page", ["numpy", "probability", "sparse", pytest.param("debugging", marks=pytest.mark.full)])
def test_the_examples_of_a_page(page, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.NOTSET, "mindcc")  # and so restore it afterwards
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert blocks
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.py").write_text("\n".join(blocks))
    runpy.run_path("page.py")
