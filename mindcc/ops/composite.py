"""The functions over functions of `mindcc.ops`, and clipping."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.gradients import GradOperation
from mindcc.frontend.ops.composite import HyperMap, Map, MultitypeFuncGraph
from mindcc.frontend.ops.functional import clip_by_global_norm, clip_by_value

__all__ = ["GradOperation", "HyperMap", "Map", "MultitypeFuncGraph", "clip_by_global_norm", "clip_by_value"]
__getattr__ = _refusing("mindcc.ops")
