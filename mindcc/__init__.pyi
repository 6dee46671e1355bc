from . import (
    amp, boost, common, communication, context, dataset, device_context, dtype, experimental, mint, nn, numpy, ops,
    train,
)  # fmt: skip
from ._custom.registry import custom_operator, register_operators
from ._exchange.export import export
from ._exchange.graph_cell import load
from ._exchange.messages import load_mindir, save_mindir
from ._model import compile
from ._parallel.context import (
    ParallelMode, get_auto_parallel_context, reset_auto_parallel_context, set_auto_parallel_context,
)  # fmt: skip
from ._parallel.strategies import build_searched_strategy, get_ckpt_path_with_strategy
from ._serialization.merging import load_distributed_checkpoint, merge_sliced_parameter
from ._serialization.splitting import export_split_mindir
from ._tensor.context import (
    COMPATIBLE, GRAPH_MODE, JitConfig, LAX, PYNATIVE_MODE, STRICT, eager, get_context, set_context, set_deterministic,
    set_device, set_recursion_limit,
)  # fmt: skip
from ._tensor.dtype import (
    Type, bfloat16, bool_, byte, cdouble, cfloat, complex128, complex64, double, dtype_to_nptype, dtype_to_pytype,
    float16, float32, float64, half, int16, int32, int64, int8, intc, intp, long, pytype_to_dtype, short, single, ubyte,
    uint16, uint32, uint64, uint8, uintc, uintp, ushort,
)  # fmt: skip
from ._tensor.parameter import Parameter, ParameterTuple
from ._tensor.random import (
    Generator, default_generator, get_rng_state, get_seed, initial_seed, manual_seed, seed, set_rng_state, set_seed,
)  # fmt: skip
from ._tensor.sparse import COOTensor, CSRTensor, RowTensor
from ._tensor.tensor import Tensor, from_dlpack, tensor
from ._tracing.custom_gradients import recompute
from ._tracing.dump import set_dump
from ._tracing.gradients import get_grad, grad, jvp, value_and_grad, vjp
from ._tracing.jit import jit, jit_class, lazy_inline, mutable
from ._tracing.tape import _no_grad
from ._tracing.vectorising import jacfwd, jacrev, vmap
from ._version import __version__
from .amp import build_train_network
from .ir.errors import Error
from .nn.wrap.loss_scale import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager
from .train import (
    Accuracy, BackupAndRestore, Callback, CheckpointConfig, ConfusionMatrix, DatasetHelper, EarlyStopping, F1, Fbeta,
    FlopsUtilizationCollector, History, LambdaCallback, LearningRateScheduler, Loss, LossMonitor, MAE, MSE, Metric,
    Model, ModelCheckpoint, OnRequestExit, Perplexity, Precision, Recall, ReduceLROnPlateau, RunContext,
    SummaryCollector, SummaryLandscape, SummaryRecord, TimeMonitor, Top1CategoricalAccuracy, Top5CategoricalAccuracy,
    TopKCategoricalAccuracy, async_ckpt_thread_status, check_checkpoint, data_sink, load_checkpoint,
    load_checkpoint_async, load_param_into_net, save_checkpoint,
)  # fmt: skip

__all__ = [
    "COMPATIBLE", "F1", "GRAPH_MODE", "LAX", "MAE", "MSE", "PYNATIVE_MODE", "STRICT", "Accuracy", "BackupAndRestore",
    "COOTensor", "CSRTensor", "Callback", "CheckpointConfig", "ConfusionMatrix", "DatasetHelper",
    "DynamicLossScaleManager", "EarlyStopping", "Error", "Fbeta", "FixedLossScaleManager", "FlopsUtilizationCollector",
    "Generator", "History", "JitConfig", "LambdaCallback", "LearningRateScheduler", "Loss", "LossMonitor",
    "LossScaleManager", "Metric", "Model", "ModelCheckpoint", "OnRequestExit", "ParallelMode", "Parameter",
    "ParameterTuple", "Perplexity", "Precision", "Recall", "ReduceLROnPlateau", "RowTensor", "RunContext",
    "SummaryCollector", "SummaryLandscape", "SummaryRecord", "Tensor", "TimeMonitor", "Top1CategoricalAccuracy",
    "Top5CategoricalAccuracy", "TopKCategoricalAccuracy", "Type", "__version__", "_no_grad", "amp",
    "async_ckpt_thread_status", "bfloat16", "bool_", "boost", "build_searched_strategy", "build_train_network", "byte",
    "cdouble", "cfloat", "check_checkpoint", "common", "communication", "compile", "complex64", "complex128", "context",
    "custom_operator", "data_sink", "dataset", "default_generator", "device_context", "double", "dtype",
    "dtype_to_nptype", "dtype_to_pytype", "eager", "experimental", "export", "export_split_mindir", "float16",
    "float32", "float64", "from_dlpack", "get_auto_parallel_context", "get_ckpt_path_with_strategy", "get_context",
    "get_grad", "get_rng_state", "get_seed", "grad", "half", "initial_seed", "int8", "int16", "int32", "int64", "intc",
    "intp", "jacfwd", "jacrev", "jit", "jit_class", "jvp", "lazy_inline", "load", "load_checkpoint",
    "load_checkpoint_async", "load_distributed_checkpoint", "load_mindir", "load_param_into_net", "long", "manual_seed",
    "merge_sliced_parameter", "mint", "mutable", "nn", "numpy", "ops", "pytype_to_dtype", "recompute",
    "register_operators", "reset_auto_parallel_context", "save_checkpoint", "save_mindir", "seed",
    "set_auto_parallel_context", "set_context", "set_deterministic", "set_device", "set_dump", "set_recursion_limit",
    "set_rng_state", "set_seed", "short", "single", "tensor", "train", "ubyte", "uint8", "uint16", "uint32", "uint64",
    "uintc", "uintp", "ushort", "value_and_grad", "vjp", "vmap",
]  # fmt: skip
