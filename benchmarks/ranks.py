"""How much faster one-thread ranks train ResNet-8 than one of them alone. It needs a free core for each.

Usage: mpiexec -n 2 python ranks.py

Turn by turn, the first rank trains alone while the others sleep, and then all train together: on the same batch, shared
among them, and on one of that size each.

Besides the gradients, each exchange has a greeting of 96 bytes, and the ranks' comparison takes about 24 bytes for
every 64 rows or columns of a weight. A pipeline sends each tensor that crosses between stages, and its gradient. As an
estimate, at 10 Gbit/s and 30 us for each of the 2 log2(n) hops, with nothing hidden behind the backward pass:
ResNet-8's exchanges take 1.0 ms a step on 8 machines and 1.9 ms on 256, and ResNet-50's 144 and 165 ms.
"""

import statistics
import time
import timeit

import numpy as np
from training_steps import WORKLOADS, cell_step

import mindcc as ms
from mindcc import communication, ops

ROUNDS, STEPS = 7, 20


def step_for(rows):
    rng, shape = np.random.default_rng(communication.get_rank()), (rows, *WORKLOADS["resnet8"][1:])
    step = cell_step("mindcc", "resnet8", rng.normal(size=shape).astype(np.float32), rng.integers(0, 10, rows), 1)
    step()
    return step


def milliseconds(step):
    return 1e3 * statistics.median(timeit.repeat(step, number=1, repeat=STEPS))


def main():
    communication.init()
    is_first, count, rows = communication.get_rank() == 0, communication.get_group_size(), WORKLOADS["resnet8"][0]
    alone = step_for(rows)
    ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)
    shared, each = step_for(rows // count), step_for(rows)
    rest, rounds = 1e-3 * STEPS * milliseconds(alone), []
    for _ in range(ROUNDS):
        one = milliseconds(alone) if is_first else time.sleep(1.1 * rest)
        ops.AllReduce()(ms.Tensor(0))
        rounds.append((one, milliseconds(shared), milliseconds(each)))
    if is_first:
        one, sharing, apiece = map(statistics.median, zip(*rounds, strict=True))
        print(f"1 rank, {rows} images: {one:.2f} ms")
        print(f"{count} ranks, {rows // count} images each: {sharing:.2f} ms, {one / sharing:.2f} times as fast")
        print(
            f"{count} ranks, {rows} images each: {apiece:.2f} ms, {count * one / apiece:.2f} times the images a second"
        )


if __name__ == "__main__":
    main()
