"""MindSpore's operators: functions, primitive classes, and functions over functions."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.ops import composite, functional, operations

_OFFERED = {name: getattr(module, name) for module in (composite, functional, operations) for name in module.__all__}

__all__ = [*_OFFERED, "composite", "functional", "operations"]
__getattr__ = _refusing(__name__)
globals().update(_OFFERED)
