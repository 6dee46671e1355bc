import numpy as np
import pytest
from scipy import integrate, special, stats

import mindcc as ms
from mindcc import Tensor, nn, ops
from mindcc.nn.probability import bijector as msb
from mindcc.nn.probability import distribution as msd

# For each parameter, a letter: real, positive, a chance, or a higher real.
FAMILIES = {
    "Normal": ("rp", stats.norm),
    "LogNormal": ("rc", lambda loc, scale: stats.lognorm(scale, scale=np.exp(loc))),
    "HalfNormal": ("rp", stats.halfnorm),
    "Laplace": ("rp", stats.laplace),
    "Logistic": ("rp", stats.logistic),
    "Cauchy": ("rp", stats.cauchy),
    "Gumbel": ("rp", stats.gumbel_r),
    "Uniform": ("rh", lambda low, high: stats.uniform(low, high - low)),
    "Exponential": ("p", lambda rate: stats.expon(scale=1 / rate)),
    "Gamma": ("pp", lambda a, rate: stats.gamma(a, scale=1 / rate)),
    "Beta": ("pp", stats.beta),
    "StudentT": ("prp", stats.t),
    "Bernoulli": ("c", stats.bernoulli),
    "Geometric": ("c", lambda p: stats.geom(p, loc=-1)),
    "Poisson": ("p", stats.poisson),
}
POINTS = np.array([-np.inf, -3, -0.4, 0, 0.05, 0.5, 0.97, 1, 2, 2.5, 7, np.nan])[:, None]


def parameters(name, count=6, seed=0):
    rng = np.random.default_rng(seed)
    ranges = {"r": (-2, 2), "h": (2.1, 5), "c": (0.05, 0.95), "p": (-1, 3.5)}
    return [(np.exp if kind == "p" else np.array)(rng.uniform(*ranges[kind], count)) for kind in FAMILIES[name][0]]


def both(name, given, dtype=ms.float64):
    return getattr(msd, name)(*given, dtype=dtype), FAMILIES[name][1](*given)


def log_density(peer, x):
    return peer.logpmf(x) if hasattr(peer.dist, "pmf") else peer.logpdf(x)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(ms.float64, 1e-8), (ms.float32, 1e-4)])
def test_densities_tails_and_moments(name, dtype, tolerance):
    ours, peer = both(name, parameters(name), dtype)
    expected = np.where(-np.inf == POINTS, -np.inf, log_density(peer, POINTS))
    pairs = [(ours.log_prob(POINTS), expected), (ours.prob(POINTS), np.exp(expected)), (ours.entropy(), peer.entropy())]
    pairs += [(ours.cdf(POINTS), peer.cdf(POINTS)), (ours.survival_function(POINTS), peer.sf(POINTS))]
    pairs += [(ours.log_cdf(POINTS).exp(), peer.cdf(POINTS)), (ours.log_survival(POINTS).exp(), peer.sf(POINTS))]
    if name not in ("Cauchy", "StudentT"):
        pairs += [(ours.mean(), peer.mean()), (ours.var(), peer.var()), (ours.sd(), peer.std())]
    for found, wanted in pairs:
        assert found.dtype is dtype
        np.testing.assert_allclose(found.asnumpy(), wanted, tolerance, tolerance / 100)


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"Uniform"}))
def test_the_mode_is_the_peak(name):
    ours, peer = both(name, parameters(name))
    mode = ours.mode().asnumpy()
    for step in (1, -1) if hasattr(peer.dist, "pmf") else (1e-3, -1e-3):
        assert (np.isnan(mode) | (log_density(peer, mode) >= log_density(peer, mode + step))).all()


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"HalfNormal", "Logistic", "StudentT", "Uniform"}))
def test_divergences(name):
    first, second = ([float(x[0]) for x in parameters(name, 1, seed)] for seed in (4, 5))
    (ours, p), (_, q) = both(name, first), both(name, second)
    if hasattr(p.dist, "pmf"):
        counts = np.arange(min(p.support()[1], 500) + 1)
        expected = (p.pmf(counts) * (p.logpmf(counts) - q.logpmf(counts))).sum()
    else:
        expected = integrate.quad(lambda u: p.logpdf(p.ppf(u)) - q.logpdf(p.ppf(u)), 0, 1, epsrel=1e-6)[0]
    np.testing.assert_allclose(ours.kl_loss(name, *second).item(), expected, 1e-4)
    np.testing.assert_allclose(ours.cross_entropy(name, *second).item(), expected + p.entropy(), 1e-4)


def assert_drawn_from(draws, peer):
    """By Dvoretzky, Kiefer and Wolfowitz, a true sample strays this far once in a hundred thousand times."""
    marks = peer.ppf(np.linspace(0.02, 0.98, 25)[:, None])
    assert np.abs((draws[:, None] <= marks).mean(0) - peer.cdf(marks)).max() < 2.5 / len(draws) ** 0.5


@pytest.mark.parametrize("name", FAMILIES)
def test_samples(name):
    ms.set_seed(0)
    ours, peer = both(name, parameters(name), ms.float32)
    draws = ours.sample((5000,)).asnumpy()
    assert draws.shape == (5000, 6)
    assert_drawn_from(draws, peer)


def test_compiled():
    ms.set_seed(0)
    pairs = [both(name, parameters(name), ms.float32) for name in ("Normal", "Gamma", "Poisson")]
    run = ms.jit(lambda x: [(ours.log_prob(x), ours.cdf(x), ours.sample((3000,))) for ours, _ in pairs])
    x = POINTS[1:].astype(np.float32)
    for (_, peer), (density, cdf, draws), (*_, again) in zip(pairs, run(x), run(x), strict=True):
        np.testing.assert_allclose(density.asnumpy(), log_density(peer, x), 1e-4, 1e-5)
        np.testing.assert_allclose(cdf.asnumpy(), peer.cdf(x), 1e-4, 1e-6)
        assert_drawn_from(draws.asnumpy(), peer)
        assert (draws != again).any()


def test_exported(tmp_path):
    ms.export(
        lambda a, x: msd.Beta(a, 2.0).cdf(x) + ops.lgamma(a),
        Tensor([1.0, 1]),
        Tensor([0.0, 0]),
        file_name=tmp_path / "m",
    )
    a, x = np.float32([0.5, 4]), np.float32([0.2, 0.9])
    found = nn.GraphCell(ms.load(tmp_path / "m.mindir"))(Tensor(a), Tensor(x))
    np.testing.assert_allclose(found.asnumpy(), stats.beta(a, 2).cdf(x) + special.gammaln(a), 1e-5)


def test_extreme_parameters():
    shapes, shares = np.geomspace(1e-3, 1e6, 19), np.array([1e-12, 1e-3, 0.3, 0.5, 0.9, 1 - 1e-9])[:, None]
    for name, given in (
        ("Gamma", [shapes, 1.0]),
        ("Beta", [shapes, shapes[::-1]]),
        ("Beta", [shapes, shapes]),
        ("Poisson", [shapes]),
    ):
        ours, peer = both(name, given)
        x = np.where(peer.ppf(shares) < 1e-300, 0, peer.ppf(shares))
        np.testing.assert_allclose(ours.cdf(x).asnumpy(), peer.cdf(x), 1e-7)
        # Far out at a rate of a million, SciPy's sf is off by 7e-7 from the sum of its own masses.
        beyond = peer.pmf(x + np.arange(1, 20000)[:, None, None]).sum(0) if name == "Poisson" else peer.sf(x)
        np.testing.assert_allclose(ours.survival_function(x).asnumpy(), beyond, 1e-7)
    far = np.array([-1e3, -31, -20, 8])
    np.testing.assert_allclose(msd.Normal(0, 1, dtype=ms.float64).log_cdf(far).asnumpy(), stats.norm.logcdf(far), 1e-12)
    np.testing.assert_allclose(msd.Poisson(1e5).entropy().item(), np.log(2 * np.pi * np.e * 1e5) / 2, 1e-6)


def test_gradients():
    ms.set_seed(0)
    slope = ms.grad(lambda a: msd.Gamma(a, 2.0).sample((4000,)).mean(0).sum())(Tensor([0.3, 5.0]))
    np.testing.assert_allclose(slope.asnumpy(), 0.5, 0.08)
    slope = ms.grad(lambda a: msd.Gamma(a, 1.0).cdf(2.0))(Tensor(1.5, ms.float64))
    np.testing.assert_allclose(slope.item(), np.diff(special.gammainc([1.5 - 1e-5, 1.5 + 1e-5], 2)) / 2e-5, 1e-7)
    for outside in (msd.LogNormal(0.0, 1.0), msd.TransformedDistribution(msb.Exp(), msd.Normal(0.0, 1.0))):
        assert ms.grad(outside.prob)(Tensor([-1.0, 0.0])).tolist() == [0, 0]
    trained = msd.Normal(ms.Parameter(1.0, "centre"), 2.0)
    assert ms.grad(trained.log_prob, None, trained.trainable_params())(Tensor(3.0))[0].item() == 0.5


def test_categorical():
    ms.set_seed(0)
    p = np.array([[0.2, 0, 0.8], [0.5, 0.25, 0.25]])
    ours = msd.Categorical(p)
    np.testing.assert_allclose(ours.prob([[2], [1], [3], [-1], [0.5]]).asnumpy(), [*p.T[[2, 1]], *[[0, 0]] * 3], 1e-6)
    np.testing.assert_allclose(ours.cdf([[1.5], [7], [-1]]).asnumpy(), [[0.2, 0.75], [1, 1], [0, 0]], 1e-6)
    np.testing.assert_allclose(ours.survival_function(0).asnumpy(), [0.8, 0.5], 1e-6)
    np.testing.assert_allclose(ours.entropy().asnumpy(), stats.entropy(p, axis=1), 1e-6)
    np.testing.assert_allclose(ours.kl_loss("Categorical", p[1]).asnumpy(), stats.entropy(p, p[1], axis=1), 1e-6)
    np.testing.assert_allclose([ours.mean(), ours.var(), ours.mode()], [[1.6, 0.75], [0.64, 0.6875], [2, 0]], 1e-6)
    draws = ours.sample((5000,))
    assert draws.dtype is ms.int32
    np.testing.assert_allclose((draws.asnumpy()[..., None] == range(3)).mean(0), p, 0.1)


@pytest.mark.parametrize(
    "bijector",
    [
        msb.Exp(),
        msb.PowerTransform(0.5),
        msb.ScalarAffine(-2.0, 1.0),
        msb.Softplus(2.0),
        msb.Softplus(-1.0),
        msb.GumbelCDF(0.5, 2.0),
        msb.Invert(msb.Exp()),
    ],
    ids=lambda bijector: bijector.name,
)
def test_bijectors(bijector):
    ms.set_seed(0)
    x = Tensor(np.linspace(0.1, 3, 7))
    y, slope = bijector("forward", x), ms.grad(bijector.forward)(x).asnumpy()
    np.testing.assert_allclose(bijector.inverse(y).asnumpy(), x.asnumpy(), 1e-12)
    for found in (bijector.forward_log_jacobian(x), -bijector.inverse_log_jacobian(y)):
        np.testing.assert_allclose(found.asnumpy(), np.log(abs(slope)), 1e-10)
    bent, peer = msd.TransformedDistribution(bijector, msd.Exponential(1.0, dtype=ms.float64)), stats.expon()
    np.testing.assert_allclose(bent.prob(y).asnumpy(), peer.pdf(x) / abs(slope), 1e-10)
    np.testing.assert_allclose(bent.cdf(y).asnumpy(), np.where(slope > 0, peer.cdf(x), peer.sf(x)), 1e-10)
    np.testing.assert_allclose(
        (bent.sample((5000, 1)) <= y).float().mean(0).asnumpy(), bent.cdf(y).asnumpy(), atol=0.035
    )
    assert bent.cdf([-1e20, 1e20]).tolist() == [0, 1] and bent.prob(-1e20).item() == 0


def test_an_affine_transformation_keeps_moments():
    bent = msd.TransformedDistribution(msb.ScalarAffine(-2.0, 1.0), msd.Normal(3.0, 0.5))
    np.testing.assert_allclose([bent.mean(), bent.sd(), bent.entropy()], [-5, 1, stats.norm.entropy()], 1e-6)


def test_parameters_may_come_with_the_call():
    open_normal = msd.Normal()
    assert open_normal("mean", 2.0, 1.0).item() == open_normal.sd(sd=2.0, mean=0.0).item() == 2
    assert open_normal.kl_loss("Normal", 0.0, 1.0, 2.0, 1.0).item() == 2
    assert msd.Normal(2.0, 1.0).kl_loss("Normal", mean_b=0.0, sd_b=1.0).item() == 2
    assert msd.Uniform(0, 1).kl_loss("Uniform", [0, 0.5], [1, 3]).tolist() == [0, np.inf]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: msd.Normal(0.0, -1.0), "must be positive"),
        (lambda: msd.Normal().mean(), "lacks `mean`"),
        (lambda: msd.Normal(0, 1, dtype=ms.int32), "float type"),
        (lambda: msd.Normal([0, 1], [1, 1, 1]), "do not broadcast"),
        (lambda: msd.Normal(0, 1).kl_loss("Beta", 1, 1), "own family"),
        (lambda: msd.Normal(0, 1).kl_loss("Normal", 1), "needs all"),
        (lambda: msd.Normal(0, 1)("median"), "no function"),
        (lambda: msd.Uniform(1, 1), "below"),
        (lambda: msd.Categorical([0.5, 0.6]), "add up"),
        (lambda: msd.Cauchy(0, 1).mean(), "undefined"),
        (lambda: msd.TransformedDistribution(msb.Exp(), msd.Poisson(1)), "continuous"),
        (lambda: msd.TransformedDistribution(msb.Exp(), msd.Normal(0, 1)).mean(), "closed form"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ms.Error, match=message):
        call()


def test_compiled_code_checks_parameters_and_passes_nan_on():
    sd = ms.Parameter([1.0], "sd")
    normal = msd.Normal(0.0, sd)
    run = ms.jit(lambda low: normal.entropy() + msd.Uniform(low, 1.0).entropy())
    assert run(ms.Tensor(0.0)).item() == pytest.approx(stats.norm.entropy())
    assert np.isnan(run(ms.Tensor(np.nan)).item())
    with pytest.raises(ValueError, match="must be below `high`"):
        run(ms.Tensor(2.0))
    sd.set_data(-1.0)
    for call in normal.entropy, lambda: run(ms.Tensor(0.0)):
        with pytest.raises(ms.Error, match="`sd` of Normal must be positive"):
            call()
