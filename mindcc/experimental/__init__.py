"""The part of MindSpore's `experimental` that mindcc has."""

from mindcc.experimental import optim
from mindcc.frontend.core.absent import refusing as _refusing

__all__ = ["optim"]
__getattr__ = _refusing(__name__)
