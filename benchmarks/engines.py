"""Each `load_` function returns a function that runs a model once, from Python, and gives its first output."""

import importlib.util
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np


def load_mindcc(stem, inputs, threads, precision="float32", suffixes=("mindir", "onnx")):
    import mindcc

    path = next(path for suffix in suffixes if (path := Path(f"{stem}.{suffix}")).exists())
    model = mindcc.compile(path, threads=threads, precision=precision)
    given = [inputs[x.name] for x in model.inputs] if len(inputs) > 1 else list(inputs.values())
    return (lambda: model(*given)[0]) if isinstance(model(*given), tuple) else lambda: model(*given)


def onnxruntime_session(path, threads):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def load_onnxruntime(stem, inputs, threads, precision="float32"):
    session = onnxruntime_session(f"{stem}.onnx", threads)
    return lambda: session.run(None, inputs)[0]


def load_openvino(stem, inputs, threads, precision="float32"):
    sys.modules["openvino_telemetry"] = None  # makes OpenVINO use its silent stand-in
    import openvino

    model, hint = openvino.Core().read_model(f"{stem}.onnx"), {"float32": "f32", "bfloat16": "bf16"}[precision]
    model.reshape({name: list(x.shape) for name, x in inputs.items()})
    config = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": hint, "PERFORMANCE_HINT": "LATENCY"}
    request = openvino.Core().compile_model(model, "CPU", config).create_infer_request()
    for name, x in inputs.items():
        request.set_tensor(name, openvino.Tensor(x))
    return lambda: request.infer(share_outputs=True)[0]


def load_ncnn(stem, inputs, threads, precision="float32"):
    """It has no batches, and its converter crashes on attention."""
    import ncnn

    if not Path(f"{stem}.ncnn.param").exists():
        converter = Path(importlib.util.find_spec("pnnx").origin).with_name("pnnx")
        subprocess.run([converter, f"{stem}.onnx", "fp16=0"], check=True, capture_output=True)
    net, (x,) = ncnn.Net(), inputs.values()
    net.opt.num_threads = threads
    net.opt.use_fp16_storage = net.opt.use_fp16_packed = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_storage = False
    net.load_param(f"{stem}.ncnn.param")
    net.load_model(f"{stem}.ncnn.bin")

    def run():
        extractor = net.create_extractor()
        extractor.input("in0", ncnn.Mat(x[0]))
        return np.array(extractor.extract("out0")[1])

    return run


def load_xnnpack(stem, inputs, threads, precision="float32"):
    from ai_edge_litert.interpreter import Interpreter
    from tflite_twin import to_tflite

    net, (x,) = Interpreter(model_content=to_tflite(f"{stem}.onnx"), num_threads=threads), inputs.values()
    net.allocate_tensors()
    given, result = net.get_input_details()[0]["index"], net.get_output_details()[0]["index"]
    x = np.ascontiguousarray(x.transpose(0, 2, 3, 1)) if x.ndim == 4 else x

    def run():
        net.set_tensor(given, x)
        net.invoke()
        return net.get_tensor(result)

    return run


PEERS = {"onnxruntime": "onnxruntime", "openvino": "openvino", "ncnn": "ncnn", "xnnpack": "ai-edge-litert"}  # packages
ENGINES = {
    "mindcc": load_mindcc,
    "mindcc-onnx": partial(load_mindcc, suffixes=["onnx"]),
    "onnxruntime": load_onnxruntime,
    "openvino": load_openvino,
    "ncnn": load_ncnn,
    "xnnpack": load_xnnpack,
}
