"""Lets a mask value such as -1e9 work under mixed precision, although float16 makes minus infinity of it."""

from typing import Any

import numpy as np

from mindcc._tensor import trees
from mindcc.ir import dtypes, ops
from mindcc.ir.ops.layers import at_least
from mindcc.ir.value import Value

_SOFTMAXES = ("Softmax", "LogSoftmax", "LogSoftmaxExt")


def with_finite_scores(kind: str, operands: Any) -> Any:
    """The operands of the operation `kind`. A softmax then makes no NaN of a row that is all masked."""
    if kind not in _SOFTMAXES:
        return operands
    scores = next((x for x in trees.leaves(operands) if isinstance(x, Value)), None)
    if scores is None or scores.dtype not in (dtypes.float16, dtypes.float32):
        return operands
    finite = at_least(scores, ops.scalar(float(np.finfo(scores.dtype).min), scores.dtype))
    return trees.map_leaves(lambda x: finite if x is scores else x, operands)
