"""What, besides a model and its options, decides the code that is built for it."""

import hashlib
import importlib.util
import os
from functools import cache
from pathlib import Path

import numpy as np

from mindcc.codegen.targets import Target
from mindcc.execution.compile import backend_of

stand_ins: dict[str, str] = {}
"""A description of the custom operator that is registered for each of these operators of MindIR."""


def tools_identity(target: Target) -> object:
    return own_digest(), np.__version__, _onnx_version(), backend_of(target).running_toolchain().identity


@cache
def _onnx_version() -> list[str]:
    """The package supplies the formulas of some operators. Its installation record tells far sooner than an import."""
    package = importlib.util.find_spec("onnx")
    records = Path(package.origin).parents[1].glob("onnx[-_]*-info") if package and package.origin else ()
    return sorted(record.name for record in records)


@cache
def own_digest() -> str:
    """Of mindcc itself, whose version number says nothing about a checkout."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith((".py", ".jinja", ".h"))):
            digest.update(name.encode() + b"\0" + Path(folder, name).read_bytes())
    return digest.hexdigest()
