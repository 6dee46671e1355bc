import re
from pathlib import Path

import numpy as np
import pytest
from support.programs import BIAS, biased, call, contents, mindcc_command, run_executable

from mindcc._cli.main import main
from mindcc.execution.products import MANIFEST

X = np.ones((2, 3), np.float32)
# How the first release began these files.
EARLIER = {
    "net.h": b'/* net: a neural network, compiled by mindcc for the target "avx2".\n',
    "net.weights": b"mindccmodel\0\1\0\0\0",
}


@pytest.fixture
def path(tmp_path):
    return biased(tmp_path / "net.mindir")


def refusal(capsys, *words):
    assert main(list(map(str, words))) == 1
    return capsys.readouterr().err


def test_an_executable_links_only_the_c_library(path, tmp_path):
    mindcc_command("build", path, "-o", program := tmp_path / "new földer 模型" / "a b")
    np.testing.assert_array_equal(run_executable([program], tmp_path, X), [X + BIAS])
    needed = re.findall(r"NEEDED.*\[(\w+)\.", call("readelf", "-d", program).stdout)
    assert {"libc"} <= set(needed) <= {"libc", "libm", "libpthread"}
    assert [entry.name for entry in program.parent.iterdir()] == ["a b"]


def test_a_program_on_the_path_reads_the_weights_beside_it(path, tmp_path, monkeypatch):
    for folder, bias in (("bin", BIAS), ("other", -BIAS)):
        options = ["--target", "generic", "--weights", "separate", "-o", tmp_path / folder / "net"]
        mindcc_command("build", biased(path, bias=bias), *options)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.chdir(tmp_path / "other")
    np.testing.assert_array_equal(run_executable(["net"], tmp_path, X), [X + BIAS])


def test_libraries_export_only_their_own_names(path, tmp_path):
    def symbols(*options):
        return re.findall(r"^[0-9a-f]+ (\w) (\S+)", call("nm", "--defined-only", *options).stdout, re.MULTILINE)

    for kind in ("shared", "static"):
        mindcc_command("build", path, "--kind", kind, "--name", "tiny", "--target", "generic", "-o", tmp_path / kind)
    assert "tiny_open" in (tmp_path / "tiny.h").read_text()
    exported = {name for _, name in symbols("-D", tmp_path / "shared")}
    names = "open", "open_with", "run", "run_all", "close", "strerror", "inputs", "outputs"
    assert exported == {f"tiny_{name}" for name in names}
    assert all(name.startswith("tiny_") for _, name in symbols("-g", tmp_path / "static"))
    table = call("nm", "--format=sysv", tmp_path / "static").stdout.splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in table if line.count("|") == 6]
    assert not [x for x in rows if x[2] in "bBdDC" and not x[6].startswith(".data.rel.ro")], "mutable globals"
    assert not re.search("alloc|free", call("nm", "-u", tmp_path / "static").stdout)


@pytest.mark.parametrize(("name", "kind"), [("LIBNET.A", "archive"), ("libnet.so.1.2", "shared object")])
def test_the_suffix_tells_the_kind(path, tmp_path, name, kind):
    mindcc_command("build", path, "--name", "net", "--target", "generic", "-o", tmp_path / name)
    symbols = call("nm", tmp_path / name).stdout.split()
    assert "net_run" in symbols and "main" not in symbols
    assert (tmp_path / name).read_bytes().startswith(b"!<arch>") == (kind == "archive")


def test_cross_compilation(path, tmp_path, monkeypatch, capsys):
    command = ["build", path, "--target", "aarch64", "-o", tmp_path / "net"]
    monkeypatch.delenv("CC", raising=False)
    mindcc_command(*command)
    assert "AArch64" in call("readelf", "-h", tmp_path / "net").stdout
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert "Install aarch64-linux-gnu-gcc" in refusal(capsys, *command)
    monkeypatch.setenv("CC", "aarch64-linux-gnu-gcc -static")
    mindcc_command(*command)
    np.testing.assert_array_equal(run_executable(["qemu-aarch64", tmp_path / "net"], tmp_path, X), [X + BIAS])


def test_an_executable_refuses_a_cpu_that_lacks_its_instructions(path, tmp_path):
    mindcc_command("build", path, "--target", "avx2", "-o", tmp_path / "net")
    np.save(tmp_path / "x.npy", X)
    done = call("qemu-x86_64", "-cpu", "Nehalem", tmp_path / "net", tmp_path / "x.npy", "-o", tmp_path, status=1)
    assert "this processor" in done.stderr


def test_a_failed_build_leaves_the_earlier_output(path, tmp_path, monkeypatch, capsys):
    mindcc_command("build", path, "--target", "generic", "--threads", 1, "-o", tmp_path / "libnet.a")
    before = contents(tmp_path)
    monkeypatch.setenv("CC", "false")
    assert "compiler failed" in refusal(capsys, "build", path, "--kind", "static", "-o", tmp_path / "libnet.a")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["net.h", "net.weights"])
def test_build_replaces_only_its_own_files_beside_the_product(path, tmp_path, capsys, name):
    command = ["build", path, "--target", "generic", "--weights", "separate", "-o", tmp_path / "libnet.a"]
    (tmp_path / name).write_text("/* net: written by hand. */")
    before = contents(tmp_path)
    assert f"{name}', which mindcc did not write" in refusal(capsys, *command)
    assert contents(tmp_path) == before
    (tmp_path / name).write_bytes(EARLIER[name])
    mindcc_command(*command)
    assert (tmp_path / name).read_bytes() != EARLIER[name]
    mindcc_command(*command)


def test_emit_keeps_permissions_and_links(path, tmp_path):
    mindcc_command("emit", path, "--threads", 1, "-o", folder := tmp_path / "project")
    (folder / "net_weights.bin").chmod(0o600)
    (folder / "net.h").rename(tmp_path / "shared.h")
    (folder / "net.h").symlink_to("../shared.h")
    mindcc_command("emit", path, "--threads", 3, "-o", folder)
    assert (folder / "net_weights.bin").stat().st_mode & 0o777 == 0o600
    assert (folder / "net.h").is_symlink() and "NET_MAX_THREADS 3" in (tmp_path / "shared.h").read_text()


def test_outputs_that_cannot_be(path, tmp_path, capsys):
    assert "not a regular file" in refusal(capsys, "build", path, "-o", tmp_path)
    assert "the model itself" in refusal(capsys, "build", path, "-o", path)
    assert "Cannot write" in refusal(capsys, "build", path, "-o", path / "below" / "net")
    assert "name of its header" in refusal(capsys, "build", path, "--kind", "shared", "-o", tmp_path / "net.h")
    assert "not a folder" in refusal(capsys, "emit", path, "-o", path)
    assert list(tmp_path.iterdir()) == [path]


def test_emit_replaces_its_own_files_and_no_others(path, tmp_path):
    mindcc_command("emit", path, "--name", "old", "-o", folder := tmp_path / "project")
    mine = {Path("notes.txt"): b"1", Path("mindcc/mine.h"): b"2"}
    for name, data in mine.items():
        (folder / name).write_bytes(data)
    with (folder / MANIFEST).open("a") as manifest:
        manifest.write(f"../net.mindir\n{path}\n")
    mindcc_command("emit", path, "--target", "generic", "-o", folder)
    mindcc_command("emit", path, "--target", "generic", "-o", tmp_path / "fresh")
    assert contents(folder) == contents(tmp_path / "fresh") | mine


def test_emit_does_not_overwrite_a_users_file(path, tmp_path, capsys):
    (tmp_path / "main.c").write_text("mine")
    before = contents(tmp_path)
    assert "holds main.c" in refusal(capsys, "emit", path, "-o", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failing_move", [3, 20])
def test_a_failed_emit_leaves_the_earlier_output(path, tmp_path, monkeypatch, capsys, failing_move):
    mindcc_command("emit", path, "--name", "old", "-o", folder := tmp_path / "project")
    before, moves, rename = contents(folder), [], Path.rename

    def flaky_rename(source, destination):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError(28, "No space left on device")
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", flaky_rename)
    assert "No space left" in refusal(capsys, "emit", path, "-o", folder)
    assert contents(folder) == before
