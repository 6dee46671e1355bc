"""Turns a call of a function over values into one node of the record, by tracing it once for each kind of arguments."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import reduce
from types import EllipsisType, MethodType
from typing import Any, cast

from mindcc._tensor import precision, scope, storage, trees
from mindcc._tensor.blame import users_frame
from mindcc._tensor.recording.calls import Form, call, results_of, stand_in
from mindcc._tensor.recording.programs import Recent
from mindcc._tensor.tensor import Tensor
from mindcc._tensor.trace import Trace
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.errors import Error
from mindcc.ir.evaluate import compute
from mindcc.ir.graph import Graph, symbols_of, walk
from mindcc.ir.operator import Primitive, parameter, run
from mindcc.ir.value import Value, current_origin, origin

_MOST_KINDS = 512  # of arguments, for one function

NOT_RECORDED: Any = object()
"""The result of a function that needs to see the elements of its arguments, or that refuses them."""

_forms: Recent[Hashable, Form] = Recent(1024)


@dataclass(frozen=True)
class _Argument:
    at: int


@dataclass(frozen=True)
class _Output:
    """A float that is rounded last is rounded outside the call, where a loss scale can get in before that."""

    at: int
    casts: tuple[dtypes.DType, ...]


class Routines:
    """What one function has been seen to do."""

    def __init__(self) -> None:
        self._known: dict[object, _Routine | None] = {}
        self._seen: set[int] = set()  # the hashes of keys

    def __reduce__(self) -> tuple[Any, ...]:
        return Routines, ()

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The result of `function`, whose values are pending; or `NOT_RECORDED`. It may read no state of Python's."""
        values: list[Value] = []
        if (key := _key(args, kwargs, values)) is None:
            return NOT_RECORDED
        routine = self._find(key, "", function, args, kwargs, values)
        if routine and routine.can_fail:  # its faults name a layer and a line
            frame = users_frame()
            place = current_origin(), frame and (frame.f_code, frame.f_lineno)
            routine = self._find((key, place), current_origin(), function, args, kwargs, values)
        return routine(values) if routine else NOT_RECORDED

    def compute(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The result for known values. From its second such call on, a simple function skips its checks of types."""
        values: list[Value] = []
        key = _key(args, kwargs, values)
        if key is not None and values and hash(key) in self._seen:
            routine = self._find(key, "", function, args, kwargs, values)
            if routine and routine.steps:
                return routine.computed(values)
        if len(self._seen) > _MOST_KINDS:
            self._seen.clear()
        self._seen.add(hash(key))
        return function(*args, **kwargs)

    def _find(
        self, key: object, layer: str, function: Any, args: Any, kwargs: Any, values: list[Value]
    ) -> "_Routine | None":
        routine = self._known.get(key, NOT_RECORDED)
        if routine is NOT_RECORDED or (routine and routine.stamps and not routine.is_current()):
            if len(self._known) > _MOST_KINDS:
                del self._known[next(iter(self._known))]
            with origin(layer):
                routine = self._known[key] = _traced(function, args, kwargs, values)
        return routine


class _Routine:
    def __init__(self, inputs: list[Value], result: Any, trace: Trace, passed: Value) -> None:
        self.stamps, self._checked_at = trace.stamps, scope.epoch
        self._reads, self._writes = list(trace.before), list(trace.writes)
        leaves, self._structure = trees.flatten(result)
        outputs: dict[Value, int] = {}
        self._leaves = [_source(leaf, passed, inputs, outputs) for leaf in (*leaves, *trace.writes.values())]
        self._count = len(leaves)
        graph = Graph.of([*inputs, *trace.before.values()], list(outputs))
        self.can_fail = bool(graph.faults)
        self._checks = _checks(graph)
        self._form, literals = _form_of(graph)
        self._attrs = {"form": self._form, "literals": literals}
        self._is_plain = self._structure is None and self._leaves == [_Output(0, ())]
        nodes = [value for value in graph.values if value.args]
        is_simple = all(isinstance(x.op, Primitive) and x.op.evaluate and not x.type.parts for x in nodes)
        self.steps = nodes if self._is_plain and is_simple and not (self.can_fail or self._reads) else []
        self._inputs = inputs

    def computed(self, values: list[Value]) -> Value:
        known = {stand_in: value.data for stand_in, value in zip(self._inputs, values, strict=True)}
        for node in self.steps:
            arrays = [known.get(arg, arg.data) for arg in node.args]
            known[node] = run(cast(Primitive[...], node.op), node.type.dtype, arrays, node.attrs)
        return Value(ops.constant, node.type, data=known[node])

    def is_current(self) -> bool:
        if storage.exposed:
            storage.look_at_exposed()
        if self._checked_at != scope.epoch:
            if any(subject._mc_stamp() != stamp for subject, stamp in self.stamps.items()):
                return False
            self._checked_at = scope.epoch
        return True

    def __call__(self, values: list[Value]) -> Any:
        is_direct = not scope.current()
        if self._reads:
            values += [tensor._lazily() if is_direct else tensor._value for tensor in self._reads]
        args = tuple(values)
        for inputs, nodes in self._checks:
            if all(args[at].data is not None for at in inputs.values()):
                known = {value: args[at].data for value, at in inputs.items()}
                for node in nodes:
                    known[node] = compute(node, [known[arg] for arg in node.args], {})
        if self._is_plain:
            return Value(call, self._form.type, args, self._attrs)
        outputs = results_of(Value(call, self._form.type, args, self._attrs)) if self._form.graph.outputs else []
        leaves = [_found(leaf, args, outputs) for leaf in self._leaves]
        for tensor, value in zip(self._writes, leaves[self._count :], strict=True):
            (tensor._store if is_direct else tensor._write)(value)  # the types were checked in the trace
        return trees.unflatten(self._structure, leaves)


def _traced(function: Callable[..., Any], args: Any, kwargs: Any, values: list[Value]) -> _Routine | None:
    with scope.apart(), Trace(()) as trace:
        inputs = list(map(stand_in, values))
        passed, places = Tensor(True), iter(inputs)
        trace.passed = passed
        try:
            policy = precision.policy.get()
            given = _replaced(args, places, policy)
            result = function(*given, **dict(zip(kwargs, _replaced([*kwargs.values()], places, policy), strict=True)))
        except Error:
            return None
        met = passed._value
    roots = [leaf for leaf in (*trees.leaves(result), *trace.writes.values(), met) if isinstance(leaf, Value)]
    own = {*inputs, *trace.before.values()}
    is_closed = not any(x.data is None and x not in own and x.serial <= trace.since for x in walk(roots))
    has_fixed_sizes = not any(map(symbols_of, walk(roots)))
    is_plain = not any(isinstance(leaf, dims.Formula | Tensor) for leaf in trees.leaves(result))
    if not (is_closed and has_fixed_sizes and is_plain) or trace.reports or trace.writes.keys() - trace.before.keys():
        return None
    return _Routine(inputs, result, trace, met)


def _source(leaf: Any, passed: Value, inputs: Sequence[Value], outputs: dict[Value, int]) -> Any:
    if not isinstance(leaf, Value):
        return leaf
    casts: list[dtypes.DType] = []
    while leaf.op is ops.cast and leaf.dtype in dtypes.FLOATS and leaf.args[0].dtype in dtypes.FLOATS:
        casts.insert(0, leaf.dtype)
        leaf = leaf.args[0]
    leaf = ops.provided(passed, leaf)
    if leaf.data is not None:
        return reduce(ops.cast, casts, leaf)
    if leaf in inputs and not casts:
        return _Argument(inputs.index(leaf))
    return _Output(outputs.setdefault(leaf, len(outputs)), tuple(casts))


def _found(source: Any, args: Sequence[Value], outputs: Sequence[Value]) -> Any:
    if type(source) is not _Output:
        return args[source.at] if type(source) is _Argument else source
    return reduce(ops.cast, source.casts, outputs[source.at]) if source.casts else outputs[source.at]


def _checks(graph: Graph) -> list[tuple[dict[Value, int], list[Value]]]:
    """For each requirement, the inputs and the nodes that it takes. If those inputs are known, it is tried at once."""
    found = []
    for requirement in (value for value in graph.values if value.op is ops.require):
        behind = list(walk([requirement]))
        inputs = {value: graph.inputs.index(value) for value in behind if value.op is parameter}
        found.append((inputs, [value for value in behind if value not in inputs]))
    return found


def _form_of(graph: Graph) -> tuple[Form, tuple[Value, ...]]:
    """Graphs that differ only in their constants have one form, so that a number that changes makes no new record."""
    literals = tuple(value for value in graph.values if value.data is not None)
    numbers = {value: at for at, value in enumerate(dict.fromkeys((*graph.inputs, *graph.values)))}
    nodes = [(x.op, x.type, tuple(x.attrs.items()), tuple(numbers[arg] for arg in x.args)) for x in numbers]
    form = _forms.find((*nodes, *(numbers[output] for output in graph.outputs)), lambda: Form(graph, literals))
    return form, form.literals if form.graph is graph else literals


def _key(args: tuple[Any, ...], kwargs: dict[str, Any], values: list[Value]) -> object:
    policy = precision.policy.get()
    try:
        kinds = _kinds(args, values, policy)
        keywords = (*kwargs, _kinds(kwargs.values(), values, policy)) if kwargs else None
    except _UnhashableError:
        return None
    return kinds, keywords, policy, precision.compute_type.get()


class _UnhashableError(Exception):
    pass


def _is_built_in(value: Value, policy: object) -> bool:
    """Mixed precision looks at the size of a lone number."""
    return policy is not None and value.data is not None and value.data.size == 1


def _kinds(arguments: Any, values: list[Value], policy: object) -> tuple[object, ...]:
    """What decides how a function goes through `arguments`. The values among them are added to `values`."""
    kinds: list[object] = []
    for x in arguments:
        kind = type(x)
        if kind is Value:
            if policy and _is_built_in(x, policy):
                kinds.append((x.type, x.data.tobytes()))
            else:
                values.append(x)
                kinds.append((x.type.dtype, x.type.shape))
        elif kind is int or kind is str or x is None:
            kinds.append(x)
        elif kind is float:
            kinds.append((kind, x.hex()))
        elif isinstance(x, (tuple, list)):
            kinds.append((kind, _kinds(x, values, policy)))
        elif kind is slice:
            if any(isinstance(end, Value) for end in (x.start, x.stop, x.step)):
                raise _UnhashableError
            kinds.append((kind, x.start, x.stop, x.step))
        elif _is_setting(x):
            kinds.append((kind, x))
        else:
            raise _UnhashableError
    return tuple(kinds)


def _is_setting(x: object) -> bool:
    """Whether its hash stands for all that it does. That of a user's function or object does not."""
    if type(x).__hash__ is not object.__hash__:
        return isinstance(x, Hashable) and not isinstance(x, MethodType)
    return isinstance(x, type | EllipsisType) or str(getattr(x, "__module__", "")).startswith("mindcc.")


def _replaced(arguments: Any, inputs: Any, policy: object) -> Any:
    if isinstance(arguments, tuple | list):
        parts = [_replaced(x, inputs, policy) for x in arguments]
        return parts if isinstance(arguments, list) else tuple(parts)
    return next(inputs) if isinstance(arguments, Value) and not _is_built_in(arguments, policy) else arguments
