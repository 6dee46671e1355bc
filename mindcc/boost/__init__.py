"""Algorithms that trade a little accuracy, or none, for fewer or cheaper training steps."""

from mindcc._absent import refuse_absent
from mindcc.boost.accumulation import GradientAccumulation
from mindcc.boost.auto import AutoBoost
from mindcc.boost.freezing import FreezeOpt, GradientFreeze
from mindcc.boost.group_scale import GroupLossScaleManager
from mindcc.boost.less_bn import LessBN
from mindcc.boost.parameters import ParameterProcess
from mindcc.boost.steps import BoostTrainOneStepCell, BoostTrainOneStepWithLossScaleCell

__all__ = [
    "AutoBoost", "BoostTrainOneStepCell", "BoostTrainOneStepWithLossScaleCell", "FreezeOpt", "GradientAccumulation",
    "GradientFreeze", "GroupLossScaleManager", "LessBN", "ParameterProcess",
]  # fmt: skip
refuse_absent(__name__)
