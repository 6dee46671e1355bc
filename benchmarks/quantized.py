"""Times mindcc's int8 beside ONNX Runtime's, on models that make_models.py wrote.

Each engine runs what its own quantiser made: uint8 activations, and int8 weights with a scale for each channel. mindcc
also runs ONNX Runtime's file. Engines take turns, and the table shows the lowest median, in milliseconds.

The suite's weights are random, and such networks amplify any rounding. So `error` only compares the engines: it is the
root mean square of the difference from float32, as a part of the output's.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import engines
import numpy as np
import race

RUNS = {
    "mindcc": (engines.load_mindcc, "mindcc"),
    "onnxruntime": (engines.load_onnxruntime, "onnxruntime"),
    "mindcc on .onnx": (engines.load_mindcc, "onnxruntime"),
}


def prepare(source, folder):
    from onnxruntime import quantization

    x = np.load(f"{source}.npz")["in0"]
    samples = [x, np.ascontiguousarray(x[..., ::-1])]
    if not (path := folder / f"{source.name}_mindcc.mindir").exists():
        np.savez(data := folder / f"{source.name}.npz", np.stack(samples))
        command = ["quantize", f"{source}.mindir", "--calibration", data, "-o", path]
        subprocess.run([sys.executable, "-m", "mindcc", *command], check=True, stdout=subprocess.DEVNULL)

    class Samples(quantization.CalibrationDataReader):
        def get_next(self):
            return {"x": samples.pop()} if samples else None

    if not (path := folder / f"{source.name}_onnxruntime.onnx").exists():
        quantization.quant_pre_process(f"{source}.onnx", folded := path.with_suffix(".float"), skip_symbolic_shape=True)
        types = {"activation_type": quantization.QuantType.QUInt8, "weight_type": quantization.QuantType.QInt8}
        quantization.quantize_static(folded, path, Samples(), per_channel=True, **types)
        folded.unlink()


def compare(source, folder, threads, rounds):
    data = np.load(f"{source}.npz")
    x, expected = data["in0"], data["out0"]
    runs = {name: load(folder / f"{source.name}_{maker}", {"x": x}, threads) for name, (load, maker) in RUNS.items()}
    best = dict.fromkeys(runs, np.inf)
    for _ in range(rounds):
        for name, run in runs.items():
            time.sleep(0.2)  # lets the last engine's threads stop spinning
            best[name] = min(best[name], race.median_milliseconds(run))
    for name, run in runs.items():
        error = np.linalg.norm(run() - expected) / np.linalg.norm(expected)
        print(f"{source.name:16} {name:16} {best[name]:9.3f} {best['onnxruntime'] / best[name]:9.2f} {error:9.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("folder", type=Path, help="keeps the quantised models")
    parser.add_argument("names", nargs="*", default=["resnet50", "mobilenetv2"])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names:
        prepare(args.suite / name, args.folder)
    print(f"{'':33} {'ms':>9} {'speed-up':>9} {'error':>9}")
    for name in args.names:
        compare(args.suite / name, args.folder, args.threads, args.rounds)


if __name__ == "__main__":
    main()
