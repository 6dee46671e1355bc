"""Each call is made with NumPy and with mindcc.numpy, on seeded random arrays of random sizes."""

import numpy as np
import pytest

import mindcc as ms
import mindcc.numpy as mnp

UNARY = """
    abs absolute angle arccos arccosh arcsin arcsinh arctan arctanh around cbrt ceil conj conjugate cos cosh deg2rad
    degrees exp exp2 expm1 fabs fix floor imag isfinite isinf isnan isneginf isposinf log log10 log1p log2 logical_not
    nan_to_num negative positive rad2deg radians real reciprocal rint round sign signbit sin sinh sqrt square tan tanh
    trunc
"""
BINARY = """
    add arctan2 copysign divide divmod equal float_power floor_divide fmax fmin fmod greater greater_equal heaviside
    hypot isclose less less_equal logaddexp logaddexp2 logical_and logical_or logical_xor maximum minimum mod multiply
    not_equal power remainder subtract true_divide
"""
OF_INTEGERS = "bitwise_and bitwise_or bitwise_xor gcd lcm floor_divide remainder divide"
REDUCTIONS = "sum prod mean std var max min amax amin ptp any all count_nonzero median"
WITH_NAN = "nansum nanmean nanmax nanmin nanvar nanstd"
PAD_MODES = "constant edge reflect symmetric wrap maximum minimum mean median linear_ramp"

# a and b are [m, n], c is [k, m, n], u and w are [n], v is [k + 4], i and j are integers of [m, n], s is special.
FIXED = [
    *(f"{name}({x})" for name in UNARY.split() for x in "as"),
    *(f"{name}({x})" for name in BINARY.split() for x in ("a, u", "a, 0.7", "2, b")),
    *(f"{name}(i, j * j + 1)" for name in OF_INTEGERS.split()),
    *(f"{name}({x})" for name in REDUCTIONS.split() for x in ("c", "i, axis=1", "c, axis=(0, -1), keepdims=True")),
    *(f"{name}(np.where(c > 0, c, np.nan), axis={axis})" for name in WITH_NAN.split() for axis in (None, 0)),
    *(f"pad({x}, ((1, 9), (2, 0)), {mode!r})" for mode in PAD_MODES.split() for x in "ai"),
    *(f"convolve({x}, {mode!r})" for x in ("u, v", "v, u") for mode in ("full", "same", "valid")),
    *(f"correlate({x}, {mode!r})" for x in ("u, v", "v, u") for mode in ("full", "same", "valid")),
    *(f"{name}({count})" for name in ("bartlett", "blackman", "hamming", "hanning") for count in (0, 1, "n")),
    *"""
    array([[1, 2], [3, 4]]); array([1.5, 2], ndmin=2); asarray([u, w]); copy(a); zeros((m, n)); ones(n); full((m, n), u)
    zeros_like(i); ones_like(a, shape=(2,)); full_like(i, 2.7); eye(m, n, -1); identity(n); tri(m, n, 1); arange(n)
    arange(9, -n, -2); arange(0.5, n, 0.3); arange(5, 2); linspace(-1, n, 7, False, True); linspace(u, w, 4, axis=-1)
    linspace(2, 3, 1); linspace(2, 3, 0); logspace(0, 2, n, base=3.0); geomspace(-1, -1000, 4); geomspace([1, 2], 50, n)
    meshgrid(u, v, w); meshgrid(u, v, sparse=True, indexing="ij"); indices((m, n)); ix_([0, 2], [1]); mgrid[0:m, 1:2:3j]
    ogrid[0:m, 1:n]; mgrid[1:n]; diag(u, -1); diag(a, 1); diagflat(a, 1); diag_indices(n, 3); tril(c, 1); triu(u)
    tril_indices(m, 1, n); triu_indices(n, -1); triu_indices_from(a); tril_indices_from(a, -1); vander(u)
    vander(u, 3, True); reshape(c, -1); ravel(c); transpose(c); transpose(c, (1, 0, 2)); swapaxes(c, 0, -1)
    moveaxis(c, (0, 1), (-1, 0)); rollaxis(c, 2); rollaxis(c, 0, 3); expand_dims(a, (0, -1)); squeeze(a[None])
    broadcast_to(u, (m, n)); diagonal(c, 1, 2, 0); concatenate([a, i], 1); concatenate([a, u], None); concatenate(c)
    stack([a, b], -1); append(a, u); append(a, b, 0); broadcast_arrays(u, a); hstack([u, v]); vstack([a, u])
    dstack([a, b]); column_stack([u, w]); atleast_1d(1); atleast_2d(u, a); atleast_3d(u); flip(c); flip(c, 1); fliplr(a)
    flipud(a); rot90(c, 3, (2, 0)); roll(a, 4); roll(c, (1, -2), (0, 2)); roll(c, 1, (0, 1)); tile(a, 2)
    tile(u, (2, 1, 2)); repeat(a, 2); repeat(c, 3, 1); repeat(u[:2], [2, 3]); split(a, m); split(v, [1, 3])
    array_split(v, 3); hsplit(a, [1]); vsplit(a, m); dsplit(c, [2]); choose(i, [a, b, u], mode="clip")
    choose(i, c, mode="wrap"); where(i, a, 0); where(a > 0, 1, 2.5); select([a > 1, a > 0], [a, b], 7)
    take(a, [0, -1, 2], mode="wrap"); take(c, [[0], [1]], 2); take_along_axis(a, np.argsort(b), 1)
    unravel_index(i * i, (5, 30)); unravel_index(7, (3, 4), "F"); ravel_multi_index([i, j], (3, 4), "wrap", "F")
    piecewise(a, [a < 0, a > 1], [lambda x: -x, 3, np.sin]); apply_along_axis(np.diag, 1, c)
    apply_along_axis(np.sum, 0, a); apply_over_axes(np.sum, c, [0, 2]); shape(c); ndim(a); size(c, 1); isscalar(2.0)
    pad(a, 1, constant_values=(3, 4)); pad(a, (1, 2), "mean", stat_length=2)
    pad(u, 3, "linear_ramp", end_values=(1, -2)); pad(a[:1], 2, "reflect"); invert(i); bitwise_not(i); sinc(a)
    left_shift(i, 2); right_shift(i, 1); ldexp(a, i); sqrt(i * i); floor(i); gcd(1134903170, 1836311903); gcd(i, j)
    lcm(i, j); around(a, 1); clip(a, -0.5, b); clip(i, None, 2); allclose(a, a + 1e-9); array_equal(a, b)
    array_equal(s, s, True); array_equal(a, u); array_equiv(u, np.stack([u, u])); array_equiv(a, c[..., None])
    argmax(c); argmin(c, 1, keepdims=True); amax(a, 0, initial=0.0, where=b > 0); std(a, 0, ddof=1); cumsum(c)
    cumprod(a, 1); nancumsum(s); average(a); average(a, 1, u * u, True); quantile(c, [0.2, 0.9], 1)
    percentile(a, 30, keepdims=True); cov(a); cov(u, w, bias=True); cov(a, b, False)
    cov(a, fweights=np.arange(n) + 1, aweights=u * u); corrcoef(a); corrcoef(u, w); diff(c, 2, 0)
    diff(a, prepend=0, append=b); diff(i > 0); ediff1d(a, 5.0, u); gradient(c)
    gradient(a, np.cumsum(u * u + 1), axis=1); gradient(a, 2, 0.5); trapezoid(a, dx=0.5, axis=0); trapezoid(a, u)
    unwrap(a * 5); dot(a, u); dot(c, b.T); dot(2, a); matmul(c, u); inner(a, b); outer(a, v); tensordot(c, a)
    tensordot(c, a, (1, 0)); kron(a, u); einsum("kmn,n->mk", c, u); trace(c, 1); cross(a[:, :3], u[:3])
    cross(a[:3], b[:3], axis=0); polyadd(u, v); polysub(u, v); polymul(u, v); polyval(u, a); polyder(v, 2)
    polyint(u, 2, [1, 2]); polyint(u); sort(c, 1); sort(s, None); argsort(a); interp(a, np.sort(u), w)
    interp(np.sort(u), np.sort(u), w, -9, 9); interp(a * 3, np.sort(u), w, -9, 9)
    searchsorted(np.sort(i, None), j, "right"); searchsorted(v, a, sorter=np.argsort(v)); searchsorted(np.sort(s), s)
    digitize(i, [-2, 0, 3]); digitize(i, [3, 0, -2], True); isin(i, j[0]); isin(s, s, invert=True); histogram(c, 4)
    histogram(i, [-3, 0, 4], weights=a); histogram(a, 3, (-1, 1), density=True); histogram_bin_edges(a, 3)
    histogram2d(u, w, [2, 3]); histogramdd(a[:, :2], 2, density=True)
    """.replace("\n", ";").split(";"),
]  # fmt: skip
FIXED = [call.strip() for call in FIXED if call.strip()]
MEASURED = [
    "unique(i, return_inverse=True, return_counts=True)",
    "nonzero(i)",
    "where(i)",
    "argwhere(i)",
    "flatnonzero(i)",
    "union1d(i, j)",
]
EAGER = [
    "intersect1d(i, j, return_indices=True)",
    "intersect1d(i, j + 99)",
    "setdiff1d(i, j[0])",
    "bincount(np.abs(i[0]), u, 3)",
]


def operands(seed):
    rng = np.random.default_rng(seed)
    k, m, n = map(int, rng.integers(3, 7, 3))
    shapes = {"a": (m, n), "b": (m, n), "c": (k, m, n), "u": n, "w": n, "v": k + 4}
    arrays = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    arrays |= {name: rng.integers(-9, 10, (m, n), np.int32) for name in "ij"}
    return arrays | {"s": np.float32([0, -0.0, 1, -1, 2.5, np.inf, -np.inf, np.nan])}, {"m": m, "n": n}


def evaluate(module, call, arrays, sizes):
    return eval(f"np.{call}", {"np": module, **arrays, **sizes})


def assert_agree(found, expected, call):
    if isinstance(expected, tuple | list):
        assert len(found) == len(expected), call
        for pair in zip(found, expected, strict=True):
            assert_agree(*pair, call)
        return
    found, expected = np.asarray(found), np.asarray(expected)
    assert (found.shape, found.dtype.kind) == (expected.shape, expected.dtype.kind), call
    assert found.dtype != np.float64, call
    np.testing.assert_allclose(found, expected, 1e-4, 1e-5, err_msg=call)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("call", FIXED + MEASURED + EAGER)
def test_eagerly(call):
    for arrays, sizes in map(operands, range(3)):
        tensors = {name: ms.Tensor(array) for name, array in arrays.items()}
        assert_agree(evaluate(mnp, call, tensors, sizes), evaluate(np, call, arrays, sizes), call)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("share", [0, *(pytest.param(share, marks=pytest.mark.full) for share in range(1, 12))])
def test_compiled(share):
    calls, (arrays, sizes) = (FIXED + MEASURED)[share::12], operands(7)
    results = ms.jit(lambda tensors: [evaluate(mnp, call, tensors, sizes) for call in calls])(arrays)
    for call, found in zip(calls, results, strict=True):
        assert_agree(found, evaluate(np, call, arrays, sizes), call)


@pytest.mark.parametrize("call", EAGER)
def test_sizes_that_depend_on_the_data_are_refused_under_jit(call):
    arrays, sizes = operands(0)
    with pytest.raises(NotImplementedError, match="only eagerly"):
        ms.jit(lambda tensors: evaluate(mnp, call, tensors, sizes))(arrays)


def test_what_numpy_keeps_elsewhere_or_has_dropped():
    (a, u, w, i) = map(operands(0)[0].get, "auwi")
    assert_agree(mnp.norm(a, 1, axis=0), np.linalg.norm(a, 1, axis=0), "norm")
    assert_agree(mnp.multi_dot([u, a.T, a, a.T]), np.linalg.multi_dot([u, a.T, a, a.T]), "multi_dot")
    assert_agree(mnp.matrix_power(a @ a.T, 3), np.linalg.matrix_power(a @ a.T, 3), "matrix_power")
    assert_agree(mnp.cross(u[:2], w[:2]), u[0] * w[1] - u[1] * w[0], "cross")
    assert_agree(mnp.in1d(i, [1, 2]), np.isin(i, [1, 2]).ravel(), "in1d")
    assert ms.jit(lambda x: mnp.bincount(x, length=3))(mnp.array([2, -1, 2, 5, 0])).tolist() == [1, 0, 2]


def test_element_types():
    made = mnp.array([1]), mnp.array(2**40), mnp.array(np.arange(2)), mnp.add(1, 2), mnp.asfarray([1]), mnp.randint(3)
    assert [x.dtype for x in made] == [ms.int32, ms.int64, ms.int64, ms.int32, ms.float32, ms.int32]
    assert mnp.sqrt(2, mnp.float64).item() == 2**0.5 and mnp.full(1, 0.1, "float64").item() == 0.1
    assert mnp.add(mnp.ones(2, mnp.float16), 1.5).dtype is ms.float16
    assert mnp.result_type(mnp.int8, mnp.ones(1, mnp.uint8), 3) is mnp.promote_types("int8", "uint8") is ms.int16
    assert mnp.zeros(2, mnp.complex128).asnumpy().dtype == np.complex128


def test_gradients():
    arrays = {name: x.astype(np.float64) if x.dtype.kind == "f" else x for name, x in operands(1)[0].items()}
    for call in ("cov(a)", "pad(a, 7, 'reflect')", "interp(a, np.sort(u), w)", "median(a, 0)", "convolve(a[0], v)"):
        tensors = {name: ms.Tensor(x) for name, x in arrays.items()}
        slope = ms.grad(lambda a, call=call, rest=tensors: mnp.sin(evaluate(mnp, call, rest | {"a": a}, {})).sum())
        ends = [
            np.sin(evaluate(np, call, arrays | {"a": arrays["a"] + step * arrays["b"]}, {})).sum()
            for step in (1e-6, -1e-6)
        ]
        np.testing.assert_allclose(
            (slope(tensors["a"]).asnumpy() * arrays["b"]).sum(), (ends[0] - ends[1]) / 2e-6, 1e-5
        )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("pad(a, -1)", "cannot be negative"),
        ("pad(a, 1, 'reflect', reflect_type='odd')", "reflect_type"),
        ("pad(a, 1, 'edge', constant_values=3)", "`constant_values` has no effect"),
        ("split(v, 100)", "does not divide"),
        ("where(i, a)", "both"),
        ("arange(0, 3, 0)", "cannot be 0"),
        ("average(a, weights=v)", "The weights"),
        ("histogram(a, 'auto')", "not supported"),
        ("gcd(a, b)", "does not take float32"),
        ("take_along_axis(a, i * 9, 0)", "out of range"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ms.Error, match=message):
        evaluate(mnp, call, *operands(0))


@pytest.mark.parametrize(
    "call",
    """
    isin(x, [0.1]); array_equal(x, [0.1, 0.2, 0.3]); searchsorted(x, 0.1); append(x, 0.1); equal([0.1, 0.2, 0.4], x)
    full_like(x, [0.1, 0.2, 0.7]); histogram(x, [0.1, 0.2, 0.3])[0]; where(x > 0.15, x, [0.7]); clip(x, [0.15], 1)
    add(i, 100, dtype='int32'); multiply(i, i, dtype='int16'); add([0.1], [0.2], dtype='float64')
    """.replace("\n", ";").strip("; ").split(";"),
)  # fmt: skip
def test_operands_are_not_narrowed_on_their_way_to_a_wider_type(call):
    arrays = {"x": np.array([0.1, 0.2, 0.3]), "i": np.int8([100])}
    found = evaluate(mnp, call.strip(), {name: ms.Tensor(x) for name, x in arrays.items()}, {})
    np.testing.assert_array_equal(found.asnumpy(), evaluate(np, call.strip(), arrays, {}))
