"""The files of a project, and the flags with which they are compiled."""

import enum
from dataclasses import dataclass
from pathlib import Path

from mindcc.codegen.project.signature import Signature
from mindcc.codegen.targets import Target

# Contraction would make the bits depend on the compiler; kernels ask for each fused multiply-add themselves.
C_FLAGS = ("-std=c11", "-O2", "-ffp-contract=off", "-fno-math-errno")
MAIN = "main.c"


class Weights(enum.Enum):
    """How the weights reach the code."""

    INCLUDED = enum.auto()  # the assembler includes their file
    ARRAY = enum.auto()  # a plain C array, which any compiler takes, slowly
    LOADED = enum.auto()  # the caller reads their file, and opens the model with a private function


@dataclass(frozen=True)
class Project:
    """A project on disk. It holds on to neither the graph nor the weights."""

    folder: Path
    name: str
    target: Target
    signature: Signature
    kernel_sources: tuple[str, ...]  # only these get the target's flags, so the rest can tell a wrong CPU and say so
    other_sources: tuple[str, ...]  # of the library
    weights_digest: str

    @property
    def header(self) -> Path:
        return self.folder / f"{self.name}.h"

    @property
    def weights(self) -> Path:
        return self.folder / f"{self.name}_weights.bin"


def target_features(target: Target) -> list[str]:
    """The x86 extensions that a target's flags allow the compiler to use."""
    return [flag.removeprefix("-m").upper() for flag in target.flags if flag.startswith(("-mavx", "-mfma", "-mf16c"))]
