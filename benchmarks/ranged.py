"""Times one build with a ranged size against builds for single sizes, and checks that they agree.

The builds take turns, and the table shows the median of their ratios.
"""

import argparse
import time

import numpy as np

import mindcc

SECONDS = 1.5


def seconds(model, x):
    model(x)  # takes the caches back
    times, end = [], time.perf_counter() + 0.005
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        model(x)
        times.append(time.perf_counter() - start)
    return np.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("shape", help="with one range, as in x=1..32,3,224,224")
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--integers", type=int, metavar="LIMIT", help="the input is int32, below LIMIT")
    args = parser.parse_args()
    name, shape = args.shape.split("=")
    ranged, rng = mindcc.compile(args.model, threads=1, shapes={name: shape}), np.random.default_rng(0)
    print(f"{'size':>6} {'fixed ms':>10} {'ranged ms':>10} {'ratio':>6}")
    for size in args.sizes:
        sizes = tuple(size if ".." in entry else int(entry) for entry in shape.split(","))
        x = rng.integers(0, args.integers, sizes, np.int32) if args.integers else rng.standard_normal(sizes, np.float32)
        fixed = mindcc.compile(args.model, threads=1, shapes={name: sizes})
        expected = fixed(x)
        np.testing.assert_allclose(ranged(x), expected, 0, 5e-4 * np.abs(expected).max())
        rounds, end = [], time.perf_counter() + SECONDS
        while len(rounds) < 5 or time.perf_counter() < end:
            rounds.append([seconds(model, x) for model in (fixed, ranged)])
        times = 1e3 * np.array(rounds)
        print(
            f"{size:6}", *(f"{ms:10.4f}" for ms in np.median(times, 0)), f"{np.median(times[:, 1] / times[:, 0]):6.2f}"
        )


if __name__ == "__main__":
    main()
