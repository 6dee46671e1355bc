"""Translates a model of make_models.py for LiteRT, whose kernels are XNNPACK's."""

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as s


def to_tflite(path):
    """The suite's convolutional models, channels last, with batch norm folded and activations fused."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    w = {t.name: onnx.numpy_helper.to_array(t) for t in graph.initializer}
    shapes = {
        v.name: [d.dim_value for d in v.type.tensor_type.shape.dim]
        for v in (*graph.input, *graph.value_info, *graph.output)
    }
    model, sub, ids, makers = s.ModelT(3, [], [], buffers=[s.BufferT()]), s.SubGraphT([], operators=[]), {}, {}

    def tensor(shape, data=None):
        if data is not None:
            model.buffers.append(s.BufferT(np.frombuffer(data.tobytes(), np.uint8)))
        integer = data is not None and data.dtype.kind == "i"
        sub.tensors.append(s.TensorT(list(shape), 2 * integer, 0 if data is None else len(model.buffers) - 1, "t"))
        return len(sub.tensors) - 1

    def last(shape):
        return [shape[i] for i in (0, 2, 3, 1)] if len(shape) == 4 else shape

    def emit(code, inputs, shape, options=None):
        code = getattr(s.BuiltinOperator, code)
        model.operatorCodes.append(s.OperatorCodeT(code, builtinCode=code))
        inputs = [tensor(v.shape, v) if isinstance(v, np.ndarray) else v for v in inputs]
        kind = getattr(s.BuiltinOptions, type(options).__name__[:-1], 0)
        sub.operators.append(s.OperatorT(len(sub.operators), inputs, [tensor(shape)], kind, options))
        makers[len(sub.tensors) - 1] = options
        return len(sub.tensors) - 1

    ids["x"] = tensor(last(shapes["x"]))
    nodes = list(graph.node)
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        a = {x.name: onnx.helper.get_attribute_value(x) for x in node.attribute}
        op, x, given, shape = node.op_type, ids[node.input[0]], shapes[node.input[0]], last(shapes[node.output[0]])
        if op == "Conv":
            weight, bias = w[node.input[1]], w[node.input[2]] if len(node.input) > 2 else np.zeros(shape[3], "f")
            if following.op_type == "BatchNormalization":
                gamma, beta, mean, variance = (w[name] for name in following.input[1:])
                scale = gamma / np.sqrt(variance + np.float32(1e-5))
                weight, bias = weight * scale[:, None, None, None], (bias - mean) * scale + beta
            (top, left, bottom, right), (sh, sw) = a["pads"], a["strides"]
            if any(a["pads"]):  # XNNPACK folds a zero padding into the convolution
                padded = [given[0], given[2] + top + bottom, given[3] + left + right, given[1]]
                same = (sh, sw) == (1, 1) and shape[1:3] == given[2:]
                x = x if same else emit("PAD", [x, np.int32([[0, 0], [top, bottom], [left, right], [0, 0]])], padded)
            valid = int(not (any(a["pads"]) and same))
            if a["group"] == given[1] > 1:
                y = emit(
                    "DEPTHWISE_CONV_2D",
                    [x, weight.transpose(1, 2, 3, 0), bias],
                    shape,
                    s.DepthwiseConv2DOptionsT(valid, sw, sh, 1),
                )
            else:
                y = emit("CONV_2D", [x, weight.transpose(0, 2, 3, 1), bias], shape, s.Conv2DOptionsT(valid, sw, sh))
        elif op in ("Relu", "Clip"):
            y, makers[x].fusedActivationFunction = x, 1 if op == "Relu" else 3
        elif op == "MatMul":
            y = emit(
                "FULLY_CONNECTED", [x, w[node.input[1]].T, w[following.input[1]]], shape, s.FullyConnectedOptionsT()
            )
        elif op == "BatchNormalization" or (op == "Add" and node.input[1] in w):
            y = x
        elif op in ("Add", "Mul"):
            y = emit(op.upper(), [x, ids[node.input[1]]], shape, getattr(s, f"{op}OptionsT")())
        elif op == "MaxPool":
            y = emit("MAX_POOL_2D", [x], shape, s.Pool2DOptionsT(0, *a["strides"], *a["kernel_shape"]))
        elif op == "GlobalAveragePool":
            y = emit("MEAN", [x, np.int32([1, 2])], shape, s.ReducerOptionsT(True))
        elif op == "Flatten":
            x = x if given[2:] == [1, 1] else emit("TRANSPOSE", [x, np.int32([0, 3, 1, 2])], given)
            y = emit("RESHAPE", [x, np.int32(shape)], shape)
        else:
            y = emit({"Sigmoid": "LOGISTIC"}[op], [x], shape)
        ids[node.output[0]] = y
    sub.inputs, sub.outputs, model.subgraphs = [0], [y], [sub]
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
