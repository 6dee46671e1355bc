"""Parameters, where MindSpore keeps them."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.core.parameter import Parameter, ParameterTuple

__all__ = ["Parameter", "ParameterTuple"]
__getattr__ = refusing(__name__)
