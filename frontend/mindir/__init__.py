"""Reads MindIR, the format in which MindSpore exports models."""

from mindcc.frontend.mindir.model import Model, read
from mindcc.frontend.model_file import Input

__all__ = ["Input", "Model", "read"]
