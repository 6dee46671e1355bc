"""What the options shared by all commands ask for."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import mindcc
from mindcc._cli.array_files import read_constant
from mindcc._shapes import Request
from mindcc._source import Source, tuned_if
from mindcc.codegen.project import names
from mindcc.codegen.project.layout import Project, Weights
from mindcc.codegen.targets import Target
from mindcc.execution import compile as runtime
from mindcc.execution.machine import check_options, resolve_target
from mindcc.ir.errors import ArgumentError

if TYPE_CHECKING:
    from mindcc.codegen.program import Options
    from mindcc.ir.graph import Graph


@dataclass(frozen=True)
class Job:
    source: Source
    name: str
    target: Target
    threads: int | None
    tune: bool
    operators: tuple[Path, ...]
    constant_files: tuple[Path, ...]
    data_files: tuple[Path, ...]

    @staticmethod
    def of(args: Namespace) -> Job:
        for path in args.operators:
            mindcc.register_operators(path)
        name = names.default_name(args.model.stem) if args.name is None else names.check_name(args.name)
        shapes = _by_name(args.shape, "--shape", "an input's name and its sizes, as in x=1,3,224,224")
        sizes = _by_name(args.size, "--size", "a name and a number or a range, as in batch_size=1..32")
        state = _by_name(args.state, "--state", "an input's name and an output's, as in 'past.*=present.*'")
        if state and args.command not in ("emit", "build", "inspect"):
            raise ArgumentError(f"--state is for emit, build and inspect. Give {args.command} those inputs instead.")
        request = Request(shapes, sizes, args.max_length, state)
        files = _by_name(args.constant, "--constant", "an input's name and a file, as in size=size.npy", _before_file)
        source = Source(args.model, request, {name: read_constant(Path(file), name) for name, file in files.items()})
        if args.precision != "float32" and args.command in ("verify", "quantize", "convert"):
            raise ArgumentError(f"--precision is for compiled code. Leave it out of {args.command}.")
        target = resolve_target(args.target, args.precision)
        check_options(target, args.threads, tune=args.tune, profile=getattr(args, "profile", False))
        runs_here = args.command in ("run", "verify", "bench")
        threads = runtime.local_threads(args.threads) if runs_here and target.has_threads else args.threads
        data = [*vars(args).get("inputs", ()), *filter(None, map(vars(args).get, ("file", "calibration")))]
        constants = tuple(map(Path, files.values()))
        return Job(source, name, target, threads, args.tune, tuple(args.operators), constants, tuple(data))

    def options(self, graph: Graph) -> Options:
        options = runtime.make_options(self.name, self.target, self.threads)
        return tuned_if(self.tune, graph, options, self.threads)

    def graph(self) -> Graph:
        return self.source.last_graph()

    def stage(self, form: Weights, module_binary: str = "") -> runtime.Stage:
        """The model is read now, so that a bad one is refused before anything is written."""
        self.source.sizing.stated()

        def write(folder: Path) -> Project:
            graph = self.graph()
            return runtime.write(graph, replace(self.options(graph), module_binary=module_binary), folder, form)

        return write

    def model_files(self) -> list[Path]:
        """All that the compiled model is made from."""
        return [self.source.path, *self.source.files, *self.constant_files, *_c_files(self.operators)]

    def check_output(self, path: Path) -> Path:
        if _is_among(path, [self.source.path]):
            raise ArgumentError(f"{str(path)!r} is the model itself. Choose another path to write to.")
        if path.exists() and _is_among(path, [*self.data_files, *self.model_files()]):
            raise ArgumentError(
                f"{str(path)!r} is one of the files that this command reads, and would be lost. Write to another place."
            )
        return path


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and path.samefile(other) for other in others)


def _c_files(operators: Iterable[Path]) -> Iterator[Path]:
    for path in operators:
        from mindcc._custom.source import c_files  # a cached run without operators needs no front end

        yield from c_files(path)


def _before_file(option: str, equals: str) -> tuple[str, str, str]:
    """Both a name and a path may hold the sign, so the first after which a file follows is the one."""
    cuts = ((option[:at], equals, option[at + 1 :]) for at, letter in enumerate(option) if letter == equals)
    return next((cut for cut in cuts if Path(cut[2]).exists()), option.partition(equals))


def _by_name(
    options: list[str], flag: str, what: str, split: Callable[[str, str], tuple[str, str, str]] = str.rpartition
) -> dict[str, str]:
    found: dict[str, str] = {}
    for option in options:
        name, equals, text = split(option, "=")
        if not equals:
            raise ArgumentError(f"{flag} takes {what}, not {option!r}.")
        if name in found:
            raise ArgumentError(f"{flag} is given twice for {name!r}.")
        found[name] = text
    return found
