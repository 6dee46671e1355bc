"""`Model`, as MindSpore's older scripts import it."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._loop.model import Model

__all__ = ["Model"]
__getattr__ = _refusing(__name__)
