"""Times mindcc beside its peers on a folder from make_models.py or make_published.py. race.py has the method.

A model is NAME.onnx, and NAME.mindir for mindcc if there is one. NAME.npz holds in0 and out0; or the inputs by name,
and then ONNX Runtime's first output is the right one. Each engine's output is checked before it is timed.
"""

import argparse
import importlib.metadata
import json
import platform
import re
import sys
from pathlib import Path

import engines
import numpy as np
import race

# Relative to the largest expected value. A level that rounds the other way spreads through the layers.
MAX_ERRORS, MAX_NARROW_ERROR = {"float32": 5e-4, "bfloat16": 5e-2}, 0.1


def has_narrow_weights(path):
    import onnx

    narrow = onnx.TensorProto.FLOAT16, onnx.TensorProto.INT8, onnx.TensorProto.UINT8
    weights = onnx.load(path, load_external_data=False).graph.initializer
    return any(x.data_type in narrow and np.prod(x.dims) > 999 for x in weights)


def loudness(sound):
    """Its deciles over tenths of a second. The last bit of one weight changes Kokoro's waveform, and even its length.

    tests/frontend/onnx/test_published.py compares the waveform itself, by keeping the oracle in step.
    """
    tenths = np.sqrt(np.square(sound[: sound.size // 2400 * 2400]).reshape(-1, 2400).mean(1))
    return np.quantile(tenths, np.linspace(0, 1, 11))


def checked(stem, engine, threads, precision):
    inputs, limit = dict(np.load(f"{stem}.npz")), MAX_ERRORS[precision]
    if "out0" in inputs:
        inputs, expected = {"x": inputs["in0"]}, inputs["out0"]
    else:
        expected = engines.load_onnxruntime(stem, inputs, 1)()
        limit = MAX_NARROW_ERROR if has_narrow_weights(f"{stem}.onnx") else limit
    run = engines.ENGINES[engine](stem, inputs, threads, precision)
    found, expected = np.ravel(run()), expected.ravel()
    if stem.name.startswith("kokoro"):
        found, expected, limit = loudness(found), loudness(expected), 0.35
    if not (error := np.abs(found - expected).max() / np.abs(expected).max()) < limit:
        sys.exit(f"wrong output: relative error {error:.1e}")
    return run


def cpu_name():
    facts = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else None
    return found[1] if found else platform.machine()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="default: every model in the folder")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--precision", choices=MAX_ERRORS, default="float32", help="for the engines that have a choice")
    parser.add_argument("--seconds", type=float, default=5, help="of taking turns, for each model")
    parser.add_argument(
        "--engines", default=",".join(["mindcc", *engines.PEERS]), help="mindcc-onnx reads the peers' file"
    )
    parser.add_argument("--json", type=Path, help="also save the table, for chart.py")
    parser.add_argument("--one", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        return race.serve(lambda: checked(args.folder.resolve(), args.one, args.threads, args.precision))

    def command(name, engine):
        options = ["--one", engine, "--threads", str(args.threads), "--precision", args.precision]
        return [sys.executable, __file__, str(args.folder / name), *options]

    chosen, names = args.engines.split(","), args.names or sorted(path.stem for path in args.folder.glob("*.npz"))
    versions = {name: importlib.metadata.version(engines.PEERS[name]) for name in chosen if name in engines.PEERS}
    rows = race.table(names, chosen, command, args.seconds)
    if args.json:
        table = {"cpu": cpu_name(), "threads": args.threads, "peers": versions, "models": rows}
        args.json.write_text(json.dumps(table, indent=2) + "\n")
    return None


if __name__ == "__main__":
    main()
