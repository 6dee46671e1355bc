"""What `emit` and `build` leave on disk. Each is made elsewhere first, so that a failure spoils no earlier one."""

import os
import shutil
from collections.abc import Set
from contextlib import ExitStack, suppress
from pathlib import Path

from mindcc.codegen.project.layout import MAIN, Weights
from mindcc.codegen.targets import Target
from mindcc.ir.errors import ArgumentError, BuildError
from mindcc.runtime.compile import Stage, library_sources, run_stage
from mindcc.runtime.cuda.nvcc import Nvcc
from mindcc.runtime.files import explained, replacing, scratch_folder
from mindcc.runtime.footprint import Footprint, measure
from mindcc.runtime.toolchain import Toolchain

KINDS = ("exe", "shared", "static")
MANIFEST = ".mindcc-files"


def build(stage: Stage, target: Target, path: Path, kind: str) -> Footprint | None:
    """A library gets its header beside it, and so does any product its separate weights.

    For a microcontroller, it returns what the model takes.
    """
    if target.is_microcontroller and kind != "static":
        raise ArgumentError(
            f"For {target.name!r}, only a static library can be built: firmware needs its board's start-up code and "
            "linker script. Use --kind static, and link the library into your firmware."
        )
    toolchain = Nvcc.find() if target.is_gpu else Toolchain.for_product(target)
    with replacing(path) as product, scratch_folder() as folder, ExitStack() as replacements:
        project = run_stage(stage, folder)
        toolchain = toolchain.linking(project.signature)
        beside = {"header": project.header} if kind != "exe" else {}
        beside |= {"weights": project.weights} if project.form is Weights.SEPARATE else {}
        for role, file in beside.items():
            if path.name == file.name:
                raise BuildError(f"The product cannot be called {path.name!r}, which is the name of its {role}.")
        objects = toolchain.compile(folder, library_sources(project) | ({MAIN: ()} if kind == "exe" else {}))
        if kind == "static":
            shutil.move(toolchain.archive(folder, objects), product)
        else:
            shutil.move(toolchain.link(folder, objects, kind == "shared", path.name), product)
        for file in beside.values():
            shutil.move(file, replacements.enter_context(replacing(path.with_name(file.name))))
        return measure(project, objects) if target.is_microcontroller else None


def emit(stage: Stage, folder: Path) -> None:
    """Replaces the files that an earlier `emit` listed in `folder`, and touches no others."""
    with explained(f"write to {str(folder)!r}"):
        if folder.exists() and not folder.is_dir():
            raise BuildError(f"Cannot write to {str(folder)!r}: it exists and is not a folder. Choose another path.")
        is_new = not folder.exists()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder.parent if is_new else folder) as scratch:
            (fresh := scratch / "new").mkdir()
            stage(fresh)
            names = {path.relative_to(fresh).as_posix() for path in fresh.rglob("*") if path.is_file()}
            (fresh / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)))
            if is_new:
                fresh.rename(folder)
            else:
                _exchange(folder, fresh, names | {MANIFEST}, aside=scratch / "old")


def _exchange(folder: Path, fresh: Path, names: Set[str], aside: Path) -> None:
    earlier = _emitted_files(folder)
    if foreign := sorted(name for name in names - earlier if os.path.lexists(folder / name)):
        raise BuildError(
            f"{str(folder)!r} holds {', '.join(foreign)}, which mindcc did not write and will not overwrite. "
            "Choose another folder."
        )
    # All the old files leave before a new one comes, so that not even a kill leaves a mixture that would build.
    moves = [(folder / name, aside / name) for name in sorted(earlier - {MANIFEST})]
    moves += [(folder / MANIFEST, aside / MANIFEST)] * (MANIFEST in earlier)
    moves += [(fresh / name, folder / name) for name in sorted(names)]
    done = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            with suppress(OSError):
                destination.rename(source)
        raise


def _emitted_files(folder: Path) -> set[str]:
    """The manifest only picks among the files that are there, so it cannot point outside the folder."""
    if not (folder / MANIFEST).is_file():
        return set()
    listed = {MANIFEST, *(folder / MANIFEST).read_text(errors="replace").splitlines()}
    present = (path for pattern in ("*", "mindcc/*") for path in folder.glob(pattern) if path.is_file())
    return listed & {path.relative_to(folder).as_posix() for path in present}
