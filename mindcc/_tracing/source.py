"""From a function's code to its syntax tree, and from a changed tree back to code."""

import __future__

import ast
import copy
import dis
import linecache
import sys
import sysconfig
import warnings
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from types import CodeType
from typing import Any, TypeAlias

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

_LIBRARIES = ("mindcc", "ml_dtypes", "numpy")
# Which of these a compiler emits depends on the rest of the module.
_INCIDENTAL = ("EXTENDED_ARG", "NOP", "PUSH_NULL", "COPY_FREE_VARS")


@cache
def is_library(module: str | None) -> bool:
    """Whether code of that module is left as it is. A user's own `random.py` is not."""
    package = (module or "").partition(".")[0]
    if package not in sys.stdlib_module_names:
        return package in _LIBRARIES
    path = getattr(sys.modules.get(package), "__file__", None)
    return path is None or path.startswith((sysconfig.get_path("stdlib"), sys.base_prefix))


def definition_of(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    """A copy of the tree that `code` was compiled from. None if there is no source, or it has changed since."""
    if tree := _matching(code, namespace):
        return tree
    linecache.checkcache(code.co_filename)  # the lines may be those of an earlier file of this name
    return _matching(code, namespace)


def _matching(code: CodeType, namespace: dict[str, Any]) -> Definition | None:
    for node in _definitions("".join(linecache.getlines(code.co_filename, namespace))).get(code.co_firstlineno, ()):
        if getattr(node, "name", "<lambda>") == code.co_name:
            tree = copy.deepcopy(node)
            if _is_instrumented(code) or list(_outline(compiled(tree, code))) == list(_outline(code)):
                return tree
    return None


def compiled(tree: Definition, original: CodeType, more_free: Sequence[str] = ()) -> CodeType:
    """The code of `tree` in the surroundings of `original`, which decide its free variables and its private names."""
    inner = copy.copy(tree)
    inner.args = copy.copy(tree.args)
    inner.args.defaults, inner.args.kw_defaults = [], [None] * len(tree.args.kw_defaults)
    if isinstance(inner, ast.FunctionDef):
        inner.name, inner.decorator_list = "<function>", []
    *path, _ = parts = original.co_qualname.split(".")
    classes = [name for name, after in zip(path, parts[1:], strict=True) if "<" not in name and after != "<locals>"]
    module: Any = ast.parse("def outer():\n class Inner: pass")
    (outer,), statement = module.body, inner if isinstance(inner, ast.FunctionDef) else ast.Expr(inner)
    outer.args.args = [ast.arg(name) for name in (*original.co_freevars, *more_free)]
    if classes:  # leading underscores do not count in private names, but keep this one from hiding the real class
        outer.body[0].name, outer.body[0].body = f"____{classes[-1]}", [statement]
    else:
        outer.body = [statement]
    flags = original.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(ast.fix_missing_locations(module), original.co_filename, "exec", flags, True)
    for _ in range(3 if classes else 2):
        code = _inner_codes(code)[-1]
    return _renamed(code, code.co_qualname, original.co_qualname).replace(co_name=original.co_name)


@lru_cache(64)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """By their first line."""
    found: dict[int, list[Definition]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError):
        return found
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            found.setdefault(min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))), []).append(node)
    return found


def _inner_codes(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def _is_instrumented(code: CodeType) -> bool:
    """As by pytest, which rewrites each `assert`."""
    return any(name.startswith("@") for name in code.co_names) or any(map(_is_instrumented, _inner_codes(code)))


def _outline(code: CodeType) -> Iterator[object]:
    yield code.co_varnames
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _outline(step.argval)
        elif step.opname not in _INCIDENTAL:
            is_placed = step.opcode in dis.hasjrel or "<locals>" in str(step.argval)
            operand = step.argval if isinstance(step.argval, frozenset) else repr(step.argval)
            yield step.opname.replace("METHOD", "ATTR"), None if is_placed else operand


def _renamed(code: CodeType, old: str, new: str) -> CodeType:
    constants = tuple(_renamed(x, old, new) if isinstance(x, CodeType) else x for x in code.co_consts)
    return code.replace(co_consts=constants, co_qualname=code.co_qualname.replace(old, new, 1))


@lru_cache(1024)
def global_names(code: CodeType) -> list[str]:
    """Those that it reads from its module, or from the builtins."""
    own = [found.argval for found in dis.get_instructions(code) if found.opname == "LOAD_GLOBAL"]
    return list(dict.fromkeys([*own, *(name for inner in _inner_codes(code) for name in global_names(inner))]))
