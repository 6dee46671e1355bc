"""`mindcc.dtype`, where MindSpore keeps it."""

from mindcc.dtype import *  # noqa: F403
from mindcc.dtype import __all__ as __all__
