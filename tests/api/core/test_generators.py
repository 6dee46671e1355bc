import numpy as np
import pytest

import mindcc as ms
from mindcc._tensor.operation import operation
from mindcc._tensor.random import draw
from mindcc.common.initializer import initializer
from mindcc.ir.formulas import random


@operation
def noise(source=None):
    return random.uniform(*draw(source), (4,))


def drawn(function, count=3):
    return [tuple(function().tolist()) for _ in range(count)]


@pytest.mark.parametrize("source", [None, 5, ms.Generator()], ids=["default", "own seed", "generator"])
def test_compiled_code_continues_the_same_sequence(source):
    def reset():
        source.manual_seed(1) if isinstance(source, ms.Generator) else ms.set_seed(1)

    compiled = ms.jit(lambda: noise(source))
    reset()
    expected = drawn(lambda: noise(source), 5)
    assert len(set(expected)) == 5
    for _ in range(2):
        reset()
        assert drawn(compiled, 2) + drawn(lambda: noise(source), 1) + drawn(compiled, 2) == expected


def test_state_can_be_saved_and_moved():
    assert ms.manual_seed(2**64 - 1) is ms.default_generator
    noise()
    state, other = ms.get_rng_state(), ms.Generator()
    expected = drawn(noise)
    other.set_state(state)
    ms.set_rng_state(state)
    assert drawn(noise) == drawn(lambda: noise(other)) == expected
    assert other.initial_seed() == ms.initial_seed() == -1
    assert other.seed() == other.initial_seed() != other.seed()


def test_the_global_seed_governs_everything():
    def sample(seed):
        ms.set_seed(seed)
        return [noise().item(0), noise(9).item(0), initializer("normal", 1).item(0), np.random.rand()]

    first, again, other = sample(3), sample(3), sample(4)
    assert first == again and not set(first) & set(other) and ms.get_seed() == 4


def test_each_slice_of_a_vmap_draws_its_own_numbers():
    numbers = ms.vmap(ms.vmap(lambda zero: noise() + zero))(ms.Tensor(np.zeros((3, 3), np.float32)))
    assert len(np.unique(numbers.asnumpy())) == 36


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: ms.set_seed(-1),
        lambda: ms.set_seed(1.0),
        lambda: ms.manual_seed(2**64),
        lambda: ms.set_rng_state(ms.Tensor([1, 2])),
        lambda: noise("seed"),
    ],
)
def test_bad_input(attempt):
    state = ms.get_rng_state().tolist()
    with pytest.raises(ms.Error, match=r"seed|state"):
        attempt()
    assert ms.get_rng_state().tolist() == state
