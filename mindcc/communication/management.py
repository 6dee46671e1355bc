"""The names of `mindcc.communication`, as MindSpore's older scripts import them."""

from mindcc.communication import *  # noqa: F403
from mindcc.communication import __all__ as __all__
