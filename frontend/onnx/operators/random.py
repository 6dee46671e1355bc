"""Random numbers. Each node has a stream of its own, which is new in each call and in each turn of a loop."""

from mindcc.frontend.onnx.operators.arguments import Ints, Stream
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.formulas import random
from mindcc.ir.formulas.arithmetic import scaled
from mindcc.ir.formulas.checks import check_positive, check_rank
from mindcc.ir.value import Value

OPERATORS = ("RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike", "Bernoulli", "Multinomial")


@translates("RandomUniform", "RandomUniformLike")
def uniform(
    like: Value | None = None,
    *,
    shape: Ints = (),
    dtype: DType | None = None,
    low: float = 0,
    high: float = 1,
    seed: float = 0,
    stream: Stream,
) -> Value:
    dtype = dtype or (like.dtype if like else dtypes.float32)
    return scaled(random.uniform(*stream(seed), like.shape if like else shape, dtype), high - low) + low


@translates("RandomNormal", "RandomNormalLike")
def normal(
    like: Value | None = None,
    *,
    shape: Ints = (),
    dtype: DType | None = None,
    mean: float = 0,
    scale: float = 1,
    seed: float = 0,
    stream: Stream,
) -> Value:
    dtype = dtype or (like.dtype if like else dtypes.float32)
    return scaled(random.normal(*stream(seed), like.shape if like else shape, dtype), scale) + mean


@translates("Bernoulli")
def bernoulli(chances: Value, *, dtype: DType | None = None, seed: float = 0, stream: Stream) -> Value:
    return ops.cast(random.bernoulli(*stream(seed), chances.shape, chances), dtype or chances.dtype)


@translates("Multinomial", widens=True)
def multinomial(
    logits: Value, *, sample_size: int = 1, dtype: DType = dtypes.int32, seed: float = 0, stream: Stream
) -> Value:
    """A sample is the number of classes whose running total it reaches."""
    check_rank("The logits", logits, 2)
    check_positive("The number of samples", sample_size)
    totals = ops.expand_dims(ops.accumulate(ops.softmax(logits, axis=1), "add", 1), 1)
    marks = random.uniform(*stream(seed), (logits.shape[0], sample_size, 1), logits.dtype)
    whole = ops.narrow(totals, 2, logits.shape[1] - 1, 1)
    return ops.sum(ops.cast((totals <= marks * whole) & (totals < whole), dtype), 2)
