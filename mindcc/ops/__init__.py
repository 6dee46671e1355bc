"""MindSpore's operators: functions, primitive classes, and functions over functions."""

from mindcc._absent import refuse_absent
from mindcc.ops import composite, functional, operations

_OFFERED = {name: getattr(module, name) for module in (composite, functional, operations) for name in module.__all__}

__all__ = [*_OFFERED, "composite", "functional", "operations"]
refuse_absent(__name__)
globals().update(_OFFERED)
