"""The user's own C files within a project."""

import re
from collections.abc import Iterable
from pathlib import Path

from mindcc.codegen.c_syntax import custom_macro
from mindcc.codegen.render import render
from mindcc.ir.custom import CFile, Routine


def symbol(name: str, file: CFile, function: str) -> str:
    return f"{name}_{function}_{file.digest[:8]}"


def declarations(name: str, routines: Iterable[Routine]) -> dict[str, tuple[str, str]]:
    """The symbol and the parameters, by macro."""
    return {custom_macro(x): (symbol(name, x.file, x.name), ", ".join(x.parameter_types)) for x in routines}


def write_sources(folder: Path, name: str, files: Iterable[CFile]) -> list[str]:
    sources: list[str] = []
    for file in {file.digest: file for file in files}.values():
        sources.append(f"{name}_custom_{len(sources) + 1}.c")
        symbols = {function: symbol(name, file, function) for function in file.functions}
        label = re.sub(r"[^\w.-]", "_", file.name, flags=re.ASCII)
        text = render("project/custom.c.jinja", label=label, symbols=symbols, text=file.text)
        (folder / sources[-1]).write_text(text, encoding="utf-8")
    return sources
