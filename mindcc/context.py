"""The settings of the process, as MindSpore's older scripts import them."""

from mindcc._absent import refuse_absent
from mindcc._parallel.context import (
    ParallelMode,
    get_auto_parallel_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
)
from mindcc._tensor.context import GRAPH_MODE, PYNATIVE_MODE, get_context, get_jit_config, set_context

__all__ = [
    "GRAPH_MODE", "PYNATIVE_MODE", "ParallelMode", "get_auto_parallel_context", "get_context", "get_jit_config",
    "reset_auto_parallel_context", "set_auto_parallel_context", "set_context",
]  # fmt: skip
refuse_absent(__name__)
