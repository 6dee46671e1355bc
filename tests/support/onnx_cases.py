"""The `onnx` package's own node tests, as far as their inputs and outputs are tensors of our element types."""

import re
import warnings
from dataclasses import dataclass
from functools import cache
from unittest import mock

import numpy as np
import onnx
from onnx.backend.test.loader import load_model_tests

import mindcc
from mindcc.frontend import formats
from mindcc.frontend.onnx.tensors import DATA_TYPES
from mindcc.ir import dtypes


@dataclass
class NodeCase:
    name: str
    model: onnx.ModelProto
    inputs: dict
    outputs: list
    rtol: float
    atol: float

    def read(self, folder):
        """The graph, its inputs, and the names of those that had to be built in, which each refusal gives."""
        path, constants = folder / "case.onnx", {}
        onnx.save(self.model, path)
        while True:
            model = formats.read(path)
            model.bind(constants)
            inputs = [self.inputs[given.name] for given in model.inputs]
            try:
                return model.graph([x.shape for x in inputs], max_length=32), inputs, list(constants)
            except mindcc.Error as error:
                if not (named := re.search(r"depends on the data of (.*)\. If that", str(error))):
                    raise
                constants |= {name: self.inputs[name] for name in re.findall("'(.*?)'", named[1])}

    def check(self, results):
        """As ONNX's own runner does, which allows bfloat16 two units in its last place."""
        for actual, expected in zip(results, self.outputs, strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), self.name
            if expected.dtype not in dtypes.FLOATS:
                np.testing.assert_array_equal(actual, expected, err_msg=self.name)
                continue
            rtol = max(self.rtol, 2**-6) if expected.dtype == dtypes.bfloat16 else self.rtol
            wide = (x.astype(np.float64) for x in (actual, expected))
            np.testing.assert_allclose(*wide, rtol=rtol, atol=self.atol, err_msg=self.name)


def _array(x):
    return onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else np.asarray(x)


@cache
def node_cases():
    """They are computed as they load. In complex64, NumPy's inverse transform would miss their own tolerance."""
    inverse = np.fft.ifft
    in_double = mock.patch("numpy.fft.ifft", lambda x, **options: inverse(x.astype(np.complex128), **options))
    with warnings.catch_warnings(), in_double:
        warnings.simplefilter("ignore")
        found = load_model_tests(kind="node")
    cases = []
    for case in found:
        graph = case.model.graph
        if all(x.type.tensor_type.elem_type in DATA_TYPES for x in (*graph.input, *graph.output)):
            ((inputs, outputs),) = case.data_sets
            named = {given.name: _array(x) for given, x in zip(graph.input, inputs, strict=False)}
            cases.append(NodeCase(case.name, case.model, named, list(map(_array, outputs)), case.rtol, case.atol))
    return sorted(cases, key=lambda case: case.name)
