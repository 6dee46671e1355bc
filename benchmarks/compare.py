"""Times mindcc beside its peers on the models that make_models.py wrote.

Every engine runs in a process of its own, and its output is checked before it is timed. Engines take turns, round by
round. The table shows the lowest of the rounds' medians, in milliseconds, and the fastest peer's time over mindcc's.
"""

import argparse
import importlib.metadata
import importlib.util
import json
import platform
import re
import statistics
import subprocess
import sys
from pathlib import Path

import engines

# ncnn has no batches, and its converter crashes on attention. It sits the other extra models out with those.
WITHOUT_NCNN = {"minilm", "vit_tiny", "resnet18_batch16", "lstm", "unet"}


def measure_apart(engine, stem, threads):
    done = subprocess.run(
        [sys.executable, engines.__file__, engine, stem, str(threads)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{engine} failed on {stem.name}: {' '.join(done.stderr.strip().splitlines()[-1:])}")
    return float(done.stdout.split()[-1])


def compare(stem, names, threads, rounds):
    names = [name for name in names if name != "ncnn" or stem.name not in WITHOUT_NCNN]
    times = [{name: measure_apart(name, stem, threads) for name in names} for _ in range(rounds)]
    best = {name: min(turn[name] for turn in times) for name in names}
    peers = [milliseconds for name, milliseconds in best.items() if name in engines.PEERS]
    return {"ms": best, "speed_up": min(peers) / best["mindcc"] if peers and "mindcc" in best else None}


def cpu_name():
    facts = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    return found[1] if found else platform.machine()


def column(number, digits):
    return f"{'-':>12}" if number is None else f"{number:12.{digits}f}"


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: every model in the folder")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--engines",
        type=lambda text: text.split(","),
        default=["mindcc", *engines.PEERS],
        help="mindcc-onnx is mindcc on the peers' file",
    )
    parser.add_argument("--json", type=Path, help="also save the table, for chart.py")
    args = parser.parse_args()
    args.names = args.names or sorted(path.stem for path in args.folder.glob("*.mindir"))
    if not args.names:
        parser.error(f"{args.folder} holds no models; run make_models.py")
    installed = [name for name in engines.ENGINES if importlib.util.find_spec(name.removeprefix("mindcc-"))]
    if missing := [name for name in args.engines if name not in installed]:
        parser.error(f"unknown or not installed: {', '.join(missing)}")
    return args


def main():
    args = parse_arguments()
    print(f"{'ms':18}", *(f"{name:>12}" for name in (*args.engines, "speed-up")))
    rows = {}
    for name in args.names:
        row = rows[name] = compare(args.folder.resolve() / name, args.engines, args.threads, args.rounds)
        times = (column(row["ms"].get(engine), 4) for engine in args.engines)
        print(f"{name:18}", *times, column(row["speed_up"], 2), flush=True)
    if ratios := [row["speed_up"] for row in rows.values() if row["speed_up"]]:
        print(f"geomean {statistics.geometric_mean(ratios):.2f} worst {min(ratios):.2f}")
    if args.json:
        versions = {name: importlib.metadata.version(name) for name in args.engines if name in engines.PEERS}
        table = {"cpu": cpu_name(), "threads": args.threads, "peers": versions, "models": rows}
        args.json.write_text(json.dumps(table, indent=2) + "\n")


if __name__ == "__main__":
    main()
