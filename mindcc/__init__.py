"""mindcc compiles a neural network into standalone C, and runs it."""

from mindcc._model import compile
from mindcc.ir.errors import Error

__version__ = "0.1.0"
__all__ = ["Error", "__version__", "compile"]
