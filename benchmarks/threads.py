"""Checks that a model's threads idle cheaply, bear a crowd, and leak nothing. Needs a quiet Linux machine."""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path

import numpy as np

import mindcc
from mindcc.frontend import mindir

DIGITS = Path(__file__).parents[1] / "examples" / "digits.mindir"
PERIOD, IDLE_CALLS = 0.030, 200
ROUNDS, ROUND_SECONDS = 10, 0.2


def caller(path, threads):
    model = mindcc.compile(path, threads=threads)
    inputs = [np.zeros(x.shape, x.dtype) for x in mindir.read(path).inputs]
    model(*inputs)
    return lambda: model(*inputs)


def idle_share(path):
    call = caller(path, 2)
    start, used = time.perf_counter(), time.process_time()
    for turn in range(1, IDLE_CALLS + 1):
        call()
        time.sleep(max(0, start + turn * PERIOD - time.perf_counter()))
    return (time.process_time() - used) / (time.perf_counter() - start)


def mean_seconds(call):
    time.sleep(0.01)  # the other model's threads fall asleep
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < ROUND_SECONDS:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def crowding(path):
    two, eight = caller(path, 2), caller(path, 8)
    return statistics.median(mean_seconds(eight) / mean_seconds(two) for _ in range(ROUNDS))


def leaked_bytes(path, calls):
    def resident_after(count):
        for _ in range(count):
            call()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    call = caller(path, 2)
    before = resident_after(1000)
    return resident_after(calls) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowded", type=Path, nargs="*", default=[DIGITS], help="models to run on eight threads")
    parser.add_argument("--small", type=Path, default=DIGITS, help="the model for the other two checks")
    parser.add_argument("--calls", type=int, default=1_000_000)
    args = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        parser.error("this needs two cores")
    os.sched_setaffinity(0, cores)

    results = [(f"{args.small.stem}: % of a core, called every 30 ms", 100 * idle_share(args.small), 10)]
    results += [(f"{path.stem}: time on eight threads over two", crowding(path), 2) for path in args.crowded]
    results += [
        (f"{args.small.stem}: KiB grown in {args.calls:,} calls", leaked_bytes(args.small, args.calls) / 1024, 256)
    ]
    for what, figure, limit in results:
        print(f"{'ok  ' if figure <= limit else 'FAIL'} {what}: {figure:.2f} (at most {limit})")
    return any(figure > limit for _, figure, limit in results)


if __name__ == "__main__":
    sys.exit(main())
