import logging
import re
import sys

import numpy as np
import pytest
from support.cases import ROOT
from support.programs import call

import mindcc as ms
from mindcc import Tensor, nn, ops


def noisy(x):
    ops.print_("x is", x, {"size": x.shape[0]})
    x.add_(1)
    ops.Print()(x.sum() * 1j)
    return x * 2


@pytest.mark.parametrize("function", [noisy, ms.jit(noisy)], ids=["eager", "jit"])
def test_each_call_prints(function, capsys):
    x = Tensor([1.0, 2.0])
    assert [function(x).tolist() for _ in range(2)] == [[4, 6], [6, 8]]
    assert capsys.readouterr().out == "x is [1. 2.] {'size': 2}\n5j\nx is [2. 3.] {'size': 2}\n7j\n"


def test_a_function_may_do_nothing_but_print(capsys):
    assert ms.jit(lambda x: ops.print_(x))(Tensor(3)) is ms.jit(lambda: ops.print_("text"))() is None
    assert capsys.readouterr().out == "3\ntext\n"


def test_where_printing_cannot_work(tmp_path, caplog):
    def branching(x):
        if x > 0:
            ops.print_(x)

    with pytest.raises(NotImplementedError, match="Print cannot run under the tensor condition"):
        ms.jit(branching)(Tensor(1))
    with pytest.raises(NotImplementedError, match="vmap"):
        ms.vmap(ops.print_)(Tensor([1]))
    ms.export(lambda x: ops.print_(x) or -x, Tensor(1.0), file_name=tmp_path / "m")
    assert "Print is left out" in caplog.text


def test_dumps_of_compiled_runs(tmp_path):
    net, x = nn.SequentialCell(nn.Dense(2, 3), nn.ReLU()), Tensor([[1.0, -2.0]])
    run, expected = ms.jit(net), net[0](x).asnumpy()
    run(x)
    ms.set_dump(net[0], path=tmp_path)
    run(x), run(x * 2)
    ms.set_dump(net[0], False)
    run(x)
    files = sorted(tmp_path.iterdir())
    assert [path.name[6:] for path in files] == [".0.input0.npy", ".0.output0.npy"] * 2
    np.testing.assert_allclose(np.load(files[1]), expected, 1e-5)
    assert np.load(files[2]).tolist() == [[2, -4]]


def test_logging_tells_what_is_done(caplog, empty_cache):
    def double(x):
        return x * 2

    caplog.set_level(logging.INFO, "mindcc")
    for expected in (["Traced", "Generated", "Compiled", "Loaded"], ["Traced", "Loaded"]):
        caplog.clear()
        ms.jit(double)(Tensor([1.0]))
        assert [message.split()[0] for message in caplog.messages] == expected
    assert "double(float32[1])" in caplog.messages[0]


def test_the_command_line_tells_it_with_v(tmp_path):
    command = sys.executable, "-m", "mindcc", "emit", ROOT / "examples/smoother.mindir", "-o", tmp_path / "c"
    assert re.fullmatch(r"mindcc: info: Read .* s\nmindcc: info: Generated C .* s\n", call(*command, "-v").stderr)
