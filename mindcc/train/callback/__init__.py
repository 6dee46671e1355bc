"""Callbacks of `Model`."""

from mindcc._absent import refuse_absent
from mindcc.train.callback.base import Callback, LambdaCallback, RunContext
from mindcc.train.callback.checkpointing import CheckpointConfig, ModelCheckpoint
from mindcc.train.callback.monitors import FlopsUtilizationCollector, History, LossMonitor, TimeMonitor
from mindcc.train.callback.recovery import BackupAndRestore, OnRequestExit, TFTRegister
from mindcc.train.callback.steering import EarlyStopping, LearningRateScheduler, ReduceLROnPlateau
from mindcc.train.callback.summaries import SummaryCollector

__all__ = [
    "BackupAndRestore", "Callback", "CheckpointConfig", "EarlyStopping", "FlopsUtilizationCollector", "History",
    "LambdaCallback", "LearningRateScheduler", "LossMonitor", "ModelCheckpoint", "OnRequestExit", "ReduceLROnPlateau",
    "RunContext", "SummaryCollector", "TFTRegister", "TimeMonitor",
]  # fmt: skip
refuse_absent(__name__)
