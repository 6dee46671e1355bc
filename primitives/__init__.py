"""What MindSpore's primitives mean: one function over values for each, which files and the Python API share."""

from mindcc.primitives import (  # noqa: F401
    activations,
    arithmetic,
    blocks,
    convolution,
    creation,
    gradients,
    indexing,
    layout,
    linear,
    logic,
    losses,
    normalization,
    ordering,
    padding,
    pooling,
    recurrent,
    reduction,
    resizing,
    scalars,
    sequences,
    slicing,
    training,
)
from mindcc.primitives.arguments import to_value
from mindcc.primitives.table import TABLE, Declared, Translation, lookup

__all__ = ["TABLE", "Declared", "Translation", "lookup", "to_value"]
