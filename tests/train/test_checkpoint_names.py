"""Parameters have MindSpore's names, and find their entries under those, under their paths, and under prefixes."""

import copy
import json
from collections import OrderedDict

import pytest
from support.programs import call
from support.real_mindspore import PYTHON

import mindcc as ms
from mindcc import nn

HELPERS = """
def one():
    return nn.Dense(1, 1, has_bias=False)

def nested():
    return nn.SequentialCell([one()])

def holding(**members):
    net = nn.Cell()
    for name, member in members.items():
        setattr(net, name, member)
    return net

def changed(start, change):
    net = holding(c=eval(start))
    exec(change, globals(), {"c": net.c})
    return net
"""
exec(HELPERS, _helpers := {"nn": nn, "OrderedDict": OrderedDict})
one, holding, changed = (_helpers[name] for name in ("one", "holding", "changed"))

# A container, a change to it once it has a parent, MindSpore 2.10's names, and the regular ones; all without ".weight".
CHANGES = [
    ("nn.CellList()", "c.append(one()); c.append(one())", "0 1", "c.0 c.1"),
    ("nn.SequentialCell([nn.ReLU()])", "c.append(one())", "1", "c.1"),
    ("nn.CellList([one()])", "c.append(one())", "c.0 c.1", "c.0 c.1"),
    ("nn.CellList()", "for _ in range(2): c.append(holding(a=nested()))", "0.a.0 0.a.1.a.0", "c.0.a.0 c.1.a.0"),
    ("nn.CellList([nested()])", "c.append(one())", "c.0.0 c.0.1", "c.0.0 c.1"),
    ("nn.CellList([nested(), nested()])", "c.append(one())", "c.0.0 c.1.0 c.2", "c.0.0 c.1.0 c.2"),
    ("nn.CellList()", "c.extend([nested(), nested()])", "0.0 1.0", "c.0.0 c.1.0"),
    ("nn.CellList()", "c.insert(0, one()); c.insert(0, one())", "0 1", "c.0 c.1"),
    ("nn.CellList([nested()])", "c.insert(0, one())", "c.0.0 c.0.1", "c.0 c.1.0"),
    ("nn.CellList([nn.ReLU()])", "c[0] = one()", "0", "c.0"),
    ("nn.CellDict()", "c['a'] = one()", "a", "c.a"),
    ("nn.CellDict({'a': one()})", "c['b'] = one()", "c.a c.b", "c.a c.b"),
    ("nn.SequentialCell(OrderedDict(a=one(), b=one()))", "del c[0]", "c.b", "c.0"),
    ("nn.SequentialCell([one(), one(), one()])[1:]", "", "c.1 c.2", "c.0 c.1"),
    ("nn.CellList([one(), one(), one()])[1:]", "", "c.0 c.1", "c.0 c.1"),
]  # fmt: skip


def weights(stems):
    return [f"{stem}.weight" for stem in stems.split()]


def names(cell):
    return [parameter.name for parameter in cell.get_parameters()]


def numbered(keys):
    return {key: ms.Tensor([[float(at)]]) for at, key in enumerate(keys)}


def values(parameters):
    return [parameter.item() for parameter in parameters]


@pytest.mark.parametrize(("start", "change", "usual", "regular"), CHANGES)
def test_both_spellings_load_whole(start, change, usual, regular):
    for keys in (weights(usual), weights(regular)):
        net = copy.deepcopy(changed(start, change))
        assert names(net) == weights(usual)
        optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
        saved = numbered([*keys, *(f"moments.{key}" for key in keys)])
        assert ms.load_param_into_net(optimizer, saved, strict_load=True)[1] == []
        assert values([*net.get_parameters(), *optimizer.moments]) == list(range(len(saved)))
        assert ms.load_param_into_net(net, numbered(f"model.{key}" for key in keys[::-1]))[0] == []
        assert values(net.get_parameters()) == list(range(len(keys)))[::-1]


@pytest.mark.full
def test_those_are_mindspores_names():
    program = f"import json\nfrom collections import OrderedDict\nfrom mindspore import nn\n{HELPERS}\n"
    program += f"print(json.dumps([list(changed(*case[:2]).parameters_dict()) for case in {CHANGES}]))"
    assert json.loads(call(PYTHON, "-P", "-c", program).stdout.splitlines()[-1]) == [weights(x[2]) for x in CHANGES]


def test_regular_names_outlast_a_new_parent():
    net = changed(*CHANGES[0][:2])
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    clones = optimizer.parameters.clone("mean")
    step = holding(optimizer=optimizer, net=net, clones=clones)
    keys = weights("net.c.0 net.c.1 optimizer.moments.c.0 optimizer.moments.c.1 mean.c.0 mean.c.1")
    assert ms.load_param_into_net(step, numbered(keys), strict_load=True)[1] == []
    assert values([*optimizer.parameters, *optimizer.moments, *clones]) == list(range(6))


def test_names_that_would_clash_become_regular():
    net = holding(a=nn.CellList(), b=nn.CellList(), c=nn.CellList([nn.ReLU()]), scale=ms.Parameter([[1.0]], "own"))
    for members in net.cells():
        members.append(one())
    assert names(net) == ["own", *weights("a.0 b.0 c.1")]
    assert ms.load_param_into_net(net, numbered(["0.weight"]))[0] == names(net)
    theirs = ["_backbone.scale", *weights("_backbone.a.0 _backbone.b.0 _backbone.c.1")]
    assert ms.load_param_into_net(net, numbered(theirs))[0] == []
    assert values(net.get_parameters()) == [0, 1, 2, 3]


def test_a_file_from_before_a_clash_still_loads():
    first, second = changed(*CHANGES[0][:2]), holding(d=nn.CellList())
    second.d.append(one())
    saved = numbered(names(first))
    optimizer = nn.Momentum(first.trainable_params() + second.trainable_params(), 0.1, 0.9)
    assert set(weights("c.0 d.0 moments.c.0 moments.d.0")) < set(names(optimizer))
    assert ms.load_param_into_net(first, saved) == ([], [])


def test_a_list_of_parameters_is_saved_without_a_clash(tmp_path):
    nets = [holding(a=nn.CellList()), holding(b=nn.CellList())]
    for net in nets:
        net.cells()[0].append(one())
    ms.save_checkpoint([x for net in nets for x in net.trainable_params()], tmp_path / "both")
    assert list(ms.load_checkpoint(tmp_path / "both")) == weights("a.0 b.0")


def test_an_exported_network_has_no_clash(tmp_path):
    net = nn.SequentialCell(nn.SequentialCell(), nn.SequentialCell())
    for part in net:
        part.append(one())
    ms.export(net, ms.Tensor([[1.0]]), file_name=tmp_path / "net")
    assert sorted(names(nn.GraphCell(ms.load(tmp_path / "net.mindir")))) == weights("0.0 1.0")


def test_a_state_is_not_made_from_weights_under_other_names(tmp_path):
    (net := holding(c=nn.SequentialCell())).c.append(one())
    step, x = (
        nn.TrainOneStepCell(nn.WithLossCell(net.c, nn.MSELoss()), nn.SGD(net.trainable_params())),
        ms.ops.ones((1, 1)),
    )
    ms.export(step, x, x, file_name=tmp_path / "step")
    ms.save_checkpoint({"c.0.weight": x, "global_step": ms.Tensor([1], ms.int32)}, tmp_path / "paths")
    with pytest.raises(ms.Error, match=r"has 'c\.0\.weight'"):
        ms.train.checkpoint_to_state(tmp_path / "step.mindir", tmp_path / "paths.ckpt", tmp_path / "state")


def test_a_cell_appended_to_a_slice_replaces_none():
    tail = nn.SequentialCell(one(), one(), one())[1:]
    tail.append(one())
    assert names(holding(c=tail)) == weights("c.1 c.2 c.3")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("backbone.a head.b head.1", [0, 1, 2]),
        ("net_a net_b net_1", [0, 1, 2]),
        ("student.a teacher.a ema.a", [0, -1, -1]),
        ("m.net.a m.net.b net.a net.b", [2, 3, -1]),  # moments come first
        ("a moments.a moments.b", [0, -1, -1]),
        ("net.a net.1 m.net.a m.head.b head.b", [0, 4, 1]),
        ("a b 11", [0, 1, -1]),
    ],
)
def test_prefixes(keys, expected):
    net = holding(**{name: nn.Dense(1, 1, ms.Tensor([[-1.0]]), has_bias=False) for name in "ab1"})
    ms.load_param_into_net(net, numbered(weights(keys)))
    assert values(net.get_parameters()) == expected
