"""Builds a C file of the user's by itself, for calls from eager code."""

from collections.abc import Callable

from mindcc.codegen.project.custom import symbol, write_sources
from mindcc.execution.cache import Cache
from mindcc.execution.executable import open_library
from mindcc.execution.toolchain import Toolchain
from mindcc.ir.custom import Routine

_PREFIX = "eager"


def load_routine(routine: Routine) -> Callable[..., None]:
    """It takes untyped pointers, and numbers."""
    with Cache().scratch() as folder:
        sources = write_sources(folder, _PREFIX, [routine.file])
        path = Toolchain.find().cached_binary(folder, dict.fromkeys(sources, ()))
    name = symbol(_PREFIX, routine.file, routine.name)
    parameters = ", ".join("void *" if type.endswith("*") else type for type in routine.parameter_types)
    library = open_library(path, f"void {name}({parameters});")
    return lambda *arguments: getattr(library, name)(*arguments)
