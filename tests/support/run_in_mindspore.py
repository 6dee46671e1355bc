"""Run by MindSpore's Python: loads each model that is named, and calls it with the inputs that lie beside it."""

import pickle
import sys
from pathlib import Path

import mindspore as ms


def leaves(result):
    return [leaf for part in result for leaf in leaves(part)] if isinstance(result, tuple | list) else [result]


def run(path):
    cell = ms.nn.GraphCell(ms.load(str(path)))
    calls = pickle.loads(path.with_suffix(".calls").read_bytes())
    return [[x.asnumpy().copy() for x in leaves(cell(*map(ms.Tensor, inputs))) if x is not None] for inputs in calls]


ms.set_context(mode=ms.GRAPH_MODE)
for path in map(Path, sys.argv[1:]):
    path.with_suffix(".results").write_bytes(pickle.dumps("MindSpore crashed."))
    try:
        results = run(path)
    except Exception as error:
        results = f"{type(error).__name__}: {error}"
    path.with_suffix(".results").write_bytes(pickle.dumps(results))
