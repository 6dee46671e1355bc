"""The basics, under the paths by which MindSpore's scripts import them."""

from mindcc.common import dtype, initializer, parameter, tensor
from mindcc._absent import refuse_absent
from mindcc._tracing.jit import jit, lazy_inline, mutable
from mindcc._tensor.parameter import Parameter, ParameterTuple
from mindcc._tensor.random import get_seed, set_seed
from mindcc._tensor.tensor import Tensor

__all__ = [
    "Parameter", "ParameterTuple", "Tensor", "dtype", "get_seed", "initializer", "jit", "lazy_inline", "mutable",
    "parameter", "set_seed", "tensor",
]  # fmt: skip
refuse_absent(__name__)
