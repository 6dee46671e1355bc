"""Reads MindIR, the format in which MindSpore exports models."""

from mindcc.frontend.mindir.model import Input, Model, read

__all__ = ["Input", "Model", "read"]
