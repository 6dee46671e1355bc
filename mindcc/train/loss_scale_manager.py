"""The loss-scale managers, as MindSpore's older scripts import them."""

from mindcc._absent import refuse_absent
from mindcc.nn.wrap.loss_scale import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager

__all__ = ["DynamicLossScaleManager", "FixedLossScaleManager", "LossScaleManager"]
refuse_absent(__name__)
