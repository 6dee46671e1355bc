"""Callbacks of `Model`."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._callbacks.base import Callback, LambdaCallback, RunContext
from mindcc.train._callbacks.checkpointing import CheckpointConfig, ModelCheckpoint
from mindcc.train._callbacks.monitors import FlopsUtilizationCollector, History, LossMonitor, TimeMonitor
from mindcc.train._callbacks.recovery import BackupAndRestore, OnRequestExit
from mindcc.train._callbacks.steering import EarlyStopping, LearningRateScheduler, ReduceLROnPlateau
from mindcc.train._callbacks.summaries import SummaryCollector

__all__ = [
    "BackupAndRestore",
    "Callback",
    "CheckpointConfig",
    "EarlyStopping",
    "FlopsUtilizationCollector",
    "History",
    "LambdaCallback",
    "LearningRateScheduler",
    "LossMonitor",
    "ModelCheckpoint",
    "OnRequestExit",
    "ReduceLROnPlateau",
    "RunContext",
    "SummaryCollector",
    "TimeMonitor",
]
__getattr__ = _refusing(__name__)
