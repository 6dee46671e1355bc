"""Reads a function's parameters with pycparser, and holds them against the declared tensors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pycparser  # type: ignore[import-untyped]
from pycparser import c_ast

from mindcc._custom.signature import Signature
from mindcc._custom.source import Definition, Source
from mindcc.codegen.c_syntax import storage_type
from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType

NUMBER_TYPES: dict[str, DType] = {
    **{storage_type(dtype): dtype for dtype in dtypes.ALL if dtype not in dtypes.HALVES},
    "int": dtypes.int32,
    "unsigned": dtypes.uint32,
    "size_t": np.dtype(np.uintp),
}

_TYPEDEFS = "".join(f"typedef int {name};" for name in NUMBER_TYPES if name.endswith(("_t", "bool")))
_ORDER = "It must take its inputs, then its outputs, then numbers."


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    line: int


def parameters(source: Source, definition: Definition, signature: Signature) -> list[Parameter]:
    found = list(_parsed(source, definition))
    roles = [("input", "const ", signature.inputs), ("output", "", signature.outputs)]
    wanted = [
        (f"{role} {at} is {declared}", f"{const}{storage_type(declared.dtype)} *")
        for role, const, tensors in roles
        for at, declared in enumerate(tensors)
    ]
    if len(found) < len(wanted):
        problem = f"{definition.name} has {len(found)} parameters, but {len(wanted)} tensors are declared. {_ORDER}"
        raise source.refusal(definition.line, problem)
    for parameter, (reason, type) in zip(found, wanted, strict=False):
        if parameter.type != type:
            raise source.refusal(
                parameter.line, f"{parameter.name!r} is `{parameter.type}`, but must be `{type}`: {reason}."
            )
    for parameter in found[len(wanted) :]:
        if parameter.type not in NUMBER_TYPES:
            problem = f"{parameter.name!r} is `{parameter.type}`, but {len(wanted)} tensors are declared. {_ORDER}"
            raise source.refusal(parameter.line, f"{problem} Those can be {', '.join(NUMBER_TYPES)}.")
    return found


def _parsed(source: Source, definition: Definition) -> Iterator[Parameter]:
    try:
        function = pycparser.CParser().parse(f"{_TYPEDEFS}{definition.head};").ext[-1].type
    except Exception as error:  # its class has moved between versions
        problem = f"The head of {definition.name} cannot be read ({str(error).rpartition(': ')[2]})."
        raise source.refusal(definition.line, f"{problem} Write it without macros or types of your own.") from None
    if not isinstance(function, c_ast.FuncDecl) or _spelled(function.type) != "void":
        raise source.refusal(
            definition.line, f"{definition.name} must return void, and write its results to its outputs."
        )
    for parameter in function.args.params if function.args else ():
        if not isinstance(parameter, c_ast.Decl):
            raise source.refusal(definition.line, f"{definition.name} must have named parameters only. {_ORDER}")
        yield Parameter(parameter.name, _spelled(parameter.type), definition.line + parameter.coord.line - 1)


def _spelled(node: Any, is_pointed_at: bool = False) -> str:
    if isinstance(node, c_ast.PtrDecl | c_ast.ArrayDecl):
        return f"{_spelled(node.type, True)} *"
    if not (isinstance(node, c_ast.TypeDecl) and isinstance(node.type, c_ast.IdentifierType)):
        return "a type of your own"
    name = " ".join(node.type.names).replace("_Bool", "bool").replace("unsigned int", "unsigned")
    return f"const {name}" if is_pointed_at and "const" in node.quals else name
