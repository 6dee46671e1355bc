"""The elements of values that did not fold, although they depend on no input: loops, and what follows a marker."""

import weakref
from collections.abc import Sequence
from typing import Any

from mindcc.ir.dtypes import Array
from mindcc.ir.evaluate import compute
from mindcc.ir.graph import walk
from mindcc.ir.operator import parameter
from mindcc.ir.value import Value

_computed: weakref.WeakKeyDictionary[Value, Any] = weakref.WeakKeyDictionary()


def concrete(value: Value) -> Array | None:
    """None if `value` depends on an input. Each value is computed once, and remembered for as long as it lives."""
    if value.data is not None:
        return value.data
    pending = [x for x in walk([value], stop=_computed.__contains__) if x not in _computed]
    if any(x.op is parameter for x in pending):
        return None
    for x in pending:
        _computed[x] = compute(x, _arrays(x.args), {})
    found: Array = _computed[value]
    return found


def _arrays(values: Sequence[Value]) -> list[Any]:
    return [_computed[value] for value in values]
