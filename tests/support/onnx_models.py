"""ONNX models from their text form, and ONNX Runtime as their oracle."""

import os

import numpy as np
import onnx
from support.cases import evaluator

from mindcc.frontend import formats


def model_of(text, opset=20, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "local": 1]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(x), name) for name, x in weights.items())
    return model


def saved(folder, text, opset=20, **weights):
    onnx.save(model_of(text, opset, **weights), folder / "net.onnx")
    return folder / "net.onnx"


def oracle(path):
    """The model as a function. Nothing is fused, so that quantised models keep their plain meaning."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda *inputs: session.run(None, {x.name: y for x, y in zip(session.get_inputs(), inputs, strict=True)})


def assert_same(found, expected, tolerance=1e-5):
    for got, wanted in zip(found if isinstance(found, list | tuple) else [found], expected, strict=True):
        np.testing.assert_allclose(got, wanted, 10 * tolerance, tolerance, strict=True)


def check(path, *inputs, shapes=None):
    """Evaluates the model in NumPy, and compares that with the oracle."""
    graph = formats.read(path).graph(shapes or [np.shape(x) for x in inputs])
    assert_same(evaluator(graph)(*inputs), oracle(path)(*inputs))
    return graph


def randn(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)
