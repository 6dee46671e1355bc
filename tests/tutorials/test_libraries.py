"""`alias_mindspore`, MindSpore's module paths, and mindcv as it is published."""

import importlib
import sys
from pathlib import Path

import pytest
from support import real_mindspore
from support.programs import call

import mindcc as ms
from mindcc import _absent, nn, ops


def test_every_path_of_mindspores_imports():
    modules = [importlib.import_module(name) for name in sorted(_absent._mindspore_names()["modules"])]
    assert len(modules) > 100
    assert ms.nn.optim.optimizer.Optimizer is nn.Optimizer
    assert (ms.ops.operations.nn_ops.Conv2D, ms.ops.function.softmax) == (ops.Conv2D, ops.softmax)
    assert (ms.common.api.jit, ms.train.amp.auto_mixed_precision) == (ms.jit, ms.amp.auto_mixed_precision)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("mindcc.nn.optim.nothing")


def test_the_alias():
    script = """import mindcc; mindcc.alias_mindspore()
import mindspore, mindspore.nn.optim.adam as adam, mindspore.dataset.vision.transforms
from mindspore.ops import operations as P
from mindspore.common.initializer import Normal
assert mindspore is mindcc and adam.Adam is mindcc.nn.Adam and P is mindcc.ops.operations
assert (mindcc.nn.__name__, mindcc.nn.__spec__.name, mindspore.__version__) == ("mindcc.nn", "mindcc.nn", "2.5.0")
import mindspore._c_expression"""
    assert "has no module 'mindspore._c_expression'" in call(sys.executable, "-c", script, status=1).stderr


@pytest.mark.full
def test_mindcv_trains_with_its_own_loader_optimizers_and_step(tmp_path):
    (installed,) = real_mindspore.PYTHON.parents[1].glob("lib/*/site-packages")
    for package in ("mindcv", "tqdm", "yaml"):
        (tmp_path / package).symlink_to(installed / package)
    assert call(sys.executable, Path(__file__).with_name("with_mindcv.py"), tmp_path).stdout.count("fell") == 5
