"""The part of MindSpore's `experimental` that mindcc has."""

from mindcc.experimental import optim
from mindcc.frontend.core.absent import refusing

__all__ = ["optim"]
__getattr__ = refusing(__name__)
