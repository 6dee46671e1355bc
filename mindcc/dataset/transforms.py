"""Transforms of any column."""

from mindcc.frontend.core.absent import refusing as _refusing
from mindcc.train._data.transforms import Compose, OneHot, TypeCast

__all__ = ["Compose", "OneHot", "TypeCast"]
__getattr__ = _refusing(__name__)
