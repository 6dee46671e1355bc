"""Runs `mindcc quantize` on a graph in ONNX's text form, and reads its report."""

import re

import numpy as np
import onnx

from mindcc._cli.main import main
from mindcc.frontend import mindir
from mindcc.ir.evaluate import evaluate


def onnx_model(text, weights):
    """Each layer is named after its result."""
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 18]> net {text}')
    for name, array in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array, np.float32), name))
    for node in model.graph.node:
        node.name = f"net[{node.output[0]}]"
    return model


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


class Quantized:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys

    def __call__(self, text, weights, *options, status=0, **data):
        onnx.save(onnx_model(text, weights), self.folder / "net.onnx")
        np.savez(self.folder / "data.npz", **data)
        words = [self.folder / "net.onnx", *options, *["--calibration", self.folder / "data.npz"] * bool(data)]
        assert main(["quantize", *map(str, words), "-o", str(self.folder / "small.mindir")]) == status
        self.report = "".join(self.capsys.readouterr())
        self.kept = dict(re.findall(r"'net\[(\w+)\]' stays float32: (.*)\.", self.report))
        self.graph = None if status else mindir.read(self.folder / "small.mindir").graph()
        return self

    def run(self, *columns):
        calls = zip(*columns, strict=True)
        return np.concatenate([evaluate(self.graph, [x[None] for x in call])[0] for call in calls])

    def count(self, op):
        return sum(value.op is op for value in self.graph.values)

    @property
    def reported(self):
        return float(re.search(r"output 0 .*?(\S+)%", self.report)[1]) / 100
