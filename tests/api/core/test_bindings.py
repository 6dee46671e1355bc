"""`jit` sees each change to data that it has read, at any depth, and traces again for no other."""

import dataclasses
import random
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest

import mindcc as ms
from mindcc import Tensor, nn
from mindcc._tracing.tracing import trace


@dataclasses.dataclass(slots=True)
class Slotted:
    gain: float = 1.0


def make_settings():
    class Settings:
        shared = 1.0

        def __init__(self):
            self.table, self.levels = {"a": {"b": [1.0]}}, deque([1.0])
            self.counts = {"limit": 1, "steps": 0}
            self.inner, self.slotted, self.array = SimpleNamespace(gain=1.0), Slotted(), np.ones(1, np.float32)
            self.pair, self.log, self._hidden, self.unread = ([1.0], 2), [], 1.0, 0

        @property
        def derived(self):
            return self._hidden

        def __getitem__(self, key):
            return self.table[key]["b"][0]

        def scaled(self, x):
            return x * self.inner.gain

    return Settings()


# How it is read, and how it is changed.
SEEN = {
    "items": (lambda s: s.table["a"]["b"][0], lambda s: s.table["a"]["b"].__setitem__(0, 2.0)),
    "a key that was missing": (lambda s: s.table.get("c", 1.0), lambda s: s.table.update(c=2.0)),
    "a loop": (lambda s: sum(level for level in s.levels), lambda s: s.levels.append(1.0)),
    "a length": (lambda s: len(s.levels), lambda s: s.levels.append(1.0)),
    "an alias": (lambda s: (lambda o: o.gain)(s.inner), lambda s: setattr(s.inner, "gain", 2.0)),
    "a slot": (lambda s: s.slotted.gain, lambda s: setattr(s.slotted, "gain", 2.0)),
    "an array": (lambda s: Tensor(s.array)[0], lambda s: s.array.fill(2)),
    "a tuple": (lambda s: s.pair[0][0], lambda s: s.pair[0].insert(0, 2.0)),
    "a class": (lambda s: s.shared, lambda s: setattr(type(s), "shared", 2.0)),
    "a class, hidden": (lambda s: s.shared, lambda s: setattr(s, "shared", 2.0)),
    "a property": (lambda s: s.derived, lambda s: setattr(s, "_hidden", 2.0)),
    "a subscript": (lambda s: s["a"], lambda s: s.table["a"].update(b=[2.0])),
    "a method": (lambda s: s.scaled(1.0), lambda s: setattr(s.inner, "gain", 2.0)),
    "a computed name": (lambda s: getattr(s.inner, "GAIN".lower()), lambda s: setattr(s.inner, "gain", 2.0)),
}
UNSEEN = {
    "another attribute": (lambda s: s.inner.gain, lambda s: setattr(s, "unread", 1)),
    "another key": (lambda s: s.counts["limit"], lambda s: s.counts.update(steps=1)),
    "an equal number": (lambda s: s.pair[0][0], lambda s: s.pair[0].__setitem__(0, float("1"))),
    "a list that it only adds to": (lambda s: s.log.append(1) or 1.0, lambda s: s.log.clear()),
    "elements, for a shape": (lambda s: s.array.shape[0], lambda s: s.array.fill(2)),
    "items, for a length": (lambda s: len(s.levels), lambda s: s.levels.__setitem__(0, 2.0)),
    "its own draw": (lambda s: random.random(), lambda s: random.random()),
}


class Holder(nn.Cell):
    def __init__(self, read, settings):
        super().__init__()
        self.read, self.settings = read, settings

    def construct(self, x):
        return x * self.read(self.settings)


def through_a_gradient(read, settings):
    holder = SimpleNamespace(cell=Holder(read, settings))
    return ms.grad(lambda x: holder.cell(x) * x / 2)


WAYS = [Holder, lambda read, settings: lambda x: x * read(settings), through_a_gradient]


@pytest.mark.parametrize("way", WAYS, ids=["cell", "closure", "grad"])
@pytest.mark.parametrize("case", [*SEEN, *UNSEEN])
def test_a_trace_holds_until_what_it_read_changes(case, way):
    (read, change), settings = (SEEN | UNSEEN)[case], make_settings()
    bindings = trace(way(read, settings), [Tensor(1.0)]).bindings
    assert bindings.hold()
    change(settings)
    assert bindings.hold() == (case in UNSEEN)


def test_compiled_code_follows():
    settings = make_settings()
    function = ms.jit(Holder(lambda s: s.table["a"]["b"][0] * Tensor(s.array), settings))
    assert function(Tensor(1.0)).item() == 1
    settings.table["a"]["b"][0], settings.array[0] = 2.0, 3.0
    assert function(Tensor(1.0)).item() == 6


def test_a_method_that_was_bound_before():
    settings = make_settings()
    bindings = trace(ms.grad(settings.scaled), [Tensor(1.0)]).bindings
    settings.inner.gain = 2.0
    assert not bindings.hold()


def test_objects_of_the_trace_may_change():
    class Total:
        value = 0

        def add(self, x):
            self.value = self.value + x

    def function(x):
        total = Total()
        total.add(x)
        total.add(x)
        return total.value

    assert trace(function, [Tensor(1.0)]).bindings.hold()
