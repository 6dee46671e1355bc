"""Measures how the cost of compiling grows: time with the length of a graph, and memory with the size of its weights.

Each model is compiled by a fresh process with an empty cache. Time is that of the processor, so other work on the
machine hardly matters. Memory is the peak of the sum over the process and its children, which needs Linux.
"""

import argparse
import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import mindcc  # before tests/mindcc can hide it

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.mindir_builder import Builder

LENGTHS = (1_000, 10_000)
RANDOM = np.random.default_rng(0)


def weight(model, *shape):
    return model.weight(f"w{next(model.numbers)}", RANDOM.standard_normal(shape, np.float32))


def elementwise(model, nodes):
    x = model.input("x", np.float32, (4, 33))
    for _ in range(nodes // 2):
        x = model.op("Tanh", model.op("Add", x, weight(model, 33)))
    return x


def products(model, nodes):
    x = model.input("x", np.float32, (1, 8, 8, 8))
    settings = {"out_channel": 8, "kernel_size": (3, 3), "pad_mode": "same", "pad": (0, 0, 0, 0), "group": 1}
    settings |= {"stride": (1, 1, 1, 1), "dilation": (1, 1, 1, 1), "format": "NCHW", "mode": 1}
    for _ in range(nodes // 4):
        x = model.op("ReLU", model.op("Conv2D", x, weight(model, 8, 8, 3, 3), **settings))
        x = model.op("Tanh", model.op("BatchMatMul", x, weight(model, 8, 8), False, False))
    return x


def views(model, nodes):
    x = model.input("x", np.float32, (6, 10, 14))
    for at in range(nodes // 2):
        x = model.op("Reshape", model.op("Transpose", x, (2, 1, 0)), ((4, 15, 14), (21, 5, 8), (6, 10, 14))[at % 3])
    return x


def many_alive(model, nodes):
    alive = [model.input("x", np.float32, (4, 8))]
    for _ in range(nodes // 3):
        alive.append(model.op("Softmax", alive[-1], (-1,)))
    x = alive.pop()
    for earlier in reversed(alive):
        x = model.op("Softmax", model.op("Mul", x, earlier), (-1,))
    return x


def gigabyte(model, layers):
    x = model.input("x", np.float32, (1, 4096))
    for _ in range(layers):
        x = model.op("ReLU", model.op("MatMul", x, weight(model, 4096, 4096), False, True))
    return x


def save(family, length, folder):
    model = Builder()
    model.output(family(model, length))
    return model.save(folder / "model.mindir")


def compile_here(path):
    """Prints the seconds of this process and those of the C compiler."""
    start = time.process_time()
    mindcc.compile(path, threads=2)
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(time.process_time() - start, children.ru_utime + children.ru_stime)


def resident_bytes(process):
    """Of a process and its descendants; each counts its share of the pages that several have mapped."""
    total = 0
    with contextlib.suppress(OSError, IndexError):  # it has just ended
        total += 1024 * int(Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            total += sum(map(resident_bytes, children.read_text().split()))
    return total


def measure(family, length):
    """The seconds in Python, those in the C compiler, the peak of memory and the size of the file."""
    with tempfile.TemporaryDirectory() as folder:
        path, peak = save(family, length, Path(folder)), 0
        command, environment = [sys.executable, __file__, "--compile", path], os.environ | {"MINDCC_CACHE": folder}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                peak = max(peak, resident_bytes(process.pid))
                time.sleep(0.05)
            if process.returncode:
                sys.exit(f"{family.__name__} did not compile.")
            return *map(float, process.stdout.read().split()), peak, path.stat().st_size


def report_time(family):
    short, long = (measure(family, length)[:2] for length in LENGTHS)
    stages = zip(("Python", "C compiler", "both"), (*short, sum(short)), (*long, sum(long)), strict=True)
    print(f"{family.__name__:12}", *(f"{name} {a:.1f} -> {b:.1f} s ({b / a:.1f}x)  " for name, a, b in stages))


def report_memory():
    *_, peak, size = measure(gigabyte, 16)
    print(f"A model of {size / 1e9:.2f} GB compiles in {peak / 1e9:.2f} GB ({peak / size:.1f}x).")


def main():
    families = {family.__name__: family for family in (elementwise, products, views, many_alive)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*families, "memory"], default=[*families, "memory"])
    parser.add_argument("--compile", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.compile:
        compile_here(options.compile)
        return
    for name in options.only:
        report_time(families[name]) if name in families else report_memory()


if __name__ == "__main__":
    main()
