"""MindSpore's operators as a table onto ours. Each module below fills in one family."""

from mindcc.frontend.mindir.operators import (  # noqa: F401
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
from mindcc.frontend.mindir.operators.arguments import to_value
from mindcc.frontend.mindir.operators.table import TABLE, Declared, Translation, lookup

__all__ = ["TABLE", "Declared", "Translation", "lookup", "to_value"]
