"""From a graph to a model that Python can call, by way of the cache.

The code generator is imported where it is used: a model that comes from the cache needs none of it, and loads sooner.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mindcc.codegen.project.layout import MAIN, Project, Weights
from mindcc.codegen.project.signature import Signature
from mindcc.codegen.targets import Target
from mindcc.execution import machine, memory
from mindcc.execution.backend import Backend
from mindcc.execution.cache import Cache, Record
from mindcc.execution.executable import NAME, Executable
from mindcc.execution.progress import progress
from mindcc.execution.timing import log, logged
from mindcc.ir.errors import ArgumentError, BuildError

if TYPE_CHECKING:
    from mindcc.codegen.program import Options, Program
    from mindcc.ir.graph import Graph

DEFAULT_MAX_THREADS = 16
THREAD_LIMIT = 256
_LARGE_WEIGHTS_BYTES = 64 << 20

Stage = Callable[[Path], Project]
"""Writes a project into a folder. What it needs for that, weights above all, can be freed when it returns."""


def backend_of(target: Target) -> Backend:
    if not target.has_own_memory:
        return Backend(target)
    from mindcc.execution.cuda.backend import CudaBackend

    return CudaBackend(target)


def compile_graph(graph: Graph, target: Target, threads: int | None = 1) -> Executable:
    """`threads=None` means one for each usable CPU."""
    stage = partial(write, graph, running_options(target, threads), form=Weights.LOADED)
    return load_or_fail(build_library(stage, target), target, threads)


def compile_program(graph: Graph, program: Program, options: Options, threads: int | None) -> Executable:
    """For a caller that has generated the program itself, under the name NAME."""
    from mindcc.codegen.project.write import write_project

    stage = partial(write_project, graph, program, options, form=Weights.LOADED)
    return load_or_fail(build_library(stage, options.target), options.target, threads)


def max_threads(threads: int | None) -> int:
    if threads is not None and not (type(threads) is int and 0 <= threads <= THREAD_LIMIT):
        raise ArgumentError(f"threads must be a whole number up to {THREAD_LIMIT} (0 for automatic), not {threads!r}.")
    return threads or DEFAULT_MAX_THREADS


def local_threads(threads: int | None) -> int:
    """A model that will run on this machine alone is planned for the threads that it will really have."""
    return min(max_threads(threads), threads or machine.usable_cpus())


def make_options(name: str, target: Target, threads: int | None) -> Options:
    from mindcc.codegen.program import Options

    return Options(name, target, max_threads(threads) if target.has_threads else 1)


def running_options(target: Target, threads: int | None) -> Options:
    """For a model that Python calls."""
    shares_weights = not (target.has_own_memory or machine.emulator())
    return replace(make_options(NAME, target, local_threads(threads)), shares_weights=shares_weights)


def write(graph: Graph, options: Options, folder: Path, form: Weights) -> Project:
    from mindcc.codegen.generate import generate
    from mindcc.codegen.project.write import write_project

    with logged("Generated C for %s from %d values", options.target.name, len(graph.values)), progress("Generating C"):
        return write_project(graph, generate(graph, options), options, folder, form)


def run_stage(stage: Stage, folder: Path) -> Project:
    project = stage(folder)
    if sum(file.stat().st_size for file in (project.weights, *project.shared)) > _LARGE_WEIGHTS_BYTES:
        gc.collect()  # the C compiler needs the memory that cycles may still hold
    return project


def sources_of(project: Project, with_main: bool) -> dict[str, Sequence[str]]:
    """Each source with its own flags, the slow ones first."""
    kernels: dict[str, Sequence[str]] = {source: target.flags for source, target in project.kernel_sources.items()}
    return kernels | dict.fromkeys([*project.other_sources, *[MAIN] * with_main], ())


def build_library(stage: Stage, target: Target) -> Record:
    """Puts a model's code and weights into the cache, and returns what `load` needs to find them.

    They are separate entries, so that retrained weights need no compiler, and reach neither assembler nor linker.
    Each large weight is an entry of its own, which all builds that lay it out alike share.
    """
    machine.check_runnable(target)
    toolchain = backend_of(target).running_toolchain()  # fails before the slow steps
    cache = Cache()
    with cache.scratch() as folder:
        project = run_stage(stage, folder)
        toolchain = toolchain.linking(project.signature)
        weights = {project.weights: project.weights_digest, **project.shared}
        cache.put_blobs(weights)
        library = toolchain.cached_binary(folder, sources_of(project, with_main=bool(machine.emulator())))
    return {"library": library.name, "weights": [*weights.values()], "signature": project.signature.to_json()}


def load(record: Record, target: Target, threads: int | None) -> Executable | None:
    """None if the cache has lost a part."""
    cache = Cache()
    library = cache.blob(record["library"])
    weights = memory.load_weights([*map(cache.unchecked_blob, record["weights"])]) if library else None
    if library is None or weights is None:
        return None
    log.info("Loaded %.12s from the cache in %s", library.name, cache.root)
    return backend_of(target).executable(library, weights, Signature.from_json(record["signature"]), threads or 0)


def load_or_fail(record: Record, target: Target, threads: int | None) -> Executable:
    if executable := load(record, target, threads):
        return executable
    raise BuildError(f"The cache in {str(Cache().root)!r} lost the model as it was built. Try again.")
