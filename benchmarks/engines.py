"""Checks and times one engine on one model: python engines.py ENGINE STEM THREADS prints the median milliseconds.

Each `load_` function returns a function that runs the model once, from Python, in float32.
"""

import importlib.util
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

SECONDS_PER_ROUND = 0.5
MAX_ERROR = 5e-4  # relative to the largest expected value


def load_mindcc(stem, x, threads, suffix="mindir"):
    import mindcc

    model = mindcc.compile(f"{stem}.{suffix}", threads=threads)
    return lambda: model(x)


def onnxruntime_session(path, threads):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def load_onnxruntime(stem, x, threads):
    session = onnxruntime_session(f"{stem}.onnx", threads)
    return lambda: session.run(None, {"x": x})[0]


def load_openvino(stem, x, threads):
    sys.modules["openvino_telemetry"] = None  # makes OpenVINO use its silent stand-in
    import openvino

    config = {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    request = openvino.Core().compile_model(f"{stem}.onnx", "CPU", config).create_infer_request()
    request.set_input_tensor(openvino.Tensor(x, shared_memory=True))
    return lambda: request.infer(share_outputs=True)[0]


def load_ncnn(stem, x, threads):
    import ncnn

    if not Path(f"{stem}.ncnn.param").exists():
        converter = Path(importlib.util.find_spec("pnnx").origin).with_name("pnnx")
        subprocess.run([converter, f"{stem}.onnx", "fp16=0"], check=True, capture_output=True)
    net = ncnn.Net()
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


PEERS = {"onnxruntime": load_onnxruntime, "openvino": load_openvino, "ncnn": load_ncnn}
ENGINES = {"mindcc": load_mindcc, "mindcc-onnx": partial(load_mindcc, suffix="onnx"), **PEERS}


def measure(engine, stem, threads):
    data = np.load(f"{stem}.npz")
    x, expected = data["in0"], data["out0"].ravel()
    run = ENGINES[engine](stem, x, threads)
    error = np.abs(np.ravel(run()) - expected).max() / np.abs(expected).max()
    if not error < MAX_ERROR:
        sys.exit(f"wrong output: relative error {error:.1e}")
    return median_milliseconds(run)


def median_milliseconds(run):
    times, end = [], time.perf_counter() + SECONDS_PER_ROUND
    while len(times) < 8 or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * np.median(times)


if __name__ == "__main__":
    print(measure(sys.argv[1], sys.argv[2], int(sys.argv[3])))
