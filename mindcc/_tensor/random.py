"""The process's random numbers. An operation takes a stream with `draw`, and gives that to `ir.formulas.random`."""

from __future__ import annotations

import secrets
from typing import Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from mindcc._tensor import initializers, places, scope
from mindcc._tensor.parameter import Parameter
from mindcc._tensor.tensor import Tensor
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import ArgumentError
from mindcc.ir.value import Value

_STATE_BYTES = 16
_LANE_STEP, _REPLICA_STEP = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D  # any large odd numbers


class Generator:
    """A seed, and the number of draws since. Both are in the parameter `state`, so compiled code advances it too.

    It starts at the seed 0. A cell that has `state` as an attribute saves it in checkpoints.
    """

    def __init__(self) -> None:
        self.state = Parameter(np.zeros(2, np.int64), "generator_state", requires_grad=False)

    def manual_seed(self, seed: int) -> Self:
        """Starts afresh from `seed`."""
        if not (_is_integer(seed) and -(2**63) <= int(seed) < 2**64):
            raise ArgumentError(f"A seed must be an integer of at most 64 bits, not {seed!r}.")
        self.state._write(ops.constant(np.array([int(seed) % 2**64, 0], np.uint64).view(np.int64)))
        return self

    def seed(self) -> int:
        """Takes a seed from the operating system, and returns it."""
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def initial_seed(self) -> int:
        """The seed from which it has started, as a signed 64-bit number."""
        return int(self.state._array("The seed of a generator")[0])

    def get_state(self) -> Tensor:
        """16 bytes, which `set_state` takes."""
        return Tensor(self.state._array("The state of a generator").astype("<i8").view(np.uint8))

    def set_state(self, state: Tensor | ArrayLike) -> None:
        """Goes on from where `get_state` was called."""
        array = np.asarray(state)
        if array.dtype != dtypes.uint8 or array.shape != (_STATE_BYTES,):
            found = f"{array.dtype}{list(array.shape)}"
            raise ArgumentError(f"The state of a generator is uint8[{_STATE_BYTES}], as from get_state, not {found}.")
        self.state._write(ops.constant(array.copy().view("<i8").astype(np.int64)))


def draw(source: Generator | int | None = None) -> tuple[Value, Value]:
    """The seed and the offset of an unused stream, from a generator, an operation's own seed, or the default.

    Ranks that train on different data get different streams from the same state, but for that of a given generator.
    """
    state = _generator_for(source).state
    # With an axis, for scalars would be built into compiled code when an eager call hands its work over.
    seed, offset = (ops.narrow(state._value, 0, at, 1) for at in range(2))
    state._write(state._value + ops.constant([0, 1], dtypes.int64))
    if not isinstance(source, Generator) and (replica := places.replica()):
        seed = seed + replica * _REPLICA_STEP
    for active in scope.enclosing():
        if active.lane is not None:
            seed = (seed + active.lane + 1) * _LANE_STEP
    return seed, offset


def set_seed(seed: int) -> None:
    """Makes initial weights, the order of datasets, random operations and `numpy.random` repeat from run to run."""
    global _seed
    if not _is_integer(seed) or seed < 0:
        raise ArgumentError(f"The global seed must be an integer that is not negative, not {seed!r}.")
    manual_seed(seed)
    _seed = int(seed)
    np.random.seed(_seed % 2**32)
    for own, generator in _of_operations.items():
        generator.manual_seed(_joined(own))


def get_seed() -> int | None:
    """What `set_seed` was last given, if anything."""
    return _seed


def manual_seed(seed: int) -> Generator:
    """Seeds the default generator, initial weights and datasets. Unseeded, they differ from run to run."""
    default_generator.manual_seed(seed)
    initializers.reseed(int(seed) % 2**64)
    return default_generator


def seed_by_default(seed: int) -> None:
    """`manual_seed`, unless there has been a seed already."""
    if initial_seed() == _FIRST_SEED:
        manual_seed(seed)


def seed() -> int:
    """Seeds the default generator from the operating system, and returns that seed."""
    return default_generator.seed()


def initial_seed() -> int:
    """The seed of the default generator."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The state of the default generator, as 16 bytes."""
    return default_generator.get_state()


def set_rng_state(state: Tensor | ArrayLike) -> None:
    """Makes the default generator go on from where `get_rng_state` was called."""
    default_generator.set_state(state)


def _generator_for(source: object) -> Generator:
    if source is None or isinstance(source, Generator):
        return source or default_generator
    if not _is_integer(source) or source < 0:
        raise ArgumentError(f"Expected a Generator, or a seed that is not negative, but got {source!r}.")
    if (own := int(source)) not in _of_operations:
        _of_operations[own] = _lasting(_joined(own))
    return _of_operations[own]


def _joined(own: int) -> int:
    """The seed of the operations that bring their own."""
    return ((_seed or 0) * _LANE_STEP + own + 2**63) % 2**64


def _lasting(seed: int) -> Generator:
    """A generator that counts as older than any trace, even one during which it is first needed."""
    generator = Generator()
    generator.state._store(ops.constant(np.array([seed, 0], np.uint64).view(np.int64)))
    generator.state._mc_born = -1
    return generator


def _is_integer(number: object) -> TypeGuard[int]:
    return isinstance(number, int | np.integer) and not isinstance(number, bool)


_FIRST_SEED = secrets.randbits(63)
default_generator = _lasting(_FIRST_SEED)
_of_operations: dict[int, Generator] = {}
_seed: int | None = None
