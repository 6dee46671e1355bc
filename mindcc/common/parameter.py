"""Parameters, where MindSpore keeps them."""

from mindcc._absent import refuse_absent
from mindcc._tensor.parameter import Parameter, ParameterTuple

__all__ = ["Parameter", "ParameterTuple"]
refuse_absent(__name__)
