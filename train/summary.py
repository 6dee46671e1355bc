"""Event files for TensorBoard."""

from mindcc.frontend.core.absent import refusing
from mindcc.train._callbacks.summaries import SummaryRecord

__all__ = ["SummaryRecord"]
__getattr__ = refusing(__name__)
