"""Everything that needs a GPU: the tests, timings beside PyTorch, and compute-sanitizer. It ends within ten minutes.

The timings are of the training benchmark's four networks: inference at batch 1 with the input on the GPU, and a whole
step from a batch on the host to its loss. Each call is waited for. Each side's answer must be the others'. One large
product of half floats is timed too, for which PyTorch calls cuBLAS.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import training_steps

import mindcc

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ("memcheck", "racecheck")
PEERS = ("torch", "torch.compile")
WARM_CALLS, TIMED_CALLS = 20, 200
SECONDS = {"check": 200, "time": 270, "sanitize": 110}
PRODUCT_SIDE = 4096


def passes(*arguments, under=()):
    command = [*under, sys.executable, "-m", "pytest", "-q", "-n", "auto", *arguments]
    print("$", *command, flush=True)
    return subprocess.run(command, cwd=ROOT, env=os.environ | {"MINDCC_TEST_GPU": "1"}, check=False).returncode == 0


def check():
    files = [f"tests/cuda/test_{name}.py" for name in ("kernels", "models", "training")]
    return passes(
        *files, "-m", "", "-k", "not (sanitized or missing or random or derivative or recorded or suite or benchmark)"
    )


def sanitize():
    kernels = ("tests/cuda/test_kernels.py", "-k", "test_family or tensor_cores or half_floats or ranged")
    verdicts = [passes(*kernels, under=("compute-sanitizer", f"--tool={x}", "--error-exitcode=1")) for x in TOOLS]
    return all(verdicts)


def product(side, device):
    import torch

    a, b = (torch.randn(side, side).to(device, torch.float16) for _ in range(2))
    model = mindcc.compile(lambda a, b: a @ b, a.cpu().numpy(), b.cpu().numpy(), target="cuda")

    def waited(multiply):
        result = multiply(a, b)
        torch.get_device_module(device).synchronize()
        return result

    compiled = torch.compile(torch.matmul)
    return [lambda: model(a, b), lambda: waited(torch.matmul), lambda: waited(compiled)]


def inference(name, device):
    import torch

    shape = (1, *training_steps.WORKLOADS[name][1:])
    example = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    x, net = torch.from_numpy(example).to(device), training_steps.torch_network(name).to(device).eval()
    model = mindcc.compile(training_steps.cell_network(mindcc, name).set_train(False), example, target="cuda")

    def waited(network):
        with torch.no_grad():
            result = network(x)
        torch.get_device_module(device).synchronize()
        return result

    compiled = torch.compile(net, mode="reduce-overhead")
    return [lambda: model(x), lambda: waited(net), lambda: waited(compiled)]


def training(name, device):
    rng, shape = np.random.default_rng(0), training_steps.WORKLOADS[name]
    batch = rng.normal(size=shape).astype(np.float32), rng.integers(0, 10, shape[0])
    ours = training_steps.cell_step("mindcc", name, *batch, 0, "GPU")
    return [ours, *(training_steps.torch_step(peer, name, *batch, 1, device) for peer in PEERS)]


def median_milliseconds(call):
    seconds = []
    for _ in range(WARM_CALLS + TIMED_CALLS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return 1e3 * statistics.median(seconds[WARM_CALLS:])


def compare(device="cuda"):
    import torch

    torch.backends.cudnn.allow_tf32 = False  # all sides multiply in float32
    print(f"| ms | mindcc | {' | '.join(PEERS)} | torch / mindcc |\n|---|---|---|---|---|")
    races = [(task, name) for task in (inference, training) for name in training_steps.WORKLOADS]
    for task, name in [(product, PRODUCT_SIDE), *races]:
        calls = task(name, device)
        ours, *theirs = (np.asarray(x.cpu() if torch.is_tensor(x) else x) for x in (call() for call in calls))
        for answer in theirs:
            np.testing.assert_allclose(ours, answer, rtol=0, atol=1e-3 * np.abs(answer).max())
        times = [median_milliseconds(call) for call in calls]
        cells = [f"{name}, {task.__name__}", *(f"{x:.3f}" for x in times), f"{times[1] / times[0]:.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    return True


def passes_in_time(part):
    """A part that runs out of time has failed. What it has printed stands."""
    command = ["timeout", str(SECONDS[part]), sys.executable, __file__, "--only", part]
    return subprocess.run(command, check=False).returncode == 0


def main():
    parts = {"check": check, "time": compare, "sanitize": sanitize}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    import torch

    if not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU. This needs one, and a build of PyTorch for CUDA.")
    if only:
        sys.exit(not parts[only]())
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__, flush=True)
    if failed := [part for part in parts if not passes_in_time(part)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
