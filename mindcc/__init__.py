"""mindcc compiles a neural network into standalone C, and runs it.

Its names are imported when first used, so that a program pays only for the parts that it needs.
"""

import importlib
from typing import Any

from mindcc._version import __version__ as __version__

_HOMES = {
    "_model": "compile",
    "ir.errors": "Error",
    "frontend.core.context": (
        "COMPATIBLE GRAPH_MODE JitConfig LAX PYNATIVE_MODE STRICT eager get_context set_context set_deterministic "
        "set_device set_recursion_limit"
    ),
    "frontend.core.dtype": (
        "cdouble cfloat complex64 complex128 "
        "Type bfloat16 bool_ byte double dtype_to_nptype dtype_to_pytype float16 float32 float64 half int8 int16 int32 "
        "int64 intc intp long pytype_to_dtype short single ubyte uint8 uint16 uint32 uint64 uintc uintp ushort"
    ),
    "frontend.core.dump": "set_dump",
    "frontend.core.jit": "jit jit_class lazy_inline mutable",
    "frontend.core.parameter": "Parameter ParameterTuple",
    "frontend.core.random": (
        "Generator default_generator get_rng_state get_seed initial_seed manual_seed seed set_rng_state set_seed"
    ),
    "frontend.core.custom_gradients": "recompute",
    "frontend.core.gradients": "get_grad grad jvp value_and_grad vjp",
    "frontend.core.sparse": "COOTensor CSRTensor RowTensor",
    "frontend.core.tape": "_no_grad",
    "frontend.core.vectorising": "jacfwd jacrev vmap",
    "frontend.core.tensor": "Tensor from_dlpack tensor",
    "frontend.custom.registry": "custom_operator register_operators",
    "frontend.exchange.export": "export",
    "frontend.exchange.graph_cell": "load",
    "frontend.exchange.messages": "load_mindir save_mindir",
    "train._amp.build": "build_train_network",
    "train": (
        "Accuracy BackupAndRestore Callback CheckpointConfig ConfusionMatrix DatasetHelper EarlyStopping F1 Fbeta "
        "FlopsUtilizationCollector History LambdaCallback LearningRateScheduler Loss LossMonitor MAE MSE Metric Model "
        "ModelCheckpoint OnRequestExit Perplexity Precision Recall ReduceLROnPlateau RunContext SummaryCollector "
        "SummaryLandscape "
        "SummaryRecord TimeMonitor Top1CategoricalAccuracy Top5CategoricalAccuracy TopKCategoricalAccuracy "
        "async_ckpt_thread_status check_checkpoint data_sink load_checkpoint load_checkpoint_async "
        "load_param_into_net save_checkpoint"
    ),
    "train._parallel.context": (
        "ParallelMode get_auto_parallel_context reset_auto_parallel_context set_auto_parallel_context"
    ),
    "train._parallel.merging": "load_distributed_checkpoint merge_sliced_parameter",
    "train._parallel.splitting": "export_split_mindir",
    "train._parallel.strategies": "build_searched_strategy get_ckpt_path_with_strategy",
    "train._scaling.managers": "DynamicLossScaleManager FixedLossScaleManager LossScaleManager",
}
_MODULES = "amp boost common communication context dataset device_context dtype experimental mint nn numpy ops train"

_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = ["__version__", *_HOME_OF, *_MODULES.split()]


def __getattr__(name: str) -> Any:
    if name in _HOME_OF:
        globals()[name] = getattr(importlib.import_module(f"mindcc.{_HOME_OF[name]}"), name)
        return globals()[name]
    if name in _MODULES.split():
        return importlib.import_module(f"mindcc.{name}")
    if name.startswith("_"):  # Python asks before it imports a private module
        raise AttributeError(f"{__name__} has no attribute {name!r}")
    from mindcc.frontend.core.absent import refuse

    return refuse(__name__, name)


def __dir__() -> list[str]:
    return __all__
