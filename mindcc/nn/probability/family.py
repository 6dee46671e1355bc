"""`Distribution`: the methods that all families have, over the few formulas that each brings."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from mindcc._tensor.blame import blamed
from mindcc._tensor.dtype import DTypeLike, numpy_type, public_type
from mindcc._tensor.operation import operation
from mindcc._tensor.random import draw
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.dims import Shape
from mindcc.ir.errors import ArgumentError, DTypeError, SettingError, UnsupportedError
from mindcc.ir.formulas import random
from mindcc.ir.formulas.arithmetic import is_nan
from mindcc.ir.value import Value
from mindcc.nn.probability.parameters import Numbers, Parameterised
from mindcc.ops import functional as F
from mindcc.primitives.promotion import common_type


class Noise:
    """Random values of one shape and type, from the counter-based generator. Each call draws anew."""

    def __init__(self, seed: int | None, shape: Shape, dtype: dtypes.DType) -> None:
        self._seed, self.shape, self.dtype = seed or None, shape, dtype

    def stream(self) -> tuple[Value, Value]:
        return draw(self._seed)

    def uniform(self) -> Value:
        """Neither 0 nor 1."""
        least = 2.0 ** (-54 if self.dtype == dtypes.float64 else -25)
        return ops.maximum(random.uniform(*self.stream(), self.shape, self.dtype), least)

    def normal(self) -> Value:
        return random.normal(*self.stream(), self.shape, self.dtype)


class Distribution(Parameterised):
    """The base of the families of probability distributions.

    After its own arguments, each method takes parameters that replace those of the constructor, in order or by name.

    A family has methods over values, which get its parameters last:

    - `_mc_log_density(x)` and `_mc_tails(x)`, the masses up to and beyond `x`, for points where `_mc_supports(x)`
      holds. `_mc_log_tails` may be more exact than their logarithms.
    - `_mc_inner_point()`, one such point; `_mc_draw(noise)`.
    - `_mc_mean()`, `_mc_var()`, `_mc_mode()` and `_mc_entropy()`.
    - `_mc_divergence(p, q)`, from the parameters of two members.
    """

    _mc_methods = (
        "prob log_prob cdf log_cdf survival_function log_survival mean var sd mode entropy kl_loss cross_entropy "
        "sample get_dist_type get_dist_args"
    )
    _mc_is_discrete: ClassVar[bool] = False
    _mc_needs_double: ClassVar[bool] = False  # its formulas are small differences of large terms
    _mc_parameter_rank: ClassVar[int] = 0  # the last axes of the parameters that are no batch

    def __init__(self, seed: int | None, dtype: DTypeLike, name: str, *parameters: Any) -> None:
        super().__init__()
        if seed is not None and (type(seed) is not int or seed < 0):
            raise ArgumentError(f"The seed of {name} must be None or an integer that is not negative, not {seed!r}.")
        self.seed, self.dtype, self.name = seed, public_type(dtype), name
        if numpy_type(dtype) not in dtypes.FLOATS and not self._mc_is_discrete:
            raise DTypeError(f"{name} is continuous, so its dtype must be a float type, not {self.dtype}.")
        self._mc_precision = dtypes.float64 if numpy_type(dtype) == dtypes.float64 else dtypes.float32
        self._mc_keep(self._mc_precision, *parameters)
        if all(given is not None for given in parameters):
            self._mc_parameters_from((), {})

    def get_dist_type(self) -> str:
        """The name of the family, such as "Normal"."""
        return next(kind.__name__ for kind in type(self).__mro__ if kind.__module__.startswith(f"{__package__}."))

    def get_dist_args(self, *parameters: Any, **named: Any) -> tuple[Tensor, ...]:
        """The parameters, checked: those given here, or else the constructor's."""
        return self._mc_parameters_from(parameters, named)

    def log_prob(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The logarithm of the density or the mass, which is minus infinity outside the support."""

        def log_prob(x: Value, *given: Value) -> Value:
            is_inside = self._mc_formula("supports")(x, *given)
            is_inside = is_inside & ops.equal(x, ops.floor(x)) if self._mc_is_discrete else is_inside
            inside = self._mc_formula("log_density")(
                ops.where(is_inside, x, self._mc_formula("inner_point")(*given)), *given
            )
            return ops.where(is_nan(x), x, ops.where(is_inside, inside, -math.inf))

        return self._mc_apply(log_prob, [value], self._mc_parameters_from(parameters, named))

    def prob(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The density or the mass at `value`."""
        return F.exp(self.log_prob(value, *parameters, **named))

    def cdf(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The probability of a draw that is at most `value`."""
        return self._mc_tail(value, parameters, named, is_upper=False, as_log=False)

    def log_cdf(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The logarithm of `cdf`."""
        return self._mc_tail(value, parameters, named, is_upper=False, as_log=True)

    def survival_function(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The probability of a draw above `value`."""
        return self._mc_tail(value, parameters, named, is_upper=True, as_log=False)

    def log_survival(self, value: Numbers, *parameters: Any, **named: Any) -> Tensor:
        """The logarithm of `survival_function`."""
        return self._mc_tail(value, parameters, named, is_upper=True, as_log=True)

    def mean(self, *parameters: Any, **named: Any) -> Tensor:
        """The expected value, in the shape of the batch."""
        return self._mc_statistic("mean", parameters, named)

    def var(self, *parameters: Any, **named: Any) -> Tensor:
        """The variance, in the shape of the batch."""
        return self._mc_statistic("var", parameters, named)

    def sd(self, *parameters: Any, **named: Any) -> Tensor:
        """The standard deviation, in the shape of the batch."""
        return F.sqrt(self.var(*parameters, **named))

    def mode(self, *parameters: Any, **named: Any) -> Tensor:
        """The likeliest value, in the shape of the batch."""
        return self._mc_statistic("mode", parameters, named)

    def entropy(self, *parameters: Any, **named: Any) -> Tensor:
        """The expected value of `-log_prob`, in the shape of the batch."""
        return self._mc_statistic("entropy", parameters, named)

    def kl_loss(self, dist: str, *parameters: Any, **named: Any) -> Tensor:
        """The divergence of this one from the member of its family `dist` whose parameters come first."""
        theirs, ours = self._mc_both(dist, parameters, named)
        count, divergence = len(ours), self._mc_formula("divergence")
        return self._mc_apply(lambda *given: divergence(given[:count], given[count:]), [], [*ours, *theirs], "kl_loss")

    def cross_entropy(self, dist: str, *parameters: Any, **named: Any) -> Tensor:
        """`kl_loss` plus the entropy of this one."""
        return self.kl_loss(dist, *parameters, **named) + self.entropy(*self._mc_both(dist, parameters, named)[1])

    def sample(self, shape: Sequence[int] = (), *parameters: Any, **named: Any) -> Tensor:
        """Draws of `shape` followed by the shape of the batch. Those of continuous families have gradients."""

        def sample(*given: Value) -> Value:
            noise = Noise(self.seed, (*F.zeros(shape).shape, *self.__batch(given)), given[0].dtype)
            return ops.cast(self._mc_formula("draw")(noise, *given), numpy_type(self.dtype))

        return self._mc_apply(sample, [], self._mc_parameters_from(parameters, named), keeps_type=True)

    def _mc_tail(self, value: Numbers, parameters: Any, named: Any, is_upper: bool, as_log: bool) -> Tensor:
        def cdf(x: Value, *given: Value) -> Value:
            x, inner = ops.floor(x) if self._mc_is_discrete else x, self._mc_formula("inner_point")(*given)
            is_inside = self._mc_formula("supports")(x, *given)
            is_exact = as_log and hasattr(self, "_mc_log_tails")
            tail = self._mc_formula("log_tails" if is_exact else "tails")(ops.where(is_inside, x, inner), *given)[
                is_upper
            ]
            outside = ops.cast(x < inner if is_upper else x > inner, x.dtype)
            tail, outside = ops.log(tail) if as_log and not is_exact else tail, ops.log(outside) if as_log else outside
            return ops.where(is_nan(x), x, ops.where(is_inside, tail, outside))

        return self._mc_apply(cdf, [value], self._mc_parameters_from(parameters, named))

    def _mc_statistic(self, name: str, parameters: Any, named: Any) -> Tensor:
        formula = self._mc_formula(name)
        given = self._mc_parameters_from(parameters, named)
        return self._mc_apply(lambda *given: ops.broadcast(formula(*given), self.__batch(given)), [], given, name)

    def _mc_apply(
        self,
        formula: Callable[..., Value],
        points: Sequence[Any],
        parameters: Sequence[Tensor],
        name: str = "",
        keeps_type: bool = False,
    ) -> Tensor:
        """`formula` of the points and the parameters, all in one float type."""

        @functools.wraps(formula)
        def compute(*operands: Value) -> Value:
            dtype = common_type([*operands, 1.0])
            working = dtypes.float64 if self._mc_needs_double else dtypes.working(dtype)
            result = formula(*(ops.cast(x, working) for x in operands))
            return result if keeps_type else ops.cast(result, dtype)

        compute.__name__ = name or formula.__name__
        return operation(compute)(
            *(x if isinstance(x, Tensor) else Tensor(x, self._mc_precision) for x in points), *parameters
        )

    def _mc_formula(self, name: str) -> Callable[..., Any]:
        if not hasattr(self, f"_mc_{name}"):
            raise blamed(self._mc_lacks(name.partition("_")[0]))
        found: Callable[..., Any] = getattr(self, f"_mc_{name}")
        return found

    def _mc_lacks(self, name: str) -> SettingError:
        return SettingError(f"The {name} of this {self.get_dist_type()} is undefined, or has no closed form.")

    def __batch(self, parameters: Sequence[Value]) -> Shape:
        return ops.broadcast_shapes(*(x.shape[: x.rank - self._mc_parameter_rank] for x in parameters))

    def _mc_parameters_from(self, parameters: Sequence[Any], named: Mapping[str, Any]) -> tuple[Tensor, ...]:
        names = list(self._mc_domains)
        if len(parameters) > len(names) or not set(named) <= set(names[len(parameters) :]):
            raise blamed(ArgumentError(f"The parameters of {self.get_dist_type()} are {', '.join(names)}, once each."))
        given, found = dict(zip(names, parameters, strict=False), **named), []
        for name in names:
            tensor = self._mc_kept(name) if given.get(name) is None else given[name]
            if tensor is None:
                raise blamed(
                    ArgumentError(f"{self.get_dist_type()} lacks `{name}`. Give it here, or to the constructor.")
                )
            found.append(self._mc_checked(name, tensor, self._mc_precision))  # training may have moved a kept one
        values = [ops.cast(tensor._value, dtypes.float64) for tensor in found]
        self._mc_check(*values)
        self.__batch(values)
        return tuple(found)

    def _mc_check(self, *parameters: Value) -> None:
        """For conditions on the parameters as a whole."""

    def _mc_both(self, dist: str, parameters: Sequence[Any], named: Mapping[str, Any]) -> list[tuple[Tensor, ...]]:
        """The parameters of the other distribution, which may also be named with "_b", and then those of this one."""
        if dist != self.get_dist_type():
            raise blamed(
                UnsupportedError(f"{self.get_dist_type()} can be compared only with its own family, not {dist!r}.")
            )
        count = len(self._mc_domains)
        theirs = {name.removesuffix("_b"): x for name, x in named.items() if name.endswith("_b")}
        if sum(x is not None for x in (*parameters[:count], *theirs.values())) < count:
            raise blamed(ArgumentError(f"The other {dist} needs all of {', '.join(self._mc_domains)}."))
        ours = {name.removesuffix("_a"): x for name, x in named.items() if not name.endswith("_b")}
        return [
            self._mc_parameters_from(parameters[:count], theirs),
            self._mc_parameters_from(parameters[count:], ours),
        ]
