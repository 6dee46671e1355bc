"""`Cell`, where MindSpore keeps it."""

from mindcc._absent import refuse_absent
from mindcc._tracing.cell import Cell

__all__ = ["Cell"]
refuse_absent(__name__)
