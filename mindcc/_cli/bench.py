"""mindcc bench"""

import statistics
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mindcc._cli.inputs import graph_and_inputs
from mindcc._cli.job import Job
from mindcc._cli.text import format_layers, print_table
from mindcc.codegen.generate import generate
from mindcc.codegen.program import Step
from mindcc.execution import machine
from mindcc.execution.compile import compile_program
from mindcc.execution.executable import NAME, Executable
from mindcc.execution.peak import peak_flops
from mindcc.ir.dtypes import Array

_SECONDS = 1.0
_FEWEST_RUNS, _MOST_RUNS = 5, 20_000


def execute(job: Job, args: Namespace) -> None:
    machine.check_runnable(job.target)
    graph, (*_, inputs) = graph_and_inputs(job, args.inputs)
    options = job.options(graph)
    options = replace(options, name=NAME, target=machine.narrowed(options.target), profile=args.profile)
    program = generate(graph, options)
    executable = compile_program(graph, program, options, job.threads)
    if args.profile:
        seconds, threads = executable.profile(len(program.steps))
        peak, times, samples = peak_flops(options.target.instruction_sets[0]), [], []
        for elapsed in _timed_runs(executable, inputs):
            times.append(elapsed)
            samples.append(seconds.copy())
            seconds.fill(0)
        _print_profile(program.steps, np.median(samples, axis=0).tolist(), peak * threads)
        print(
            f"\nOne core's peak is {peak / 1e9:.1f} GFLOP/s, and {threads} ran. Operations are counted at the bounds."
        )
    else:
        times = list(_timed_runs(executable, inputs))
    print(f"median {1e3 * statistics.median(times):.4f} ms, minimum {1e3 * min(times):.4f} ms, {len(times)} runs")


def _timed_runs(executable: Executable, inputs: Sequence[Array]) -> Iterator[float]:
    """The first run meets cold caches and untouched pages; medians and minima do not mind."""
    end = time.perf_counter() + _SECONDS
    for run in range(_MOST_RUNS):
        start = time.perf_counter()
        if start > end and run >= _FEWEST_RUNS:
            return
        executable.call(inputs)
        yield time.perf_counter() - start


def _print_profile(steps: Sequence[Step], seconds: Sequence[float], peak: float) -> None:
    total = sum(seconds)

    def figures(time: float, flops: int, moved: int) -> list[str]:
        if not time:
            return ["-"] * 5
        rates = [f"{flops / time / 1e9:.1f}", f"{flops / time / peak:.0%}", f"{moved / time / 1e9:.1f}"]
        return [f"{1e3 * time:.4f}", f"{time / total:.1%}", *rates]

    rows = [
        [at, step.kind, format_layers(step.layers), step.result, *figures(time, step.flops, step.bytes)]
        for at, (step, time) in enumerate(zip(steps, seconds, strict=True))
    ]
    rows.append(["", "total", "", "", *figures(total, sum(x.flops for x in steps), sum(x.bytes for x in steps))])
    print_table(
        ["step", "kernel", "layers", "result", "ms", "share", "GFLOP/s", "of peak", "GB/s"], rows, numbers_from=4
    )
