"""Writes the files of a project."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mindcc.codegen.program import ALIGNMENT, Function, Options, Program
from mindcc.codegen.project import interface, weights
from mindcc.codegen.project.layout import C_FLAGS, MAIN, Project, Weights, target_features
from mindcc.codegen.render import render
from mindcc.codegen.targets import Target
from mindcc.ir.graph import Graph

RUNTIME_C = Path(__file__).parent.parent.parent / "runtime_c"

# Each file pays about 0.4 s for the vector header, so a small model gets one file, and only a huge one more than a few.
_SMALL_FILE_BYTES = 30_000
_LARGE_FILE_BYTES = 250_000
_FEW_FILES = 4
_CPUID_LEAF_1 = ("FMA", "F16C")


def write_project(graph: Graph, program: Program, options: Options, folder: Path, form: Weights) -> Project:
    """Fills the existing, empty `folder`."""
    name = options.name
    api = interface.describe(graph, program, options)
    parts = _split(program.functions)
    model_source = f"{name}_model.c" if f"{name}.c".lower() == MAIN else f"{name}.c"
    weights_sources = () if form is Weights.LOADED else (f"{name}_weights.c",)
    project = Project(
        folder,
        name,
        options.target,
        api.signature,
        kernel_sources=tuple(f"{name}_kernels_{at + 1}.c" for at in range(len(parts))),
        other_sources=(model_source, *weights_sources),
        weights_digest=weights.write_weights(program, folder / f"{name}_weights.bin"),
    )

    def write(file: str, template: str, **context: object) -> None:
        names = {"name": name, "NAME": name.upper(), "form": form.name.lower(), "alignment": ALIGNMENT}
        text = render(f"project/{template}.jinja", api=api, options=options, project=project, **names, **context)
        (folder / file).write_text(text, encoding="utf-8")

    write(project.header.name, "model.h")
    write(model_source, "model.c", program=program, cpuid=_cpuid_bits(options.target))
    write(f"{name}_kernels.h", "kernels.h", functions=program.functions)
    for source, functions in zip(project.kernel_sources, parts, strict=True):
        write(source, "kernels.c", functions=functions)
    if form is Weights.INCLUDED:
        write(f"{name}_weights.c", "weights_included.c")
    if form is Weights.ARRAY:
        write(f"{name}_weights.c", "weights_array.c", lines=weights.initializer_lines(project.weights))
        project.weights.unlink()
    if form is not Weights.LOADED:
        write(MAIN, MAIN)
        write("CMakeLists.txt", "CMakeLists.txt", flags=C_FLAGS)
    copy_runtime(folder, [*project.kernel_sources[:1], model_source, *([MAIN] if weights_sources else [])])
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


def _cpuid_bits(target: Target) -> dict[str, str] | None:
    """What an x86 CPU, and the system that saves its registers, must report for the target's flags."""
    features = target_features(target)
    if not features:
        return None
    return {
        "leaf_1": " | ".join(f"bit_{x}" for x in ("OSXSAVE", *features) if x in ("OSXSAVE", *_CPUID_LEAF_1)),
        "leaf_7": " | ".join(f"bit_{x}" for x in features if x not in _CPUID_LEAF_1),
        "registers": "0xe6" if "AVX512F" in features else "0x06",
    }
