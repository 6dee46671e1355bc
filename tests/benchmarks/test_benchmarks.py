import json
import shutil
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import DIGITS, SEVEN, call

BENCHMARKS = ROOT / "benchmarks"


@pytest.mark.parametrize("error", [0, 0.01])
def test_only_a_right_answer_is_timed(tmp_path, error):
    shutil.copy(DIGITS, tmp_path)
    np.savez(tmp_path / "digits.npz", in0=np.load(SEVEN), out0=np.load(SEVEN.with_name("seven_expected.npy")) + error)
    options = ["--engines", "mindcc", "--seconds", 0, "--json", tmp_path / "table.json"]
    done = call(sys.executable, BENCHMARKS / "compare.py", tmp_path, *options, status=int(error > 0))
    if error:
        assert "wrong output" in done.stderr
    else:
        assert json.loads((tmp_path / "table.json").read_text())["models"]["digits"]["ms"]["mindcc"] > 0


def test_bars_are_as_long_as_the_speed_ups(tmp_path):
    models = {f"<{ms}>": {"ms": {"mindcc": ms, "slow": 9, "fast": 4}, "speed_up": 4 / ms} for ms in (2, 1)}
    (tmp_path / "table.json").write_text(json.dumps({"cpu": "A & B", "threads": 1, "models": models}))
    call(sys.executable, BENCHMARKS / "chart.py", tmp_path / "table.json", "-o", tmp_path / "chart.svg")
    chart = ElementTree.parse(tmp_path / "chart.svg")
    _, first, second = (bar.get("width") for bar in chart.findall("{*}rect"))
    assert float(first) == 2 * float(second)
    assert "4.00x fast (1 ms)" in [text.text for text in chart.findall("{*}text")]
