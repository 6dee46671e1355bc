"""Finds NVIDIA's compiler, and says how it is called. It passes C files on to the host's compiler."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from mindcc.codegen.targets import CUDA_ARCHITECTURES
from mindcc.execution.machine import words_in
from mindcc.execution.toolchain import Toolchain, find_command
from mindcc.ir.errors import BuildError

_OLDEST = 80


@dataclass(frozen=True)
class Nvcc(Toolchain):
    @staticmethod
    def find(*architectures: str) -> Nvcc:
        """$CUDAARCHS overrides `architectures`. The newest gets PTX too, which the driver compiles for later GPUs."""
        chosen = _chosen_architectures() or architectures or CUDA_ARCHITECTURES
        flags = [f"-gencode=arch=compute_{x},code=sm_{x}" for x in chosen]
        flags.append(f"-gencode=arch=compute_{chosen[-1]},code=compute_{chosen[-1]}")
        advice = ("nvcc", "$NVCC", "$NVCCFLAGS, $CUDAARCHS")
        return Nvcc(_command(), words_in("NVCCFLAGS"), tuple(flags), ("-lm", *flags), advice)

    @property
    def identity(self) -> list[object]:
        return [*super().identity, self.system_flags]

    def flags_for(self, source: str) -> tuple[str, ...]:
        """As on a CPU, kernels ask for each fused multiply-add themselves."""
        common = ("-O2", "-Xcompiler=-fPIC", *self.system_flags)
        return (*common, "-std=c++17", "--fmad=false") if source.endswith(".cu") else common


def _command() -> tuple[str, ...]:
    homes = filter(None, map(os.environ.get, ("CUDA_HOME", "CUDA_PATH")))
    if command := find_command("NVCC", "nvcc", *(str(Path(home, "bin", "nvcc")) for home in homes)):
        return command
    raise BuildError(
        "nvcc was not found. Install the CUDA toolkit, 11.8 or later, and put its bin folder on PATH, "
        "or set $CUDA_HOME, or name the program in $NVCC."
    )


def _chosen_architectures() -> list[str]:
    text = os.environ.get("CUDAARCHS", "")
    found = [word for word in re.split("[;, ]", text) if word]
    if not all(re.fullmatch("[0-9]{2,3}", word) and int(word) >= _OLDEST for word in found):
        raise BuildError(f"$CUDAARCHS must list compute capabilities from {_OLDEST} on, as in '80;90', not {text!r}.")
    return sorted(set(found), key=int)
