"""Measures the arithmetic ceiling of one core, against which a profile is read."""

import timeit

from mindcc.codegen.project.write import copy_runtime
from mindcc.codegen.render import render
from mindcc.codegen.targets import Target
from mindcc.execution.cache import Cache
from mindcc.execution.executable import open_library
from mindcc.execution.toolchain import Toolchain

_TURNS = 200_000
_TRIES = 50


def peak_flops(target: Target) -> float:
    """Floating-point operations per second."""
    chains = target.registers * 3 // 4  # enough independent sums to hide the latency, with no spills
    with Cache().scratch() as folder:
        (folder / "peak.c").write_text(render("project/peak.c.jinja", target=target, chains=chains))
        copy_runtime(folder, ["peak.c"])
        path = Toolchain.find().cached_binary(folder, {"peak.c": target.flags})
    library = open_library(path, "float peak_loop(int64_t turns, float factor);")
    seconds = min(timeit.repeat(lambda: library.peak_loop(_TURNS, 0.5), number=1, repeat=_TRIES))
    return 2 * target.lanes * chains * _TURNS / seconds
