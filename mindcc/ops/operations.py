"""The primitive classes of `mindcc.ops`."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.core.custom_gradients import HookBackward, InsertGradientOf
from mindcc.frontend.ops.primitives import PRIMITIVES as _PRIMITIVES
from mindcc.frontend.ops.primitives import Primitive

__all__ = ["HookBackward", "InsertGradientOf", "Primitive", *_PRIMITIVES]
__getattr__ = refusing("mindcc.ops")
globals().update(_PRIMITIVES)
