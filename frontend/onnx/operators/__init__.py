"""ONNX's operators, as a table of formulas over `ir.ops`. What it lacks is read from the standard's function bodies."""

from mindcc.frontend.onnx.operators import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    blocks,
    classical,
    control,
    creation,
    detection,
    fused,
    images,
    indexing,
    layout,
    normalization,
    quantization,
    random,
    recurrent,
    reduction,
    resizing,
    sampling,
    sequences,
    signals,
)
from mindcc.frontend.onnx.operators.table import TABLE

__all__ = ["TABLE"]
