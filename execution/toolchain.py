"""Finds the C compiler and runs it."""

from __future__ import annotations

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from mindcc.codegen.project.layout import C_FLAGS, MAIN
from mindcc.codegen.project.signature import Signature
from mindcc.codegen.targets import Target
from mindcc.execution.cache import Cache, file_digest, key_of
from mindcc.execution.machine import emulator, foreign_architecture, usable_cpus, words_in
from mindcc.execution.progress import progress
from mindcc.execution.timing import log, logged
from mindcc.ir.errors import BuildError

_SHOWN_LINES = 20
_IS_WINDOWS = sys.platform == "win32"
_WASM_STACK_BYTES = 1 << 20


@dataclass(frozen=True)
class Toolchain:
    compiler: tuple[str, ...]
    user_flags: tuple[str, ...]
    system_flags: tuple[str, ...] = () if _IS_WINDOWS else ("-fPIC",)
    libraries: tuple[str, ...] = () if _IS_WINDOWS else ("-pthread", "-lm")
    advice: tuple[str, str, str] = ("The C compiler", "$CC", "$CFLAGS")  # how errors speak of it

    @staticmethod
    def find() -> Toolchain:
        compiler = find_command("CC", "cc") or _zig("cc") or find_command("CC", "gcc", "clang")
        if not compiler:
            raise BuildError(
                "No C compiler was found. Install GCC or Clang (such as `apt install gcc`), "
                "or `pip install 'mindcc[ziglang]'`, or name one in $CC."
            )
        return Toolchain(compiler, words_in("CFLAGS"))

    @staticmethod
    def for_product(target: Target) -> Toolchain:
        """Unless $CC is set, a foreign target gets its usual cross compiler."""
        if (foreign := foreign_architecture(target)) is None:
            toolchain = Toolchain.find()
        elif foreign.triple:
            if not (compiler := find_command("CC") or _zig("cc") or find_command("CC", foreign.cross_compiler)):
                raise BuildError(f"The target {target.name!r} needs Zig or Clang: `pip install 'mindcc[ziglang]'`.")
            # An overflow traps only if the stack lies first, where Zig puts it anyhow.
            stack = (f"-Wl,-z,stack-size={_WASM_STACK_BYTES}", *["-Wl,--stack-first"] * (not _is_zig(compiler)))
            return Toolchain((*compiler, f"--target={foreign.triple}"), words_in("CFLAGS"), foreign.flags, stack)
        elif compiler := find_command("CC", foreign.cross_compiler):
            toolchain = Toolchain(compiler, words_in("CFLAGS"))
            toolchain = replace(toolchain, system_flags=foreign.flags or toolchain.system_flags)
        else:
            usual = foreign.cross_compiler
            raise BuildError(f"The target {target.name!r} needs a cross compiler. Install {usual}, or name one in $CC.")
        if _is_zig(toolchain.compiler):  # left alone, it would use all that this CPU has, in every file
            return replace(toolchain, compiler=(*toolchain.compiler, *_zig_baseline(toolchain)))
        return toolchain

    def linking(self, signature: Signature) -> Toolchain:
        """With what a model needs beyond the C library: MPI, as its compiler wrapper tells."""
        return replace(self, user_flags=(*self.user_flags, *_mpi_flags())) if signature.ranks else self

    @property
    def identity(self) -> list[object]:
        """Changes whenever the output might. Looking at the programs' files is far quicker than asking them."""
        programs = [Path(found).resolve() for found in map(shutil.which, self.compiler) if found]
        stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in programs]
        return [self.compiler, stamps, C_FLAGS, self.user_flags, bool(emulator())]

    def flags_for(self, source: str) -> tuple[str, ...]:
        return (*C_FLAGS, *self.system_flags)

    def cached_binary(self, folder: Path, sources: Mapping[str, Sequence[str]]) -> Path:
        """A scratch folder's sources as a shared library or, with MAIN among them, a program."""
        cache = Cache()
        files = [*folder.rglob("*.[ch]"), *folder.glob("*.cu")]
        contents = {str(path.relative_to(folder)): file_digest(path) for path in files}
        key = key_of("library", contents, sources, self.identity)
        with cache.lock(key):
            if (record := cache.record(key)) and (library := cache.blob(record["library"])):
                log.info("Found the compiled code in the cache")
                return library
            is_shared = MAIN not in sources
            suffix = (".dll" if is_shared else ".exe") * _IS_WINDOWS
            library = self.link(folder, self.compile(folder, sources), ["-shared"] * is_shared, f"model{suffix}")
            name = file_digest(library) + suffix
            cache.put_blobs({library: name})
            cache.put_record(key, {"library": name})
        return cache.unchecked_blob(name)

    def compile(self, folder: Path, sources: Mapping[str, Sequence[str]]) -> list[str]:
        """Compiles each source of `folder` with its own further flags, side by side, and names the objects."""
        objects = {source: source.rpartition(".")[0] + ".o" for source in sources}
        with (
            logged("Compiled %d C files", len(sources)),
            progress("Compiling", len(sources)) as advance,
            ThreadPoolExecutor(usable_cpus()) as pool,
        ):
            jobs = [
                pool.submit(self._call, folder, [*self.flags_for(source), *flags, "-c", source, "-o", objects[source]])
                for source, flags in sources.items()
            ]
            try:
                for job in as_completed(jobs):
                    job.result()
                    advance()
            finally:
                pool.shutdown(cancel_futures=True)
        return list(objects.values())

    def link(self, folder: Path, objects: Sequence[str], flags: Sequence[str], name: str = "model") -> Path:
        """A library for Windows or macOS remembers the `name` that it was linked under."""
        (place := folder / "linked").mkdir()
        output = name if name[0].isalnum() else f"./{name}"
        self._call(place, [*flags, *(f"../{x}" for x in objects), "-o", output, *self.libraries])
        return _product(place / f"{name}.exe" if (place / f"{name}.exe").exists() else place / name)

    def archive(self, folder: Path, objects: Sequence[str]) -> Path:
        archiver = (
            find_command("AR") or _own_archiver(self.compiler) or find_command("AR", "ar", "llvm-ar") or _zig("ar")
        )
        if not archiver:
            raise BuildError("No archiver was found for a static library. Install binutils, or name one in $AR.")
        _run([*archiver, "rcs", "linked.a", *objects], folder)
        return _product(folder / "linked.a")

    def _call(self, folder: Path, arguments: Sequence[str]) -> None:
        _run([*self.compiler, *arguments, *self.user_flags], folder, self.advice)


def find_command(variable: str, *programs: str) -> tuple[str, ...]:
    """The command in an environment variable, else the first of `programs` that exists, else nothing."""
    words = words_in(variable)
    if found := next(filter(None, map(shutil.which, words[:1] or programs)), None):
        return (str(Path(found).absolute()), *words[1:])
    if words:
        raise BuildError(f"${variable} names {words[0]!r}, which is not a program here. Correct it, or unset it.")
    return ()


def _zig(tool: str) -> tuple[str, ...]:
    """The command of one of Zig's tools, if our extra is installed."""
    package = importlib.util.find_spec("ziglang")
    if not (package and package.origin):
        return ()
    zig = Path(package.origin).with_name("zig.exe" if _IS_WINDOWS else "zig")
    return (str(zig), tool) if os.access(zig, os.X_OK) else (sys.executable, "-m", "ziglang", tool)


def _mpi_flags() -> list[str]:
    """mpi4py too prefers the library of its own environment."""
    beside = shutil.which("mpicc", path=Path(sys.executable).parent)
    wrapper = words_in("MPICC") or [beside or "mpicc"]
    try:
        shown = subprocess.run([*wrapper, "-show"], stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise BuildError(
            f"The model exchanges tensors among ranks, but `{shlex.join(wrapper)} -show` does not work. "
            "Install MPI (such as `pip install mpich`), or name its compiler wrapper in $MPICC."
        ) from None
    return shlex.split(os.fsdecode(shown))[1:]


def _is_zig(compiler: Sequence[str]) -> bool:
    return "cc" in compiler[1:] and Path(compiler[compiler.index("cc", 1) - 1]).stem.endswith(("zig", "ziglang"))


def _zig_baseline(toolchain: Toolchain) -> list[str]:
    words = (*toolchain.compiler, *toolchain.system_flags, *toolchain.user_flags)
    return [] if any(word.startswith(("-mcpu", "-march")) for word in words) else ["-mcpu=baseline"]


def _own_archiver(compiler: Sequence[str]) -> tuple[str, ...]:
    """The one that comes with a cross compiler, and so can index its objects."""
    if _is_zig(compiler):
        return (*compiler[: compiler.index("cc", 1)], "ar")
    beside = shutil.which(compiler[0].removesuffix("gcc") + "ar") if compiler[0].endswith("-gcc") else None
    return (beside,) if beside else ()


def _run(command: Sequence[str], folder: Path, advice: tuple[str, str, str] = Toolchain.advice) -> None:
    tool, variable, flags = advice
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        raise BuildError(f"Cannot run {command[0]!r}: {error.strerror}. Name a working one in {variable}.") from None
    if done.returncode:
        lines = done.stdout.decode(errors="replace").splitlines()[:_SHOWN_LINES]
        ending = f"was killed by signal {-done.returncode}" if done.returncode < 0 else "failed"
        heading = f"{tool} {ending}. Check {variable} and {flags}, free memory and disk space."
        raise BuildError("\n  ".join([heading, shlex.join(command), *lines]))


def _product(path: Path) -> Path:
    if not path.is_file():
        raise BuildError("The C compiler reported success but wrote nothing. Check $CC and $CFLAGS.")
    return path
