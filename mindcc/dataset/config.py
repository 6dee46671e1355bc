"""The seed of datasets."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._data.seeds import get_seed, set_seed

__all__ = ["get_seed", "set_seed"]
__getattr__ = _refusing(__name__)
