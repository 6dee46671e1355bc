"""Times one build with a ranged size against builds for single sizes, and checks that they agree.

The builds take turns, and the table shows the median of their ratios.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import mindcc
from mindcc._shapes import Request
from mindcc._source import Source
from mindcc.ir.given_sizes import shapes_at, symbols_in

SECONDS = 1.5


def seconds(model, inputs):
    model(*inputs)  # takes the caches back
    times, end = [], time.perf_counter() + 0.005
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        model(*inputs)
        times.append(time.perf_counter() - start)
    return np.median(times)


def entries(options):
    return dict(option.split("=") for option in options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("points", nargs="+", help="the value of each ranged size, as in past=20,new=1")
    parser.add_argument("--shape", action="append", default=[], help="as in x=n:1..32,3,224,224")
    parser.add_argument("--size", action="append", default=[], help="as in past=0..512")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    shapes, sizes, rng = entries(args.shape), entries(args.size), np.random.default_rng(0)
    ranged = mindcc.compile(args.model, threads=args.threads, shapes=shapes, sizes=sizes)
    given = Source(args.model, Request(shapes, sizes), {}).graph().inputs
    print(f"{'':50} {'fixed ms':>10} {'ranged ms':>10} {'ratio':>6}")
    for point in args.points:
        values = {x: int(entries(point.split(","))[x.name]) for x in symbols_in(x.shape for x in given)}
        actual = {
            x.attrs["name"]: shape for x, shape in zip(given, shapes_at((x.shape for x in given), values), strict=True)
        }
        inputs = [
            rng.standard_normal(shape, np.float32) if x.dtype.kind == "f" else np.ones(shape, x.dtype)
            for x, shape in zip(given, actual.values(), strict=True)
        ]
        fixed = mindcc.compile(args.model, threads=args.threads, shapes=actual)
        got, expected = (x[0] if isinstance(x := model(*inputs), tuple) else x for model in (ranged, fixed))
        np.testing.assert_allclose(got, expected, 0, 5e-4 * np.abs(expected).max())
        rounds, end = [], time.perf_counter() + SECONDS
        while len(rounds) < 5 or time.perf_counter() < end:
            rounds.append([seconds(model, inputs) for model in (fixed, ranged)])
        times = 1e3 * np.array(rounds)
        medians = (f"{ms:10.4f}" for ms in np.median(times, 0))
        print(f"{point:50}", *medians, f"{np.median(times[:, 1] / times[:, 0]):6.2f}", flush=True)


if __name__ == "__main__":
    main()
