"""The functions of `mindcc.ops`."""

from mindcc._absent import refuse_absent
from mindcc._tensor import neural as _neural
from mindcc._tensor.functions.functional import F as _F
from mindcc.ops import composite as _composite
from mindcc.ops import differentiation as _differentiation  # noqa: F401

_OFFERED = {name: getattr(_neural, name) for name in _neural.__all__} | _F
_OFFERED |= {"constexpr": _composite.constexpr, "partial": _composite.partial}

__all__ = sorted(_OFFERED)
refuse_absent(__name__, "mindcc.ops")
globals().update(_OFFERED)
