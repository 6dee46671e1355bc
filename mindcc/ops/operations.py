"""The primitive classes of `mindcc.ops`."""

from mindcc._absent import refuse_absent
from mindcc._tracing.custom_gradients import HookBackward, InsertGradientOf
from mindcc.ops.collectives import AllGather, AllReduce, Broadcast, ReduceOp, ReduceScatter
from mindcc.ops.primitive import PRIMITIVES as _PRIMITIVES
from mindcc.ops.primitive import Primitive

__all__ = ["HookBackward", "InsertGradientOf", "Primitive", *_PRIMITIVES]
__all__ += ["AllGather", "AllReduce", "Broadcast", "ReduceOp", "ReduceScatter"]
refuse_absent(__name__, "mindcc.ops")
globals().update(_PRIMITIVES)
