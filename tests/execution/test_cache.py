import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import onnx
import pytest
from support.cases import FIXTURES, fixture
from support.onnx_models import model_of
from support.programs import BIAS, CountingCompiler, biased, call

import mindcc
from mindcc.execution import cache
from mindcc.frontend import formats
from mindcc.frontend.mindir.schema import ModelMessage

pytestmark = pytest.mark.usefixtures("empty_cache")

SCRIPT = """
import sys, mindcc
assert mindcc.compile(sys.argv[1], target="generic", threads=1)([[1, 2, 3]] * 2).tolist() == [[11, 22, 33]] * 2
print(*sys.modules)
"""


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    compiler = CountingCompiler(tmp_path, prelude='[ -z "$DIE" ] || kill -9 0')
    monkeypatch.setenv("CC", str(compiler.path))
    return compiler


def answer(path, threads=1):
    return mindcc.compile(path, target="generic", threads=threads)(np.zeros((2, 3), np.float32))[0].tolist()


def test_a_known_model_is_neither_parsed_nor_compiled(tmp_path, compiler):
    path = biased(tmp_path / "net.mindir")
    assert answer(path) == [10, 20, 30]
    calls = compiler.calls
    modules = set(call(sys.executable, "-c", SCRIPT, path).stdout.split())
    assert compiler.calls == calls
    assert not modules & {
        "mindcc.frontend",
        "mindcc.codegen.generate",
        "google.protobuf",
        "jinja2",
        "rich",
        "ml_dtypes",
    }


def test_new_weights_are_noticed_and_need_no_compiler(tmp_path, compiler):
    path = biased(tmp_path / "net.mindir")
    assert answer(path) == [10, 20, 30]
    stamp = path.stat()
    biased(path, bias=BIAS + 1)
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert answer(path) == [11, 21, 31]
    assert compiler.links == 1


def test_new_external_weights_are_noticed(tmp_path):
    case = fixture("external_weights")
    path = shutil.copy(case.path, tmp_path)
    folder = shutil.copytree(FIXTURES / "external_weights_variables", tmp_path / "external_weights_variables")
    case.check(mindcc.compile(path, target="generic", threads=1))
    data = (folder / "data_0").read_bytes()
    (folder / "data_0").write_bytes(data[:64] + bytes(len(data) - 64))
    assert not mindcc.compile(path, target="generic", threads=1)(*case.inputs).any()
    (folder / "data_0").unlink()
    with pytest.raises(mindcc.Error, match="data_0"):
        mindcc.compile(path, target="generic", threads=1)


def with_weights_beside(folder, suffix, gain):
    """x + gain * BIAS. The model's own file is the same whatever the gain."""
    folder.mkdir()
    if suffix == "onnx":
        model = model_of("g (float[1, 3] x) => (float[1, 3] y) { y = Add(x, w) }", w=gain * BIAS)
        onnx.save(model, folder / "net.onnx", save_as_external_data=True, location="data", size_threshold=0)
    else:
        message = ModelMessage.FromString(biased(folder / "net.mindir", (1, 3)).read_bytes())
        (weight,) = message.graph.parameter
        weight.external_data.location, weight.external_data.length = b"data", BIAS.nbytes
        weight.ClearField("raw_data")
        (folder / "net.mindir").write_bytes(message.SerializeToString())
        (folder / "data").write_bytes((gain * BIAS).tobytes())


def gain_of(path):
    return mindcc.compile(path, target="generic", threads=1)([[0, 0, 0]])[0, 0] / BIAS[0]


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


@pytest.mark.parametrize("suffix", ["onnx", "mindir"])
def test_equal_graphs_keep_their_own_weights_whatever_links_lead_to_them(tmp_path, suffix):
    name, blobs = f"net.{suffix}", tmp_path / "blobs"
    blobs.mkdir()
    for gain in (2, 3):
        with_weights_beside(tmp_path / f"v{gain}", suffix, gain)
        point(tmp_path / "current", f"v{gain}")
        assert gain_of(tmp_path / "current" / name) == gain
    for gain in (4, 5):  # as in a model hub's cache
        with_weights_beside(snapshot := tmp_path / f"v{gain}", suffix, gain)
        for file, blob in ((name, "graph"), ("data", str(gain))):
            (snapshot / file).replace(blobs / blob)
            point(snapshot / file, f"../blobs/{blob}")
        assert gain_of(snapshot / name) == gain
    point(snapshot / "data", "../blobs/4")
    assert gain_of(snapshot / name) == 4


def test_a_link_that_moves_while_the_model_is_read_spoils_no_entry(tmp_path, monkeypatch):
    def read_and_move(path):
        model = read(path)
        point(tmp_path / "current", "v3")
        return model

    for gain in (2, 3):
        with_weights_beside(tmp_path / f"v{gain}", "mindir", gain)
    point(tmp_path / "current", "v2")
    read = formats.read
    monkeypatch.setattr(formats, "read", read_and_move)
    assert [gain_of(tmp_path / "current/net.mindir") for _ in range(2)] == [2, 3]


def test_flags_and_the_compiler_are_part_of_the_key(tmp_path, compiler, monkeypatch):
    answer(path := biased(tmp_path / "net.mindir"))
    monkeypatch.setenv("CFLAGS", "-O1 -DUNUSED")
    answer(path)
    assert compiler.calls[-2].endswith("-O1 -DUNUSED")
    compiler.path.write_text(compiler.path.read_text() + "# upgraded\n")
    answer(path)
    assert compiler.links == 3


@pytest.mark.parametrize("damage", ["truncate", "flip", "remove"])
def test_damaged_entries_are_built_again(tmp_path, empty_cache, damage):
    answer(path := biased(tmp_path / "net.mindir"))
    entries = list(empty_cache.glob("mindcc-entries/*"))
    assert len(entries) == 5
    for entry in entries:
        data = bytearray(entry.read_bytes())
        entry.unlink()
        if damage == "flip":
            data[len(data) // 8] ^= 1
        if damage != "remove":
            entry.write_bytes(data if damage == "flip" else data[: len(data) // 2])
        assert answer(path) == [10, 20, 30]


def test_concurrent_builds_compile_once(tmp_path, compiler):
    command = [sys.executable, "-c", SCRIPT, biased(tmp_path / "net.mindir")]
    builds = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert compiler.links == 1


def test_a_killed_build_blocks_nobody_and_is_swept_up(tmp_path, compiler, empty_cache):
    path = biased(tmp_path / "net.mindir")
    # The compiler kills its process group, which holds just this build.
    options = {"env": os.environ | {"DIE": "1"}, "start_new_session": True}
    call(sys.executable, "-c", SCRIPT, path, status=-signal.SIGKILL, **options)
    assert list(empty_cache.glob("mindcc-scratch/*"))
    assert answer(path) == [10, 20, 30]
    assert not list(empty_cache.glob("mindcc-scratch/*"))


def test_the_least_recently_used_entries_go_first(empty_cache, monkeypatch):
    store = cache.Cache()
    for age, key in enumerate("abcd", 1):
        store.put_record(key, {"padding": "x" * 1000})
        os.utime(empty_cache / "mindcc-entries" / f"{key}.json", (0, time.time() - 3600 * age))
    (empty_cache / "notes.txt").write_text("the user's")
    assert store.record("d")
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    store.trim()
    assert [key for key in "abcd" if store.record(key)] == ["a", "d"]
    assert (empty_cache / "notes.txt").exists()


def test_an_unusable_cache_says_how_to_move_it(tmp_path, empty_cache):
    empty_cache.write_text("a file")
    with pytest.raises(mindcc.Error, match="MINDCC_CACHE"):
        answer(biased(tmp_path / "net.mindir"))


def test_a_cache_that_everybody_can_write_to_is_refused(tmp_path, empty_cache):
    umask = os.umask(0)
    try:
        answer(path := biased(tmp_path / "net.mindir"))
    finally:
        os.umask(umask)
    assert not any(entry.stat().st_mode & 0o002 for entry in empty_cache.glob("mindcc-entries/*"))
    assert answer(path) == [10, 20, 30]
    (empty_cache / "mindcc-entries").chmod(0o777)
    with pytest.raises(mindcc.Error, match="other users could change it"):
        answer(path)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root gives files away")
def test_another_users_cache_is_refused_in_a_public_place(tmp_path, empty_cache):
    cache.Cache().put_record("key", {"a": 1})
    os.chown(empty_cache, 123, 456)
    assert cache.Cache().record("key")
    tmp_path.chmod(0o1777)
    with pytest.raises(mindcc.Error, match="other users could change it"):
        cache.Cache()


def test_the_default_cache_is_private(tmp_path, monkeypatch):
    monkeypatch.delenv("MINDCC_CACHE")
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    cache.Cache().put_record("key", {})
    assert (tmp_path / "mindcc").stat().st_mode & 0o777 == 0o700
