"""Containers keep their cells in order, and their parameters named as in MindSpore."""

import copy
import pickle

import numpy as np
import pytest

import mindcc as ms
from mindcc import nn

X = ms.Tensor([[1.0, -2.0]])


def scale(factor):
    return nn.Dense(2, 2, ms.Tensor(np.eye(2, dtype=np.float32) * factor), has_bias=False)


def names(cell):
    return [parameter.name for parameter in cell.get_parameters()]


class Holder(nn.Cell):
    def __init__(self, body):
        super().__init__()
        self.body = body


@pytest.mark.parametrize("make", [nn.SequentialCell, nn.CellList])
def test_cells_are_renumbered_under_their_parents_prefix(make):
    first, second, third = scale(2), scale(3), scale(5)
    net = Holder(make([first, second]))
    net.body.append(third)
    assert names(net) == ["body.0.weight", "body.1.weight", "body.2.weight"]
    del net.body[0]
    assert list(net.body) == [second, third] and third.weight.name == "body.1.weight"
    net.body[-2] = first
    assert list(net.body) == [first, third] and first.weight.name == "body.0.weight"
    assert list(net.body[1:]) == [third] and third.weight.name == "body.1.weight"
    with pytest.raises(IndexError, match="of 2 cells has no position 2"):
        net.body[2]
    with pytest.raises(TypeError, match="cells only"):
        net.body.append(ms.ops.relu)


def test_a_list_inserts_and_extends():
    cells = [scale(factor) for factor in range(3)]
    found = nn.CellList(cells[2:])
    found.insert(0, cells[0])
    found.insert(-1, cells[1])
    found += [nn.ReLU()]
    assert list(found)[:3] == cells and len(found) == 4 and names(found) == ["0.weight", "1.weight", "2.weight"]


def test_a_sequence_takes_names_and_runs_a_shared_cell_twice():
    shared = scale(2)
    assert nn.SequentialCell(shared, nn.ReLU(), shared)(X).tolist() == [[4, 0]]
    named = nn.SequentialCell({"wide": scale(3), "act": nn.ReLU()})
    assert names(named) == ["wide.weight"] and named[0] is named.wide and named[:1](X).tolist() == [[3, -6]]


def test_a_dict():
    net = Holder(nn.CellDict({"a": scale(2)}))
    net.body.update([("b", scale(3))])
    assert names(net) == ["body.a.weight", "body.b.weight"] and list(net.body) == ["a", "b"]
    assert net.body.pop("a")(X).tolist() == [[2, -4]] and "a" not in net.body
    with pytest.raises(ValueError, match="'keys' is an attribute"):
        net.body["keys"] = nn.ReLU()


def test_compiled_code_sees_an_appended_cell():
    net = nn.SequentialCell(scale(2))
    run = ms.jit(lambda x: net(x))
    assert run(X).tolist() == [[2, -4]]
    net.append(nn.ReLU())
    assert run(X).tolist() == [[2, 0]]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_copies_compute_the_same_with_parameters_of_their_own(duplicate):
    net = nn.SequentialCell(nn.Conv1d(2, 2, 3), nn.LeakyReLU(), nn.TransformerEncoderLayer(4, 2, 3), nn.GRU(4, 2))
    twin, x = duplicate(net), ms.ops.arange(16.0).reshape(2, 2, 4)
    assert twin(x)[0].tolist() == net(x)[0].tolist()
    assert not set(twin.get_parameters()) & set(net.get_parameters())
