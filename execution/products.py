"""What `emit` and `build` leave on disk. Each is made elsewhere first, so that a failure spoils no earlier one."""

import os
import shutil
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from mindcc.codegen.project.layout import DECLARATIONS, SCRIPT, Project, Weights
from mindcc.codegen.targets import Target
from mindcc.execution.compile import Stage, backend_of, run_stage, sources_of
from mindcc.execution.files import explained, finish, place_of, replacing_all, starts_with, vet
from mindcc.execution.footprint import Footprint, measure
from mindcc.execution.scratch import scratch_folder
from mindcc.ir.errors import ArgumentError, BuildError

KINDS = ("exe", "shared", "static")
DECLARATION_SUFFIXES = {".mjs": ".d.mts", ".js": ".d.ts"}
MANIFEST = ".mindcc-files"

_BINARY, _WASM_HEADER_BYTES = "module.wasm", 8
_MODULE_FLAGS = ("-mexec-model=reactor", "-s")

# How these files begin, whichever release wrote them.
_HEADER_START = "/* {}: a neural network, compiled by mindcc "
_WEIGHTS_START = b"mindccmodel\0"
_DECLARATIONS_START = b"// A neural network, compiled by mindcc "
_BINARY_START = b"\0asm\1\0\0\0" + b"\0\7\6mindcc"  # WebAssembly's own header, and then a section that has only a name


def build(stage: Stage, target: Target, path: Path, kind: str) -> Footprint | None:
    """A library gets its header beside it, a module its code and declarations, and any product its separate weights.

    For a microcontroller, it returns what the model takes.
    """
    _check_kind(target, kind)
    toolchain = backend_of(target).product_toolchain()
    place_of(path)  # fails before the slow steps
    with explained(f"write {str(path)!r}"), scratch_folder() as folder:
        project = run_stage(stage, folder)
        toolchain = toolchain.linking(project.signature)
        beside = _companions(project, path, kind)
        with replacing_all([*beside, path]) as drafts:
            objects = toolchain.compile(folder, sources_of(project, with_main=kind in ("exe", "module")))
            if kind == "static":
                product = toolchain.archive(folder, objects)
            elif kind == "module":
                code = toolchain.link(folder, objects, _MODULE_FLAGS).read_bytes()
                (folder / _BINARY).write_bytes(_BINARY_START + code[_WASM_HEADER_BYTES:])
                product = folder / SCRIPT
            else:
                product = toolchain.link(folder, objects, ["-shared"] * (kind == "shared"), path.name)
            for file, draft in zip([*beside.values(), product], drafts, strict=True):
                shutil.move(file, draft)
            return measure(project, objects) if target.saves_memory else None


def _check_kind(target: Target, kind: str) -> None:
    if not target.has_system and kind != "static":
        raise ArgumentError(
            f"For {target.name!r}, only a static library can be built: firmware needs its board's start-up code and "
            "linker script. Use --kind static, and link the library into your firmware."
        )
    has_modules = bool(target.architecture and target.architecture.has_modules)
    if kind == "module" and not has_modules:
        raise ArgumentError(f"A JavaScript module cannot be built for {target.name!r}. Use --target wasm.")
    if has_modules and kind == "shared":
        raise ArgumentError(
            f"For {target.name!r}, a library is a JavaScript module. Write to NAME.mjs, without --kind."
        )


def _companions(project: Project, product: Path, kind: str) -> dict[Path, Path]:
    """The files that go beside the product, by place. Nobody named those places, so they replace only their like."""
    name, folder = project.name, project.folder
    wanted: dict[str, tuple[str, Path, bytes]] = {}
    if kind == "module":
        declarations = product.with_suffix(DECLARATION_SUFFIXES[product.suffix.lower()]).name
        wanted["declarations"] = declarations, folder / DECLARATIONS, _DECLARATIONS_START
        wanted["code"] = product.with_suffix(".wasm").name, folder / _BINARY, _BINARY_START
    elif kind != "exe":
        wanted["header"] = project.header.name, project.header, _HEADER_START.format(name).encode()
    if project.form is Weights.SEPARATE:
        wanted["weights"] = project.weights.name, project.weights, _WEIGHTS_START
    for role, (name, _, start) in wanted.items():
        if product.name == name:
            raise BuildError(f"The product cannot be called {product.name!r}, which is the name of its {role}.")
        if (place := product.with_name(name)).exists() and not starts_with(place, start):
            raise BuildError(
                f"The product's {role} would replace {str(place)!r}, which mindcc did not write. "
                f"Build into another folder, or choose another {'name' if kind == 'module' else '--name'}."
            )
    return {product.with_name(name): file for name, file, _ in wanted.values()}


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
            (fresh / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)), newline="\n")
            if is_new:
                for name in names | {MANIFEST}:
                    finish(fresh / name, folder / name)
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
    for name in earlier:
        vet(folder / name)
    places = {name: (folder / name).resolve() if name in names else folder / name for name in earlier | names}
    for name in names:
        finish(fresh / name, places[name])
    # All the old files leave before a new one comes, so that not even a kill leaves a mixture that would build.
    moves = [(places[name], aside / name) for name in sorted(earlier, key=lambda name: (name == MANIFEST, name))]
    moves += [(fresh / name, places[name]) for name in sorted(names)]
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
