import numpy as np
import pytest
from support.cases import fixture
from support.mindir_builder import Builder
from support.onnx_models import saved
from support.programs import DIGITS, SEVEN, biased, mindcc_command

from mindcc._cli import verify
from mindcc._cli.main import main
from mindcc.ir import dtypes, ops
from mindcc.ir.graph import walk
from mindcc.ir.value import Type


@pytest.mark.parametrize("words", [[DIGITS], [DIGITS, SEVEN], [fixture("state").path]])
def test_right_models_agree(capsys, words):
    mindcc_command("verify", *words, "--target", "generic")
    assert "agree" in capsys.readouterr().out


@pytest.mark.parametrize("node", ["Gather(table, i)", "Div(i, i)"])
def test_made_up_inputs_are_valid(tmp_path, capsys, node):
    path = saved(tmp_path, f"net (int64[50] i) => (int64[50] y) {{ y = {node} }}", table=np.int64([5, 6]))
    mindcc_command("verify", path, "--target", "generic")
    assert "agree" in capsys.readouterr().out


def test_a_range_is_tried_at_both_ends(tmp_path, capsys):
    mindcc_command("verify", biased(tmp_path / "net.mindir", (None, 3)), "--shape", "x=2..9,3", "--target", "generic")
    assert [line.split(" on ")[1] for line in capsys.readouterr().out.splitlines()] == [
        "float32[2, 3].",
        "float32[9, 3].",
    ]


def test_it_names_the_first_node_that_is_wrong(tmp_path, monkeypatch, capsys):
    model = Builder()
    x = y = model.input("x", np.float64, (5,))
    for at, name in enumerate(["Add", "Mul", "Sin", "Add", "Sin", "Mul"]):
        y = model.op(name, y, *([] if name == "Sin" else [x]), scope=f"layer{at}")
    model.output(y)
    monkeypatch.setattr(ops.sin, "evaluate", np.cos)
    assert main(["verify", str(model.save(tmp_path / "net.mindir")), "--target", "generic"]) == 1
    assert "first part at the node 'layer2" in capsys.readouterr().err


@pytest.mark.parametrize("position", [0, 1, 137, 399])
def test_the_search_bisects(position):
    chain = [ops.parameter(Type(dtypes.float32, (2,)))]
    for _ in range(400):
        chain.append(chain[-1] + ops.sin(chain[len(chain) // 2]))
    broken, asked = chain[position + 1], []

    def is_wrong(value):
        asked.append(value)
        return broken in walk([value])

    assert verify.first_wrong(chain[-1:], is_wrong) is broken
    assert len(asked) <= 2 * np.log2(2 * len(chain))


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        ([1.0001, np.nan, np.inf, 1e-9], [1, np.nan, np.inf, 0], True),
        ([1.01, 1, 1], [1.0, 1, 1], False),
        ([np.nan], [1.0], False),
        ([-np.inf], [np.inf], False),
        ([1, 2, 3, -1e9], [1, 2, 4, -1e9], False),
        ([1_000_001], [1_000_000], False),
        ([[1.0]], [1.0], False),
    ],
)
def test_what_counts_as_a_difference(got, expected, same):
    assert (verify.difference(np.array(got), np.array(expected), 5e-4) is None) == same
