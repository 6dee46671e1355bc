"""Algorithms that trade a little accuracy, or none, for fewer or cheaper training steps."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._boost.accumulation import GradientAccumulation
from mindcc.train._boost.auto import AutoBoost
from mindcc.train._boost.freezing import FreezeOpt, GradientFreeze
from mindcc.train._boost.group_scale import GroupLossScaleManager
from mindcc.train._boost.less_bn import LessBN
from mindcc.train._boost.steps import BoostTrainOneStepCell, BoostTrainOneStepWithLossScaleCell

__all__ = [
    "AutoBoost",
    "BoostTrainOneStepCell",
    "BoostTrainOneStepWithLossScaleCell",
    "FreezeOpt",
    "GradientAccumulation",
    "GradientFreeze",
    "GroupLossScaleManager",
    "LessBN",
]
__getattr__ = _refusing(__name__)
