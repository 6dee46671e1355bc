import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mindcc
from mindcc.execution.files import replacing, replacing_all, write_npy

SLOW_SAVE = """
import pathlib, sys
from mindcc.execution.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("slow")
    print(flush=True)
    input()
"""


def save(path, text="new"):
    with replacing(path) as draft:
        assert draft.name == path.name
        draft.write_text(text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def start_slow_save(path):
    saver = subprocess.Popen([sys.executable, "-c", SLOW_SAVE, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    saver.stdout.readline()
    return saver


@pytest.mark.parametrize("mode", [0o600, 0o400, 0o664, 0o750])
def test_permissions_stay_and_the_time_moves_on(tmp_path, mode):
    save(path := tmp_path / "a", "old")
    path.chmod(mode)
    os.utime(path, (0, 0))
    save(path)
    assert (path.read_text(), path.stat().st_mode & 0o7777) == ("new", mode)
    assert path.stat().st_mtime > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root gives files away")
def test_the_owner_stays(tmp_path):
    save(path := tmp_path / "a")
    os.chown(path, 123, 456)
    save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (123, 456)


def test_a_program_that_replaces_a_plain_file_can_be_run(tmp_path):
    (path := tmp_path / "a").touch(0o640)
    with replacing(path) as draft:
        draft.touch(0o755)
    assert path.stat().st_mode & 0o777 == 0o750


def test_a_link_is_written_through(tmp_path):
    (link := tmp_path / "latest.ckpt").symlink_to("store/blob")
    for text in ("first", "second"):
        save(link, text)
        assert link.is_symlink() and (tmp_path / "store/blob").read_text() == text
    (loop := tmp_path / "loop").symlink_to("loop")
    with pytest.raises(mindcc.Error, match=r"Cannot write .*loop"):
        save(loop)


def test_all_files_are_on_the_disk_before_one_moves(tmp_path, monkeypatch):
    paths, synced = [tmp_path / "a", tmp_path / "b"], []

    def fsync(descriptor):
        if synced:
            raise OSError(5, "Input/output error")
        synced.append(os.pread(descriptor, 9, 0))

    for path in paths:
        save(path, "old")
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(mindcc.Error, match="b': Input/output error"), replacing_all(paths) as drafts:
        for draft in drafts:
            draft.write_text("new")
    assert synced == [b"new"]
    assert [path.read_text() for path in paths] == ["old", "old"] and names(tmp_path) == ["a", "b"]


def test_only_the_drafts_of_a_killed_save_are_cleared(tmp_path):
    (tmp_path / ".mindcc-cache").mkdir()
    with start_slow_save(tmp_path / "living") as living, start_slow_save(tmp_path / "killed") as killed:
        killed.kill()
        assert killed.wait() == -signal.SIGKILL
        assert len(names(tmp_path)) == 3
        save(tmp_path / "other")
        living.communicate(b"\n")
    assert names(tmp_path) == [".mindcc-cache", "living", "other"]
    assert (tmp_path / "living").read_text() == "slow"


def test_saves_side_by_side_leave_each_other_alone(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda at: save(tmp_path / str(at % 2)), range(200)))
    assert names(tmp_path) == ["0", "1"]


def test_an_array_that_is_cut_short_is_an_error(tmp_path):
    array, limits = np.arange(500.0).reshape(20, 25).T, resource.getrlimit(resource.RLIMIT_FSIZE)
    write_npy(path := tmp_path / "a.NPY", array)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, limits[1]))
    try:
        with pytest.raises(mindcc.Error, match="too large"), replacing(path) as draft:
            write_npy(draft, -array)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    np.testing.assert_array_equal(np.load(path), array)
