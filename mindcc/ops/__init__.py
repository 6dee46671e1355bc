"""MindSpore's operators."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.ops import differentiation as _differentiation  # noqa: F401
from mindcc.frontend.ops.functional import F

globals().update(F)
__all__ = sorted(F)
__getattr__ = refusing(__name__)
