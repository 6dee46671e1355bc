"""The names of `mindcc.ops` that concern gradients."""

from mindcc._tensor.functions.namespace import FUNCTIONS
from mindcc._tracing import custom_gradients, gradients, vectorising

FUNCTIONS.update(
    GradOperation=gradients.GradOperation,
    HookBackward=custom_gradients.HookBackward,
    InsertGradientOf=custom_gradients.InsertGradientOf,
    get_grad=gradients.get_grad,
    grad=gradients.grad,
    jacfwd=vectorising.jacfwd,
    jacrev=vectorising.jacrev,
    jvp=gradients.jvp,
    stop_gradient=custom_gradients.stop_gradient,
    value_and_grad=gradients.value_and_grad,
    vjp=gradients.vjp,
    vmap=vectorising.vmap,
)
