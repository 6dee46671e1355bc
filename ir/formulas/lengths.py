"""Lengths that the data chooses freely, as the durations of sounds choose that of their speech."""

from mindcc.ir import dims, dtypes, ops
from mindcc.ir.assumptions import inquiry
from mindcc.ir.dims import Dim
from mindcc.ir.errors import Fault, UnsupportedError
from mindcc.ir.extents import extent
from mindcc.ir.ops.indexing import peek
from mindcc.ir.ranging import FIRST_MAX_LENGTH
from mindcc.ir.value import Value

_LONGEST_OWN_BOUND = 1 << 16  # what a type alone bounds is as good as unbounded


def length_from(count: Value) -> Dim:
    """The integer scalar `count` as a size, or 0 if it is negative. Passing the bound that it gets is a fault."""
    count = ops.cast(count, dtypes.int64)
    if (known := peek.get()(count)) is not None:
        return max(int(known), 0)
    own = extent(count)[1]
    if dims.symbols(own) or own <= _LONGEST_OWN_BOUND:
        return ops.measure(count, dims.maximum(own, 0))
    return ops.measure(ops.checked(count, count <= max_length(), too_long()), max_length())


def max_length() -> int:
    if (active := inquiry.get()) and active.max_length:
        return active.max_length
    raise UnsupportedError(
        "Its length depends on the data, and nothing bounds it. Give it a bound: "
        f"--max-length {FIRST_MAX_LENGTH}, or max_length={FIRST_MAX_LENGTH} for `compile`."
    )


def too_long() -> Fault:
    return Fault("length", f"A length that depends on the data is over {max_length()}. Raise the model's max length.")
