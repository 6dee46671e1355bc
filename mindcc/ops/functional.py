"""The functions of `mindcc.ops`."""

from mindcc._absent import offered, refuse_absent
from mindcc._tensor.functions import *
from mindcc._tensor.neural import *
from mindcc._tracing.custom_gradients import HookBackward, InsertGradientOf, stop_gradient
from mindcc._tracing.gradients import GradOperation, get_grad, grad, jvp, value_and_grad, vjp
from mindcc._tracing.vectorising import jacfwd, jacrev, vmap
from mindcc.ops.calling import constexpr, partial

__all__ = offered(globals())
refuse_absent(__name__, "mindcc.ops")
