"""A model's file, which is parsed only when the cache cannot answer."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mindcc._pairs import paired
from mindcc._shapes import Request
from mindcc._sizing import Sizing
from mindcc.codegen.project.layout import Project, Weights
from mindcc.codegen.project.signature import Signature
from mindcc.codegen.targets import Target
from mindcc.execution import compile as runtime
from mindcc.execution.arguments import takes
from mindcc.execution.aside import Aside
from mindcc.execution.cache import Cache, Stamp, file_digest, key_of, stamp_of
from mindcc.execution.executable import Executable
from mindcc.execution.identity import own_digest, stand_ins, tools_identity
from mindcc.execution.timing import logged
from mindcc.ir import size_text
from mindcc.ir.dims import Shape
from mindcc.ir.given_sizes import Unstated, shapes_at, symbols_in

if TYPE_CHECKING:
    from mindcc.codegen.program import Options
    from mindcc.frontend.model_file import ModelFile
    from mindcc.ir.graph import Graph

_LARGE_BYTES = 16 << 20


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
        self._aside: Aside[ModelFile] | None = None

    @cached_property
    def model(self) -> ModelFile:
        from mindcc.frontend.formats import read

        if self._aside:
            return self._aside.copy()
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

    @cached_property
    def sizing(self) -> Sizing:
        return Sizing(self.request, self.model.inputs)

    @property
    def is_read(self) -> bool:
        return bool(self._aside) or "model" in vars(self)

    def graph(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Graph:
        """For `shapes`, or else for the stated ones."""
        trace: Callable[[Sequence[Shape]], Graph]
        trace = partial(self.model.graph, max_length=max_length or self.request.max_length)
        if self.request.state:
            from mindcc.ir.streaming import streamed

            pairs = paired(self.request.state, [given.name for given in self.model.inputs], self.model.output_names)
            trace = partial(streamed, trace, pairs)
        return self.sizing.graph(trace) if shapes is None else trace(shapes)

    def last_graph(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Graph:
        """A graph, after which the parsed file is let go: its weights then live only as long as the graph."""
        graph = self.graph(shapes, max_length)
        del self.model
        return graph

    def set_aside(self) -> None:
        """Moves a large parsed model out of memory. Another build may need it when its own file is gone."""
        if "model" not in vars(self) or self.model.stored_bytes < _LARGE_BYTES:
            return
        with suppress(OSError):
            self._aside = self._aside or Aside(self.model)
            del self.model
            gc.collect()  # its graphs have cycles


class Recipe:
    """Everything that decides a compiled model except open shapes. It leads from a file straight to the cache."""

    def __init__(self, source: Source, target: Target, threads: int | None, tune: bool) -> None:
        self.source, self.target, self._threads, self._tune = source, target, threads, tune
        self.max_length = source.request.first_max_length
        self._options = [repr(target), runtime.local_threads(threads), tune, source.request.key]
        self._options += _digests(source.constants)
        self._stamp = _stamp(source.path)
        self._digest = _digest(source.path)
        self._files: dict[str, str | None] | None = None

    def executable(self, shapes: Sequence[Shape], max_length: int) -> Executable:
        return self.load(shapes, max_length) or self.build(shapes, max_length)

    def load(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Executable | None:
        """The model that was built for `shapes` and takes their examples, or else for the stated ones."""
        examples = shapes_at(shapes or (), {x: x.example or 0 for x in symbols_in(shapes or ())})
        for record in filter(None, map(Cache().record, self._keys(shapes, max_length) if self._digest else ())):
            files = self._digests_of(record["files"]) if self._files is None else self._files
            if files == record["files"] and (not examples or takes(Signature.from_json(record["signature"]), examples)):
                self._files = files
                return runtime.load(record, self.target, self._threads)
        return None

    def can_build_again(self) -> bool:
        """A model from the cache has not been parsed, and its files may have changed since."""
        if not self.source.is_read:
            files = self._digests_of(self._files or ())
            if not self._digest or (_digest(self.source.path), files) != (self._digest, self._files):
                return False
            self.parse()
        return True

    def parse(self) -> None:
        """Reads the file, and notes what exactly was read."""
        model, path = self.source.model, self.source.path
        self._files = self._digests_of(self.source.outline.locations)
        # Parsing and hashing may have seen different bytes of a file that was replaced meanwhile: remember nothing.
        if any(_stamp(file) != stamp for file, stamp in {path: self._stamp, **model.files}.items()):
            self._digest = None

    def build(self, shapes: Sequence[Shape] | None = None, max_length: int | None = None) -> Executable:
        """Builds for the shapes of calls lay their large weights out alike, and so share them."""

        def stage(folder: Path) -> Project:
            graph = (self.source.last_graph if shapes is None else self.source.graph)(
                shapes, max_length or self.max_length
            )
            options = runtime.running_options(replace(self.target, packs_alike=shapes is not None), self._threads)
            return runtime.write(graph, tuned_if(self._tune, graph, options, self._threads), folder, Weights.LOADED)

        record = runtime.build_library(stage, self.target)
        if self._digest:
            for key in self._keys(shapes, max_length):
                Cache().put_record(key, record | {"files": self._files})
            Cache().put_record(self.source.outline_key(self._digest), self.source.outline._asdict())
        return runtime.load_or_fail(record, self.target, self._threads)

    def _digests_of(self, locations: Iterable[str]) -> dict[str, str | None]:
        return {location: _digest(self.source.folder / location) for location in locations}

    def _keys(self, shapes: Sequence[Shape] | None, max_length: int | None) -> list[str]:
        """For the ranges and, since examples may decide what is assumed, for the ranges with those."""
        symbols = symbols_in(shapes or ())
        guesses = [str(x.guess) for x in symbols if isinstance(x, Unstated)]
        ranges = None if shapes is None else size_text.encode(shapes), guesses, max_length or self.max_length
        parts = self._digest, self._options, ranges, stand_ins, tools_identity(self.target)
        return [
            key_of("recipe", *parts, examples) for examples in dict.fromkeys([(), tuple(x.example for x in symbols)])
        ]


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
