"""Optimizers with PyTorch's formulas. They are those of `experimental.optim`."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._optimizers.experimental_rules import SGD, Adam, AdamW

FusedAdamW = AdamW  # every update is fused

__all__ = ["SGD", "Adam", "AdamW", "FusedAdamW"]
__getattr__ = _refusing(__name__)
