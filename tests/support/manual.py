"""Runs the code of the manual's pages, in the current folder."""

import os
import re
import shlex
import sys
from pathlib import Path

from support.cases import ROOT
from support.programs import call, mindcc_command

PAGES = {path.stem: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)
    assert found
    return found


def run_page(page, may_download=False):
    """Its Python and its commands, in order. Returns the variables."""
    text = "".join(
        x for x in PAGES[page].split("\n## ") if may_download or not re.search("hf download|from_pretrained", x)
    )
    variables = {"__name__": "page"}
    for at, (language, code) in enumerate(re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL)):
        if language == "sh":
            run_lines(code.splitlines())
        else:
            path = Path(f"{page}{at}.py").resolve()
            path.write_text(code)  # `jit` reads the source
            exec(compile(code, path, "exec"), variables)
    return variables


def run_lines(lines):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for line in lines:
        if line.startswith("mindcc "):
            mindcc_command(*shlex.split(line, comments=True)[1:])
        else:
            call("sh", "-ec", line, env=os.environ | {"PATH": path})
