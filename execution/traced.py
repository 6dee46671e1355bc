"""Compiles graphs that were traced from Python. They have no file, so the cache knows them by their fingerprint."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from mindcc.codegen.project.layout import Project, Weights
from mindcc.codegen.targets import Target
from mindcc.execution import compile as runtime
from mindcc.execution.cache import Cache, key_of
from mindcc.execution.cuda.array import DeviceArray
from mindcc.execution.executable import Executable
from mindcc.execution.identity import tools_identity
from mindcc.ir.dtypes import Array
from mindcc.ir.fingerprint import fingerprint
from mindcc.ir.graph import Graph
from mindcc.ir.operator import constant


def compile_borrowing(graph: Graph, target: Target, threads: int | None) -> Executable:
    """A model that works on its caller's state, which `Executable.lend` must give it before the first call."""
    options = replace(runtime.running_options(target, threads), borrows_state=True)
    description = fingerprint(graph), repr(options)
    stage = partial(runtime.write, graph, options, form=Weights.LOADED)
    return _cached(graph, description, stage, target, threads)


def compile_owning(graph: Graph, target: Target, threads: int | None, tune: bool) -> Executable:
    """A model with a state of its own, as if it came from a file."""
    options = runtime.running_options(target, threads)
    initial = fingerprint(Graph.of([], [constant(entry.initial) for entry in graph.state]))

    def stage(folder: Path) -> Project:
        from mindcc.execution.tune import tuned

        return runtime.write(graph, tuned(graph, options, threads) if tune else options, folder, Weights.LOADED)

    return _cached(graph, [fingerprint(graph), initial, repr(options), tune], stage, target, threads)


def _cached(graph: Graph, description: object, stage: runtime.Stage, target: Target, threads: int | None) -> Executable:
    """Code serves all graphs with one fingerprint, whose faults may name other layers and lines."""
    cache, key = Cache(), key_of("traced", description, tools_identity(target))
    faults = [astuple(fault) for fault in graph.faults]
    if (record := cache.record(key)) and (
        cached := runtime.load({**record, "signature": record["signature"] | {"faults": faults}}, target, threads)
    ):
        return cached
    record = runtime.build_library(stage, target)
    cache.put_record(key, record)
    return runtime.load_or_fail(record, target, threads)


def lendable_copies(arrays: Sequence[Array], target: Target) -> list[Array | DeviceArray]:
    """Dense, aligned copies where `target` works."""
    copies = runtime.backend_of(target).room_for(arrays)
    for copy, array in zip(copies, arrays, strict=True):
        copy[...] = array
    return copies
