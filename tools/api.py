"""Writes the stubs of the public modules, and docs/reference.md. Run it after changing a public name.

An operation is written over values, but users call it with tensors. Its stub says the same in their terms.
"""

import argparse
import builtins
import importlib
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from types import ModuleType, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

import mindcc
from mindcc._cli.options import command_parsers
from mindcc._model import CompiledModel
from mindcc._tensor.dtype import DTypeLike
from mindcc._tensor.methods.attaching import synonyms
from mindcc._tensor.tensor import METHODS
from mindcc.frontend.onnx.operators import TABLE
from mindcc.ir.dims import Formula
from mindcc.ir.dtypes import Array, DType
from mindcc.ir.value import Value
from mindcc.numpy.arguments import Data, TensorData

ROOT = Path(__file__).parents[1]
NOTICE = "Written by tools/api.py. Change the functions or that script, not this file."
IMPORTS = """\
import builtins
from collections.abc import Callable, Sequence
from typing import Any, Literal

from mindcc._tensor.complex import ComplexTensor
from mindcc._tensor.dtype import DTypeLike, Type
from mindcc._tensor.random import Generator
from mindcc._tensor.sparse import COOTensor, CSRTensor
from mindcc._tensor.tensor import Tensor
from mindcc.numpy.arguments import TensorData
"""

# What users call the types that operations see.
_NAMES = {Value: "Tensor", Formula: "int", DType: "Type", Array: "ndarray", NoneType: "None", None: "None", ...: "..."}
_UNIONS = {"TensorData": (TensorData, Data), "DTypeLike": (DTypeLike,), "ArrayLike": (ArrayLike,)}


def spelt(annotation: Any) -> str:
    origin, args = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, list):
        return f"[{', '.join(map(spelt, annotation))}]"
    if isinstance(annotation, str):
        return annotation
    if origin is Annotated:
        return spelt(args[1] if args[1] is Data else args[0])
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, args))}]"
    if origin in (Union, UnionType):
        return _union(args)
    if annotation in _NAMES:
        return _NAMES[annotation]
    name = getattr(origin or annotation, "__name__", None) or str(annotation)
    return f"{name}[{', '.join(map(spelt, args))}]" if args else name


def _union(choices: tuple[Any, ...]) -> str:
    for name, unions in _UNIONS.items():
        for members in map(get_args, unions):
            if set(members) <= set(choices):
                choices = (name, *(choice for choice in choices if choice not in members))
    names = dict.fromkeys(map(spelt, choices))
    return " | ".join(name for name in names if not (name in ("int", "bool") and "float" in names))


def signature(function: Callable[..., Any], is_method: bool = False, others: dict[str, str] | None = None) -> str:
    """`others` are further keywords, with the parameters that they stand for."""
    found, others = inspect.signature(function), others or {}
    parameters = [
        x.replace(default=...) if x.name in others.values() and x.default is x.empty else x
        for x in found.parameters.values()
    ]
    more = [found.parameters[x].replace(name=name, kind=inspect.Parameter.KEYWORD_ONLY) for name, x in others.items()]
    parameters = sorted([*parameters, *(x.replace(default=...) for x in more)], key=lambda x: x.kind)
    words, has_star, is_optional = [], False, False
    for x in parameters[is_method:]:
        if x.kind is x.KEYWORD_ONLY and not has_star:
            words.append("*")
        has_star |= x.kind >= x.VAR_POSITIONAL
        is_optional = x.default is not x.empty or (is_optional and x.kind < x.VAR_POSITIONAL)
        stars = {x.VAR_POSITIONAL: "*", x.VAR_KEYWORD: "**"}.get(x.kind, "")
        annotation = "" if x.annotation is x.empty else f": {spelt(x.annotation)}"
        words.append(f"{stars}{x.name}{annotation}" + f" = {_default(x.default)}" * is_optional)
    result = "" if found.return_annotation is found.empty else f" -> {spelt(found.return_annotation)}"
    return f"({', '.join(['self'] * is_method + words)}){result}"


def _default(value: object) -> str:
    if isinstance(value, np.dtype | mindcc.Type):
        return f"mindcc.{np.dtype(mindcc.dtype_to_nptype(value)).name}"
    return repr(value) if isinstance(value, int | float | str | tuple | None) and value != np.inf else "..."


def _definition(name: str, head: str, doc: str | None, hidden: Collection[str]) -> str:
    """`hidden` are the names of the stub, some of which may hide built-in types."""
    head = re.sub(r"mindcc\.\w+", "...", head)
    head = re.sub(
        r"(?<=[ \[])(\w+)\b(?![:'])", lambda m: "builtins." * (m[1] in hidden and m[1] in vars(builtins)) + m[1], head
    )
    return f"def {name}{head}:\n" + textwrap.indent(f'"""{doc}"""' if doc else "...", "    ") + "\n"


def _is_spelt_out(x: object) -> bool:
    """Type checkers cannot read an operation, or a function that another has made."""
    return inspect.isfunction(x) and (hasattr(x, "__wrapped__") or x.__code__.co_name != x.__name__)


def module_stub(module: ModuleType, earlier: dict[object, tuple[str, str]]) -> str:
    """`earlier` tells in which stub, and under which name, a function stands already."""
    imports: dict[str, list[str]] = defaultdict(list)
    definitions = []
    for name in module.__all__:
        x = getattr(module, name)
        if _is_spelt_out(x) and earlier.setdefault(x, (module.__name__, name))[0] == module.__name__:
            definitions.append(_definition(name, signature(x), inspect.getdoc(x), module.__all__))
        elif inspect.ismodule(x):
            imports["."].append(f"{name} as {name}")
        elif inspect.isfunction(x) or inspect.isclass(x):
            home, own = earlier.get(x, (x.__module__, x.__name__))
            imports[home].append(f"{own} as {name}")
        else:
            imports[type(x).__module__] += [type(x).__name__] * (type(x).__module__ not in IMPORTS)
            definitions.append(f"{name}: {spelt(type(x))}\n")
    lines = [_packed(f"from {home} import (", sorted(set(names)), ")") for home, names in imports.items() if names]
    listed = _packed("__all__ = [", [f'"{name}"' for name in module.__all__], "]")
    return "".join([f"# {NOTICE}\n\n", IMPORTS * bool(definitions), *lines, "\n", listed, "\n", *definitions])


def _packed(start: str, words: list[str], end: str) -> str:
    lines = textwrap.wrap(", ".join(word.replace(" ", "~") for word in words), 116)
    return "\n    ".join([start, *lines]).replace("~", " ") + f"\n{end}\n"


def methods_stub() -> str:
    definitions = []
    for name, x in sorted(METHODS.items()):
        text = _definition(name, signature(x, True, synonyms(x)), inspect.getdoc(x), METHODS)
        is_unlike_objects = name in ("__eq__", "__ne__")
        definitions.append(text.replace(":\n", ":  # type: ignore[override]\n", is_unlike_objects))
    return f"# {NOTICE}\n\n{IMPORTS}\nclass Methods:\n" + textwrap.indent("".join(definitions), "    ")


def public_modules() -> list[ModuleType]:
    """Those that list their names, with the shortest paths first, and `mint` after what it borrows from."""
    paths = (path.relative_to(ROOT) for path in (ROOT / "mindcc").rglob("*.py") if "__all__" in path.read_text())
    names = {".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths}
    return [
        importlib.import_module(x) for x in sorted(names, key=lambda x: (x.count("."), "mint" in x, x)) if "._" not in x
    ]


def _described(x: object, depth: int) -> str:
    """Its docstring, for an item at that depth of a list."""
    summary, _, details = (inspect.getdoc(x) or "").partition("\n\n")
    return " ".join(summary.split()) + textwrap.indent(f"\n\n{details}\n" if details else "", "  " * depth)


def _entries(name: str, x: Any) -> Iterator[str]:
    if not inspect.isclass(x):
        yield f"- `{name}{signature(x)}` {_described(x, 1)}" if callable(x) else f"- `{name}`"
        return
    arguments = "" if x is CompiledModel else signature(x if "__signature__" in dir(x) else x.__init__)
    yield f"- `{name}{re.sub(r'self(, )?| -> None$', '', arguments)}` {_described(x, 1)}"
    for member, value in sorted(vars(x).items()):
        is_inherited = any(hasattr(base, member) for base in x.__bases__)
        if member.startswith("_") or is_inherited or not isinstance(value, property | staticmethod | type(_entries)):
            continue
        arguments = "" if isinstance(value, property) else signature(getattr(x, member), inspect.isfunction(value))
        yield f"  - `{member}{re.sub(r'self(, )?', '', arguments)}` {_described(getattr(x, member), 2)}"


def _options(actions: Iterable[argparse.Action]) -> Iterator[str]:
    for x in actions:
        value = "|".join(x.choices or ()) or x.metavar or x.dest.upper() * (x.nargs != 0)
        if x.help and x.dest != "help":
            spelling = f"{', '.join(x.option_strings)} {value}".strip()
            yield f"- `{spelling}`: {x.help}"


def _commands() -> Iterator[str]:
    commands = command_parsers()[1]
    shared = set.intersection(*({x.dest for x in command._actions} for command in commands.values()))
    yield from ["## Commands", "", "All take these:", ""]
    yield from _options(x for x in commands["run"]._actions if x.dest in shared)
    for name, command in commands.items():
        yield from ["", f"### `mindcc {name}`", "", str(command.description), ""]
        yield from _options(x for x in command._actions if x.dest not in shared)


def _onnx_operators() -> Iterator[str]:
    domains = defaultdict(list)
    for domain, _, name in (x.rpartition(".") for x in sorted(TABLE)):
        domains[domain or "ai.onnx"].append(f"`{name}`")
    yield from ["## ONNX operators", "", "Standard operators that have a function body need no entry here.", ""]
    yield from (textwrap.fill(f"Of `{domain}`: {', '.join(names)}.", 120) + "\n" for domain, names in domains.items())


def reference() -> str:
    lines = ["# Reference", "", f"<!-- {NOTICE} -->", ""]
    lines += ["Commands, ONNX's operators, and each public Python name, under the shortest path that has it.", ""]
    lines += [*_commands(), "", *_onnx_operators()]
    lines += ["## The result of `mindcc.compile`", "", *_entries("CompiledModel", CompiledModel)]
    seen: dict[int, str] = {}
    for module in public_modules():
        own, known = [], []
        for name in sorted(
            module.__all__, key=lambda name: (getattr(getattr(module, name), "__name__", name) != name, name)
        ):
            if inspect.ismodule(x := getattr(module, name)):
                continue
            first = seen.setdefault(id(x), f"{module.__name__}.{name}") if callable(x) else None
            if first in (None, f"{module.__name__}.{name}"):
                own += _entries(name, x)
            else:
                known.append(f"`{name}`" + f" (`{first.removeprefix('mindcc.')}`)" * (not first.endswith(f".{name}")))
        lines += ["", f"## `{module.__name__}`", "", _described(module, 0).rstrip(), *[""] * bool(own), *own]
        lines += ["", textwrap.fill(f"As above: {', '.join(known)}.", 120)] * bool(known)
    return "\n".join(lines) + "\n"


def files() -> dict[Path, str]:
    gathering = [module for module in public_modules() if "offered(" in inspect.getsource(module)]
    earlier: dict[object, tuple[str, str]] = {}
    in_order = sorted(gathering, key=lambda module: module is not mindcc.ops.functional)
    stubs = {Path(f"{module.__file__}i"): module_stub(module, earlier) for module in in_order}
    return stubs | {ROOT / "mindcc/_tensor/method_types.pyi": methods_stub(), ROOT / "docs/reference.md": reference()}


if __name__ == "__main__":
    for path, text in files().items():
        draft = path.with_suffix(".draft")
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
