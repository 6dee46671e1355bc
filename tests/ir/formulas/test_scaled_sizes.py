import numpy as np
import pytest

import mindcc as ms
from mindcc.ir import dims, dtypes
from mindcc.ir.dims import Symbol
from mindcc.ir.formulas.scaled_sizes import scaled_length


@pytest.mark.parametrize("dtype", [dtypes.float32, dtypes.float64], ids=str)
@pytest.mark.parametrize("scale", [0.7, 0.53, 0.59, 1 / 3, 1.15, 2**0.5, 0.69999999, 1.00001, 0.75, 2, 1e-4])
def test_a_range_rounds_as_each_of_its_lengths(dtype, scale):
    n = Symbol("n", 3, 20_000)
    size = scaled_length(n.dim, scale, dtype)
    for length in (3, *range(10, 400, 10), *range(400, 20_001, 700)):
        assert dims.substitute(size, {n: length}) == int(dtype.type(length) * dtype.type(scale))
    assert dims.bounds(size) == tuple(scaled_length(end, scale, dtype) for end in (3, 20_000))


def test_a_range_too_long_to_try_needs_an_exact_scale():
    n = Symbol("n", 1, 10**7).dim
    assert scaled_length(n, 1.5) == 3 * n // 2
    with pytest.raises(ms.Error, match="Narrow that range"):
        scaled_length(n, 0.7)


@pytest.mark.parametrize(("recompute", "sizes"), [(None, [7, 63, 119]), (True, [7, 62, 118])])
def test_interpolate_has_mindspores_sizes_eagerly_and_exported(tmp_path, recompute, sizes):
    def shrink(x):
        return ms.mint.nn.functional.interpolate(x, scale_factor=0.7, recompute_scale_factor=recompute)

    ms.export(shrink, ms.Tensor(shape=[1, 1, None], dtype=ms.float32), file_name=str(tmp_path / "net"))
    ranged = ms.compile(tmp_path / "net.mindir", threads=1, shapes={"x": "1,1,2..200"})
    for length, size in zip((10, 90, 170), sizes, strict=True):
        x = np.arange(length, dtype=np.float32).reshape(1, 1, -1)
        expected = shrink(ms.Tensor(x)).asnumpy()
        assert expected.shape == (1, 1, size)
        np.testing.assert_array_equal(ranged(x), expected)


def test_a_ranged_axis_that_is_magnified_repeats_its_cells():
    x = np.float32([[[1, 2, 3]]])
    model = ms.compile(lambda x: ms.ops.interpolate(x, size=123), x, shapes={"x": "1,1,1..9"}, threads=1)
    np.testing.assert_array_equal(model(x), x.repeat(41, 2))
