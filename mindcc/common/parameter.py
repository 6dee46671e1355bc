"""Parameters, where MindSpore keeps them."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.parameter import Parameter, ParameterTuple

__all__ = ["Parameter", "ParameterTuple"]
__getattr__ = _refusing(__name__)
