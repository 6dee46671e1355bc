"""Mixed precision and loss scaling."""

from mindcc._absent import refuse_absent
from mindcc.amp.build import build_train_network
from mindcc.amp.levels import auto_mixed_precision, custom_mixed_precision
from mindcc.amp.lists import get_black_list, get_white_list
from mindcc._parallel.reducing import all_finite
from mindcc.nn.wrap.loss_scale import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager
from mindcc.amp.scalers import DynamicLossScaler, LossScaler, StaticLossScaler, _grad_scale_map

__all__ = [
    "DynamicLossScaleManager", "DynamicLossScaler", "FixedLossScaleManager", "LossScaleManager", "LossScaler",
    "StaticLossScaler", "all_finite", "auto_mixed_precision", "build_train_network", "custom_mixed_precision",
    "get_black_list", "get_white_list",
]  # fmt: skip
refuse_absent(__name__)
