"""ONNX models from their text form, and ONNX Runtime as their oracle."""

import os
from typing import NamedTuple

import numpy as np
import onnx
from support.cases import evaluator

from mindcc.frontend import formats


def model_of(text, opset=20, **weights):
    others = '"local": 1, "com.microsoft": 1, "ai.onnx.ml": 3'
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, {others}]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(x), name) for name, x in weights.items())
    return model


def saved(folder, text, opset=20, **weights):
    onnx.save(model_of(text, opset, **weights), folder / "net.onnx")
    return folder / "net.onnx"


def of_node(folder, op_type, *inputs, outputs=(1,), version=21, **attributes):
    """A model of one node, and the arrays that it takes. A `Weight` is stored in it, and None is an absent input."""
    domain, _, name = op_type.rpartition(".")
    names = ["" if x is None else f"x{at}" for at, x in enumerate(inputs)]
    results = [f"y{at}" if is_wanted else "" for at, is_wanted in enumerate(outputs)]
    model = model_of("g () => () {}", version)
    model.graph.node.append(onnx.helper.make_node(name, names, results, domain=domain, **attributes))
    model.graph.output.extend(onnx.ValueInfoProto(name=result) for result in results if result)
    given = []
    for name, x in zip(names, inputs, strict=True):
        if isinstance(x, Weight):
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(x.array), name))
        elif x is not None:
            kind = onnx.helper.np_dtype_to_tensor_dtype(x.dtype)
            model.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, [None] * x.ndim))
            given.append(np.asarray(x))
    onnx.save(model, folder / "net.onnx")
    return folder / "net.onnx", *given


class Weight(NamedTuple):
    array: np.ndarray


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


def check(path, *inputs, shapes=None, tolerance=1e-5):
    """Evaluates the model in NumPy, and compares that with the oracle."""
    graph = formats.read(path).graph(shapes or [np.shape(x) for x in inputs], max_length=32)
    assert_same(evaluator(graph)(*inputs), oracle(path)(*inputs), tolerance)
    return graph


def randn(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, np.float32)
