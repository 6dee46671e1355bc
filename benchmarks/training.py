"""Times a whole training step (forward, backward, update) beside PyTorch, torch.compile and MindSpore.

Every framework runs in a process of its own, from the same weights, and its loss must fall as the others' does. They
take turns, round by round, while the others are stopped. The table shows the lowest of the rounds' medians, in
milliseconds, the fastest peer's time over mindcc's, and the seconds until mindcc's first step, with an empty cache.
"""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing

import training_steps

FRAMEWORKS = ("mindcc", "torch", "torch.compile", "mindspore")


class Trainer:
    def __init__(self, python, framework, name, threads, cache):
        self.framework = framework
        self.process = subprocess.Popen(
            [python, training_steps.__file__, framework, name, str(threads)],
            env=os.environ | {"MINDCC_CACHE": cache, "OMP_NUM_THREADS": str(threads), "GLOG_v": "3"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.start = self.answer()

    def answer(self):
        """Afterwards the process is stopped, since idle workers of some frameworks spin."""
        line = next((line for line in self.process.stdout if line.startswith("answer")), None)
        if line is None:
            sys.exit(f"{self.framework} failed")
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line.removeprefix("answer"))

    def milliseconds(self):
        self.process.send_signal(signal.SIGCONT)
        print(file=self.process.stdin, flush=True)
        return self.answer()

    def close(self):
        self.process.kill()
        self.process.communicate()


def compare(name, args):
    with ExitStack() as stack:
        cache, trainers = stack.enter_context(tempfile.TemporaryDirectory()), []
        for framework in args.frameworks:
            python = args.mindspore_python if framework == "mindspore" else sys.executable
            trainers.append(stack.enter_context(closing(Trainer(python, framework, name, args.threads, cache))))
        falls = {x.framework: x.start["losses"][0] - x.start["losses"][-1] for x in trainers}
        if not all(math.isclose(fall, falls[args.frameworks[-1]], rel_tol=2e-3) for fall in falls.values()):
            sys.exit(f"{name}: the losses fell by different amounts: {falls}")
        rounds = [[trainer.milliseconds() for trainer in trainers] for _ in range(args.rounds)]
        return [min(times) for times in zip(*rounds, strict=True)], trainers[0].start["first_step"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(training_steps.WORKLOADS))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", type=lambda text: text.split(","), default=FRAMEWORKS[1:])
    parser.add_argument("--mindspore-python", default=".venv-mindspore/bin/python")
    parser.add_argument("--default-mode", action="store_true", help="a loop of value_and_grad and the optimizer")
    args = parser.parse_args()
    args.frameworks = ["mindcc.default" if args.default_mode else "mindcc", *args.peers]
    print(f"{'ms':10}", *(f"{name:>13}" for name in (*args.frameworks, "speed-up", "first step, s")))
    ratios = []
    for name in args.names:
        times, first_step = compare(name, args)
        ratios.append(min(times[1:]) / times[0])
        print(f"{name:10}", *(f"{number:13.2f}" for number in (*times, ratios[-1], first_step)), flush=True)
    print(f"geomean {statistics.geometric_mean(ratios):.2f} worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
