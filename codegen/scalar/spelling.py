"""How each elementwise primitive is spelled in C, on scalars and on vectors."""

from collections.abc import Sequence

import numpy as np

from mindcc.codegen import c_syntax
from mindcc.codegen.c_syntax import operand, value_type
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import DType
from mindcc.ir.ops.reduction import Combiner

_INFIX = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "lone_product": "*",
    "divide": "/",
    "equal": "==",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "bitwise_and": "&",
    "bitwise_or": "|",
    "bitwise_xor": "^",
}
_COMPARISONS = ("equal", "not_equal", "less", "less_equal")
_LIBM_NAMES = {"power": "pow", "absolute": "fabs", "sigmoid": "mc_sigmoid", "maximum": "mc_fmax", "minimum": "mc_fmin"}
_INTEGER_HELPERS = {"divide": "mc_divide", "fmod": "mc_remainder", "power": "mc_power"}
_HALF_SUFFIXES = {dtypes.float16: "f16", dtypes.bfloat16: "bf16"}
_BYTE_SUFFIXES = {dtypes.uint8: "u8", dtypes.int8: "i8"}

VECTOR_FUNCTIONS = {
    dtypes.float32: {
        "add": "vadd",
        "subtract": "vsub",
        "multiply": "vmul",
        "lone_product": "vmul",
        "divide": "vdiv",
        "maximum": "vmax",
        "minimum": "vmin",
        "negative": "vneg",
        "absolute": "vabs",
        "equal": "veq",
        "not_equal": "vne",
        "less": "vlt",
        "less_equal": "vle",
        "where": "vselect",
        **{
            name: f"v{name}"
            for name in ("floor", "ceil", "trunc", "rint", "sqrt", "exp", "log", "tanh", "erf", "sigmoid", "sin", "cos")
        },
    },
    **{dtype: {"maximum": "vmax", "minimum": "vmin", "where": "vselect"} for dtype in _BYTE_SUFFIXES},
    dtypes.bool_: {
        "bitwise_and": "vmask_and",
        "bitwise_or": "vmask_or",
        "bitwise_xor": "vmask_xor",
        "bitwise_not": "vmask_not",
    },
}
"""By the working type of the last argument."""

VECTOR_TYPES = (dtypes.float32, *dtypes.HALVES, *_BYTE_SUFFIXES, dtypes.bool_)
"""Half floats and bytes are widened to float32 as they are loaded, and bools become masks."""

_EXACT = ("where", "maximum", "minimum", "negative", "absolute", "floor", "ceil", "trunc", "rint")


def scalar(op: str, args: Sequence[str], takes: DType, gives: DType) -> str:
    """`op` on expressions of the value type of `takes`, with a result of the value type of `gives`."""
    if op == "where":
        return "{} ? {} : {}".format(*map(operand, args))
    if op == "cast":
        return _cast(args[0], takes, gives)
    if op == "saturate":
        return f"mc_to_{_BYTE_SUFFIXES[gives]}({args[0]})"
    if takes in dtypes.FLOATS:
        return rounded(_on_floats(op, args, takes), gives)
    return _on_integers(op, args, takes)


def loaded(stored: str, dtype: DType) -> str:
    """An element in memory, as a value."""
    return f"mc_from_{_HALF_SUFFIXES[dtype]}({stored})" if dtype in dtypes.HALVES else stored


def stored(value: str, dtype: DType) -> str:
    """A value, as an element in memory."""
    return f"mc_to_{_HALF_SUFFIXES[dtype]}({value})" if dtype in dtypes.HALVES else value


def rounded(value: str, dtype: DType) -> str:
    return loaded(stored(value, dtype), dtype)


def has_vector_form(op: str, takes: DType, gives: DType) -> bool:
    if op == "cast":
        return takes in VECTOR_TYPES and gives in VECTOR_TYPES and gives not in _BYTE_SUFFIXES  # which would wrap
    return op == "saturate" or op in VECTOR_FUNCTIONS.get(dtypes.working(takes), ())


def vector(op: str, args: Sequence[str], takes: DType, gives: DType) -> str:
    """`op` on vectors. A half-float or saturated result is not yet rounded."""
    if op not in ("cast", "saturate"):
        return f"{VECTOR_FUNCTIONS[dtypes.working(takes)][op]}({', '.join(args)})"
    if dtypes.bool_ not in (takes, gives):
        return args[0]
    return f"vne({args[0]}, vzero())" if gives == dtypes.bool_ else f"vselect({args[0]}, vsplat(1.0f), vzero())"


def vector_rounded(op: str, value: str, dtype: DType) -> str:
    if op == "saturate":
        return f"vround_{_BYTE_SUFFIXES[dtype]}({value})"
    return f"vround_{_HALF_SUFFIXES[dtype]}({value})" if dtype in dtypes.HALVES and op not in _EXACT else value


def vector_access(verb: str, dtype: DType) -> str:
    """The function that loads or stores some lanes, or splats an element in memory."""
    if dtype == dtypes.float32:
        return "vsplat" if verb == "splat" else f"v{verb}_part"
    return f"v{verb}_{(_HALF_SUFFIXES | _BYTE_SUFFIXES).get(dtype, 'bool')}"


def _on_floats(op: str, args: Sequence[str], dtype: DType) -> str:
    if op in _INFIX:
        return f" {_INFIX[op]} ".join(map(operand, args))
    if op == "negative":
        return f"-{operand(args[0])}"
    return f"{_LIBM_NAMES.get(op, op)}{'' if dtype == dtypes.float64 else 'f'}({', '.join(args)})"


def _on_integers(op: str, args: Sequence[str], dtype: DType) -> str:
    # Helpers work in 64 bits. Comparisons go through them too, or compilers warn of those that a type's range decides.
    narrow, flavour = f"({value_type(dtype)})", "" if dtype in dtypes.SIGNED else "_unsigned"
    if op in _COMPARISONS:
        return f"mc_{op}{flavour}({', '.join(args)})"
    if op in _INTEGER_HELPERS or op in ("maximum", "minimum"):
        return f"{narrow}{_INTEGER_HELPERS.get(op, f'mc_{op[:3]}')}{flavour}({', '.join(args)})"
    if op == "absolute":
        return f"{narrow}mc_absolute({args[0]})" if dtype in dtypes.SIGNED else args[0]
    if dtype == dtypes.bool_ and op == "bitwise_not":
        return f"!{operand(args[0])}"
    # Unsigned arithmetic wraps, where signed overflow would be undefined.
    wide = [f"(uint{max(32, 8 * dtype.itemsize)}_t){operand(arg)}" for arg in args]
    if op in ("negative", "bitwise_not"):
        return f"{narrow}({'0 - ' if op == 'negative' else '~'}{wide[0]})"
    return f"{narrow}({f' {_INFIX[op]} '.join(wide)})"


def _cast(value: str, source: DType, dtype: DType) -> str:
    if dtype == dtypes.bool_:
        return (
            f"mc_is_nonzero({value})"
            if source in dtypes.FLOATS
            else f"mc_not_equal_unsigned((uint64_t){operand(value)}, 0)"
        )
    if source in dtypes.FLOATS and dtype in dtypes.INTEGERS:
        return f"({value_type(dtype)})mc_to_{'uint64' if dtype == dtypes.uint64 else 'int64'}({value})"
    rounds_twice = dtype == dtypes.float16 and dtypes.working(source) != dtypes.float32
    return rounded(f"({'double' if rounds_twice else value_type(dtype)}){operand(value)}", dtype)


def identity(combiner: Combiner, dtype: DType) -> str:
    """What a running total starts from."""
    return c_syntax.literal(np.array(ops.identity(combiner, dtype), dtype))
