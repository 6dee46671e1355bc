"""Has the real MindSpore run MindIR files, many in one process."""

import pickle
import subprocess
from pathlib import Path

from support.cases import ROOT

PYTHON = ROOT / ".venv-mindspore" / "bin" / "python"


def run_in_mindspore(calls_by_path):
    """For each file, the flat outputs of each call, or the text of MindSpore's complaint."""
    for path, calls in calls_by_path.items():
        path.with_suffix(".calls").write_bytes(pickle.dumps(calls))
        path.with_suffix(".results").unlink(missing_ok=True)
    while waiting := [path for path in calls_by_path if not path.with_suffix(".results").exists()]:
        command = [PYTHON, "-P", Path(__file__).with_name("run_in_mindspore.py"), *waiting]
        done = subprocess.run(command, cwd=waiting[0].parent, capture_output=True, text=True, errors="replace")
        assert waiting[0].with_suffix(".results").exists(), done.stderr
    return {path: pickle.loads(path.with_suffix(".results").read_bytes()) for path in calls_by_path}
