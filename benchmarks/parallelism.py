"""Counts how far each model of a folder can be shared among many threads, which this machine need not have.

A kernel's work is its time on one thread. Its tasks go round the threads, and a barrier is taken to cost 1 us.
"""

import argparse
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from mindcc._sizing import Request
from mindcc._source import Source
from mindcc.codegen.generate import generate
from mindcc.execution.compile import compile_program, running_options
from mindcc.execution.machine import resolve_target

BARRIER_SECONDS, RUNS = 1e-6, 9


def count(path, threads):
    graph = Source(path, Request({}, {}, None, {}), {}).graph()
    options = replace(running_options(resolve_target("native"), 1), max_threads=threads, profile=True)
    program = generate(graph, options)
    executable = compile_program(graph, program, options, 1)
    seconds, _ = executable.profile(len(program.steps))
    inputs = [np.load(path.with_suffix(".npz"))["in0"]]
    executable.call(inputs)
    seconds.fill(0)
    for _ in range(RUNS):
        executable.call(inputs)
    work = seconds / RUNS
    shares = [math.ceil(x.tasks / threads) / x.tasks if x.is_shared else 1 for x in program.steps]
    barriers = generate(graph, replace(options, profile=False)).schedule.count("mc_barrier(")
    spans = work * shares
    worst = program.steps[np.argmax(spans - work / threads)]
    gain = work.sum() / (spans.sum() + barriers * BARRIER_SECONDS)
    print(f"{path.stem:18}{len(work):8}{barriers:9}{gain:9.1f}  {worst.kind} {worst.result} in {worst.tasks} tasks")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="from make_models.py")
    parser.add_argument("--threads", type=int, default=16)
    args = parser.parse_args()
    print(f"{'':18} kernels barriers speed-up  the kernel that loses most")
    for path in sorted(args.folder.glob("*.mindir")):
        count(path, args.threads)
