"""Tensors, where MindSpore keeps them."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.tensor import Tensor

__all__ = ["Tensor"]
__getattr__ = _refusing(__name__)
