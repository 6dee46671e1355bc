"""Builds a C file of the user's by itself, for calls from eager code."""

from collections.abc import Callable

from mindcc.codegen.project.custom import symbol, write_sources
from mindcc.ir.custom import Routine
from mindcc.runtime.cache import Cache
from mindcc.runtime.compile import cached_binary
from mindcc.runtime.executable import open_library
from mindcc.runtime.toolchain import Toolchain

_PREFIX = "eager"


def load_routine(routine: Routine) -> Callable[..., None]:
    """It takes untyped pointers, and numbers."""
    with Cache().scratch() as folder:
        sources = write_sources(folder, _PREFIX, [routine.file])
        path = cached_binary(folder, dict.fromkeys(sources, ()), Toolchain.find())
    name = symbol(_PREFIX, routine.file, routine.name)
    parameters = ", ".join("void *" if type.endswith("*") else type for type in routine.parameter_types)
    library = open_library(path, f"void {name}({parameters});")
    return lambda *arguments: getattr(library, name)(*arguments)
