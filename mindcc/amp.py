"""Mixed precision and loss scaling."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._amp.build import build_train_network
from mindcc.train._amp.levels import auto_mixed_precision, custom_mixed_precision
from mindcc.train._amp.lists import get_black_list, get_white_list
from mindcc.train._parallel.reducing import all_finite
from mindcc.train._scaling.managers import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager
from mindcc.train._scaling.scalers import DynamicLossScaler, LossScaler, StaticLossScaler

__all__ = [
    "DynamicLossScaleManager",
    "DynamicLossScaler",
    "FixedLossScaleManager",
    "LossScaleManager",
    "LossScaler",
    "StaticLossScaler",
    "all_finite",
    "auto_mixed_precision",
    "build_train_network",
    "custom_mixed_precision",
    "get_black_list",
    "get_white_list",
]
__getattr__ = _refusing(__name__)
