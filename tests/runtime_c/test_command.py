"""command.h: the command line of a built executable."""

import re
import resource
import signal

import numpy as np
import pytest

from mindcc.execution.files import replacing

X = np.arange(12, dtype="float32").reshape(4, 3)
IDS = np.int32([2, 0, 1, 1])
FILES = ("x.npy", "ids.npy")


@pytest.fixture
def net(build_c, tmp_path):
    def run(*arguments, x=X, ids=IDS, model="tied", **options):
        np.save(tmp_path / "x.npy", x)
        np.save(tmp_path / "ids.npy", ids)
        return build_c("models", "gcc")(*arguments, env={"MODEL": model}, cwd=tmp_path, **options)

    return run


@pytest.fixture
def refusal(net):
    def run(*arguments, **options):
        done = net(*arguments, status=1, **options)
        (line,) = done.stderr.splitlines()
        assert not done.stdout
        assert line.startswith("net: error: ")
        return line

    return run


@pytest.mark.parametrize("folder", ["out", "a b/größe//%s/", "."])
def test_outputs_take_their_actual_shape(net, tmp_path, folder):
    for n in (4, 2):
        done = net(*FILES, "-o", folder, x=X[:n], ids=IDS[:n])
        assert done.stdout == done.stderr == ""
        np.testing.assert_array_equal(np.load(tmp_path / folder / "out1.npy"), X[range(n), IDS[:n]], strict=True)
    assert not list(tmp_path.rglob(".mindcc-*"))


@pytest.mark.parametrize(("flags", "threads"), [((), 0), (("--threads", 3), 3), (("--threads=2",), 2)])
def test_threads_reach_the_model(net, tmp_path, flags, threads):
    net(*flags, "-o", tmp_path / "out", "--", model="constant")
    assert np.load(tmp_path / "out/out0.npy").tolist() == [threads, 1]


@pytest.mark.parametrize("flags", [(), ("-o", "out")])
def test_bench_reports_times_and_keeps_the_first_run(net, tmp_path, flags):
    report = net(*FILES, "--bench", *flags).stdout
    median, minimum, runs = re.fullmatch(r"median (\S+) ms, minimum (\S+) ms, (\d+) runs\n", report).groups()
    assert float(minimum) <= float(median)
    assert int(runs) >= 3
    assert [np.load(path).tolist() for path in tmp_path.rglob("out0.npy")] == ([[0, 1]] if flags else [])


def test_help_lists_inputs_and_outputs(net):
    lines = net("--help").stdout.splitlines()
    assert {"  x  float32[n:1..8, 3]", "  ids?%s  int32[n:1..8]", "  out1.npy  picked  float32[8]"} <= set(lines)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("x.npy", "-o", "out"), "expected 2 input files ('x' float32[n:1..8, 3], 'ids?%s' int32[n:1..8]), but got 1"),
        ((*FILES, "x.npy", "-o", "out"), "but got 3"),
        (FILES, "-o DIR"),
        ((*FILES, "-o"), "-o expects a folder"),
        ((*FILES, "-o", ""), "-o expects a folder"),
        ((*FILES, "--fast"), "unknown option '--fast'"),
        ((*FILES, "--threads"), "--threads expects"),
        ((*FILES, "--threads", "-1"), "but got '-1'"),
        ((*FILES, "--threads=2x"), "but got '2x'"),
        ((*FILES, "--bench", "--threads", 13), "cannot open the model: unlucky"),
        (("absent.npy", "ids.npy", "--bench"), "'absent.npy' cannot be opened: No such file"),
        ((".", "ids.npy", "--bench"), "'.' cannot be read: Is a directory"),
        (("long" * 3000, "ids.npy", "--bench"), "input 'x'"),
        ((*FILES, "-o", "x.npy/out"), "cannot create the folder 'x.npy': Not a directory"),
    ],
)
def test_bad_arguments(refusal, arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({"x": X.T}, "input 'x' expects float32[n:1..8, 3], but 'x.npy' holds float32[3, 4]"),
        ({"x": X[0]}, "holds float32[3]"),
        ({"x": X[:0]}, "n = 0 is out of range"),
        ({"x": np.zeros((9, 3))}, "n = 9 is out of range"),
        ({"ids": IDS[:3]}, "n is 3 on axis 0, yet 4 on axis 0 of input 'x'"),
        ({"ids": -IDS}, "an id is negative"),
    ],
)
def test_bad_inputs_leave_nothing_behind(refusal, tmp_path, inputs, words):
    assert words in refusal(*FILES, "-o", "out", **inputs)
    assert not (tmp_path / "out").exists()


def limit_file_size(size, reaction=signal.SIG_IGN):
    def limit():
        signal.signal(signal.SIGXFSZ, reaction)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("size", "name"), [(100, "out0"), (140, "out1")])
def test_a_failed_write_keeps_all_old_outputs(net, refusal, tmp_path, size, name):
    net(*FILES, "-o", "out", "--threads", 2)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert f"cannot write 'out/{name}.npy'" in refusal(*FILES, "-o", "out", preexec_fn=limit_file_size(size))
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_only_the_drafts_of_a_killed_process_are_cleared(net, tmp_path):
    (out := tmp_path / "out").mkdir()
    with replacing(out / "other") as living:
        living.write_text("whole")
        net(*FILES, "-o", "out", preexec_fn=limit_file_size(100, signal.SIG_DFL), status=-signal.SIGXFSZ)
        assert len(names(out)) == 2
        net(*FILES, "-o", "out")
    assert names(out) == ["other", "out0.npy", "out1.npy"]


def test_permissions_and_links_stay(net, refusal, tmp_path):
    net(*FILES, "-o", ".")
    (tmp_path / "out0.npy").chmod(0o600)
    (tmp_path / "store").mkdir()
    (link := tmp_path / "out1.npy").unlink()
    link.symlink_to("store/picked")
    net(*FILES, "-o", ".")
    assert (tmp_path / "out0.npy").stat().st_mode & 0o777 == 0o600
    assert link.is_symlink() and names(tmp_path / "store") == ["picked"]
    np.testing.assert_array_equal(np.load(link), X[range(4), IDS])
    link.unlink()
    link.mkdir()
    assert "'./out1.npy': Is a directory" in refusal(*FILES, "-o", ".")


def test_no_output_of_an_earlier_model_is_left(net, refusal, tmp_path):
    net(*FILES, "-o", out := tmp_path / "out")
    np.save(out / "out7.npy", X)
    net("-o", "out", model="constant")
    assert names(out) == ["out0.npy", "out7.npy"]
    (out / "out0.npy").rename(out / "out1.npy")
    assert "not from an earlier run" in refusal("-o", "out", model="constant")
    assert names(out) == ["out1.npy", "out7.npy"]


def test_an_input_is_not_overwritten(refusal, tmp_path):
    np.save(tmp_path / "out1.npy", X)
    assert "'./out1.npy' is one of the files that were read" in refusal("out1.npy", "ids.npy", "-o", ".")
    np.testing.assert_array_equal(np.load(tmp_path / "out1.npy"), X)


def test_an_npz_file_is_named_as_such(refusal, tmp_path):
    np.savez(tmp_path / "both.npz", x=X, ids=IDS)
    assert "is an .npz archive; unzip it" in refusal("both.npz", "-o", "out")
