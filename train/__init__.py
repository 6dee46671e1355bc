"""Training: `Model`, callbacks, metrics and checkpoints. Only the names in `__all__` are public.

They are imported when first used, since `nn` and `amp` keep parts of their own in this package.
"""

import importlib
from typing import Any

from mindcc.frontend.core.absent import refuse as _refuse

_HOMES = {
    "_amp.build": "build_train_network",
    "_callbacks.landscape": "SummaryLandscape",
    "_checkpoint.c_state": "checkpoint_to_state state_to_checkpoint",
    "_loop.model": "Model",
    "_loop.sink": "DatasetHelper data_sink",
    "_parallel.merging": "load_distributed_checkpoint merge_sliced_parameter",
    "_parallel.splitting": "export_split_mindir",
    "_parallel.strategies": "build_searched_strategy get_ckpt_path_with_strategy get_parameter_redundancy",
    "_scaling.managers": "DynamicLossScaleManager FixedLossScaleManager LossScaleManager",
    "callback": (
        "BackupAndRestore Callback CheckpointConfig EarlyStopping FlopsUtilizationCollector History LambdaCallback "
        "LearningRateScheduler LossMonitor ModelCheckpoint OnRequestExit ReduceLROnPlateau RunContext "
        "SummaryCollector TimeMonitor"
    ),
    "metrics": (
        "Accuracy ConfusionMatrix F1 Fbeta Loss MAE MSE Metric Perplexity Precision Recall Top1CategoricalAccuracy "
        "Top5CategoricalAccuracy TopKCategoricalAccuracy get_metric_fn names rearrange_inputs"
    ),
    "serialization": (
        "async_ckpt_thread_status check_checkpoint export load load_checkpoint load_checkpoint_async "
        "load_param_into_net save_checkpoint"
    ),
    "summary": "SummaryRecord",
}
_MODULES = "callback loss_scale_manager metrics model serialization summary"

_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = [*_HOME_OF, *_MODULES.split()]


def __getattr__(name: str) -> Any:
    if name in _HOME_OF:
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        return globals()[name]
    if name in _MODULES.split():
        return importlib.import_module(f"{__name__}.{name}")
    return _refuse(__name__, name)


def __dir__() -> list[str]:
    return __all__
