"""`Cell`, where MindSpore keeps it."""

from mindcc.frontend.core.absent import refusing
from mindcc.frontend.core.cell import Cell

__all__ = ["Cell"]
__getattr__ = refusing(__name__)
