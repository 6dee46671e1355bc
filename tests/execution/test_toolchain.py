import contextlib
import importlib.util
import os
import pty
import subprocess
import sys

import numpy as np
import pytest
from support.programs import BIAS, DIGITS, SEVEN, CountingCompiler, biased, call, mindcc_command, run_executable

import mindcc
from mindcc.codegen.targets import TARGETS
from mindcc.execution import machine
from mindcc.execution.toolchain import Toolchain

X = np.ones((2, 3), np.float32)


@pytest.fixture
def path(tmp_path):
    return biased(tmp_path / "net.mindir")


@pytest.fixture
def no_system_compiler(tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


def test_cc_may_hold_arguments(path, monkeypatch):
    monkeypatch.setenv("CC", "clang -DUNUSED='a b'")
    assert Toolchain.find().compiler[1:] == ("-DUNUSED=a b",)
    np.testing.assert_array_equal(mindcc.compile(path, target="generic")(X), X + BIAS)


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("CC", "no-such-compiler", r"\$CC names 'no-such-compiler'"),
        ("CC", "cc '", r"\$CC is not a list"),
        ("CC", "false", "The C compiler failed"),
        ("CC", "true", "wrote nothing"),
        ("CFLAGS", "--no-such-flag", "(?s)The C compiler failed.*no-such-flag"),
        ("CC", "aarch64-linux-gnu-gcc", "must build for this machine"),
    ],
)
def test_a_bad_compiler_is_explained(path, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(mindcc.Error, match=message):
        mindcc.compile(path, target="generic")


@pytest.mark.usefixtures("no_system_compiler")
def test_without_a_compiler_it_says_what_to_install(path, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(mindcc.Error, match=r"mindcc\[ziglang\]"):
        mindcc.compile(path)


@pytest.mark.usefixtures("no_system_compiler")
def test_zig_serves_where_there_is_no_cc():
    assert call(*Toolchain.find().compiler, "--version").stdout.startswith("clang")


@pytest.mark.full
@pytest.mark.usefixtures("no_system_compiler")
def test_zig_builds_every_kind(tmp_path):
    assert mindcc.compile(DIGITS)(np.load(SEVEN)).argmax() == 7
    for kind in ("static", "shared", "exe"):
        mindcc_command("build", DIGITS, "--kind", kind, "-o", tmp_path / kind)
    assert run_executable([tmp_path / "exe"], tmp_path, np.load(SEVEN))[0].argmax() == 7


@pytest.mark.usefixtures("empty_cache")
def test_progress_is_shown_only_on_a_terminal(path):
    command = [sys.executable, "-m", "mindcc", "build", path, "--target", "generic", "-o", path.with_name("net")]
    assert call(*command).stderr == ""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert b"Compiling" in shown


def test_native_is_the_best_that_runs(monkeypatch):
    assert not machine.missing_features(machine.resolve_target("native"))
    ranking = [
        "avx512bf16",
        "avx512vnni",
        "avx512",
        "avxvnni",
        "avx2",
        "armbf16",
        "armi8mm",
        "armdot",
        "neon",
        "generic",
    ]
    for at, best in enumerate(ranking):
        lacking = {x for x in ranking if x in ranking[:at] or (best.startswith("avx") and not x.startswith("avx"))}
        monkeypatch.setattr(machine, "missing_features", lambda target, lacking=lacking: {target.name} & lacking)
        assert machine.resolve_target("native").name == best


def test_a_target_that_this_cpu_lacks_is_refused(path):
    foreign = next(target for target in TARGETS.values() if machine.missing_features(target))
    with pytest.raises(mindcc.Error, match=f"cannot run the target '{foreign.name}'"):
        mindcc.compile(path, target=foreign.name)


@pytest.mark.parametrize("target", ["sse2", "z80"])
def test_other_targets_are_refused_by_name(path, target):
    with pytest.raises(mindcc.Error, match=f"'{target}'.*avx2"):
        mindcc.compile(path, target=target)


@pytest.mark.parametrize("flag", ["-Ofast", "-ffinite-math-only"])
def test_inexact_floating_point_is_refused(flag, monkeypatch):
    monkeypatch.setenv("CFLAGS", flag)
    with pytest.raises(mindcc.Error, match="need exact floating point"):
        mindcc.compile(DIGITS, target="generic")


@pytest.mark.parametrize("settings", [{"CFLAGS": "-m32"}, {"CC": "arm-none-eabi-gcc"}])
def test_native_is_what_the_compiler_builds_for(monkeypatch, settings):
    for variable, words in settings.items():
        monkeypatch.setenv(variable, words)
    assert machine.resolve_target("native").name == "generic"


def test_a_32_bit_system_on_a_64_bit_kernel(monkeypatch):
    monkeypatch.setattr(machine.platform, "machine", lambda: "aarch64")
    monkeypatch.setattr(machine.processor, "extensions", lambda: {"asimd", "dotprod"})
    assert machine.resolve_target("native").name == "armdot"
    monkeypatch.setattr(machine.sys, "maxsize", 2**31 - 1)
    assert machine.resolve_target("native").name == "generic"


def test_a_compiler_that_is_older_than_the_cpu(monkeypatch, tmp_path):
    monkeypatch.setattr(machine.processor, "extensions", lambda: {"avx2", "fma", "f16c", "avxvnni"})
    assert machine.resolve_target("native").name == "avxvnni"
    monkeypatch.setenv("CC", str(CountingCompiler(tmp_path, 'case "$*" in *-mavxvnni*) exit 1;; esac').path))
    assert machine.resolve_target("native").name == "avx2"
