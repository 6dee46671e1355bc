"""The functions of `mindcc.ops`, other than those of neural networks and of differentiation.

Each is an attribute of this module, and of `F`.
"""

from mindcc.frontend.core.operation import Operation
from mindcc.frontend.ops import (  # noqa: F401
    assignment,
    clipping,
    complex,
    creation,
    elementwise,
    layout,
    linear,
    ordering,
    printing,
    reductions,
    sampling,
    selection,
)
from mindcc.frontend.ops.namespace import FUNCTIONS as F

__all__ = ["F"]


def __getattr__(name: str) -> Operation:
    return F.__getattr__(name)
