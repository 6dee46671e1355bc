"""Runs the code in the manual's pages on `Model` and checkpoints."""

import re

import pytest
from support.cases import ROOT


@pytest.mark.parametrize("page", ["model.md", "checkpoints.md"])
def test_the_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    assert "assert" in code
    exec(code, {})
