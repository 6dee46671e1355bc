"""Finds NVIDIA's compiler, and says how it is called. It passes C files on to the host's compiler."""

from __future__ import annotations

import importlib.util
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mindcc.codegen.targets import CUDA_ARCHITECTURES
from mindcc.execution.machine import words_in
from mindcc.execution.toolchain import Toolchain, find_command
from mindcc.ir.errors import BuildError

_OLDEST = 75
_USUAL_HOMES = ("/usr/local/cuda", "/opt/cuda")
_SETS = ("all", "all-major", "native")


@dataclass(frozen=True)
class Nvcc(Toolchain):
    @staticmethod
    def find(capability: int = 0) -> Nvcc:
        """For the GPUs of $CUDAARCHS, else for one of that compute `capability`, else for the usual ones."""
        command = _command()
        chosen = re.findall("[^;, ]+", os.environ.get("CUDAARCHS", ""))
        chosen = chosen or ([_nearest(command, capability)] if capability else [*CUDA_ARCHITECTURES])
        flags = tuple(flag for word in chosen for flag in _flags(word, is_alone=len(chosen) == 1))
        libraries = Path(command[0]).resolve().parents[1] / "lib"  # where nvcc does not look, in NVIDIA's pip packages
        search = [f"-L{libraries}"] * (libraries / "libcudart_static.a").exists()
        return Nvcc(
            command, words_in("NVCCFLAGS"), flags, ("-lm", *search, *flags), ("nvcc", "$NVCC", "$NVCCFLAGS, $CUDAARCHS")
        )

    @property
    def identity(self) -> list[object]:
        return [*super().identity, self.system_flags]

    def flags_for(self, source: str) -> tuple[str, ...]:
        """As on a CPU, kernels ask for each fused multiply-add themselves."""
        common = ("-O2", "-Xcompiler=-fPIC", *self.system_flags)
        return (*common, "-std=c++17", "--fmad=false") if source.endswith(".cu") else common


def _command() -> tuple[str, ...]:
    if command := find_command("NVCC", "nvcc", *(str(Path(home, "bin", "nvcc")) for home in _homes())):
        return command
    raise BuildError(
        "nvcc was not found. Install the CUDA toolkit, 11.8 or later, or `pip install 'mindcc[cuda]'`; "
        "or set $CUDA_HOME, or name the program in $NVCC."
    )


def _homes() -> Iterator[str | Path]:
    yield from filter(None, map(os.environ.get, ("CUDA_HOME", "CUDA_PATH")))
    packages = importlib.util.find_spec("nvidia")
    for folder in (packages and packages.submodule_search_locations) or ():
        yield from sorted(Path(folder).glob("cu[0-9]*"), reverse=True)
    yield from _USUAL_HOMES


@cache
def _nearest(command: tuple[str, ...], capability: int) -> str:
    """A GPU that the toolkit does not know gets the PTX of an older one, which its driver compiles."""
    listed = subprocess.run([*command, "--list-gpu-arch"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    older = max((x for x in map(int, re.findall(rb"compute_(\d+)\b", listed)) if x <= capability), default=capability)
    return f"{capability}-real" if older == capability else f"{older}-virtual"


def _flags(word: str, is_alone: bool) -> list[str]:
    """For one of CMake's names. Without a suffix, it means both machine code and PTX."""
    if word in _SETS and is_alone:
        return [f"-arch={word}"]
    found = re.fullmatch("(([0-9]{2,3})[af]?)(-real|-virtual)?", word)
    if not found or int(found[2]) < _OLDEST:
        raise BuildError(
            f"$CUDAARCHS holds {word!r}. List compute capabilities from {_OLDEST} on, as in '80-real;90', "
            f"or give one of {', '.join(_SETS)} alone."
        )
    kinds = [kind for kind, other in (("sm", "-virtual"), ("compute", "-real")) if found[3] != other]
    return [f"-gencode=arch=compute_{found[1]},code={kind}_{found[1]}" for kind in kinds]
