"""Captures `if`, `while`, `for` and their jumps on tensor values from a function's source.

| Module | Its job |
|---|---|
| `rewriting` | Makes a function's syntax tree call the modules below |
| `flow`, `loops`, `expressions` | Those calls: as in Python where it knows the condition, else all sides run |
| `fork`, `turns`, `merging` | Making a `cond` or a loop of that, and tensors of the variables that differ |
| `effects` | Refusing changes to Python's objects under a tensor condition |
"""

import functools
import inspect
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

from mindcc._tensor import scope
from mindcc._tracing import source
from mindcc._tracing.bindings import contents
from mindcc._tracing.capture import effects, expressions, flow, loops
from mindcc._tracing.capture.rewriting import RUNTIME, rewritten
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dims

_SEES_VARIABLES = frozenset(["eval", "exec", "locals"])
_MOST_CODES = 4096

_codes: dict[tuple[str, CodeType], CodeType | None] = {}


def converted(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` as it is to be called while a graph is traced. What has no source stays as it is."""
    if isinstance(function, FunctionType):
        return _converted_function(function)
    if isinstance(function, MethodType):
        inner = converted(function.__func__)
        return function if inner is function.__func__ else _bound(inner, function.__self__)
    if type(function) is functools.partial:
        return functools.partial(converted(function.func), *function.args, **function.keywords)
    call = inspect.getattr_static(type(function), "__call__", None)
    if isinstance(call, FunctionType) and (inner := _converted_function(call)) is not call:
        return _bound(inner, function)
    return function


def _bound(function: Callable[..., Any], owner: object) -> MethodType:
    if bindings := scope.bindings():
        bindings.note_called(owner)
    return MethodType(function, owner)


def _converted_function(function: FunctionType) -> FunctionType:
    code: CodeType | None = function.__code__
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if not source.is_library(function.__globals__.get("__name__")):
        if bindings := scope.bindings():
            bindings.note_function(function)
        code, cells[RUNTIME] = _converted_code(function), _RUNTIME
    elif (wrapped := getattr(function, "__wrapped__", None)) and (inner := converted(wrapped)) is not wrapped:
        # A library's decorator around a function of the user's.
        cells = {name: CellType(inner) if contents(cell) is wrapped else cell for name, cell in cells.items()}
    else:
        return function
    if code is None:
        return function
    closure = tuple(cells[name] for name in code.co_freevars)
    twin = FunctionType(code, function.__globals__, function.__name__, function.__defaults__, closure)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def _converted_code(function: FunctionType) -> CodeType | None:
    code = function.__code__
    if RUNTIME in code.co_freevars or not _SEES_VARIABLES.isdisjoint(source.global_names(code)):
        return None
    key = code.co_filename, code
    if key not in _codes:
        if len(_codes) > _MOST_CODES:
            _codes.clear()
        try:
            tree = source.definition_of(code, function.__globals__)
            _codes[key] = source.compiled(rewritten(tree, code), code, [RUNTIME]) if tree else None
        except SyntaxError:  # it is nested as deeply as Python allows already
            _codes[key] = None
    return _codes[key]


def _callee(function: Any) -> Any:
    if id(function) in _BUILTINS:
        return _BUILTINS[id(function)]
    twin = converted(function)
    return effects.checked(function) if twin is function else twin


def _bool(test: Any = False, /) -> Any:
    return expressions.condition(test)


def _length(sized: Any, /) -> Any:
    return sized.shape[0] if isinstance(sized, Tensor) and sized.ndim else len(sized)


def _extreme(builtin: Callable[..., Any], kind: str, of_sizes: Callable[..., Any]) -> Callable[..., Any]:
    def find(*args: Any, **options: Any) -> Any:
        if options or len(args) < 2:
            return builtin(*args, **options)
        best = args[0]
        for other in args[1:]:
            if {type(best), type(other)} in ({dims.Formula}, {dims.Formula, int}):
                best = of_sizes(best, other)
            else:
                best = expressions.choose(expressions.compare(kind, other, best)).otherwise(other).join(best)
        return best

    return find


_BUILTINS: dict[int, Callable[..., Any]] = {
    id(bool): _bool,
    id(len): _length,
    id(max): _extreme(max, "Gt", dims.maximum),
    id(min): _extreme(min, "Lt", dims.minimum),
    id(print): effects.printed,
    id(range): loops.Range.of,
}

_RUNTIME = CellType(
    SimpleNamespace(
        Activation=flow.Activation,
        Branch=flow.Branch,
        Loop=loops.Loop,
        callee=_callee,
        **{name: getattr(effects, name) for name in ("augmented", "mutated", "rebinds")},
        **{
            name: getattr(expressions, name)
            for name in (
                "Chain",
                "asserted",
                "both",
                "choose",
                "compare",
                "condition",
                "either",
                "is_wanted",
                "negation",
            )
        },
    )
)
