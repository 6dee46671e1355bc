"""Draws seeded random graphs whose results are well defined.

Each value carries what is known of it. Operators that round take only *tame* floats (finite, and near 1 in size), and
discontinuous ones only *exact* values, on which every correct implementation agrees.
"""

import math
import random
from dataclasses import dataclass, replace

import numpy as np
from support.harness import Case, assert_close

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dtypes import FLOATS, INTEGERS, NUMBERS, bool_, float32, int64
from mindcc.ir.evaluate import evaluate
from mindcc.ir.graph import Graph, State
from mindcc.ir.operator import replace_at
from mindcc.ir.value import Type, Value, next_serial

# The rounding of a dozen operations, sums of a few thousand terms among them.
TOLERANCE = {dtypes.float64: 1e-11, float32: 5e-5, dtypes.float16: 1e-2, dtypes.bfloat16: 8e-2}
MOST_ELEMENTS = 150_000
WILD = math.inf
SIZES = (1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33)
COMBINERS = ("add", "multiply", "maximum", "minimum")
SMOOTH = [ops.tanh, ops.sigmoid, ops.erf, ops.erfc, ops.sin, ops.cos, ops.atan, ops.asinh, ops.silu, ops.softplus]
SMOOTH += [lambda x: ops.gelu(x, approximate=True), lambda x: ops.gelu(x, approximate=False)]
NEAR_ZERO = (ops.exp, ops.expm1, ops.log1p, ops.tan, ops.asin, ops.acos, ops.sinh, ops.cosh, ops.atanh)
ABOVE_ONE = (ops.sqrt, ops.log, ops.acosh, lambda x: 1 / x, lambda x: ops.power(x, -1.5), lambda x: ops.atan2(1, x))


@dataclass(frozen=True)
class Known:
    value: Value
    tolerance: float = 0
    magnitude: float = WILD


class UnsuitableError(Exception):
    """The operands that were drawn do not suit the operator that was drawn."""


def require(holds):
    if not holds:
        raise UnsuitableError


def draw(seed):
    return _Drawing(seed).case()


def check(case, results):
    """Compares the outputs of each call with the evaluation's."""
    state = [entry.initial for entry in case.graph.state]
    for (inputs, sizes), outputs in zip(case.calls, results, strict=True):
        expected = evaluate(case.graph, [*inputs, *state], sizes)
        state = expected[len(outputs) :]
        for at, (actual, tolerance) in enumerate(zip(outputs, case.tolerances, strict=True)):
            assert_close(actual, expected[at], tolerance, f"{case.name}, output {at}, {list(sizes.values())}")


def _is_exact(known):
    return known.tolerance == 0


def _is_tame(known):
    return known.value.dtype in FLOATS and known.magnitude < WILD


def _is_number(known):
    return _is_tame(known) or known.value.dtype in INTEGERS


def _has_axes(known):
    return known.value.rank > 0


class _Drawing:
    def __init__(self, seed):
        self.seed, self.random, self.numbers = seed, random.Random(seed), np.random.default_rng(seed)
        self.choice, self.between = self.random.choice, self.random.randint
        self.pool, self.inputs, self.depth = [], [], 0
        lows = [self.choice((0, 1, 1, 3)) for _ in range(self.choice((0, 0, 0, 1, 1, 2)))]
        self.symbols = [dims.Symbol(f"n{at}", low, low + self.choice((2, 9, 20))) for at, low in enumerate(lows)]
        self.threads = self.between(1, 4)
        self.large = self.threads > 1 and self.chance(0.3)

    def case(self):
        self.inputs += [Known(ops.parameter(Type(bool_, (symbol.dim,)))) for symbol in self.symbols]
        self.pool.append(self.fresh(self.shape(), self.dtype(), constant=False))
        state = self.state() if self.chance(0.2) else []
        self.grow(self.between(2, 9))
        after = [self.successor(known) for known, _ in state]
        used = {arg for known in self.pool for arg in known.value.args}
        outputs = [known for known in self.pool if known.value not in used][-4:]
        outputs += [*self.random.choices(self.pool, k=self.between(0, 2)), *(known for known, _ in state)]
        entries = [State(old.value, new.value, initial) for (old, initial), new in zip(state, after, strict=True)]
        graph = Graph.of([known.value for known in self.inputs], [known.value for known in outputs], entries)
        ends = [lambda s: s.high, lambda s: s.low, lambda s: self.between(s.low, s.high)]
        calls = [self.call(end) for end in ends[: 3 if self.symbols or state else 1]]
        return Case(graph, calls, self.threads, f"seed {self.seed}", [known.tolerance for known in outputs])

    def call(self, end):
        sizes = {symbol: end(symbol) for symbol in self.symbols}
        shapes = [[dims.substitute(size, sizes) for size in known.value.shape] for known in self.inputs]
        pairs = zip(shapes, self.inputs, strict=True)
        return [self.array(shape, known.value.dtype, known.magnitude) for shape, known in pairs], sizes

    def state(self):
        shape, dtype = self.shape(fixed=True), self.dtype()
        before = [self.carried(ops.parameter(Type(dtype, shape))) for _ in range(self.between(1, 3))]
        self.pool += before
        return [(known, self.array(shape, dtype, 2)) for known in before]

    def grow(self, count):
        rules = {self.view: 8, self.join: 3, self.pad: 2, self.exact: 5, self.arithmetic: 7, self.smooth: 3}
        rules |= {self.cast: 2, self.gather: 2, self.scatter: 1, self.reduce: 4, self.along_line: 1.5, self.matmul: 3}
        rules |= {self.conv: 3, self.pooling: 1, self.normalize: 2, self.measured: 1, self.counted: 0.7}
        rules |= dict.fromkeys([self.cond, self.loop, self.scan], 0.6 * (self.depth < 2))
        while count:
            try:
                known = self.random.choices(list(rules), list(rules.values()))[0]()
                require(known.value.rank < 7 and known.value.type.max_bytes <= 4 * MOST_ELEMENTS)
            except UnsuitableError:
                continue
            self.pool.append(known)
            count -= 1

    def chance(self, probability):
        return self.random.random() < probability

    def dtype(self):
        return float32 if self.chance(0.6) else self.choice(dtypes.ALL)

    def size(self, fixed=False):
        if self.symbols and not fixed and self.chance(0.3):
            return self.choice(self.symbols).dim
        return 0 if self.chance(0.02) else self.choice(SIZES)

    def shape(self, fixed=False):
        shape = tuple(self.size(fixed) for _ in range(self.choice((0, 1, 2, 2, 3, 3, 4, 4))))
        elements = dims.upper(dims.product(shape))
        if self.large and shape and 0 < elements < 20_000:
            axis = self.between(0, len(shape) - 1)
            return replace_at(shape, axis, dims.upper(shape[axis]) * (50_000 // elements) + 1)
        return shape if elements < 20_000 else self.shape(fixed)

    def array(self, shape, dtype, magnitude):
        """Floats are multiples of a power of two, so that ties are common. For integers, `magnitude` is a limit."""
        if dtype == bool_:
            return np.asarray(self.numbers.random(shape) < 0.5)
        if dtype in FLOATS:
            array, rare = self.numbers.integers(-32, 33, shape) / 16, (np.nan, np.inf, -np.inf, 1e30, -3e9, 300.5)
        else:
            limit = 9 if magnitude == WILD else magnitude
            array, rare = self.numbers.integers(-limit, limit + 1, shape), (*dtypes.extremes(dtype), 0)
        with np.errstate(over="ignore"):
            array, rare = np.asarray(array).astype(dtype), np.array(rare, dtype)
        return np.where(self.numbers.random(shape) < 0.1 * (magnitude == WILD), self.numbers.choice(rare, shape), array)

    def fresh(self, shape, dtype, constant=None, magnitude=None):
        """A new input or constant. Along sizes that it cannot have, it is broadcast."""
        require(dims.upper(dims.product(shape)) <= MOST_ELEMENTS)
        magnitude = magnitude or (WILD if self.chance(0.1 if dtype in FLOATS else 0.5) else 2)
        constant = self.depth or (self.chance(0.5) if constant is None else constant)
        allowed = [] if constant else [symbol.dim for symbol in self.symbols]
        own = tuple(size if isinstance(size, int) or size in allowed else 1 for size in shape)
        value = ops.constant(self.array(own, dtype, magnitude)) if constant else ops.parameter(Type(dtype, own))
        self.inputs += [] if constant else [Known(value, 0, magnitude)]
        return Known(ops.broadcast(value, shape), 0, magnitude)

    def pick(self, *conditions):
        found = [known for known in self.pool if all(holds(known) for holds in conditions)]
        require(found)
        return found[-1] if self.chance(0.6) else self.choice(found)

    def partner(self, x, *conditions, dtype=None):
        """A value that broadcasts to `x`."""
        shape, dtype = x.value.shape, dtype or x.value.dtype

        def fits(known):
            pairs = zip(known.value.shape[::-1], shape[::-1], strict=False)
            return known.value.dtype == dtype and known.value.rank <= len(shape) and all(a in (1, b) for a, b in pairs)

        found = [known for known in self.pool if fits(known) and all(holds(known) for holds in conditions)]
        if found and self.chance(0.5):
            return self.choice(found)
        own = [size if self.chance(0.7) else 1 for size in shape[self.between(0, len(shape)) :]]
        return self.fresh(own, dtype, magnitude=2 if conditions else None)

    def axis(self, x):
        return self.between(0, x.rank - 1)

    def moved(self, value, *sources):
        return Known(value, max(x.tolerance for x in sources), max(x.magnitude for x in sources))

    def rounded(self, value, magnitude, *sources):
        if value.dtype not in FLOATS:
            return Known(value)
        if magnitude > 8:
            value, magnitude = value * 2.0 ** -math.ceil(math.log2(magnitude / 4)), 4
        return Known(value, max(TOLERANCE[value.dtype], *(x.tolerance for x in sources)), magnitude)

    def view(self):
        known = self.pick()
        x, kind = known.value, self.between(0, 6) if known.value.rank else 0
        if kind == 0:
            x = ops.expand_dims(x, self.between(0, x.rank))
            x = ops.broadcast(x, [self.size() if size == 1 and self.chance(0.5) else size for size in x.shape])
        elif kind < 3:
            x = ops.transpose(x, self.random.sample(range(x.rank), x.rank))
        elif kind < 5:
            x = ops.reshape(x, self.regrouped(x.shape))
        else:
            ends = [self.choice((None, None, self.between(-5, 5))) for _ in range(2)]
            x = ops.slice_axis(x, self.axis(x), *ends, self.choice((1, 1, 2, 3, -1, -2)))
        return self.moved(x, known)

    def regrouped(self, shape):
        factors = []
        for size in shape:
            factor = self.choice((2, 3, 4))
            factors += [size // factor, factor] if size % factor == 0 else [size]
        if self.chance(0.3):
            self.random.shuffle(factors)
        cuts = sorted(self.between(0, len(factors)) for _ in range(self.between(0, 3)))
        return [dims.product(factors[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    def join(self):
        first = self.pick(_has_axes)
        x, axis, parts = first.value, self.axis(first.value), [first]
        for _ in range(self.between(1, 3)):
            other = self.partner(first)
            parts.append(replace(other, value=ops.broadcast(other.value, x.shape)))
        if self.chance(0.5):
            parts.append(self.fresh(replace_at(x.shape, axis, self.size()), x.dtype))
        self.random.shuffle(parts)
        return self.moved(ops.concat(*(part.value for part in parts), axis=axis), *parts)

    def pad(self):
        known = self.pick(_has_axes)
        fill, lows = self.fresh((), known.value.dtype), [-(dims.bounds(size)[0] > 1) for size in known.value.shape]
        widths = [(self.between(low, 2), self.between(low, 3)) if self.chance(0.6) else (0, 0) for low in lows]
        return self.moved(ops.pad(known.value, fill.value, widths=widths), known, fill)

    def exact(self):
        a = self.pick(_is_exact)
        b, dtype = self.partner(a, _is_exact), a.value.dtype
        unary, binary = [], [ops.equal, ops.not_equal, ops.less, ops.less_equal, ops.maximum, ops.minimum]
        if dtype in NUMBERS:
            unary, binary = [ops.negative, ops.absolute], [*binary, ops.add, ops.subtract, ops.fmod]
        if dtype in FLOATS:
            unary += [ops.floor, ops.ceil, ops.trunc, ops.rint]
        else:
            unary, binary = [*unary, ops.bitwise_not], [*binary, ops.bitwise_and, ops.bitwise_or, ops.bitwise_xor]
        if dtype in INTEGERS:
            binary += [ops.multiply, ops.divide, ops.power]
        op = self.choice(unary + binary)
        value = op(a.value) if op in unary else op(*self.random.sample([a.value, b.value], 2))
        return Known(value, 0, WILD if op is ops.fmod else a.magnitude + b.magnitude)

    def arithmetic(self):
        a = self.pick(_is_number)
        b, kind = self.partner(a, _is_number), self.between(0, 5)
        x, y = self.random.sample([a.value, b.value], 2)
        if kind == 0:
            return self.moved(ops.where(self.partner(a, dtype=bool_).value, x, y), a, b)
        if kind == 1:
            return self.moved(self.choice((ops.relu(a.value), ops.maximum(x, y), ops.minimum(x, y))), a, b)
        if kind < 4:
            return self.rounded(x * y, a.magnitude * b.magnitude, a, b)
        return self.rounded(self.choice((x + y, x + y, x - y)), a.magnitude + b.magnitude, a, b)

    def smooth(self):
        known, kind = self.pick(_is_tame), self.between(0, 3)
        x = known.value
        if kind == 0:
            return self.rounded(self.choice(NEAR_ZERO)(ops.minimum(ops.maximum(x, -0.75), 0.75)), 3, known)
        value = self.choice(ABOVE_ONE)(ops.absolute(x) + 1.5) if kind == 1 else self.choice(SMOOTH)(x)
        return self.rounded(value, max(known.magnitude, 2), known)

    def cast(self):
        known, dtype = self.pick(), self.dtype()
        value = ops.cast(known.value, dtype)
        if not _is_exact(known):
            require(dtype in FLOATS and _is_tame(known))
            return self.rounded(value, known.magnitude, known)
        return Known(value, 0, 1 if known.value.dtype == bool_ else known.magnitude if _is_tame(known) else WILD)

    def indices(self, shape, length):
        magnitude = WILD if self.chance(0.2) else min(dims.upper(length) + 2, 120)
        return self.fresh(shape, self.choice(INTEGERS), magnitude=magnitude).value

    def gather(self):
        known = self.pick(_has_axes)
        x, axis = known.value, self.axis(known.value)
        if self.chance(0.3):
            indices = self.pick(lambda known: known.value.dtype in INTEGERS).value
            require(dims.upper(indices.size * x.size) < 10 * MOST_ELEMENTS)
            return self.moved(ops.take(x, indices, axis), known)
        shape = replace_at([size if self.chance(0.5) else 1 for size in x.shape], axis, self.size())
        return self.moved(ops.gather(x, self.indices(shape, x.shape[axis]), axis), known)

    def scatter(self):
        known = self.pick(_has_axes)
        x, axis, count = known.value, self.axis(known.value), self.size()
        shape = replace_at([size if self.chance(0.5) else 1 for size in x.shape], axis, count)
        updates = self.fresh(replace_at(x.shape, axis, count), x.dtype, magnitude=2)
        combiner = self.choice((None, "maximum", "minimum", "add" if x.dtype in NUMBERS else None))
        value = ops.scatter(x, self.indices(shape, x.shape[axis]), updates.value, axis, combiner)
        return Known(value, known.tolerance, known.magnitude + 4)

    def combined(self, known, function, terms):
        """`function(x, combiner)`, which joins up to so many `terms`, and may join none."""
        combiner, x = self.choice(("add", *COMBINERS)), known.value
        if combiner in ("maximum", "minimum"):
            tame = dims.bounds(terms)[0] > 0
            return Known(function(x, combiner), known.tolerance, known.magnitude if tame else WILD)
        require(_is_number(known))
        terms = max(dims.upper(terms), 1)
        if x.dtype in INTEGERS:
            return Known(function(x, combiner))
        require(terms <= (9 if combiner == "multiply" else 1000 if x.dtype in dtypes.HALVES else MOST_ELEMENTS))
        if combiner == "multiply":
            return self.rounded(function(x * (1 / max(known.magnitude, 1)), combiner), 1, known)
        return self.rounded(function(x, combiner), known.magnitude * terms, known)

    def reduce(self):
        known = self.pick(_has_axes)
        axes = self.random.sample(range(known.value.rank), self.between(1, known.value.rank))
        terms, keep = dims.product(known.value.shape[axis] for axis in axes), self.chance(0.5)
        return self.combined(known, lambda x, combiner: ops.combine(x, combiner, axes, keep), terms)

    def along_line(self):
        known = self.pick(_has_axes)
        x, axis, kind = known.value, self.axis(known.value), self.between(0, 3)
        if kind < 2:
            return self.combined(known, lambda x, combiner: ops.accumulate(x, combiner, axis), x.shape[axis])
        require(_is_exact(known) and x.shape[axis] != 0)
        require(kind == 2 or dims.bounds(x.shape[axis])[0] > 0)  # the arg-max of an empty axis is a fault
        return Known(ops.argsort(x, axis, self.chance(0.5)) if kind == 2 else ops.position_of(x, "maximum", axis))

    def operand(self, shape, dtype):
        """A tame value of `shape`, perhaps stored in another order."""
        order = self.random.sample(range(len(shape)), len(shape)) if self.chance(0.4) else range(len(shape))
        known = self.fresh([shape[axis] for axis in order], dtype, magnitude=2)
        return ops.transpose(known.value, np.argsort(order).tolist())

    def summed(self, value, depth, *sources):
        """A sum of products, at times with the bias and the scale of a batch norm."""
        require(dims.upper(value.size * depth) < 4_000_000)
        if value.rank and self.chance(0.4):
            bias, scale = (self.fresh(value.shape[-1:], value.dtype, True, 2).value for _ in range(2))
            value = (value + bias) * scale + bias
        return self.rounded(value, 4 * sources[0].magnitude * math.sqrt(dims.upper(depth) + 1), *sources)

    def matmul(self):
        known = self.pick(_has_axes, _is_number)
        a, depth = known.value, known.value.shape[-1]
        require(dims.upper(depth) < 3000)
        batch = [size if self.chance(0.6) else 1 for size in a.shape[self.between(0, a.rank) : -2]]
        shape = (depth,) if self.chance(0.1) else (*batch, depth, self.choice((self.size(), self.between(1, 70))))
        if a.rank > 1 and self.chance(0.15):
            return self.summed(a @ ops.swap_axes(a, -1, -2), depth, known)
        b = self.operand(shape, a.dtype)
        flipped = min(a.rank, b.rank) > 1 and self.chance(0.2)
        return self.summed(ops.swap_axes(b, -1, -2) @ ops.swap_axes(a, -1, -2) if flipped else a @ b, depth, known)

    def image(self):
        if self.chance(0.5):
            known = self.pick(_is_number, lambda known: 3 <= known.value.rank <= 5)
        else:
            extent = [self.choice((self.size(), self.between(1, 14))) for _ in range(self.choice((1, 2, 2, 2, 2, 3)))]
            shape = (self.choice((1, 2, self.size())), *extent, self.choice((1, 3, 4, 6, 8, 17, 24, 32)))
            known = Known(self.operand(shape, self.choice((float32,) * 12 + NUMBERS)), 0, 2)
        require(isinstance(known.value.shape[-1], int) and 0 < known.value.shape[-1] < 100)
        return known

    def geometry(self, x):
        rank, plain = x.rank - 2, self.chance(0.3)
        window = tuple(3 if plain else self.choice((1, 1, 2, 3, 3, 5)) for _ in range(rank))
        strides, dilations = (tuple(1 if plain else self.choice((1, 1, 1, 2, 2, 3)) for _ in window) for _ in range(2))
        padding = []
        for size, taps, dilation in zip(x.shape[1:-1], window, dilations, strict=True):
            before, least = self.between(0, 2), dims.bounds(size)[0]
            padding.append((before, max(self.between(-(least > 2), 2), (taps - 1) * dilation + 1 - least - before)))
        return window, {"strides": strides, "dilations": dilations, "padding": tuple(padding)}

    def conv(self):
        known = self.image()
        x, channels, (window, settings) = known.value, known.value.shape[-1], self.geometry(known.value)
        groups = self.choice((1, 1, 1, channels, math.gcd(channels, 6)))
        filters = groups * (self.choice((1, 1, 2)) if groups > 3 else self.choice((1, 3, 8, 16, 19, 32)))
        w = self.operand((*window, channels // groups, filters), x.dtype)
        if self.chance(0.15):
            x = x * self.fresh((x.shape[0], *[1] * len(window), channels), x.dtype, magnitude=2).value
        y, depth, kind = ops.conv(x, w, groups=groups, **settings), w.size // filters, self.between(0, 7)
        if kind == 0 and math.prod(settings["strides"]) <= 6:
            grad = self.operand(y.shape, x.dtype)
            y, depth = ops.conv_input_grad(grad, w, image=x.shape[1:-1], groups=groups, **settings), w.size // channels
        elif kind == 1:
            grad = self.operand(y.shape, x.dtype)
            y, depth = ops.conv_weight_grad(x, grad, window=window, groups=groups, **settings), y.size // filters
        return self.summed(y, depth, known)

    def pooling(self):
        known = self.image()
        window, settings = self.geometry(known.value)
        terms = dims.Symbol("taps", 0, math.prod(window)).dim
        return self.combined(
            known, lambda x, combiner: ops.pool(x, combiner=combiner, window=window, **settings), terms
        )

    def normalize(self):
        known = self.pick(_has_axes, _is_tame)
        x, kind = known.value, self.between(0, 4)
        axis = self.choice((x.rank - 1, -1, self.axis(x)))
        if kind < 3:
            return self.rounded((ops.softmax if kind else ops.log_softmax)(x, axis=axis), 8, known)
        axes = tuple(range(axis % x.rank, x.rank)) if self.chance(0.7) else (axis,)
        return self.rounded(ops.standardize(x, axes=axes, epsilon=0.25), 4, known)

    def measured(self):
        known = self.pick(_has_axes)
        x, axis = known.value, self.axis(known.value)
        if self.chance(0.5):
            mask = ops.cast(self.pick(_is_exact).value, bool_)
            require(dims.upper(mask.size * x.size) < 10 * MOST_ELEMENTS)
            return self.moved(ops.take(x, ops.true_positions(mask), axis), known)
        count = ops.measure(self.indices((), x.shape[axis]), x.shape[axis])
        return self.moved(ops.narrow(x, axis, 0, count), known)

    def counted(self):
        x = self.pick(_has_axes).value
        axis = self.axis(x)
        positions = ops.along(ops.iota(length=x.shape[axis]), axis, x.rank)
        return Known(ops.cast(ops.broadcast(positions, x.shape) - x.shape[0], self.choice((int64, x.dtype))))

    def carried(self, value):
        """What can be said of a value on every turn of a loop."""
        return Known(value, TOLERANCE.get(value.dtype, 0), 8)

    def successor(self, old):
        """A value that may take the place of `old`: itself, another of its type, or a function of both."""

        def fits(known):
            is_bounded = known.magnitude <= old.magnitude or known.value.dtype not in FLOATS
            return known.value.type == old.value.type and known.tolerance <= old.tolerance and is_bounded

        x = self.choice([old, *filter(fits, self.pool)]).value
        if x.rank and self.chance(0.3):
            x = ops.flip(x, self.axis(x))
        if self.chance(0.5):
            x = (x + old.value) * 0.5 if x.dtype in FLOATS else ops.bitwise_xor(x, ~old.value)
        return replace(old, value=x)

    def inside(self, knowns, finish):
        """The values that `finish` chooses, after a few steps that also see `knowns`."""
        outer, self.pool = self.pool, [*self.pool, *knowns]
        self.depth += 1
        try:
            self.grow(self.between(0, 3))
            return finish()
        finally:
            self.pool, self.depth = outer, self.depth - 1

    def initial(self):
        def suits(known):
            dtype = known.value.dtype
            return dtype not in FLOATS or (known.magnitude <= 8 and known.tolerance <= TOLERANCE[dtype])

        return [self.pick(suits).value for _ in range(self.between(1, 3))]

    def keep(self, knowns):
        self.pool += knowns[:-1]
        return knowns[-1]

    def cond(self):
        olds = [self.carried(value) for value in self.initial()]
        condition, since = self.fresh((), bool_, constant=False).value, next_serial()
        sides = [self.inside(olds, lambda: [self.successor(old).value for old in olds]) for _ in range(2)]
        return self.keep([self.carried(value) for value in ops.trace_cond(condition, *sides, since)])

    def loop(self):
        initial, turns = self.initial(), self.fresh((), int64, magnitude=2).value + 1

        def body(_, left, *values):
            olds = [self.carried(value) for value in values]
            return [left > 1, left - 1, *self.inside(olds, lambda: [self.successor(old).value for old in olds])]

        return self.keep([self.carried(value) for value in ops.trace_while(body, [turns > 0, turns, *initial])[2:]])

    def scan(self):
        initial, stacked = self.initial()[self.between(0, 1) :], []
        sequence = self.pick(_has_axes, lambda known: dims.upper(known.value.shape[0]) < 24)
        outer = {symbol for known in self.pool for symbol in dims.symbols(known.value.size)}

        def body(*values):
            olds = [self.carried(value) for value in values[:-1]]

            def finish():
                stacked.append(self.pick(lambda known: all(dims.symbols(n) <= outer for n in known.value.shape)))
                return [*(self.successor(old).value for old in olds), stacked[0].value]

            return self.inside([*olds, replace(sequence, value=values[-1])], finish)

        *carries, stack = ops.trace_scan(body, initial, [sequence.value])
        return self.keep([*map(self.carried, carries), replace(stacked[0], value=stack)])
