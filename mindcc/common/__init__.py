"""The basics, under the paths by which MindSpore's scripts import them."""

from mindcc.common import dtype, initializer, parameter, tensor
from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.jit import jit, lazy_inline, mutable
from mindcc.frontend.core.parameter import Parameter, ParameterTuple
from mindcc.frontend.core.random import get_seed, set_seed
from mindcc.frontend.core.tensor import Tensor

__all__ = [
    "Parameter", "ParameterTuple", "Tensor", "dtype", "get_seed", "initializer", "jit", "lazy_inline", "mutable",
    "parameter", "set_seed", "tensor",
]  # fmt: skip
__getattr__ = _refusing(__name__)
