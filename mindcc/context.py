"""The settings of the process, as MindSpore's older scripts import them."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.context import GRAPH_MODE, PYNATIVE_MODE, get_context, set_context
from mindcc.train._parallel.context import (
    ParallelMode,
    get_auto_parallel_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
)

__all__ = [
    "GRAPH_MODE",
    "PYNATIVE_MODE",
    "ParallelMode",
    "get_auto_parallel_context",
    "get_context",
    "reset_auto_parallel_context",
    "set_auto_parallel_context",
    "set_context",
]
__getattr__ = _refusing(__name__)
