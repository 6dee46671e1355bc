"""Small seeded networks and batches for the tests of optimizers, mixed precision and training steps."""

import contextlib

import numpy as np

import mindcc as ms
from mindcc import nn
from mindcc._tensor import compiling
from mindcc._tensor.recording import programs
from mindcc._tracing import specialisations


def seeded(net):
    rng = np.random.default_rng(0)
    for weight in net.trainable_params():
        weight.set_data(rng.normal(weight.name.endswith("gamma"), 0.3, weight.shape).astype("f"))
    return net


def mlp():
    return seeded(nn.SequentialCell(nn.Dense(4, 8), nn.Tanh(), nn.Dense(8, 3)))


def normed_mlp():
    return seeded(nn.SequentialCell(nn.Dense(4, 8), nn.BatchNorm1d(8), nn.Tanh(), nn.Dense(8, 3)))


def batch(*shape, count=12):
    rng = np.random.default_rng(1)
    return ms.Tensor(rng.normal(size=(count, *(shape or [4]))).astype("f")), ms.Tensor(np.arange(count) % 3, ms.int32)


def with_loss(net):
    return nn.WithLossCell(net, nn.CrossEntropyLoss())


def snapshot(cell):
    return {parameter.name: parameter.asnumpy().copy() for parameter in cell.get_parameters()}


def bits(cell):
    return {name: array.tobytes() for name, array in snapshot(cell).items()}


def assert_close(found, wanted, rtol=1e-5, atol=1e-6):
    assert found.keys() == wanted.keys()
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], rtol, atol, err_msg=name)


def running(is_compiled):
    return contextlib.nullcontext() if is_compiled else ms.eager()


class Watch:
    """Records the graphs that are compiled, the functions that are traced, and the calls of C."""

    def __init__(self, monkeypatch):
        self.graphs, self.traces, self.calls = [], 0, 0
        compile_graph, trace = compiling.compile_borrowing, specialisations.trace
        monkeypatch.setattr(programs, "_known", programs.Recent(64))

        def counting_compile(graph, *options):
            self.graphs.append(graph)
            executable = compile_graph(graph, *options)
            call = executable.call

            def counting_call(values):
                self.calls += 1
                return call(values)

            executable.call = counting_call
            return executable

        def counting_trace(*args):
            self.traces += 1
            return trace(*args)

        monkeypatch.setattr(compiling, "compile_borrowing", counting_compile)
        monkeypatch.setattr(specialisations, "trace", counting_trace)
