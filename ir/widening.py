"""Keeps in float32 the intermediates of the norms, softmaxes and reductions that a float16 file spells out.

Float16 ends at 65504, which the square of 256 passes, and so do most long sums. Three kinds of value are therefore not
rounded on their way to one another: the *terms* that lead into a sum or a softmax, the *statistics* that are made of
sums, and the first step that applies a statistic to a larger tensor. Any other user still gets them rounded, so
results, the operands of products and a test for infinity see what the file says.

ONNX's own tests want each rounding of a softmax that is shifted by its peak. Only its scores can overflow, so those are
rounded wherever they do not.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.graph import Graph, subgraphs, walk
from mindcc.ir.operator import View
from mindcc.ir.ops.layers import at_least, at_most
from mindcc.ir.ops.markers import opaque
from mindcc.ir.value import Value, origin

_TYPES = (dtypes.float16, dtypes.float32)
_GREATEST = 65504
_TOTALS = (ops.reduce, ops.accumulate, ops.pool)
_SELECTING = (ops.where, ops.relu, at_least, at_most, ops.concat, ops.pad)
_SWELLING = (ops.exp, ops.expm1, ops.power)


def widen_graph(graph: Graph) -> Graph:
    """`graph` itself, unless it has such intermediates."""
    roots = widen_values(graph.roots)
    return graph if tuple(roots) == graph.roots else graph.with_values(dict(zip(graph.roots, roots, strict=True)))


def widen_values(roots: Sequence[Value], given: Collection[Value] = ()) -> list[Value]:
    """`roots`, as far as they are computed from `given`."""
    values = [value for value in walk(roots, stop=given.__contains__) if value not in given]
    unrounded: set[Value] = set()
    scores: set[Value] = set()
    if any(x.dtype == dtypes.float16 for value in values for x in (value, *value.args)):
        flow = _Flow(values, roots)
        unrounded, scores = flow.terms_of(_is_sum_or_softmax) | flow.statistics(), flow.terms_of(_is_shifted)
    new: dict[Value, Value] = {value: value for value in given}
    wide: dict[Value, Value] = {}

    def widened(x: Value) -> Value:
        if x not in wide:
            wide[x] = widened(x.args[0]) if _is_widening(x) and x not in given else _widen(new[x])
        return wide[x]

    for value in values:
        args = [new[arg] for arg in value.args]
        with origin(value.origin):
            if value in unrounded or value in scores or (_is_narrowing(value) and value.args[0] in unrounded):
                args = list(map(_widen, args) if value.op is ops.matmul else map(widened, value.args))
                exact = args[0] if value.op is ops.cast else value.with_args(args)
                new[value] = ops.cast(exact, value.dtype)
                keeps_rounding = value in scores and value not in unrounded and _rounds(value)
                wide[value] = _unless_overflowed(new[value], exact) if keeps_rounding else exact
            else:
                bodies = {name: widen_graph(x) for name, x in value.attrs.items() if isinstance(x, Graph)}
                is_changed = list(bodies.values()) != subgraphs(value)
                new[value] = value.op(*args, **{**value.attrs, **bodies}) if is_changed else value.with_args(args)
    return [new[root] for root in roots]


class _Flow:
    def __init__(self, values: Sequence[Value], roots: Sequence[Value]) -> None:
        self.values, self.roots = values, set(roots)
        self.users: defaultdict[Value, set[Value]] = defaultdict(set)
        for value in values:
            for arg in value.args:
                self.users[arg].add(value)

    def terms_of(self, is_end: Callable[[Value], bool]) -> set[Value]:
        """The ends, and the steps that lead nowhere else."""
        terms: set[Value] = set()
        for value in reversed(self.values):
            led_to = {x for x in self.users[value] if x in terms and x.op is not ops.matmul}
            uses = len(self.users[value] - {x for x in led_to if _is_peak(x)}) + (value in self.roots)
            is_term = led_to and (_is_plain(value) or _is_score(value)) and (uses <= 1 or _swells(value))
            if is_term or (value.dtype in _TYPES and is_end(value)):
                terms.add(value)
        return terms

    def statistics(self) -> set[Value]:
        """With the steps that apply them. One that is cast to float32 for good is a result, and leads no further."""
        found: set[Value] = set()
        inner, sizes = self.inner_steps(), dict[Value, int]()  # of each statistic, before any broadcast
        for value in self.values:
            size = max((sizes[arg] for arg in value.args if arg in sizes), default=None)
            if _is_sum(value):
                sizes[value] = dims.upper(value.size)
            elif size is not None and _is_plain(value) and (value in inner or not _is_widening(value)):
                found.add(value)
                if all(arg in sizes or dims.upper(arg.size) <= size for arg in value.args):
                    sizes[value] = size
        return found

    def inner_steps(self) -> set[Value]:
        """The float32 steps that only lead back to float16, as those within one operator do."""
        inner: set[Value] = set()
        for value in reversed(self.values):
            leads_back = value not in self.roots and all(x in inner or _is_narrowing(x) for x in self.users[value])
            if leads_back and value.dtype == dtypes.float32 and _is_plain(value):
                inner.add(value)
        return inner


def _is_plain(value: Value) -> bool:
    """Whether it is a light step that means the same in both types."""
    if value.dtype not in _TYPES or value.op is opaque:
        return False
    if value.op is ops.cast:
        return value.args[0].dtype in _TYPES
    return isinstance(value.op, ops.Elementwise | View) or value.op in (*_SELECTING, *_TOTALS)


def _is_sum(value: Value) -> bool:
    """Whether it is a sum or a product that can overflow."""
    if value.op not in _TOTALS or value.dtype not in _TYPES or value.attrs["combiner"] not in ("add", "multiply"):
        return False
    (terms,) = value.args
    is_bounded = value.op is ops.reduce and terms.op is ops.exp and _is_shifted(terms.args[0])
    return not is_bounded or dims.upper(dims.product(terms.shape[axis] for axis in value.attrs["axes"])) > _GREATEST


def _is_sum_or_softmax(value: Value) -> bool:
    return _is_sum(value) or value.op in (ops.softmax, ops.log_softmax)


def _is_peak(value: Value) -> bool:
    return value.op is ops.reduce and value.attrs["combiner"] == "maximum"


def _is_shifted(value: Value) -> bool:
    return value.op is ops.subtract and _is_peak(value.args[1]) and value.args[1].args[0] is value.args[0]


def _is_score(value: Value) -> bool:
    """Whether it is a product without weights, such as attention's, which is yet to be scaled down."""
    return value.op is ops.matmul and value.dtype == dtypes.float16 and not any(x.is_constant for x in value.args)


def _swells(value: Value) -> bool:
    """Whether it must stay unrounded even if several use it, as the exponentials of a plain softmax must."""
    value = value.args[0] if _is_narrowing(value) else value
    factors = {x.args[0] if _is_widening(x) else x for x in value.args}
    return value.op in _SWELLING or (value.op is ops.multiply and len(factors) == 1)


def _rounds(value: Value) -> bool:
    is_exact = isinstance(value.op, View) or value.op in _SELECTING or _is_peak(value)
    return value.dtype == dtypes.float16 and not is_exact


def _unless_overflowed(rounded: Value, exact: Value) -> Value:
    return ops.where(ops.absolute(exact) <= _GREATEST, ops.widen(rounded), exact)


def _is_widening(value: Value) -> bool:
    return value.op is ops.cast and (value.args[0].dtype, value.dtype) == _TYPES


def _is_narrowing(value: Value) -> bool:
    return value.op is ops.cast and (value.dtype, value.args[0].dtype) == _TYPES


def _widen(x: Value) -> Value:
    return ops.widen(x) if x.dtype == dtypes.float16 else x
