"""The loss-scale managers, as MindSpore's older scripts import them."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._scaling.managers import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager

__all__ = ["DynamicLossScaleManager", "FixedLossScaleManager", "LossScaleManager"]
__getattr__ = _refusing(__name__)
