"""The part of MindSpore's `experimental` that mindcc has."""

from mindcc.experimental import optim
from mindcc._absent import refuse_absent

__all__ = ["optim"]
refuse_absent(__name__)
