import json
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

import mindcc
from mindcc.codegen.project import names
from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.codegen.project.weights import write_weights
from mindcc.ir import dims, dtypes


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("net", "net"),
        ("ResNet-50 v1.5", "ResNet_50_v1_5"),
        ("int", "int"),
        ("main", "main"),
        ("1a", "model_1a"),
        ("模型", "model"),
        ("mc", "model_mc"),
        ("MC_pool", "model_MC_pool"),
        ("sem", "model_sem"),
        ("time", "model_time"),
        ("a" * 300, "a" * 64),
    ],
)
def test_default_names(stem, name):
    assert names.default_name(stem) == names.check_name(name) == name


@pytest.mark.parametrize("name", ["", "1a", "a b", "a*/b", "a\n", "_x", "mc", "shm", "stdio", "模型", "../x"])
def test_unusable_names_are_refused(name):
    with pytest.raises(mindcc.Error, match="cannot name a model"):
        names.check_name(name)


def test_identifiers_stay_distinct():
    given = ["x:0", "x/0", "x_0", "X_0", "x_0_1", "输入", "权重", "5", ""]
    found = names.identifiers("in", given)
    assert len({name.upper() for name in found}) == len(given)
    assert all(name.isascii() and name.isidentifier() for name in found)


def test_a_signature_survives_json():
    n = dims.Symbol("n", 1, 40)
    count = dims.Symbol("count", 0, 2 * n.dim)
    shape = (7, (n.dim + 3) // 4 * 2 - 1, dims.minimum(n.dim, 9), n.dim % 5, count.dim * n.dim)
    old = Signature((Tensor("输入", dtypes.bfloat16, (n.dim,)),), (Tensor("out0", dtypes.bool_, shape),), 1, 2, 2**63)
    new = Signature.from_json(json.loads(json.dumps(old.to_json())))
    assert new.to_json() == old.to_json()
    sizes = dict(zip(new.ranged + new.measured, (13, 6), strict=True))
    assert [dims.substitute(size, sizes) for size in new.outputs[0].shape] == [7, 7, 9, 3, 78]


def test_weights_are_written_densely_without_a_copy(tmp_path):
    small = np.arange(6, dtype=np.int16).reshape(2, 3).T
    wide = np.broadcast_to(np.arange(3 << 20, dtype=np.float32), (2, 2, 3 << 20))
    weights = ((0, small), (64, np.array(1.5, dtypes.bfloat16)), (128, wide))
    tracemalloc.start()
    write_weights(SimpleNamespace(weights=weights, weight_bytes=128 + wide.nbytes + 1), tmp_path / "weights")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < wide.nbytes / 3
    expected = small.tobytes().ljust(64, b"\0") + b"\xc0\x3f".ljust(64, b"\0") + wide.tobytes() + bytes(64)
    assert (tmp_path / "weights").read_bytes() == expected
