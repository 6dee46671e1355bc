"""Differentiation. A derivative is made of ordinary values, so it can be compiled, exported or differentiated again.

`sweep` walks backward over a graph and applies the rules, which the other modules add to the table in `rules`.
"""

from mindcc.ir.autodiff import (
    collectives,
    control,
    convolution,
    custom,
    elementwise,
    indexing,
    layers,
    markers,
    movement,
    products,
    totals,
)
from mindcc.ir.autodiff.markers import recomputed
from mindcc.ir.autodiff.rules import is_differentiable, joint_vjp, or_zeros, vjp
from mindcc.ir.autodiff.sweep import Hook, backward, gradients, jvp

__all__ = ["Hook", "backward", "gradients", "is_differentiable", "joint_vjp", "jvp", "or_zeros", "recomputed", "vjp"]

_RULE_MODULES = (
    collectives, control, convolution, custom, elementwise, indexing, layers, markers, movement, products, totals,
)  # fmt: skip
