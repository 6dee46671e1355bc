"""Compiles graphs that were traced from Python. They have no file, so the cache knows them by their fingerprint."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from mindcc.codegen.buffers import aligned
from mindcc.codegen.project.layout import Weights
from mindcc.codegen.targets import Target
from mindcc.ir.dtypes import Array
from mindcc.ir.fingerprint import fingerprint
from mindcc.ir.graph import Graph
from mindcc.runtime import compile as runtime
from mindcc.runtime import memory
from mindcc.runtime.cache import Cache, key_of
from mindcc.runtime.executable import NAME, Executable
from mindcc.runtime.identity import tools_identity


def compile_borrowing(graph: Graph, target: Target, threads: int | None) -> Executable:
    """A model that works on its caller's state, which `Executable.lend` must give it before the first call."""
    options = replace(runtime.make_options(NAME, target, runtime.local_threads(threads)), borrows_state=True)
    cache, key = Cache(), key_of("traced", fingerprint(graph), repr(options), tools_identity())
    if (record := cache.record(key)) and (cached := runtime.load(record, threads)):
        return cached
    record = runtime.build_library(lambda folder: runtime.write(graph, options, folder, Weights.LOADED), target)
    cache.put_record(key, record)
    return runtime.load_or_fail(record, threads)


def lendable_copies(arrays: Sequence[Array]) -> list[Array]:
    """Dense, aligned copies in one block, which can so lie on huge pages."""
    *starts, end = accumulate((aligned(array.nbytes) for array in arrays), initial=0)
    block = memory.allocate(max(end, 1))
    copies = [block[at : at + x.nbytes].view(x.dtype).reshape(x.shape) for at, x in zip(starts, arrays, strict=True)]
    for copy, array in zip(copies, arrays, strict=True):
        copy[...] = array
    return copies
