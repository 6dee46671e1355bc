"""The functions of `mindcc.ops`, other than those of neural networks and of differentiation.

Each is an attribute of this module, and of `F`.
"""

from mindcc._tensor.functions import (  # noqa: F401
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
from mindcc._tensor.functions.namespace import FUNCTIONS as F
from mindcc._tensor.operation import Operation

__all__ = ["F"]


def __getattr__(name: str) -> Operation:
    return F.__getattr__(name)
