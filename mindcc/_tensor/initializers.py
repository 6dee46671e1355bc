"""The first values of parameters. They are drawn on the host, so `set_seed` makes them repeat."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mindcc._tensor import dtype as types
from mindcc._tensor import settings
from mindcc._tensor.blame import blamed
from mindcc._tensor.settings import Sizes
from mindcc._tensor.tensor import Tensor
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError

_CUT_DEVIATION = 0.87962566103423978  # of a unit normal distribution that is cut at -2 and 2
_GAINS = {"sigmoid": 1.0, "tanh": 5 / 3, "relu": math.sqrt(2), "linear": 1.0} | {
    f"{kind}{rank}d": 1.0 for kind in ("conv", "conv_transpose") for rank in (1, 2, 3)
}

_generator = np.random.default_rng()


def reseed(seed: int) -> None:
    global _generator
    _generator = np.random.default_rng(seed)


class Initializer:
    """A rule for the first values of a parameter. Subclasses fill the array that `_initialize` is given."""

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    def _initialize(self, arr: Array) -> None:
        raise UnsupportedError(f"{type(self).__name__} must define `_initialize(self, arr)`.")

    def __call__(self, arr: Array) -> None:
        """Fills `arr` in place."""
        self._initialize(arr)


class Constant(Initializer):
    """`value`, broadcast to the whole shape."""

    def __init__(self, value: ArrayLike) -> None:
        self.value = value

    def _initialize(self, arr: Array) -> None:
        arr[...] = np.asarray(self.value)


class Zero(Constant):
    """All zeros."""

    def __init__(self) -> None:
        super().__init__(0)


class One(Constant):
    """All ones."""

    def __init__(self) -> None:
        super().__init__(1)


class Uniform(Initializer):
    """Uniform between `-scale` and `scale`."""

    def __init__(self, scale: float = 0.07) -> None:
        self.scale = settings.number("scale", scale, 0)

    def _initialize(self, arr: Array) -> None:
        arr[...] = _generator.uniform(-self.scale, self.scale, arr.shape)


class Normal(Initializer):
    """Normal, with the standard deviation `sigma`, which comes before the mean."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        self.sigma, self.mean = settings.number("sigma", sigma, 0), settings.number("mean", mean)

    def _initialize(self, arr: Array) -> None:
        arr[...] = _generator.normal(self.mean, self.sigma, arr.shape)


class TruncatedNormal(Normal):
    """Normal, but cut at the values `a` and `b` themselves, not at so many sigmas."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0, a: float = -2.0, b: float = 2.0) -> None:
        super().__init__(sigma, mean)
        self.a, self.b = settings.number("a", a), settings.number("b", b, a)

    def _initialize(self, arr: Array) -> None:
        drawn = np.array(_generator.normal(self.mean, self.sigma, arr.shape))
        outside = (drawn < self.a) | (drawn > self.b)
        if self.sigma and outside.any():
            from statistics import NormalDist

            law = NormalDist(self.mean, self.sigma)
            shares = _generator.uniform(law.cdf(self.a), law.cdf(self.b), int(outside.sum()))
            drawn[outside] = [law.inv_cdf(share) for share in shares.clip(1e-300, 1 - 1e-16).tolist()]
        arr[...] = drawn.clip(self.a, self.b)


class VarianceScaling(Initializer):
    """Zero mean, and the variance `scale` over the number of inputs or outputs of a unit, or the mean of the two."""

    def __init__(self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "truncated_normal") -> None:
        self.scale = settings.number("scale", scale, 0)
        self.mode = settings.choice("mode", mode, ("fan_in", "fan_out", "fan_avg"))
        kinds = "uniform", "truncated_normal", "untruncated_normal"
        self.distribution = settings.choice("distribution", distribution, kinds)

    def _initialize(self, arr: Array) -> None:
        fan_in, fan_out = fans(arr.shape)
        fan = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        sigma = math.sqrt(self.scale / max(fan, 1))
        if self.distribution == "truncated_normal":
            wider = sigma / _CUT_DEVIATION
            TruncatedNormal(wider, 0, -2 * wider, 2 * wider)(arr)
        else:
            (Uniform(sigma * math.sqrt(3)) if self.distribution == "uniform" else Normal(sigma))(arr)


class XavierUniform(VarianceScaling):
    """Uniform within `gain * sqrt(6 / (fan_in + fan_out))`."""

    def __init__(self, gain: float = 1) -> None:
        super().__init__(gain * gain, "fan_avg", "uniform")


class XavierNormal(VarianceScaling):
    """Normal, with the standard deviation `gain * sqrt(2 / (fan_in + fan_out))`."""

    def __init__(self, gain: float = 1) -> None:
        super().__init__(gain * gain, "fan_avg", "untruncated_normal")


class HeUniform(VarianceScaling):
    """Uniform within `gain * sqrt(3 / fan)`, for the gain of `nonlinearity`."""

    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        super().__init__(_gain(nonlinearity, negative_slope) ** 2, mode, "uniform")


class HeNormal(VarianceScaling):
    """Normal, with the standard deviation `gain / sqrt(fan)`, for the gain of `nonlinearity`."""

    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        super().__init__(_gain(nonlinearity, negative_slope) ** 2, mode, "untruncated_normal")


class Identity(Initializer):
    """A matrix with ones on its diagonal. It need not be square."""

    def _initialize(self, arr: Array) -> None:
        _check_rank("Identity", arr.shape, 2, 2)
        arr[...] = np.eye(*arr.shape)


class Dirac(Initializer):
    """The weights with which each of the `groups` of a convolution passes its input on."""

    def __init__(self, groups: int = 1) -> None:
        self.groups = settings.whole("groups", groups)

    def _initialize(self, arr: Array) -> None:
        _check_rank("Dirac", arr.shape, 3, 5)
        filters = settings.divisible("shape[0]", arr.shape[0], "groups", self.groups)
        arr[...] = 0
        arr[(..., *(size // 2 for size in arr.shape[2:]))] = np.tile(np.eye(filters, arr.shape[1]), (self.groups, 1))


class Orthogonal(Initializer):
    """Orthogonal rows or columns, whichever are fewer, of length `gain`. Later axes count as columns."""

    def __init__(self, gain: float = 1.0) -> None:
        self.gain = settings.number("gain", gain)

    def _initialize(self, arr: Array) -> None:
        _check_rank("Orthogonal", arr.shape, 2)
        rows, columns = arr.shape[0], math.prod(arr.shape[1:])
        basis, triangle = np.linalg.qr(_generator.normal(size=(max(rows, columns), min(rows, columns))))
        basis = basis * np.sign(np.diag(triangle)) * self.gain
        arr[...] = (basis.T if rows < columns else basis).reshape(arr.shape)


class Sparse(Normal):
    """Normal, but for a share `sparsity` of zeros in each column."""

    def __init__(self, sparsity: float, sigma: float = 0.01) -> None:
        super().__init__(sigma)
        self.sparsity = settings.share("sparsity", sparsity)

    def _initialize(self, arr: Array) -> None:
        _check_rank("Sparse", arr.shape, 2, 2)
        super()._initialize(arr)
        arr[np.argsort(_generator.random(arr.shape), 0) < math.ceil(self.sparsity * len(arr))] = 0


_BY_NAME: dict[str, type[Initializer]] = {"zeros": Zero, "ones": One} | {
    kind.__name__.lower(): kind
    for kind in (
        *(Zero, One, Uniform, Normal, TruncatedNormal, VarianceScaling, XavierUniform, XavierNormal),
        *(HeUniform, HeNormal, Identity, Dirac, Orthogonal),
    )
}


Init: TypeAlias = Tensor | Initializer | str | float


def initializer(init: Init, shape: Sizes | None = None, dtype: types.DTypeLike = types.float32) -> Tensor:
    """A tensor filled by an `Initializer`, by the name of one, or with a number. A tensor stands for itself."""
    sizes = tuple(shape) if isinstance(shape, Sequence) else shape if shape is None else (shape,)
    if isinstance(init, Tensor):
        if sizes not in (None, init.shape):
            raise blamed(ShapeError(f"The first value must have the shape {sizes}, but has {init.shape}."))
        return init
    if isinstance(init, str):
        init = _BY_NAME[settings.choice("init", init.lower().replace("_", ""), _BY_NAME)]()
    elif isinstance(init, float | int | Real):
        init = Constant(init)
    if not isinstance(init, Initializer):
        raise blamed(ArgumentError(f"`init` must be a tensor, an Initializer, its name or a number, not {init!r}."))
    if sizes is None:
        raise blamed(ArgumentError("An initializer needs a `shape`."))
    return Tensor(None, dtype, sizes, init)


def fans(shape: Sequence[int]) -> tuple[int, int]:
    """How many inputs and outputs a unit has, for weights [outputs, inputs, *window]."""
    _check_rank("An initializer that scales by fan-in or fan-out", shape, 2)
    return shape[1] * math.prod(shape[2:]), shape[0] * math.prod(shape[2:])


def _gain(nonlinearity: str, slope: float) -> float:
    gains = _GAINS | {"leaky_relu": math.sqrt(2 / (1 + slope * slope))}
    return gains[settings.choice("nonlinearity", nonlinearity, gains)]


def _check_rank(subject: str, shape: Sequence[int], least: int, most: float = math.inf) -> None:
    if not least <= len(shape) <= most:
        ranks = str(least) if least == most else f"at least {least}" if most == math.inf else f"{least} to {most}"
        raise blamed(ShapeError(f"{subject} needs {ranks} axes, but the shape is {tuple(shape)}."))
