"""Times a whole training step (forward, backward, update) beside PyTorch, torch.compile and MindSpore.

All start from the same weights, and the loss must fall as it does in PyTorch. race.py has the method.
"""

import argparse
import math
import sys
from functools import cache

import numpy as np
import race
import training_steps

PEERS = ("torch", "torch.compile", "mindspore")
CHECKED_STEPS = 11


def started(framework, name, threads):
    """A step that has been taken some times, and how far the loss fell meanwhile."""
    rng, shape = np.random.default_rng(0), training_steps.WORKLOADS[name]
    make = training_steps.torch_step if framework.startswith("torch") else training_steps.cell_step
    step = make(framework, name, rng.normal(size=shape).astype(np.float32), rng.integers(0, 10, shape[0]), threads)
    losses = [step() for _ in range(CHECKED_STEPS)]
    return step, losses[0] - losses[-1]


def checked(framework, name, threads, expected):
    step, fall = started(framework, name, threads)
    if not math.isclose(fall, expected, rel_tol=2e-3):
        sys.exit(f"The loss fell by {fall:.5f}, and in PyTorch by {expected:.5f}.")
    return step


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(training_steps.WORKLOADS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=8, help="of taking turns, for each workload")
    parser.add_argument("--peers", type=lambda text: text.split(","), default=PEERS)
    parser.add_argument("--mindspore-python", default=".venv-mindspore/bin/python")
    parser.add_argument("--default-mode", action="store_true", help="a loop of value_and_grad and the optimizer")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        framework, fall = args.one
        framework += ".default" * (args.default_mode and framework == "mindcc")
        race.serve(lambda: checked(framework, args.names[0], args.threads, float(fall)))
        return
    expected_fall = cache(lambda name: started("torch", name, 1)[1])

    def command(name, framework):
        python = args.mindspore_python if framework == "mindspore" else sys.executable
        options = [f"--threads={args.threads}", *["--default-mode"] * args.default_mode]
        return [python, __file__, name, *options, "--one", framework, str(expected_fall(name))]

    race.table(args.names, ["mindcc", *args.peers], command, args.seconds)


if __name__ == "__main__":
    main()
