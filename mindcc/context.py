"""The settings of the process, as MindSpore's older scripts import them."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.core.context import GRAPH_MODE, PYNATIVE_MODE, get_context, set_context

__all__ = ["GRAPH_MODE", "PYNATIVE_MODE", "get_context", "set_context"]
__getattr__ = refusing(__name__)
