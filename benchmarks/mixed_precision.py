"""The training step of examples/fashion_mnist.py in float32, and at O2 with dynamic loss scaling: time and memory.

The two take turns on one thread, and the table shows the lowest of the rounds' medians. The arena holds every
activation and gradient.
"""

import re
import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import race

import mindcc as ms
from mindcc import amp, nn

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "fashion_mnist.py"))
ROUNDS = 7


def export(level, batch, folder):
    ms.set_seed(0)
    network = EXAMPLE["make_network"]()
    step = amp.build_train_network(
        network,
        nn.Adam(network.trainable_params()),
        nn.CrossEntropyLoss(),
        level=level,
        loss_scale_manager=amp.DynamicLossScaleManager(2**16) if level == "O2" else None,
    )
    ms.export(step, *map(ms.Tensor, batch), file_name=f"{folder}/{level}")
    return f"{folder}/{level}.mindir"


def arena(path):
    command = [sys.executable, "-m", "mindcc", "inspect", path, "--threads", "1"]
    return re.search(r"^arena +(\S+ \S+)", subprocess.check_output(command, text=True), re.MULTILINE)[1]


def main():
    rng, size = np.random.default_rng(0), EXAMPLE["BATCH"]
    batch = rng.random((size, 1, 28, 28), np.float32), rng.integers(10, size=size, dtype=np.int32)
    with tempfile.TemporaryDirectory() as folder:
        paths = {level: export(level, batch, folder) for level in ("O0", "O2")}
        steps = [partial(ms.compile(path, threads=1), *batch) for path in paths.values()]
        times = np.min([[race.median_milliseconds(step) for step in steps] for _ in range(ROUNDS)], axis=0)
        for (level, path), milliseconds in zip(paths.items(), times, strict=True):
            print(f"{level}  {milliseconds:6.2f} ms  {milliseconds / times[0]:5.2f} times  arena {arena(path)}")


if __name__ == "__main__":
    main()
