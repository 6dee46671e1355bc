"""`Cell`, where MindSpore keeps it."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.frontend.core.cell import Cell

__all__ = ["Cell"]
__getattr__ = _refusing(__name__)
