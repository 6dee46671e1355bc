"""Writes the files of a project."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mindcc.codegen.cuda.staging import plan_device_memory
from mindcc.codegen.program import ALIGNMENT, Function, Options, Program
from mindcc.codegen.project import custom, interface, weights
from mindcc.codegen.project.layout import C_FLAGS, MAIN, Project, Weights, weights_file
from mindcc.codegen.project.statuses import FAULT_STATUS, GPU_STATUSES, NUMBERS, STATUSES
from mindcc.codegen.render import render
from mindcc.codegen.targets import CUDA_ARCHITECTURES
from mindcc.ir.custom import routines
from mindcc.ir.graph import Graph
from mindcc.ir.ops.collectives import partners

RUNTIME_C = Path(__file__).parent.parent.parent / "runtime_c"

# Each file pays about 0.4 s for the vector header, so a small model gets one file, and only a huge one more than a few.
_SMALL_FILE_BYTES = 30_000
_LARGE_FILE_BYTES = 250_000
_FEW_FILES = 4


def write_project(graph: Graph, program: Program, options: Options, folder: Path, form: Weights) -> Project:
    """Fills the existing, empty `folder`."""
    name, is_gpu = options.name, options.target.is_gpu
    family, suffix = ("cuda", "cu") if is_gpu else ("project", "c")
    statuses = STATUSES | GPU_STATUSES if is_gpu else STATUSES
    api = interface.describe(graph, program, options)
    parts = [
        part
        for target in options.target.instruction_sets
        for part in _split([function for function in program.functions if function.target == target])
    ]
    model_source = f"{name}_model.c" if f"{name}.c".lower() == MAIN else f"{name}.c"
    weights_sources = (f"{name}_weights.c",) if form in (Weights.INCLUDED, Weights.ARRAY) else ()
    weights_path, identity, digest = folder / weights_file(name, form), 0, ""
    if form is Weights.SEPARATE:
        identity = weights.identity_of(program, name)
        weights.write_separate_weights(program, weights_path, identity)
    else:
        digest = weights.write_weights(program, weights_path)
    called = list(routines(graph))
    custom_sources = custom.write_sources(folder, name, (x.file for x in called))
    exchanges = [f"{name}_exchanges.c"] if api.signature.ranks else []
    project = Project(
        folder,
        name,
        options.target,
        api.signature,
        kernel_sources={f"{name}_kernels_{at + 1}.{suffix}": part[0].target for at, part in enumerate(parts)},
        other_sources=(model_source, *weights_sources, *exchanges, *custom_sources),
        form=form,
        weight_bytes=weights.stored_bytes(program),
        weights_digest=digest,
    )

    def write(file: str, template: str, **context: object) -> None:
        names = {"name": name, "NAME": name.upper(), "form": form.name.lower(), "alignment": ALIGNMENT}
        text = render(f"{template}.jinja", api=api, options=options, project=project, **names, **context)
        (folder / file).write_text(text, encoding="utf-8")

    device, declarations = plan_device_memory(api, program) if is_gpu else None, custom.declarations(name, called)
    write(project.header.name, f"{family}/model.h", statuses=statuses | FAULT_STATUS, numbers=NUMBERS, device=device)
    write(model_source, f"{family}/model.c", program=program, statuses=statuses, identity=identity, device=device)
    write(f"{name}_kernels.h", f"{family}/kernels.h", functions=program.functions, custom=declarations)
    for (source, target), functions in zip(project.kernel_sources.items(), parts, strict=True):
        write(source, f"{family}/kernels.{suffix}", functions=functions, target=target)
    for source in exchanges:
        write(source, "project/exchanges.c", partners=partners(graph))
    if form is Weights.INCLUDED:
        write(f"{name}_weights.c", "project/weights_included.c")
    if form is Weights.ARRAY:
        write(f"{name}_weights.c", "project/weights_array.c", lines=weights.initializer_lines(project.weights))
        project.weights.unlink()
    write(MAIN, "project/serve.c" if form is Weights.LOADED else f"project/{MAIN}")
    if form is not Weights.LOADED:
        write("CMakeLists.txt", f"{family}/CMakeLists.txt", flags=C_FLAGS, architectures=CUDA_ARCHITECTURES)
    copy_runtime(folder, [*project.kernel_sources, model_source, *exchanges, MAIN])
    return project


def copy_runtime(folder: Path, sources: Iterable[str]) -> None:
    """Copies the headers that `sources` need, directly or not, into the subfolder `mindcc`."""
    (folder / "mindcc").mkdir()
    wanted = [header for source in sources for header in _includes(folder / source, "mindcc/")]
    while wanted:
        header = wanted.pop()
        if not (copy := folder / "mindcc" / header).exists():
            copy.write_bytes((RUNTIME_C / header).read_bytes())
            wanted += _includes(copy, "")


def _includes(source: Path, prefix: str) -> list[str]:
    return re.findall(rf'^#include "{prefix}(\w+\.h)"', source.read_text(encoding="utf-8"), re.MULTILINE)


def _split(functions: Sequence[Function]) -> list[list[Function]]:
    """Runs of about equal length, which keep the order of the layers."""
    total = sum(len(function.source) for function in functions)
    count = max(min(math.ceil(total / _SMALL_FILE_BYTES), _FEW_FILES), math.ceil(total / _LARGE_FILE_BYTES))
    parts: list[list[Function]] = [[] for _ in range(count)]
    start = 0
    for function in functions:
        parts[(start + len(function.source) // 2) * count // total].append(function)
        start += len(function.source)
    return [part for part in parts if part]
