"""How types, numbers, sizes and untrusted text are spelled in C."""

import hashlib
import re
from collections.abc import Mapping

import numpy as np

from mindcc.ir import dims, dtypes
from mindcc.ir.custom import Routine
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.dtypes import Array, DType

_NAMED_TYPES = {dtypes.bool_: "bool", dtypes.float32: "float", dtypes.float64: "double"}
_INT_MAX = 2**31 - 1
_NAME = re.compile(r"\w+")


def storage_type(dtype: DType) -> str:
    """The C type of an element in memory."""
    return "uint16_t" if dtype in dtypes.HALVES else value_type(dtype)


def value_type(dtype: DType) -> str:
    """The C type of an element in a register."""
    return _NAMED_TYPES.get(dtypes.working(dtype), f"{dtype}_t")


def literal(number: Array) -> str:
    """A rank-0 array as an expression of its value type, bit for bit."""
    if number.dtype == dtypes.bool_:
        return "true" if number else "false"
    if number.dtype in dtypes.INTEGERS:
        value = int(number)
        if value == np.iinfo(np.int64).min:
            return "INT64_MIN"
        return f"{value}u" if number.dtype in (dtypes.uint32, dtypes.uint64) else str(value)
    number = number.astype(dtypes.working(number.dtype))
    single = number.dtype == dtypes.float32
    if np.isnan(number):
        bits = int(number.view(dtypes.uint32 if single else dtypes.uint64))
        return f"mc_{value_type(number.dtype)}_from_bits({bits:#x}u)"
    if np.isinf(number):
        return "INFINITY" if number > 0 else "-INFINITY"
    return str(number[()]) + "f" * single  # NumPy prints the shortest decimal that reads back the same


def format_dim(dim: Dim, names: Mapping[Symbol, str]) -> str:
    """A size or an index as an expression."""
    text = ""
    for monomial, factor in sorted(dims.terms(dim), key=lambda term: (not term[0], -abs(term[1]))):
        factors = [_format_atom(atom, names, first=at == 0) for at, atom in enumerate(monomial)]
        if abs(factor) != 1 or not factors:
            wide = bool(factors) and max(map(abs, dims.bounds(dims.from_terms([(monomial, factor)])))) > _INT_MAX
            factors.append(f"INT64_C({abs(factor)})" if wide else str(abs(factor)))
        text += (" - " if factor < 0 else " + ") + " * ".join(factors)
    return text.removeprefix(" + ").replace(" - ", "-", text.startswith(" - ")) or "0"


def _format_atom(atom: dims.Atom, names: Mapping[Symbol, str], first: bool) -> str:
    if isinstance(atom, Symbol):
        return names[atom]
    left, right = format_dim(atom.left, names), format_dim(atom.right, names)
    if atom.kind == "min":
        return f"mc_min({left}, {right})"
    if dims.bounds(atom.left)[0] < 0 or dims.bounds(atom.right)[0] < 1:
        return f"mc_floor_{'divide' if atom.kind == '//' else 'remainder'}({left}, {right})"
    text = f"{operand(left)} {atom.kind[0]} {operand(right)}"
    return text if first else f"({text})"


def operand(expression: str) -> str:
    """`expression` in parentheses, unless it needs none."""
    outside = expression
    while (shorter := re.sub(r"\([^()]*\)|\[[^][]*]", "", outside)) != outside:
        outside = shorter
    return expression if re.fullmatch(r"[\w.]*", outside) else f"({expression})"


def given(code: str, type: str = "mc_index", /, **constants: object) -> str:
    """`code`, after the declarations of those `constants` that it needs. Each may be made of the ones before it."""
    indent = " " * (len(code) - len(code.lstrip(" ")))
    needed = set(_NAME.findall(code))
    for name, formula in reversed(constants.items()):
        if name in needed:
            needed.update(_NAME.findall(str(formula)))
            code = f"{indent}const {type} {name} = {formula};\n{code}"
    return code


def taking(body: str, *parameters: str) -> str:
    """The body of a function, which says of each of its `parameters` that it does not need that this is no mistake."""
    needed = set(_NAME.findall(body))
    return "".join(f"  (void){name};\n" for name in _NAME.findall(" ".join(parameters)) if name not in needed) + body


def comment(text: object) -> str:
    """Text that cannot end, nest in or splice the `/* */` comment that it stands in."""
    printable = "".join(letter if letter.isprintable() else "?" for letter in str(text))
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", printable.replace("\\", "/")).strip("/*")


def string(text: object) -> str:
    """A string literal that holds the UTF-8 of `text`."""
    data = str(text).encode(errors="replace")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in data) + '"'


def custom_macro(routine: Routine) -> str:
    """What kernels call a function of the user's, since they do not know the model's name."""
    return "CUSTOM_" + hashlib.sha256(f"{routine.file.digest} {routine.name}".encode()).hexdigest()[:12]
