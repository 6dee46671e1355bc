"""Which targets exist, and which of them this machine can run."""

import importlib
import os
import platform

from mindcc.codegen.project.layout import target_features
from mindcc.codegen.targets import TARGETS, Target
from mindcc.ir.errors import ArgumentError, UnsupportedError

_PLANNED = ("x86-64", "cortex-m4", "cuda")
_BEST_FIRST = ("avx512", "avx2", "aarch64", "generic")


def resolve_target(name: str) -> Target:
    if name == "native":
        return next(TARGETS[candidate] for candidate in _BEST_FIRST if not missing_features(TARGETS[candidate]))
    choices = ", ".join(["native", *TARGETS])
    if name in _PLANNED:
        raise UnsupportedError(f"The target {name!r} is not supported yet. Choose one of {choices}.")
    if not isinstance(name, str) or name not in TARGETS:
        raise ArgumentError(f"There is no target {name!r}. Choose one of {choices}.")
    return TARGETS[name]


def is_foreign(target: Target) -> bool:
    """Whether code for `target` belongs to another architecture than this machine's."""
    machine = platform.machine().lower()
    if target.name == "aarch64":
        return machine not in ("aarch64", "arm64")
    return bool(target_features(target)) and machine not in ("x86_64", "amd64")


def missing_features(target: Target) -> list[str]:
    if is_foreign(target):
        return target_features(target) or ["AArch64"]
    # NumPy has asked both the CPU and the operating system, on every platform.
    present = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    return [feature for feature in target_features(target) if not present["FMA3" if feature == "FMA" else feature]]


def check_runnable(target: Target) -> None:
    if missing := missing_features(target):
        raise UnsupportedError(
            f"This CPU cannot run the target {target.name!r}: it lacks {', '.join(missing)}. "
            "Use the target 'native' here; `mindcc build` and `mindcc emit` serve other machines."
        )


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
