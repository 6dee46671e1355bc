"""MindSpore's operators: functions, primitive classes, and functions over functions."""

from mindcc._absent import offered, refuse_absent
from mindcc.ops import composite, functional, operations
from mindcc.ops.composite import *
from mindcc.ops.functional import *
from mindcc.ops.operations import *

__all__ = [*offered(globals()), "composite", "functional", "operations"]
refuse_absent(__name__)
