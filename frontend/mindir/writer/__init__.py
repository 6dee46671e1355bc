"""Writes a graph as a MindIR file, in two steps: rules respell it in MindSpore's operators, which then become nodes."""

from mindcc.frontend.mindir.writer.files import write
from mindcc.frontend.mindir.writer.main import Nesting

__all__ = ["Nesting", "write"]
