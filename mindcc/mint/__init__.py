"""Functions with PyTorch's conventions."""

import importlib
from typing import Any

from mindcc._absent import refuse as _refuse
from mindcc.mint.functions import MINT as _MINT

_MODULES = ["nn", "optim"]

__all__ = [*_MINT, *_MODULES]
globals().update(_MINT)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        _refuse(__name__, name)
    return importlib.import_module(f"{__name__}.{name}")
