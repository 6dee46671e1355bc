"""Saving and loading checkpoints and models."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.exchange.export import export
from mindcc.frontend.exchange.graph_cell import load
from mindcc.train._checkpoint.files import async_ckpt_thread_status
from mindcc.train._checkpoint.loading import (
    check_checkpoint,
    load_checkpoint,
    load_checkpoint_async,
    load_param_into_net,
)
from mindcc.train._checkpoint.saving import save_checkpoint
from mindcc.train._parallel.merging import load_distributed_checkpoint, merge_sliced_parameter
from mindcc.train._parallel.splitting import export_split_mindir
from mindcc.train._parallel.strategies import build_searched_strategy, get_ckpt_path_with_strategy

__all__ = [
    "async_ckpt_thread_status",
    "build_searched_strategy",
    "check_checkpoint",
    "export",
    "export_split_mindir",
    "get_ckpt_path_with_strategy",
    "load",
    "load_checkpoint",
    "load_checkpoint_async",
    "load_distributed_checkpoint",
    "load_param_into_net",
    "merge_sliced_parameter",
    "save_checkpoint",
]
__getattr__ = _refusing(__name__)
