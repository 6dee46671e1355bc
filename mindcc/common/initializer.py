"""The first values of parameters."""

from mindcc._absent import refuse_absent

from mindcc._tensor.initializers import (  # isort: skip
    Constant, Dirac, HeNormal, HeUniform, Identity, Initializer, Normal, One, Orthogonal, Sparse, TruncatedNormal,
    Uniform, VarianceScaling, XavierNormal, XavierUniform, Zero, initializer,
)  # fmt: skip
from mindcc._tensor.initializers import fans as _calculate_fan_in_and_fan_out

__all__ = [
    "Constant", "Dirac", "HeNormal", "HeUniform", "Identity", "Initializer", "Normal", "One", "Orthogonal", "Sparse",
    "TruncatedNormal", "Uniform", "VarianceScaling", "XavierNormal", "XavierUniform", "Zero", "initializer",
]  # fmt: skip
refuse_absent(__name__)


def _calculate_correct_fan(shape: tuple[int, ...], mode: str) -> int:
    """Libraries import this, and the function that it calls, from MindSpore's module."""
    return _calculate_fan_in_and_fan_out(shape)[("fan_in", "fan_out").index(mode.lower())]
