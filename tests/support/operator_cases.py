"""One use of a MindSpore operator, with an oracle for its results."""

import contextlib
import itertools
from dataclasses import dataclass, field

import numpy as np
import pytest
from support import derivatives, tracing

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import Error
from mindcc.ir.value import Type
from mindcc.primitives import lookup, to_value
from mindcc.primitives.data import Storage

FLOAT16, FLOAT32, FLOAT64, INT32, INT64 = 42, 43, 44, 34, 35  # MindSpore's type ids

_SIZE = dims.Symbol("n", 0, 9).dim
_TENSORS = [(dtypes.float32, ()), (dtypes.float32, (0,)), (dtypes.int32, (2, 0, 3)), (dtypes.bool_, (1, 1, 1, 1))]
_NONSENSE = [
    *(None, "text", True, 0, -1, -7, 2**40, 2**63 - 1, -(2**63), 0.0, 1e38, float("nan"), float("inf"), _SIZE),
    *(
        (),
        (0, 0),
        (-3, -3),
        (-1, 0),
        (0, -1, 2),
        (2**62, 2**62),
        (1, 1, 2**20, 2**20),
        (1,) * 40,
        ((1, "a"),),
        (_SIZE, _SIZE),
    ),
    *(ops.parameter(Type(*type)) for type in [*_TENSORS, (dtypes.uint8, (_SIZE, 2**20))]),
]


@dataclass
class Case:
    """Arrays among `inputs` are the graph's inputs, and the arguments of `oracle`. `op_types` may name several."""

    op_types: str
    inputs: list
    oracle: object = None
    attributes: dict = field(default_factory=dict)
    varying: tuple = ()
    tolerance: float = 2e-5

    @property
    def arrays(self):
        return [x for x in tracing.leaves(self.inputs) if isinstance(x, np.ndarray)]

    def check(self):
        for op_type in self.op_types.split():
            function = lambda *values, op_type=op_type: translate(op_type, self.filled(values), **self.attributes)  # noqa: E731
            tracing.check(function, self.oracle, *self.arrays, varying=self.varying, tolerance=self.tolerance)

    def differentiate(self):
        """In float64, away from the kinks on which many inputs were chosen to lie, and within the domain."""
        rng, floats = np.random.default_rng(0), [at for at, x in enumerate(self.arrays) if x.dtype in dtypes.FLOATS]
        tame = [np.where(abs(x) < 20, x, 0.5) for x in (self.arrays[at].astype(float) for at in floats)]
        near = [np.asarray(x * rng.uniform(0.97, 0.99, x.shape) + rng.uniform(1e-3, 3e-3, x.shape)) for x in tame]
        choices = [near, *([np.asarray(rng.uniform(0.1, 0.9, x.shape) + low) for x in near] for low in (0, 1))]
        for op_type in set(self.op_types.split()) - {"StopGradient"}:

            def function(*values, op_type=op_type):
                given = dict(enumerate(map(ops.constant, self.arrays))) | dict(zip(floats, values, strict=True))
                results = translate(op_type, self.filled(given.values()), **self.attributes)
                doubles = [x for x in results if x.dtype == dtypes.float64] or [ops.scalar(0, dtypes.float64)]
                return [ops.where(ops.absolute(x) > 1e30, 0, x) for x in doubles]  # padding, or an empty maximum

            loss = derivatives.traced(derivatives.scalar_of(function), near)
            arrays = next(arrays for arrays in choices if np.isfinite(tracing.run(loss, arrays)[0]))
            found = tracing.run(derivatives.traced(derivatives.gradient_of(function), arrays), arrays)
            derivatives.assert_slopes(function, arrays, found, 1e-5)

    def damage(self):
        """Whatever becomes of one input or attribute, the outcome is a result or one of our errors."""
        translation = lookup(self.op_types.split()[0])
        inputs = self.filled(tracing.parameters(self.arrays))
        names = [parameter.name for parameter in translation.parameters[len(inputs) :]]
        calls = [(inputs[:count], self.attributes) for count in range(len(inputs))]
        for nonsense in _NONSENSE:
            calls += [([*inputs[:at], nonsense, *inputs[at + 1 :]], self.attributes) for at in range(len(inputs) + 1)]
            calls += [(inputs, self.attributes | {name: nonsense}) for name in names]
        for call in calls:
            with contextlib.suppress(Error):
                translation(*call)

    def filled(self, values):
        values = iter(values)

        def fill(x):
            return tuple(map(fill, x)) if isinstance(x, tuple) else next(values) if isinstance(x, np.ndarray) else x

        return list(map(fill, self.inputs))


def translate(op_type, inputs, declared=None, **attributes):
    """The operator's results as values, without those that are scratch space, and then whatever else it changed."""
    translation = lookup(op_type)
    inputs = [Storage(x) if at in translation.writes and x is not None else x for at, x in enumerate(inputs)]
    before = [(x, x.read()) for x in inputs if isinstance(x, Storage)]
    results = tracing.leaves(translation(inputs, attributes, declared))
    changed = [x for x, old in before if x.read() is not old and not any(x is result for result in results)]
    return [to_value(x) for x in (*results, *changed) if x is not None]


def result_of(op_type, *inputs, varying=(), **attributes):
    """The first result, as an array."""
    case = Case(op_type, list(inputs))
    return tracing.computed(
        lambda *values: translate(op_type, case.filled(values), **attributes), *case.arrays, varying=varying
    )[0]


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.op_types.split()[0])


def one_of_each(cases):
    """The first case of each run of cases for the same entry of the table."""
    runs = itertools.groupby(cases, lambda case: lookup(case.op_types.split()[0]).function.__code__)
    return each([next(run) for _, run in runs])
