"""The elements of values that did not fold, although they depend on no input: loops, and what follows a marker."""

import weakref
from collections.abc import Sequence
from typing import Any

from mindcc.ir.dtypes import Array
from mindcc.ir.evaluate import compute
from mindcc.ir.graph import symbols_of, walk
from mindcc.ir.operator import parameter
from mindcc.ir.value import Value

_computed: weakref.WeakKeyDictionary[Value, Any] = weakref.WeakKeyDictionary()


def concrete(value: Value) -> Array | None:
    """None if `value` depends on an input or an open size. Each value is computed once, and then remembered."""
    if value.data is not None:
        return value.data
    pending = []
    for x in walk([value], stop=_computed.__contains__):
        if x.op is parameter or symbols_of(x):
            return None
        if x not in _computed:
            pending.append(x)
    for x in pending:
        _computed[x] = compute(x, _arrays(x.args), {})
    found: Array = _computed[value]
    return found


def _arrays(values: Sequence[Value]) -> list[Any]:
    return [_computed[value] for value in values]
