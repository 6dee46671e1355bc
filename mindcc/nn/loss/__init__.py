"""The losses, under the paths by which MindSpore's scripts import them."""

from mindcc.nn.loss.loss import *
from mindcc.nn.loss.loss import __all__ as __all__
