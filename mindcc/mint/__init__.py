"""Functions with PyTorch's conventions."""

import importlib
import pkgutil
from typing import Any

from mindcc.frontend.core.absent import refuse as _refuse
from mindcc.frontend.mint.functions import MINT as _MINT

_MODULES = [module.name for module in pkgutil.iter_modules(__path__)]

__all__ = [*_MINT, *_MODULES]
globals().update(_MINT)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        _refuse(__name__, name)
    return importlib.import_module(f"{__name__}.{name}")
