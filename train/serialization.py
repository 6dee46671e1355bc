"""Saving and loading checkpoints and models."""

from mindcc.frontend.core.absent import refusing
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

__all__ = [
    "async_ckpt_thread_status",
    "check_checkpoint",
    "export",
    "load",
    "load_checkpoint",
    "load_checkpoint_async",
    "load_param_into_net",
    "save_checkpoint",
]
__getattr__ = refusing(__name__)
