import runpy
from pathlib import Path


def test_the_page_of_operators_is_current():
    tool = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "operator_docs.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"](), "Run tools/operator_docs.py."
