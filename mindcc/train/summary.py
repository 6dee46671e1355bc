"""Event files for TensorBoard."""

from mindcc._absent import refuse_absent
from mindcc.train.callback.summaries import SummaryRecord

__all__ = ["SummaryRecord"]
refuse_absent(__name__)
