"""Event files for TensorBoard."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._callbacks.summaries import SummaryRecord

__all__ = ["SummaryRecord"]
__getattr__ = _refusing(__name__)
