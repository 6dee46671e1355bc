"""Which targets exist, and which of them this machine can run."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from operator import attrgetter

from mindcc.codegen.targets import TARGETS, Architecture, Target
from mindcc.execution import processor
from mindcc.ir.errors import ArgumentError, BuildError, UnsupportedError

PRECISIONS = ("float32", "bfloat16")
_LEAST_L2_BYTES, _MOST_L2_BYTES = 256 << 10, 2 << 20  # a virtual machine may tell of anything


class _Chosen:
    gpu: int | None = None  # for what is compiled from now on; None for the thread's current one


chosen = _Chosen()


def resolve_target(name: str, precision: str = "float32") -> Target:
    if not isinstance(name, str) or name not in ("native", *TARGETS):
        raise ArgumentError(f"There is no target {name!r}. Choose one of native, {', '.join(TARGETS)}.")
    if not isinstance(precision, str) or precision not in PRECISIONS:
        raise ArgumentError(f"There is no precision {precision!r}. Choose {' or '.join(PRECISIONS)}.")
    target = _native() if name == "native" else TARGETS[name]
    if precision == "float32":
        return target
    if target.has_own_memory:
        raise UnsupportedError("The option 'precision' is for CPUs. Use the target 'cuda-tf32', or half floats.")
    return replace(target, rounds_products=True)


def _native() -> Target:
    compiler, flags = words_in("CC"), words_in("CFLAGS")
    macros = _predefined(compiler, flags) if compiler or flags else None  # those may be for another architecture
    buildable = (x for x in TARGETS.values() if not (macros and x.architecture) or x.architecture.macro in macros)
    best = max((x for x in buildable if not missing_features(x)), key=attrgetter("preference"))
    while best.refines and best.flags and not _predefined(compiler, best.flags) and _predefined(compiler, ()):
        best = best.refines  # the compiler is older than the CPU
    # Plans fill a part of each cache, which a second thread of the core may share: what exceeds a power of two is left.
    caches = {level: 1 << size.bit_length() - 1 for level, size in processor.cache_bytes().items() if size}
    l2_bytes = min(max(caches.get(2, best.l2_bytes), _LEAST_L2_BYTES), _MOST_L2_BYTES)
    return replace(best, l1_bytes=caches.get(1, best.l1_bytes), l2_bytes=l2_bytes)


@cache
def _predefined(compiler: tuple[str, ...], flags: tuple[str, ...]) -> frozenset[str]:
    """The words of a compiler's own macros. There are none if it refuses the flags, or cannot be run."""
    command = [*(compiler or ["cc"]), *flags, "-dM", "-E", "-x", "c", "-"]
    try:
        return frozenset(os.fsdecode(subprocess.run(command, input=b"", capture_output=True).stdout).split())
    except OSError:  # the build will tell
        return frozenset()


def foreign_architecture(target: Target) -> Architecture | None:
    """That of `target`, unless this machine runs its code. A 32-bit system may well have a 64-bit kernel."""
    wanted, is_narrow = target.architecture, sys.maxsize < 2**32
    return wanted if wanted and (is_narrow or platform.machine().lower() not in wanted.machines) else None


def missing_features(target: Target) -> list[str]:
    if foreign := foreign_architecture(target):
        return [f"the {foreign.name} architecture"]
    return [x.upper() for x in target.extensions if x.replace("-", "") not in processor.extensions()]


def narrowed(target: Target) -> Target:
    """`target`, with only the instruction set that it would choose here."""
    return replace(target, variants=tuple(x for x in target.variants if not missing_features(x))[:1])


def emulator() -> tuple[str, ...]:
    """The command under which compiled models run, if they do not run in this process."""
    return words_in("MINDCC_EMULATOR")


def words_in(variable: str) -> tuple[str, ...]:
    text = os.environ.get(variable, "")
    if os.sep in text and shutil.which(text):  # one path, which may hold spaces
        return (text,)
    try:
        return tuple(shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text))
    except ValueError as error:
        raise BuildError(f"${variable} is not a list of shell words: {error}.") from None


def check_runnable(target: Target) -> None:
    if emulator() and target.has_own_memory:
        raise UnsupportedError(f"The target {target.name!r} cannot run under an emulator. Unset $MINDCC_EMULATOR.")
    if emulator() and target.has_system:
        return
    if missing := missing_features(target):
        raise UnsupportedError(
            f"This CPU cannot run the target {target.name!r}: it lacks {', '.join(missing)}. "
            "Use the target 'native' here; `mindcc build` and `mindcc emit` serve other machines."
        )


def check_options(target: Target, threads: int | None, **switches: bool) -> None:
    """Refuses what `target` cannot do."""
    if threads not in (None, 0, 1) and not target.has_threads:
        raise UnsupportedError(
            f"The option 'threads' is for CPUs with a system: the target {target.name!r} has no threads. Leave it out."
        )
    if target.has_own_memory and (asked := [name for name, is_on in switches.items() if is_on]):
        raise UnsupportedError(
            f"The option {asked[0]!r} is for CPUs, not for the target {target.name!r}. Leave it out."
        )


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
