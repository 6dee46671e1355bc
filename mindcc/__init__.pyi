from . import (
    amp as amp, boost as boost, common as common, communication as communication, context as context,
    dataset as dataset, device_context as device_context, dtype as dtype, experimental as experimental, mint as mint,
    log as log, mindrecord as mindrecord, runtime as runtime, nn as nn, numpy as numpy, ops as ops, train as train,
)  # fmt: skip
from ._custom.registry import custom_operator as custom_operator, register_operators as register_operators
from ._exchange.converting import convert_model as convert_model, obfuscate_model as obfuscate_model
from ._exchange.export import export as export
from ._exchange.graph_cell import load as load
from ._exchange.messages import load_mindir as load_mindir, save_mindir as save_mindir
from ._model import compile as compile
from ._parallel.context import (
    ParallelMode as ParallelMode, get_auto_parallel_context as get_auto_parallel_context,
    reset_auto_parallel_context as reset_auto_parallel_context, set_auto_parallel_context as set_auto_parallel_context,
)  # fmt: skip
from ._parallel.strategies import (
    build_searched_strategy as build_searched_strategy, get_ckpt_path_with_strategy as get_ckpt_path_with_strategy,
    restore_group_info_list as restore_group_info_list,
)  # fmt: skip
from ._paths import alias_mindspore as alias_mindspore
from ._serialization.merging import (
    load_distributed_checkpoint as load_distributed_checkpoint, merge_sliced_parameter as merge_sliced_parameter,
)  # fmt: skip
from ._serialization.splitting import export_split_mindir as export_split_mindir
from ._tensor.context import (
    COMPATIBLE as COMPATIBLE, GRAPH_MODE as GRAPH_MODE, JitConfig as JitConfig, LAX as LAX,
    PYNATIVE_MODE as PYNATIVE_MODE, STRICT as STRICT, eager as eager, get_context as get_context,
    set_context as set_context, set_deterministic as set_deterministic, set_device as set_device,
    set_recursion_limit as set_recursion_limit, get_jit_config as get_jit_config,
)  # fmt: skip
from ._tensor.dtype import (
    Type as Type, bfloat16 as bfloat16, bool_ as bool_, byte as byte, cdouble as cdouble, cfloat as cfloat,
    complex128 as complex128, complex64 as complex64, double as double, dtype_to_nptype as dtype_to_nptype,
    dtype_to_pytype as dtype_to_pytype, float16 as float16, float32 as float32, float64 as float64, half as half,
    int16 as int16, int32 as int32, int64 as int64, int8 as int8, intc as intc, intp as intp, long as long,
    pytype_to_dtype as pytype_to_dtype, short as short, single as single, ubyte as ubyte, uint16 as uint16,
    uint32 as uint32, uint64 as uint64, uint8 as uint8, uintc as uintc, uintp as uintp, ushort as ushort,
    bool as bool, float_ as float_, int_ as int_, number as number, qint4x2 as qint4x2, tensor_type as tensor_type,
    uint as uint, all_types as all_types, number_type as number_type,
)  # fmt: skip
from ._tensor.functions import is_tensor as is_tensor
from ._tensor.printing import parse_print as parse_print
from ._tensor.parameter import Parameter as Parameter, ParameterTuple as ParameterTuple
from ._tensor.random import (
    Generator as Generator, default_generator as default_generator, get_rng_state as get_rng_state,
    get_seed as get_seed, initial_seed as initial_seed, manual_seed as manual_seed, seed as seed,
    set_rng_state as set_rng_state, set_seed as set_seed,
)  # fmt: skip
from ._tensor.sparse import COOTensor as COOTensor, CSRTensor as CSRTensor, RowTensor as RowTensor
from ._tensor.tensor import Tensor as Tensor, from_dlpack as from_dlpack, from_numpy as from_numpy, tensor as tensor
from ._tracing.custom_gradients import recompute as recompute
from ._tracing.dump import set_dump as set_dump
from ._tracing.gradients import (
    get_grad as get_grad, grad as grad, jvp as jvp, value_and_grad as value_and_grad, vjp as vjp,
)  # fmt: skip
from ._tracing.jit import jit as jit, jit_class as jit_class, lazy_inline as lazy_inline, mutable as mutable
from ._tracing.tape import _no_grad as _no_grad
from ._tracing.vectorising import jacfwd as jacfwd, jacrev as jacrev, vmap as vmap
from ._version import __version__ as __version__
from .amp import build_train_network as build_train_network
from .ir.errors import Error as Error
from .nn.wrap.loss_scale import (
    DynamicLossScaleManager as DynamicLossScaleManager, FixedLossScaleManager as FixedLossScaleManager,
    LossScaleManager as LossScaleManager,
)  # fmt: skip
from .runtime import ms_memory_recycle as ms_memory_recycle
from .train import (
    ConvertModelUtils as ConvertModelUtils, ConvertNetUtils as ConvertNetUtils,
    connect_network_with_dataset as connect_network_with_dataset,
    Accuracy as Accuracy, BackupAndRestore as BackupAndRestore, Callback as Callback,
    CheckpointConfig as CheckpointConfig, ConfusionMatrix as ConfusionMatrix, DatasetHelper as DatasetHelper,
    EarlyStopping as EarlyStopping, F1 as F1, Fbeta as Fbeta, FlopsUtilizationCollector as FlopsUtilizationCollector,
    History as History, LambdaCallback as LambdaCallback, LearningRateScheduler as LearningRateScheduler, Loss as Loss,
    LossMonitor as LossMonitor, MAE as MAE, MSE as MSE, Metric as Metric, Model as Model,
    ModelCheckpoint as ModelCheckpoint, OnRequestExit as OnRequestExit, Perplexity as Perplexity,
    Precision as Precision, Recall as Recall, ReduceLROnPlateau as ReduceLROnPlateau, RunContext as RunContext,
    SummaryCollector as SummaryCollector, SummaryLandscape as SummaryLandscape, SummaryRecord as SummaryRecord,
    TimeMonitor as TimeMonitor, Top1CategoricalAccuracy as Top1CategoricalAccuracy,
    Top5CategoricalAccuracy as Top5CategoricalAccuracy, TopKCategoricalAccuracy as TopKCategoricalAccuracy,
    async_ckpt_thread_status as async_ckpt_thread_status, check_checkpoint as check_checkpoint, data_sink as data_sink,
    load_checkpoint as load_checkpoint, load_checkpoint_async as load_checkpoint_async,
    load_param_into_net as load_param_into_net, save_checkpoint as save_checkpoint,
)  # fmt: skip
