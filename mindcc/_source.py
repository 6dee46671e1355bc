"""A model's file, which is parsed only when the cache cannot answer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mindcc import _shapes
from mindcc.codegen.project.layout import Project, Weights
from mindcc.codegen.targets import Target
from mindcc.execution import compile as runtime
from mindcc.execution.cache import Cache, Stamp, file_digest, key_of, stamp_of
from mindcc.execution.executable import NAME, Executable
from mindcc.execution.identity import own_digest, stand_ins, tools_identity
from mindcc.execution.timing import logged
from mindcc.ir.dims import Shape

if TYPE_CHECKING:
    from mindcc.codegen.program import Options
    from mindcc.frontend.model_file import ModelFile
    from mindcc.ir.graph import Graph


class Outline(NamedTuple):
    """The names of a model's inputs, and where its other files are, from its folder."""

    inputs: list[str]
    locations: list[str]


class Source:
    """`constants` are inputs that are built in."""

    def __init__(self, path: Path, constants: Mapping[str, object] | None = None) -> None:
        self.path, self.constants = path, constants or {}
        self.folder = path.absolute().parent
        self._outline: Outline | None = None

    @cached_property
    def model(self) -> ModelFile:
        from mindcc.frontend.formats import read

        with logged("Read %r", str(self.path)):
            model = read(self.path)
        model.bind(self.constants)
        self._outline = self._outline_of(model)
        return model

    @property
    def outline(self) -> Outline:
        if self._outline is None and (record := Cache().record(self.outline_key(_digest(self.path)))):
            self._outline = Outline(**record)
        return self._outline or self._outline_of(self.model)

    @property
    def files(self) -> list[Path]:
        return [self.folder / location for location in self.outline.locations]

    def outline_key(self, digest: str | None) -> str:
        return key_of("outline", digest, sorted(self.constants), own_digest())

    def _outline_of(self, model: ModelFile) -> Outline:
        return Outline([given.name for given in model.inputs], [_location(file, self.folder) for file in model.files])

    def settled_shapes(self, request: _shapes.Request) -> list[Shape]:
        return _shapes.settled(self.model.inputs, _shapes.resolve(self.model.inputs, request))

    def last_graph(self, shapes: Sequence[Shape]) -> Graph:
        """A graph, after which the parsed file is let go: its weights then live only as long as the graph."""
        graph = self.model.graph(shapes)
        del self.model
        return graph


class Recipe:
    """Everything that decides a compiled model except its shapes. It leads from a file straight to the cache."""

    def __init__(self, source: Source, target: Target, threads: int | None, tune: bool) -> None:
        self._source, self.target, self._threads, self._tune = source, target, threads, tune
        self._max_threads = runtime.local_threads(threads)
        self._options = [repr(target), self._max_threads, tune, _digests(source.constants)]
        self._mc_stamp = _stamp(source.path)
        self._digest = _digest(source.path)
        self._files: dict[str, str | None] | None = None

    def load(self, description: object) -> Executable | None:
        """The model that was built under this description of its shapes, which is anything that JSON can hold."""
        record = Cache().record(self._key(description)) if self._digest else None
        if record is None:
            return None
        files = self._digests_of(record["files"]) if self._files is None else self._files
        return runtime.load(record, self._threads) if files == record["files"] else None

    def parse(self) -> ModelFile:
        """Reads the file, and notes what exactly was read."""
        model, path = self._source.model, self._source.path
        self._files = self._digests_of(self._source.outline.locations)
        # Parsing and hashing may have seen different bytes of a file that was replaced meanwhile: remember nothing.
        if any(_stamp(file) != stamp for file, stamp in {path: self._mc_stamp, **model.files}.items()):
            self._digest = None
        return model

    def build(self, description: object, shapes: Sequence[Shape], last: bool) -> Executable:
        def stage(folder: Path) -> Project:
            graph = self._source.last_graph(shapes) if last else self._source.model.graph(shapes)
            options = runtime.make_options(NAME, self.target, self._max_threads)
            return runtime.write(graph, tuned_if(self._tune, graph, options, self._threads), folder, Weights.LOADED)

        record = runtime.build_library(stage, self.target)
        if self._digest:
            Cache().put_record(self._key(description), record | {"files": self._files})
            Cache().put_record(self._source.outline_key(self._digest), self._source.outline._asdict())
        return runtime.load_or_fail(record, self._threads)

    def _digests_of(self, locations: Iterable[str]) -> dict[str, str | None]:
        return {location: _digest(self._source.folder / location) for location in locations}

    def _key(self, description: object) -> str:
        return key_of("recipe", self._digest, self._options, description, stand_ins, tools_identity(self.target))


def tuned_if(wanted: bool, graph: Graph, options: Options, threads: int | None) -> Options:
    if not wanted:
        return options
    from mindcc.execution.tune import tuned

    return tuned(graph, options, threads)


def _digests(constants: Mapping[str, object]) -> list[str]:
    arrays = ((name, np.asarray(constants[name])) for name in sorted(constants))
    return [f"{name!r} {x.dtype} {x.shape} {sha256(x.tobytes()).hexdigest()}" for name, x in arrays]


def _digest(path: Path) -> str | None:
    """None for what cannot be read; the reader says why."""
    try:
        return file_digest(path) if path.is_file() else None
    except OSError:
        return None


def _stamp(path: Path) -> Stamp | None:
    try:
        return stamp_of(path.stat())
    except (OSError, ValueError):
        return None


def _location(file: Path, folder: Path) -> str:
    """What leads to the same part of an equal model in another folder."""
    return str(file.relative_to(folder) if file.is_relative_to(folder) else file)
