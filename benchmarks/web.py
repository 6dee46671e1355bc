"""Times mindcc's WebAssembly beside onnxruntime-web in Node, on one thread, on a folder from make_models.py."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import race


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("npm", type=Path, help="where `npm install onnxruntime-web` was run")
    parser.add_argument("names", nargs="*", help="default: every model in the folder")
    parser.add_argument("--seconds", type=float, default=5, help="of taking turns, for each model")
    args = parser.parse_args()

    def command(name, engine):
        path, tensors = args.folder / f"{name}.onnx", np.load(args.folder / f"{name}.npz")
        if engine == "mindcc":
            source, path = path, Path(work, "model.mjs")
            build = [sys.executable, "-m", "mindcc", "build", source, "--target", "wasm", "-o", path]
            subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        x, job = tensors["in0"], Path(work, "tensors.json")
        facts = {"type": x.dtype.name, "shape": x.shape, "values": x.ravel().tolist()}
        job.write_text(json.dumps({**facts, "expected": tensors["out0"].ravel().tolist()}))
        return ["node", Path(__file__).with_suffix(".mjs"), engine, path, job, args.npm, str(race.TURN_SECONDS)]

    with tempfile.TemporaryDirectory() as work:
        names = args.names or sorted(path.stem for path in args.folder.glob("*.npz"))
        race.table(names, ["mindcc", "onnxruntime"], command, args.seconds)


if __name__ == "__main__":
    main()
