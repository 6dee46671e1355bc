"""A model's file, which is parsed only when the cache cannot answer."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mindcc._shapes import Request
from mindcc.codegen.project.layout import Project, Weights
from mindcc.codegen.targets import Target
from mindcc.execution import compile as runtime
from mindcc.execution.cache import Cache, Stamp, file_digest, key_of, stamp_of
from mindcc.execution.executable import Executable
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
    """A file with what the user says of its inputs: their shapes, and the `constants` that are built in."""

    def __init__(self, path: Path, request: Request, constants: Mapping[str, object]) -> None:
        self.path, self.request, self.constants = path, request, constants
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

    @property
    def open_inputs(self) -> list[int]:
        """The positions of those whose shapes only a call can tell."""
        return [at for at, shape in enumerate(self.request.resolve(self.model.inputs)) if shape is None]

    def shapes(self, actual: Sequence[Shape | None] = ()) -> list[Shape]:
        return self.request.settle(self.model.inputs, actual)

    def last_graph(self, shapes: Sequence[Shape]) -> Graph:
        """A graph, after which the parsed file is let go: its weights then live only as long as the graph."""
        graph = self.model.graph(shapes)
        del self.model
        return graph


class Recipe:
    """Everything that decides a compiled model except open shapes. It leads from a file straight to the cache."""

    def __init__(self, source: Source, target: Target, threads: int | None, tune: bool) -> None:
        self.source, self.target, self._threads, self._tune = source, target, threads, tune
        self._options = [
            repr(target),
            runtime.local_threads(threads),
            tune,
            source.request.text,
            _digests(source.constants),
        ]
        self._stamp = _stamp(source.path)
        self._digest = _digest(source.path)
        self._files: dict[str, str | None] | None = None

    def load(self, actual: Sequence[Shape | None] = ()) -> Executable | None:
        """The model that was built for the `actual` shapes of the open inputs."""
        record = Cache().record(self._key(actual)) if self._digest else None
        if record is None:
            return None
        files = self._digests_of(record["files"]) if self._files is None else self._files
        return runtime.load(record, self.target, self._threads) if files == record["files"] else None

    def parse(self) -> None:
        """Reads the file, and notes what exactly was read."""
        model, path = self.source.model, self.source.path
        self._files = self._digests_of(self.source.outline.locations)
        # Parsing and hashing may have seen different bytes of a file that was replaced meanwhile: remember nothing.
        if any(_stamp(file) != stamp for file, stamp in {path: self._stamp, **model.files}.items()):
            self._digest = None

    def build(self, actual: Sequence[Shape | None] = ()) -> Executable:
        shapes = self.source.shapes(actual)

        def stage(folder: Path) -> Project:
            graph = self.source.model.graph(shapes) if actual else self.source.last_graph(shapes)
            options = runtime.running_options(self.target, self._threads)
            return runtime.write(graph, tuned_if(self._tune, graph, options, self._threads), folder, Weights.LOADED)

        record = runtime.build_library(stage, self.target)
        if self._digest:
            Cache().put_record(self._key(actual), record | {"files": self._files})
            Cache().put_record(self.source.outline_key(self._digest), self.source.outline._asdict())
        return runtime.load_or_fail(record, self.target, self._threads)

    def _digests_of(self, locations: Iterable[str]) -> dict[str, str | None]:
        return {location: _digest(self.source.folder / location) for location in locations}

    def _key(self, actual: Sequence[Shape | None]) -> str:
        return key_of("recipe", self._digest, self._options, actual, stand_ins, tools_identity(self.target))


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
