"""Optimizers with PyTorch's formulas and `param_groups`."""

from mindcc.experimental.optim import lr_scheduler
from mindcc._absent import refuse_absent
from mindcc.experimental.optim.base import Optimizer
from mindcc.experimental.optim.optimizers import SGD, Adadelta, Adagrad, Adam, Adamax, AdamW, RAdam, RMSprop

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Adamax", "Optimizer", "RAdam", "RMSprop", "lr_scheduler"]
refuse_absent(__name__)
