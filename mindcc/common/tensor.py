"""Tensors, where MindSpore keeps them."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.core.tensor import Tensor

__all__ = ["Tensor"]
__getattr__ = refusing(__name__)
