"""Saving and loading checkpoints and models."""

from mindcc._absent import refuse_absent
from mindcc._checkpoint.files import async_ckpt_thread_status
from mindcc._exchange.export import export
from mindcc._exchange.graph_cell import load
from mindcc._parallel.strategies import build_searched_strategy, get_ckpt_path_with_strategy
from mindcc._serialization.loading import check_checkpoint, load_checkpoint, load_checkpoint_async, load_param_into_net
from mindcc._serialization.merging import load_distributed_checkpoint, merge_sliced_parameter
from mindcc._serialization.saving import save_checkpoint
from mindcc._serialization.splitting import export_split_mindir

__all__ = [
    "async_ckpt_thread_status", "build_searched_strategy", "check_checkpoint", "export", "export_split_mindir",
    "get_ckpt_path_with_strategy", "load", "load_checkpoint", "load_checkpoint_async", "load_distributed_checkpoint",
    "load_param_into_net", "merge_sliced_parameter", "save_checkpoint",
]  # fmt: skip
refuse_absent(__name__)
