"""Reductions and running totals."""

from collections.abc import Callable

from mindcc.frontend.onnx.operators.arguments import Ints
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.formulas import reductions
from mindcc.ir.formulas.rearranging import length_of
from mindcc.ir.ops.reduction import Axes, Combiner
from mindcc.ir.value import Value

Formula = Callable[[Value, Axes, bool], Value]


def _real(formula: Formula) -> Formula:
    """Integers go through floats."""

    def in_floats(x: Value, axes: Axes, keep: bool) -> Value:
        return ops.cast(formula(x if x.dtype in dtypes.FLOATS else ops.cast(x, dtypes.float64), axes, keep), x.dtype)

    return in_floats


_FORMULAS: dict[str, Formula] = {
    "ReduceSum": ops.sum,
    "ReduceMean": ops.mean,
    "ReduceProd": lambda x, axes, keep: ops.combine(x, "multiply", axes, keep),
    "ReduceMax": lambda x, axes, keep: ops.combine(x, "maximum", axes, keep),
    "ReduceMin": lambda x, axes, keep: ops.combine(x, "minimum", axes, keep),
    "ReduceSumSquare": lambda x, axes, keep: ops.sum(x * x, axes, keep),
    "ReduceL1": lambda x, axes, keep: ops.sum(ops.absolute(x), axes, keep),
    "ReduceL2": _real(lambda x, axes, keep: reductions.norm(x, 2, axes, keep)),
    "ReduceLogSum": _real(lambda x, axes, keep: ops.log(ops.sum(x, axes, keep))),
    "ReduceLogSumExp": _real(reductions.log_sum_exp),
}
_ONE_STEP = ("ReduceSum", "ReduceMax", "ReduceMin")


def _reduction(formula: Formula) -> Callable[..., Value]:
    def entry(x: Value, axes: Ints = (), *, keepdims: bool = True, noop_with_empty_axes: bool = False) -> Value:
        return formula(x, axes if axes or noop_with_empty_axes else None, keepdims)

    return entry


def _position(largest: bool) -> Callable[..., Value]:
    def entry(x: Value, *, axis: int = 0, keepdims: bool = True, select_last_index: bool = False) -> Value:
        searched = ops.flip(x, axis) if select_last_index else x
        found = ops.position_of(searched, "maximum" if largest else "minimum", axis, keepdims)
        return ops.subtract(length_of(x, axis) - 1, found) if select_last_index else found

    return entry


def _running(combiner: Combiner) -> Callable[..., Value]:
    def entry(x: Value, axis: int, *, exclusive: bool = False, reverse: bool = False) -> Value:
        return reductions.running(x, combiner, axis, exclusive, reverse)

    return entry


for _name, _formula in _FORMULAS.items():
    translates(_name, widens=_name not in _ONE_STEP)(_reduction(_formula))
translates("ArgMax")(_position(largest=True))
translates("ArgMin")(_position(largest=False))
translates("CumSum")(_running("add"))
translates("CumProd")(_running("multiply"))
