"""Checkpoints, against files that MindSpore wrote, the safetensors library, and damage."""

import errno
import shutil
import subprocess
import sys
import threading
import zlib

import ml_dtypes
import numpy as np
import pytest
import safetensors.torch
import torch
from support.cases import ROOT
from support.programs import call
from support.real_mindspore import PYTHON

import mindcc as ms
from mindcc import nn
from mindcc._checkpoint import ckpt, files
from mindcc._serialization import saving
from mindcc.ir import dtypes

TINY = bytes.fromhex("0a1a 0a0177 1215 0802 1207466c6f61743332 1a08 0000803f 00000040")  # MindSpore's, for w = [1, 2]
SAMPLES = ROOT.parent / "shared" / "formats" / "checkpoints"
FORMATS = pytest.mark.parametrize("suffix", ["ckpt", "safetensors"])


def network(seed):
    ms.set_seed(seed)
    return nn.SequentialCell(nn.Dense(2, 3), nn.Dense(3, 1))


def contents(subject):
    items = subject.parameters_dict() if isinstance(subject, nn.Cell) else subject
    return {name: (x.dtype, x.shape, x.asnumpy().tobytes()) for name, x in items.items()}


def with_crc(data):
    return data + b"crc_num" + zlib.crc32(data).to_bytes(10)


def of_every_type():
    numbers = np.arange(6).reshape(2, 3)
    return {dtype.name: ms.Tensor(numbers.astype(dtype)).T for dtype in dtypes.ALL} | {
        "real": ms.Tensor(2.5),
        "count": ms.Tensor(7),
    }


def test_the_bytes_are_mindspores_after_a_notice(tmp_path):
    ms.save_checkpoint([{"name": "w", "data": ms.Tensor([1.0, 2.0])}], tmp_path / "plain", crc_check=False)
    ms.save_checkpoint([ms.Parameter([1.0, 2.0], "w")], tmp_path / "checked.ckpt")
    assert (tmp_path / "plain.ckpt").read_bytes() == TINY
    assert (tmp_path / "checked.ckpt").read_bytes() == with_crc(b"\xc2\x3e\x0dends in a CRC" + TINY)
    (tmp_path / "theirs.ckpt").write_bytes(with_crc(TINY))
    assert ms.load_checkpoint(tmp_path / "theirs")["w"].tolist() == [1, 2]


def test_packed_sizes_and_unknown_fields_are_read(tmp_path):
    (tmp_path / "w.ckpt").write_bytes(b"\x0a\x1d\x0a\x01w\x12\x16\x0a\x01\x02" + TINY[9:] + b"\x78\x05")
    assert ms.load_checkpoint(tmp_path / "w")["w"].tolist() == [1, 2]


@FORMATS
def test_every_type_comes_back(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(ckpt, "PIECE_BYTES", 7)
    given = of_every_type() | {
        "none": ms.ops.zeros(0),
        "no rows": ms.ops.zeros((0, 3)),
        "huge": ms.Tensor(1e300, ms.float64),
    }
    ms.save_checkpoint(given | {"huge": 1e300}, tmp_path / "all", format=suffix)
    assert contents(ms.load_checkpoint(tmp_path / f"all.{suffix}")) == contents(given)


def test_pytorch_reads_and_writes_our_safetensors(tmp_path):
    path = tmp_path / "w.safetensors"
    safetensors.torch.save_file({"w": torch.tensor([[1.5, -2]], dtype=torch.bfloat16)}, path)
    loaded = ms.load_checkpoint(path)
    assert (loaded["w"].dtype, loaded["w"].tolist()) == (ms.bfloat16, [[1.5, -2]])
    ms.save_checkpoint(loaded, path)
    assert safetensors.torch.load_file(path)["w"].tolist() == [[1.5, -2]]


def test_the_crc_of_safetensors_is_mindspores(tmp_path):
    given = {"w": ms.Tensor([3], ms.int32), "epoch": 7, "b": True}
    ms.save_checkpoint(given, tmp_path / "w.safetensors", crc_check=True)
    assert b'"crc_num":"2582797654"' in (tmp_path / "w.safetensors").read_bytes()


def test_extras_and_choices(tmp_path):
    path, generator = tmp_path / "net.ckpt", ms.Generator().manual_seed(5)
    extras = {"epoch": 7, "rate": 0.25, "done": True, "note": "größe", "blank": "", "generator": generator}
    ms.save_checkpoint(network(0), path, append_dict=extras, choice_func=lambda name: "bias" not in name)
    saved = ms.load_checkpoint(path)
    assert list(saved) == ["0.weight", "1.weight", *extras]
    assert [saved[name].dtype for name in ("epoch", "rate", "done")] == [ms.int64, ms.float32, ms.bool_]
    assert (saved["note"], saved["blank"]) == ("größe", "")
    assert saved["generator"].tolist() == generator.get_state().tolist()
    assert list(ms.load_checkpoint(path, specify_prefix=["0", "1"], filter_prefix="1.")) == ["0.weight"]


@FORMATS
def test_no_damage_reaches_a_parameter(tmp_path, suffix):
    path, net = tmp_path / f"net.{suffix}", network(1)
    ms.save_checkpoint(network(0), path)
    whole, before, saved = path.read_bytes(), contents(net), contents(network(0))
    assert ms.check_checkpoint(path)
    for at in range(len(whole)):
        flipped = whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]
        for damaged in (whole[:at], flipped):
            path.write_bytes(damaged)
            if suffix == "safetensors" and damaged is flipped and ms.check_checkpoint(path):
                assert contents(ms.load_checkpoint(path)) == saved  # the flip is in a word of the metadata
                continue
            with pytest.raises(ValueError, match="damaged"):
                ms.load_checkpoint(path, net)
    assert contents(net) == before


def test_the_crc_of_safetensors_covers_types_and_shapes(tmp_path):
    ms.save_checkpoint(network(0), path := tmp_path / "net.safetensors")
    whole = path.read_bytes()
    for old, new in ((b"F32", b"I32"), (b"[3,2]", b"[2,3]")):
        path.write_bytes(whole.replace(old, new))
        assert not ms.check_checkpoint(path)


def test_a_missing_crc_can_be_pointed_out(tmp_path, caplog):
    (tmp_path / "w.ckpt").write_bytes(TINY)
    ms.load_checkpoint(tmp_path / "w.ckpt", crc_check=True)
    assert "has no CRC" in caplog.text


@FORMATS
@pytest.mark.parametrize("name", ["A.CKPT", "B.SafeTensors", "c.ckpt.bak", "best"])
def test_a_file_is_read_as_what_it_is_and_saved_again_in_place(tmp_path, suffix, name):
    ms.save_checkpoint(network(0), tmp_path / "net", format=suffix)
    shutil.move(tmp_path / f"net.{suffix}", path := tmp_path / name)
    assert contents(ms.load_checkpoint(path)) == contents(network(0))
    ms.save_checkpoint(network(1), path)
    assert list(tmp_path.iterdir()) == [path]
    assert contents(ms.load_checkpoint_async(path).result()) == contents(network(1))


def test_a_suffix_is_added_beside_a_file_that_is_no_checkpoint(tmp_path):
    (tmp_path / "net").write_text("\na program")
    ms.save_checkpoint(network(0), tmp_path / "net")
    assert (tmp_path / "net").read_text() == "\na program"
    assert contents(ms.load_checkpoint(tmp_path / "net")) == contents(network(0))


@pytest.mark.parametrize(
    ("own", "given", "fitting", "beyond"),
    [
        (ms.float16, ms.float32, [65504, -np.inf], 65520),
        (ms.float16, ms.bfloat16, [2, np.inf], -(2**17)),
        (ms.bfloat16, ms.float64, [2**127, 0], 1e39),
        (ms.int32, ms.int64, [-(2**31), 2**31 - 1], 2**31),
        (ms.uint8, ms.int8, [0, 127], -1),
        (ms.int64, ms.uint64, [0, 2**63 - 1], 2**63),
    ],
)
def test_a_value_must_fit_its_type(own, given, fitting, beyond):
    net = nn.Cell()
    net.w = ms.Parameter(ms.Tensor([1, 1], own), requires_grad=False)
    with pytest.raises(RuntimeError, match="cannot hold"):
        ms.load_param_into_net(net, {"w": ms.Tensor(np.array([0, beyond], ms.dtype_to_nptype(given)))})
    assert net.w.tolist() == [1, 1]
    ms.load_param_into_net(net, {"w": ms.Tensor(fitting, given)})
    assert net.w.tolist() == fitting


def test_trailing_ones_of_a_shape_are_dropped():
    net = nn.Dense(2, 1, has_bias=False)
    ms.load_param_into_net(net, {"weight": ms.Tensor([[[[3.0]], [[4.0]]]])}, strict_load=True)
    assert net.weight.tolist() == [[3, 4]]


@pytest.mark.parametrize("wrong", [np.ones((3, 1), np.float32), np.ones((1, 3), np.int32), "text"])
def test_a_misfit_changes_nothing(wrong):
    net = network(1)
    before, given = contents(net), network(0).parameters_dict()
    given["1.weight"] = wrong if isinstance(wrong, str) else ms.Tensor(wrong)
    with pytest.raises(RuntimeError, match=r"'1.weight' is float32\[1, 3\]"):
        ms.load_param_into_net(net, given)
    assert contents(net) == before


def test_what_strict_load_forbids():
    net, halves = nn.Dense(1, 1), {"a.b.weight": ms.Tensor([[2]], ms.float16), "a.b.bias": ms.Tensor([3], ms.float16)}
    assert ms.load_param_into_net(net, halves, strict_load=True) == (["weight", "bias"], list(halves))
    assert ms.load_param_into_net(net, halves) == ([], list(halves))
    assert (net.weight.dtype, net.weight.tolist(), net.bias.tolist()) == (ms.float32, [[2]], [3])
    with pytest.raises(RuntimeError, match="float16"):
        ms.load_param_into_net(net, {"bias": halves["a.b.bias"]}, strict_load=True)


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(path, *_):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "w.ckpt").write_bytes(TINY)
    monkeypatch.setattr(ckpt, "write", fill_the_disk)
    with pytest.raises(ms.Error, match="No space"):
        ms.save_checkpoint(network(0), path)
    ms.save_checkpoint(network(0), path, async_save=True)
    with pytest.raises(ms.Error, match="No space"):
        ms.load_checkpoint(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == TINY


UNWRITABLE = """
import atexit, multiprocessing, sys
atexit.register(print, "cleaned up")
import mindcc as ms
def save():
    ms.save_checkpoint({"w": 1}, "taken/w.ckpt", async_save=True)
worker = multiprocessing.get_context("fork").Process(target=save)
worker.start()
worker.join()
print(worker.exitcode)
save()
"""


def test_a_save_that_fails_in_the_background_fails_the_program(tmp_path):
    (tmp_path / "taken").touch()
    done = subprocess.run(
        [sys.executable, "-P", "-c", UNWRITABLE], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (1, "1\ncleaned up\n")
    assert "A checkpoint was not saved" in done.stderr


def test_the_asynchronous_forms(tmp_path, monkeypatch):
    net, gate, write = network(0), threading.Event(), ckpt.write
    monkeypatch.setattr(ckpt, "write", lambda *args: gate.wait(60) and write(*args))
    before = contents(net)
    ms.save_checkpoint(net, tmp_path / "net", async_save=True)
    net[0].weight.set_data(0)
    assert ms.async_ckpt_thread_status()
    gate.set()
    pending = ms.load_checkpoint_async(tmp_path / "net", net)
    assert not ms.async_ckpt_thread_status()
    assert contents(net) != before
    assert contents(pending.result()) == contents(net) == before


@pytest.mark.parametrize(
    ("subject", "options", "complaint"),
    [
        ([ms.Parameter(1.0, "w"), ms.Parameter(2.0, "w")], {}, "both named 'w'"),
        ({}, {}, "nothing to save"),
        ({"w": object()}, {}, "is a object"),
        (3, {}, "takes a cell"),
        ({"w": 1}, {"enc_key": b"0" * 16}, "enc_key"),
        ({"w": 1}, {"format": "npz"}, "format"),
        ({"w": "text"}, {"format": "safetensors"}, "cannot hold 'w'"),
    ],
)
def test_refusals(tmp_path, subject, options, complaint):
    with pytest.raises(ms.Error, match=complaint):
        ms.save_checkpoint(subject, tmp_path / "w", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.full
def test_mindspores_samples():
    expected = np.load(SAMPLES / "contents.npz")
    for name in (
        "tiny.ckpt",
        "net.ckpt",
        "net_crc.ckpt",
        "net.safetensors",
        "extras.ckpt",
        "dtypes.ckpt",
        "sliced.ckpt",
    ):
        loaded = ms.load_checkpoint(SAMPLES / name)
        assert {f"{name}:{key}" for key in loaded} == {key for key in expected if key.startswith(f"{name}:")}
        for key, value in loaded.items():
            found = np.asarray(value)
            found = found.astype(np.float32) if found.dtype == ml_dtypes.bfloat16 else found
            np.testing.assert_array_equal(found, expected[f"{name}:{key}"], strict=True)
    assert not ms.check_checkpoint(SAMPLES / "strategy.ckpt")


COPY_IN_MINDSPORE = """
import mindspore as ms
for suffix in ("ckpt", "safetensors"):
    loaded = ms.load_checkpoint("ours." + suffix, crc_check=True, format=suffix)
    assert ms.load_checkpoint("ours." + suffix, format=suffix).keys() == loaded.keys()
    texts = {name: loaded.pop(name) for name in list(loaded) if isinstance(loaded[name], str)}
    ms.save_checkpoint(loaded, "theirs", append_dict=texts, crc_check=True, format=suffix)
net = ms.nn.SequentialCell(ms.nn.Dense(2, 3), ms.nn.Dense(3, 1))
assert ms.load_param_into_net(net, ms.load_checkpoint("ours.ckpt"))[0] == []
print(net(ms.Tensor([[1.0, 2.0]])).asnumpy().item())
"""


@pytest.mark.full
def test_both_ways_with_mindspore(tmp_path):
    net = network(0)
    given = net.parameters_dict() | of_every_type()
    ms.save_checkpoint(given, tmp_path / "plain.ckpt", append_dict={"note": "größe"}, crc_check=False)
    entries = saving.snapshot(given, {"note": "größe", "empty": ms.ops.zeros((0, 2))})
    files.write(tmp_path / "ours.ckpt", entries, with_crc=True, author="a test")
    del given["bfloat16"]  # MindSpore cannot compute its CRC in this format
    ms.save_checkpoint(given, tmp_path / "ours.safetensors", crc_check=True)
    answer = call(PYTHON, "-P", "-c", COPY_IN_MINDSPORE, cwd=tmp_path).stdout.split()[-1]
    assert float(answer) == pytest.approx(float(net(ms.Tensor([[1.0, 2.0]]))), rel=1e-5)
    assert (tmp_path / "theirs.ckpt").read_bytes() == with_crc((tmp_path / "plain.ckpt").read_bytes())
    assert contents(ms.load_checkpoint(tmp_path / "theirs.safetensors")) == contents(given)
