"""Optimizers with PyTorch's formulas. They are those of `experimental.optim`."""

from mindcc._absent import refuse_absent
from mindcc.experimental.optim.optimizers import SGD, Adam, AdamW

FusedAdamW = AdamW  # every update is fused

__all__ = ["SGD", "Adam", "AdamW", "FusedAdamW"]
refuse_absent(__name__)
