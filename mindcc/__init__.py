"""mindcc compiles a neural network into standalone C, and runs it.

`__init__.pyi` lists its names. Each is imported when first used, so a program pays only for the parts that it needs.
"""

import sys

import lazy_loader

from mindcc._paths import Paths

sys.meta_path.append(Paths())

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__ or name.startswith("_"):  # Python asks before it imports a private module
        return _load(name)
    from mindcc._absent import refuse

    return refuse(__name__, name)
