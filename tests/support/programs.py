"""Small models and helpers for the tests of the runtime, the emitted project and the command line."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
from support.cases import ROOT
from support.mindir_builder import Builder

from mindcc._cli.main import main

DIGITS = ROOT / "examples" / "digits.mindir"
SEVEN = ROOT / "examples" / "seven.npy"
STRICT = ("-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror")
BIAS = np.array([10, 20, 30], np.float32)


def biased(path, shape=(2, 3), bias=BIAS):
    """x + bias"""
    model = Builder()
    model.output(model.op("Add", model.input("x", np.float32, shape), model.weight("bias", bias)))
    return model.save(path)


def two_inputs(path, shape=(None,), names=("a", "b")):
    """(a + b, a * b)"""
    model = Builder()
    a, b = (model.input(name, np.float32, shape) for name in names)
    model.output(model.op("Add", a, b), model.op("Mul", a, b))
    return model.save(path)


def counter(path, shape=(3,)):
    """x * n in the nth call"""
    model = Builder()
    x, calls = model.input("x", np.float32, shape), model.weight("calls", np.zeros(1, np.float32))
    model.output(model.op("Mul", x, model.op("AssignAdd", calls, np.ones(1, np.float32))))
    return model.save(path)


def mindcc_command(*words):
    assert main(list(map(str, words))) == 0


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_executable(command, folder, *inputs):
    paths = [folder / f"in{at}.npy" for at in range(len(inputs))]
    for path, array in zip(paths, inputs, strict=True):
        np.save(path, array)
    call(*command, *paths, "-o", folder / "outputs")
    return [np.load(folder / "outputs" / f"out{at}.npy") for at in range(len(list(folder.glob("outputs/*.npy"))))]


def run_c(folder, statements):
    """What the statements print. They have the emitted project `net` open as `model`, and run under the sanitizers."""
    start = "static unsigned char memory[NET_MEMORY_BYTES]; net_model *model = net_open(memory, sizeof memory, 1);"
    source = f'#include <stdio.h>\n#include "net.h"\nint main(void) {{ {start} {statements} net_close(model); }}\n'
    (folder / "use.c").write_text(source)
    flags = [*STRICT, "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-I", folder]
    call("cc", *flags, folder / "use.c", *folder.glob("net*.c"), "-lm", "-pthread", "-o", folder / "use")
    return call(folder / "use").stdout


def run_example(folder):
    """Runs the commands at the top of a folder's CMakeLists.txt, and returns what the last one prints."""
    commands = re.findall(r"^#   (.*)", (folder / "CMakeLists.txt").read_text(), re.MULTILINE)
    return [call(*shlex.split(command), input="").stdout for command in commands][-1]


class CountingCompiler:
    """A script that stands in for cc, notes each call, and first runs the shell code `prelude`."""

    def __init__(self, folder, prelude=""):
        self.path, self.log = folder / "counting cc", folder / "calls.log"
        self.log.touch()
        self.path.write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(self.log))}\n{prelude}\nexec cc "$@"\n')
        self.path.chmod(0o755)

    @property
    def calls(self):
        return self.log.read_text().splitlines()

    @property
    def links(self):
        return sum("-shared" in line for line in self.calls)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
