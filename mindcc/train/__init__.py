"""Training: `Model`, callbacks, metrics and checkpoints."""

from mindcc._absent import refuse_absent
from mindcc._parallel.strategies import get_parameter_redundancy
from mindcc._serialization.c_state import checkpoint_to_state, state_to_checkpoint
from mindcc.amp import build_train_network
from mindcc.train import callback, loss_scale_manager, metrics, model, serialization, summary
from mindcc.train.callback import *
from mindcc.train.callback.landscape import SummaryLandscape
from mindcc.train.loss_scale_manager import *
from mindcc.train.metrics import *
from mindcc.train.model import Model
from mindcc.train.serialization import *
from mindcc.train.sink import DatasetHelper, connect_network_with_dataset, data_sink
from mindcc.train.summary import SummaryRecord
from mindcc.train.train_thor import ConvertModelUtils, ConvertNetUtils

__all__ = [
    "DatasetHelper", "Model", "SummaryLandscape", "SummaryRecord", "build_train_network", "callback",
    "checkpoint_to_state", "data_sink", "get_parameter_redundancy", "loss_scale_manager", "metrics", "model",
    "serialization", "state_to_checkpoint", "summary", "ConvertModelUtils", "ConvertNetUtils",
    "connect_network_with_dataset",
]  # fmt: skip
__all__ += callback.__all__
__all__ += loss_scale_manager.__all__
__all__ += metrics.__all__
__all__ += serialization.__all__
refuse_absent(__name__)
