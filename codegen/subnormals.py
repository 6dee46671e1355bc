"""Decides which kernels compute with subnormal numbers as they are. All others flush them to zero.

Some CPUs take a hundred cycles for each subnormal, and trained weights, gradients and an optimizer's state hold many
that mean nothing. So what follows from a product with weights is flushed, and so is work on state. Kept are float64,
custom operators, whatever is computed from the inputs before any product, and what a constant such as 1e-45 reaches.
"""

from enum import IntEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mindcc.codegen import kernel_ops, quantized_ops
from mindcc.ir import dtypes, ops
from mindcc.ir.custom import custom
from mindcc.ir.graph import walk
from mindcc.ir.operator import View, compact
from mindcc.ir.value import Value

_PRODUCTS = (
    kernel_ops.contract, kernel_ops.convolve, kernel_ops.winograd, kernel_ops.winograd_weights,
    quantized_ops.integer_contract, quantized_ops.nibble_contract, kernel_ops.attention, kernel_ops.attention_backward,
)  # fmt: skip
_MOVING = (kernel_ops.copy, ops.gather, ops.pad, ops.concat)
_ABSORBING = (ops.log, ops.exp, ops.sigmoid, ops.softmax, ops.standardize)  # they make a subnormal an ordinary number
_LEAST_NORMAL = np.finfo(np.float32).tiny


class Source(IntEnum):
    """Where the elements of a value come from. Of several, the last counts."""

    NUMBERS = 0  # integers, half floats and single constants, which hold no subnormal
    GIVEN = 1
    PRODUCT = 2


class Lineage(NamedTuple):
    source: Source
    is_faint: bool  # it may hold what is left of a subnormal constant


_known: WeakKeyDictionary[Value, Lineage] = WeakKeyDictionary()


def matter_to(value: Value, *, with_state: bool) -> bool:
    """Whether computing `value` must not flush. `with_state` says that its kernel reads or writes state."""
    if value.op is custom:
        return True
    types = {x.dtype for x in (value, *value.args)}
    if isinstance(value.op, View) or value.op in _MOVING or types.isdisjoint(dtypes.FLOATS):
        return False
    if dtypes.float64 in types or any(_lineage(arg).is_faint for arg in value.args):
        return True
    if with_state or (value.op is ops.cast and value.dtype in dtypes.FLOATS):
        return False
    divides = value.op is ops.divide and not value.args[1].is_constant
    return _source(value, value.args[1:] if divides else value.args) == Source.GIVEN


def _lineage(root: Value) -> Lineage:
    for value in walk([root], stop=_known.__contains__):
        if value not in _known:
            _known[value] = _first(value) if value.is_constant or value.op is ops.parameter else _derived(value)
    return _known[root]


def _first(value: Value) -> Lineage:
    if value.dtype not in (dtypes.bfloat16, dtypes.float32, dtypes.float64):
        return Lineage(Source.NUMBERS, False)
    if value.data is None:
        return Lineage(Source.GIVEN, False)
    stored = compact(value.data)
    # Trained weights have normal numbers beside their subnormal ones, and mostly among the first few.
    is_faint = all((np.abs(part) < _LEAST_NORMAL).all() for part in (stored.flat[:64], stored)) and stored.any()
    return Lineage(Source.GIVEN if stored.size > 1 else Source.NUMBERS, bool(is_faint))


def _derived(value: Value) -> Lineage:
    if _is_product(value):
        passed = value.args[1:2]
    else:
        passed = () if value.op in _ABSORBING else value.args[:1] if value.op is ops.divide else value.args
    is_faint = value.dtype != dtypes.bool_ and any(_known[arg].is_faint for arg in passed)
    source = _source(value, value.args)
    return Lineage(Source.NUMBERS if value.dtype in (dtypes.bool_, *dtypes.INTEGERS) else source, is_faint)


def _source(value: Value, args: tuple[Value, ...]) -> Source:
    return Source.PRODUCT if _is_product(value) else max((_lineage(x).source for x in args), default=Source.NUMBERS)


def _is_product(value: Value) -> bool:
    return value.op in _PRODUCTS or (value.op is kernel_ops.slide and len(value.args) > 1)
