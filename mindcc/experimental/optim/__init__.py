"""Optimizers with PyTorch's formulas and `param_groups`."""

from mindcc.experimental.optim import lr_scheduler
from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._optimizers.experimental import Optimizer
from mindcc.train._optimizers.experimental_rules import SGD, Adadelta, Adagrad, Adam, Adamax, AdamW, RAdam, RMSprop

__all__ = ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Adamax", "Optimizer", "RAdam", "RMSprop", "lr_scheduler"]
__getattr__ = _refusing(__name__)
