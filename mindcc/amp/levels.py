"""Puts a network into mixed precision. Parameters stay float32 and keep their names; only what flows is cast."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar, cast, get_args

from mindcc._tensor import precision
from mindcc._tensor import settings as check
from mindcc._tensor.dtype import Type, bfloat16, float16, numpy_type
from mindcc._tensor.precision import Casting, Lowered
from mindcc._tracing.cell import Cell, cast_floats
from mindcc._tracing.tape import traceable
from mindcc.amp.lists import get_black_list, get_white_list
from mindcc.amp.policies import Automatic, Listed
from mindcc.ir import dtypes
from mindcc.ir.dtypes import DType
from mindcc.ir.errors import ArgumentError, SettingError
from mindcc.ops.primitive import Primitive

_log = logging.getLogger(__name__)

Network = TypeVar("Network", bound=Callable[..., Any])
Level = Literal["O0", "O1", "O2", "O3", "auto"]
LEVELS = get_args(Level)


class MixedPrecision(Cell):
    """Runs a network under a policy. Attributes are the network's."""

    def __init__(self, backbone: Cell, policy: precision.Policy) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._mc_policy, self.training = backbone, policy, backbone.training
        self._mc_declared_inputs = backbone.get_inputs()

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        outer = precision.policy.get()
        policy = outer if isinstance(outer, Lowered) and self in outer.castings else self._mc_policy
        outputs = _run_under(policy, self._backbone, args, kwargs)
        return cast_floats(outputs, dtypes.float32) if isinstance(self._mc_policy, Lowered) else outputs

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("_") else getattr(self._backbone, name)

    def __getitem__(self, index: Any) -> Any:
        return self._backbone[index]  # type: ignore[index]


def auto_mixed_precision(network: Network, amp_level: Level = "O0", dtype: Type = float16) -> Network:
    """`network` at level O0 (as it is), O1 (white list), O2 (all but the black list), O3 (all) or "auto".

    O2 and O3 alter the network itself too, for scripts that ignore the result. Only "auto" also takes a function.
    """
    mixed = at_level(network, amp_level, dtype)
    return cast(Network, mixed if amp_level == "O0" else _in_place(mixed))


def at_level(network: Any, amp_level: str, dtype: Type = float16) -> Any:
    """`auto_mixed_precision`, which leaves `network` itself as it is."""
    level, low = check.choice("amp_level", amp_level, LEVELS), _low_type(dtype)
    if level == "auto" and callable(network) and not isinstance(network, Cell):
        return functools.wraps(network)(lambda *args, **kwargs: _run_under(Automatic(low), network, args, kwargs))
    if not isinstance(network, Cell):
        raise ArgumentError(f'Level {level} takes a Cell, not a {type(network).__name__}. "auto" takes functions too.')
    if level == "O0":
        return network
    if level == "auto":
        return MixedPrecision(_unwrapped(network), Automatic(low))
    if level == "O1":
        return _white_listed(_unwrapped(network), tuple(get_white_list()), low)
    return _black_listed(_unwrapped(network), tuple(get_black_list()) if level == "O2" else (), low)


def custom_mixed_precision(
    network: Cell,
    *,
    white_list: Sequence[type] | None = None,
    black_list: Sequence[type] | None = None,
    dtype: Type = float16,
) -> Cell:
    """Level O1 with other classes of cells and primitives, or level O2 with other classes of cells."""
    network, low = _unwrapped(check.instance("network", network, Cell)), _low_type(dtype)
    if (white_list is None) == (black_list is None):
        raise SettingError("custom_mixed_precision takes exactly one of `white_list` and `black_list`.")
    if white_list is not None:
        return _white_listed(network, _classes("white_list", white_list, Cell, Primitive), low)
    return _in_place(_black_listed(network, _classes("black_list", black_list, Cell), low))


def _white_listed(network: Cell, listed: tuple[type, ...], low: DType) -> Cell:
    kinds = frozenset(kind.__name__ for kind in listed if issubclass(kind, Primitive))
    return MixedPrecision(network, Listed(low, listed, kinds))


def _black_listed(network: Cell, listed: tuple[type, ...], low: DType) -> Cell:
    def in_float32(cell: Cell) -> Iterator[tuple[Cell, Casting]]:
        if isinstance(cell, listed):
            yield from ((part, Casting(dtypes.float32)) for _, part in cell.cells_and_names())
            yield cell, Casting(dtypes.float32, None if cell is network else low)
        else:
            for child in cell.cells():
                yield from in_float32(child)

    castings = {cell: Casting(low) for _, cell in network.cells_and_names()} | dict(in_float32(network))
    return MixedPrecision(network, Lowered({cell: (cell._mc_casting, casting) for cell, casting in castings.items()}))


def _in_place(mixed: Cell) -> Cell:
    """Makes the castings of O2 or O3 the cells' own."""
    if isinstance(mixed, MixedPrecision) and isinstance(mixed._mc_policy, Lowered):
        for _, cell in mixed._backbone.cells_and_names():
            cell._mc_casting = replace(mixed._mc_policy.castings[cell][1], is_side_effect=True)
    return mixed


def _run_under(policy: precision.Policy, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    token = precision.policy.set(policy)
    try:
        return traceable(function)(*args, **kwargs)
    finally:
        precision.policy.reset(token)


def _unwrapped(network: Cell) -> Cell:
    if not isinstance(network, MixedPrecision):
        return network
    _log.warning("The network is in mixed precision already. The new level replaces the old one.")
    return network._backbone


def _low_type(dtype: Any) -> DType:
    return numpy_type(check.choice("dtype", dtype, (float16, bfloat16)))


def _classes(name: str, given: Any, *bases: type) -> tuple[type, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(x, type) and issubclass(x, bases) for x in given):
        wanted = " or ".join(base.__name__ for base in bases)
        raise ArgumentError(f"`{name}` must be a list of subclasses of {wanted}, not of their instances: {given!r}.")
    return tuple(given)
