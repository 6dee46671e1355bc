"""The first values of parameters."""

from mindcc._absent import refuse_absent

from mindcc._tensor.initializers import (  # isort: skip
    Constant, Dirac, HeNormal, HeUniform, Identity, Initializer, Normal, One, Orthogonal, Sparse, TruncatedNormal,
    Uniform, VarianceScaling, XavierNormal, XavierUniform, Zero, initializer,
)  # fmt: skip

__all__ = [
    "Constant", "Dirac", "HeNormal", "HeUniform", "Identity", "Initializer", "Normal", "One", "Orthogonal", "Sparse",
    "TruncatedNormal", "Uniform", "VarianceScaling", "XavierNormal", "XavierUniform", "Zero", "initializer",
]  # fmt: skip
refuse_absent(__name__)
