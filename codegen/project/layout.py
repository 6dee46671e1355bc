"""The files of a project, and the flags with which they are compiled."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mindcc.codegen.project.signature import Signature
from mindcc.codegen.targets import Target

# Contraction would make the bits depend on the compiler; kernels ask for each fused multiply-add themselves.
C_FLAGS = ("-std=c11", "-O2", "-ffp-contract=off", "-fno-math-errno")
MAIN = "main.c"  # the executable; with LOADED weights, the server for an emulator; for a module, its exports
SCRIPT, DECLARATIONS = "module.mjs", "module.d.ts"


class Weights(enum.Enum):
    """How the weights reach the code."""

    INCLUDED = enum.auto()  # the assembler includes their file
    ARRAY = enum.auto()  # a plain C array, which any compiler takes, slowly
    SEPARATE = enum.auto()  # a file with a header, which the model maps and checks when it is opened
    LOADED = enum.auto()  # the caller reads and checks their file, and opens the model with a private function


FORMS = {"built-in": Weights.INCLUDED, "array": Weights.ARRAY, "separate": Weights.SEPARATE}  # as users name them


@dataclass(frozen=True)
class Project:
    """A project on disk. It holds on to neither the graph nor the weights."""

    folder: Path
    name: str
    target: Target
    signature: Signature
    # Only these get the flags of an instruction set, so that the rest can tell a wrong CPU and say so.
    kernel_sources: Mapping[str, Target]
    other_sources: tuple[str, ...]  # of the library
    form: Weights
    weight_bytes: int
    weights_digest: str
    shared: Mapping[Path, str]  # the files of the weights that builds share, with their digests

    @property
    def header(self) -> Path:
        return self.folder / f"{self.name}.h"

    @property
    def weights(self) -> Path:
        return self.folder / weights_file(self.name, self.form)


def weights_file(name: str, form: Weights) -> str:
    return f"{name}.weights" if form is Weights.SEPARATE else f"{name}_weights.bin"
