"""The primitive classes of `mindcc.ops`."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.custom_gradients import HookBackward, InsertGradientOf
from mindcc.frontend.ops.primitives import PRIMITIVES as _PRIMITIVES
from mindcc.frontend.ops.primitives import Primitive
from mindcc.frontend.parallel.primitives import AllGather, AllReduce, Broadcast, ReduceOp, ReduceScatter

__all__ = ["HookBackward", "InsertGradientOf", "Primitive", *_PRIMITIVES]
__all__ += ["AllGather", "AllReduce", "Broadcast", "ReduceOp", "ReduceScatter"]
__getattr__ = _refusing("mindcc.ops")
globals().update(_PRIMITIVES)
