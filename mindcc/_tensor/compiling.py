"""Compiles a graph of Python's tensors, as the settings of the process ask."""

import itertools
from dataclasses import replace
from pathlib import Path

from mindcc._tensor.context import settings
from mindcc.codegen.targets import Target
from mindcc.execution import machine
from mindcc.execution.executable import Executable
from mindcc.execution.files import replacing
from mindcc.execution.traced import compile_borrowing
from mindcc.ir.graph import Graph

_saved = itertools.count()


def compile_for_tensors(graph: Graph, packs_alike: bool = False) -> Executable:
    target = replace(machine.resolve_target(settings.target), packs_alike=packs_alike)
    if settings.save_graphs:
        _save(graph, target, Path(settings.save_graphs_path), next(_saved))
    return compile_borrowing(graph, target, settings.runtime_num_threads or None)


def _save(graph: Graph, target: Target, folder: Path, number: int) -> None:
    from mindcc.codegen.generate import passes
    from mindcc.ir.text import as_text

    for at, (name, version) in enumerate([("traced", graph), *passes(graph, target)]):
        with replacing(folder / f"graph{number}_{at}_{name}.ir") as draft:
            draft.write_text(as_text(version), encoding="utf-8")
