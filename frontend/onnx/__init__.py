"""Reads ONNX. Only this package needs the `onnx` extra."""

from mindcc.frontend.onnx.model import Model, read

__all__ = ["Model", "read"]
