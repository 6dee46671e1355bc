"""Finds the signal whose moving average is a ramp, through an operator written in C. Run it from the repository's root.

It exports one step of the search, which this then builds into a program:

    mindcc build build/search.mindir --operators examples/operators -o build/search
"""

import mindcc as ms

smooth = ms.register_operators("examples/operators")["smooth"]
ramp = ms.Tensor([1.0, 2.0, 3.0, 4.0])


def loss(signal):
    return ((smooth(signal) - ramp) ** 2).sum()


@ms.jit
def step(signal):
    return signal - ms.grad(loss)(signal)


signal = ms.ops.zeros(4)
for _ in range(100):
    signal = step(signal)
print([round(x, 2) for x in signal.tolist()])
ms.export(step, signal, file_name="build/search")
