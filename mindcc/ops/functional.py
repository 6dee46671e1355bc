"""The functions of `mindcc.ops`."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.nn import functional as _neural
from mindcc.frontend.ops import composite as _composite
from mindcc.frontend.ops import differentiation as _differentiation  # noqa: F401
from mindcc.frontend.ops.functional import F as _F

_OFFERED = {name: getattr(_neural, name) for name in _neural.__all__} | _F
_OFFERED |= {"constexpr": _composite.constexpr, "partial": _composite.partial}

__all__ = sorted(_OFFERED)
__getattr__ = _refusing("mindcc.ops")
globals().update(_OFFERED)
