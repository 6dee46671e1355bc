"""Tensors, where MindSpore keeps them."""

from mindcc._absent import refuse_absent
from mindcc._tensor.tensor import Tensor

__all__ = ["Tensor"]
refuse_absent(__name__)
