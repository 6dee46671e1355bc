"""Describes the layers of a framework. Run by MindSpore's Python, it writes that framework's description to a file."""

import inspect
import pickle
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
from support.layer_cases import CASES, build, converted, leaves

# Large enough for the statistics of their first values to be compared.
LARGE = (
    "nn.Dense(40, 900)", "nn.BiDense(3, 5, 900)", "nn.Conv1d(20, 900, 3, has_bias=True)", "nn.Embedding(99, 99)",
    "nn.Conv2d(20, 900, 3, group=2, has_bias=True)", "nn.Conv3d(4, 900, 2, has_bias=True)", "nn.PReLU()",
    "nn.Conv1dTranspose(9, 900, 3, has_bias=True)", "nn.Conv2dTranspose(9, 900, 3, has_bias=True)",
    "nn.Conv3dTranspose(4, 900, 2, has_bias=True)", "nn.LSTM(9, 256)", "nn.GRUCell(9, 300)", "nn.BatchNorm2d(3)",
    "nn.MultiheadAttention(900, 2, add_bias_kv=True)", "nn.Transformer(900, 2, 1, 1, 900)", "nn.InstanceNorm2d(3)",
    "nn.GroupNorm(1, 2, affine=False)", "nn.BatchNorm1d(2, affine=False)", "mint.nn.Conv2d(9, 900, 3)",
    "mint.nn.Embedding(99, 99)", "mint.nn.ConvTranspose2d(9, 900, 3)", "mint.nn.Linear(9, 900)",
)  # fmt: skip


def arguments(function):
    found = inspect.signature(function.__init__ if inspect.isclass(function) else function).parameters.values()
    return [(p.name, str(p.default)) for p in found if p.name != "self"]


def run(case, framework):
    layer, parameters = build(case, framework)
    results = leaves(layer(*converted(case.inputs, framework.Tensor)))
    return [x.asnumpy().copy() for x in (*results, *parameters)]


def members(source, framework):
    made = eval(source, {name: getattr(framework, name) for name in ("nn", "ops", "mint", "Tensor")})
    return list(made.get_parameters()) if isinstance(made, framework.nn.Cell) else []


def listed(source, framework):
    return [(p.name, p.shape, str(p.dtype), p.requires_grad) for p in members(source, framework)]


def spread(source, framework):
    return [np.sqrt(np.mean(p.asnumpy() ** 2)) for p in members(source, framework)]


def describe(framework, names):
    """Answers by question. What the framework cannot do is left out."""
    questions = {
        "arguments": {name: lambda name=name: arguments(attrgetter(name)(framework)) for name in names},
        "parameters": {x: lambda x=x: listed(x, framework) for x in (*(case.ours for case in CASES), *LARGE)},
        "spread": {x: lambda x=x: spread(x, framework) for x in LARGE},
        "results": {f"{at} {case}": lambda case=case: run(case, framework) for at, case in enumerate(CASES)},
    }
    answers = {topic: {} for topic in questions}
    for topic, asked in questions.items():
        for key, question in asked.items():
            try:
                answers[topic][key] = question()
            except Exception as error:
                print(f"{key}: {error!r:.150}")
    return answers


if __name__ == "__main__":
    import mindspore

    Path(sys.argv[1]).write_bytes(pickle.dumps(describe(mindspore, sys.argv[2:])))
