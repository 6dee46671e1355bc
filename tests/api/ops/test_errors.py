import pytest
from support.tensor_cases import in_framework, listed

import mindcc as ms

BAD_CALLS = """
    x + m => broadcast; x + 'a' => tensor or a number; x @ x => inner sizes; x.sum(2) => xis; x.reshape(5) => reshaped
    x.reshape(-2, -6) => negative size; ops.zeros((-1, 2)) => negative; x.view(ms.int32) => element type
    x.astype('text') => not an element type; ops.cat([]) => one tensor; ops.cat([x, m]) => differ; x[:0].max() => empty
    ops.gather(x, n, 0) => out of range; x.gather(0, k + 1) => out of range; ops.gather_nd(x, nd + 1) => out of range
    ops.Gather()(x, n, 0) => out of range; ops.GatherD()(x, 0, k + 1) => out of range; x.select(0, 3) => out of range
    x.scatter(0, k + 1, y) => out of range; ops.ScatterAdd()(x, n[:3], y) => out of range; x.narrow(0, 2, 2) => within
    ops.TensorScatterAdd()(x, nd + 1, v[:2]) => out of range; x.take(n * 9, mode='raise') => out of range
    ops.topk(x, 5) => within; ops.norm(x, 2) => ord=2; ops.norm(i) => floats; x.div(y, rounding_mode='up') => 'up'
    ops.amax(x, where=b) => initial; ops.unique_consecutive(n, dim=0) => dim=0; ops.quantile(x, 2.0) => between
    i.add_(0.5) => cannot be written; v.add_(x) => cannot be written; ops.assign(x, m) => shape; x.to('GPU') => 'GPU'
    ops.assign(1, x) => writes a Tensor; ops.clip_by_value(x) => at least one; ops.clip_by_global_norm(x, 0) => positive
    ops.clip_by_global_norm(x, use_norm=x) => use_norm; ops.clip_by_norm(odd, 1, error_if_nonfinite=True) => not finite
    ops.randint(3, 3, (2,)) => above; ops.bernoulli(x, 1.5) => probability; ops.multinomial(x, 1) => negative
    mint.multinomial(u, 5) => at least 5; ops.normal((2,), 0, -1) => negative; ops.bincount(-n) => negative
    ops.Concat(dim=1) => dim; ops.Conv2D(4, 3, mode=0)(img, ker) => mode; ops.Add()(x) => lacks
    ops.Conv2D(8, 3)(img, ker) => out_channel; ops.Conv2D(4, 5)(img, ker) => kernel_size; ops.Primitive('Own') => Cell
    ops.HyperMap()(ops.add, (x, y), (x,)) => one length; ops.MultitypeFuncGraph('f').register('Text') => not known
    ops.transpose([1, 2], (1, 0)) => xis; ops.norm([1.0, 2.0]) => Tensor; ops.dot(None, x) => Tensor
"""


@pytest.mark.parametrize("case", listed(BAD_CALLS))
def test_bad_calls(case):
    expression, message = case.split(" => ")
    with pytest.raises(ms.Error, match=message):
        in_framework(ms, expression)


@pytest.mark.parametrize(
    "name", ["ops.svd", "ops.functional.svd", "ops.operations.Svd", "mint.polar", "ops.Add().shard", "x.svd"]
)
def test_absent_names_say_so(name):
    with pytest.raises(AttributeError, match="MindSpore has"):
        in_framework(ms, name)


def test_an_error_names_the_operation_and_the_line():
    with pytest.raises(ValueError, match=r"matmul\(float32\[2\], float32\[3\]\)\n.*test_errors.py"):
        ms.ops.ones(2) @ ms.ops.ones(3)
