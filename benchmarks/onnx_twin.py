"""Writes a model as ONNX with standard operators, so that the peers get a graph that they optimise well."""

import mindspore as ms
import numpy as np
from cells import Attention, FirstToken, Gate, GlobalPool, Recurrent, Residual, Skip, Tokens
from mindspore import nn
from onnx import helper, numpy_helper


class OnnxWriter:
    """Spells cells as ONNX nodes."""

    def __init__(self):
        self.nodes, self.weights = [], []

    def node(self, op, *inputs, **attrs):
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        self.nodes.append(helper.make_node(op, names, [f"t{len(self.nodes)}"], **attrs))
        return self.nodes[-1].output[0]

    def constant(self, value):
        array = value.asnumpy() if isinstance(value, ms.Tensor) else np.asarray(value)
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def write_lstm(self, lstm, x):
        def reordered(parameter):
            input_gate, forget_gate, candidate, output_gate = np.split(parameter.asnumpy(), 4)
            return np.concatenate([input_gate, output_gate, forget_gate, candidate])[None]

        for parameters in zip(lstm.w_ih_list, lstm.w_hh_list, lstm.b_ih_list, lstm.b_hh_list, strict=True):
            from_input, from_hidden, *biases = map(reordered, parameters)
            steps = self.node("LSTM", x, from_input, from_hidden, np.hstack(biases), hidden_size=lstm.hidden_size)
            x = self.node("Squeeze", steps, [1])
        return x

    def write(self, cell, x):
        node = self.node
        match cell:
            case nn.SequentialCell():
                for child in cell.cell_list:
                    x = self.write(child, x)
                return x
            case nn.Conv2d():
                pad = cell.padding
                top, bottom, left, right = (pad,) * 4 if isinstance(pad, int) else pad
                bias = [cell.bias] if cell.has_bias else []
                return node(
                    "Conv",
                    x,
                    cell.weight,
                    *bias,
                    kernel_shape=cell.kernel_size,
                    group=cell.group,
                    strides=cell.stride[-2:],
                    pads=[top, left, bottom, right],
                )
            case nn.Conv2dTranspose():
                return node("ConvTranspose", x, cell.weight, cell.bias, strides=cell.stride[-2:])
            case Skip():
                return node("Concat", x, self.write(cell.body, x), axis=1)
            case Recurrent():
                return self.write_lstm(cell.lstm, x)
            case Tokens():
                patches = node("Transpose", node("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])
                return node("Add", node("Concat", cell.first, patches, axis=1), cell.positions)
            case FirstToken():
                return node("Gather", x, np.int64(0), axis=1)
            case nn.BatchNorm2d():
                return node("BatchNormalization", x, cell.gamma, cell.beta, cell.moving_mean, cell.moving_variance)
            case nn.MaxPool2d():
                tail = cell.kernel_size - cell.stride  # 'same' padding, on even sizes
                return node(
                    "MaxPool",
                    x,
                    kernel_shape=[cell.kernel_size] * 2,
                    strides=[cell.stride] * 2,
                    pads=[0, 0, tail, tail],
                )
            case Attention():
                q, k, v = (
                    node("Transpose", node("Reshape", self.write(dense, x), [0, 0, cell.heads, -1]), perm=perm)
                    for dense, perm in ((cell.q, [0, 2, 1, 3]), (cell.k, [0, 2, 3, 1]), (cell.v, [0, 2, 1, 3]))
                )
                scores = node("Softmax", node("Mul", node("MatMul", q, k), np.float32(cell.scale)))
                mixed = node("Transpose", node("MatMul", scores, v), perm=[0, 2, 1, 3])
                return self.write(cell.out, node("Reshape", mixed, [0, 0, -1]))
            case nn.Dense():
                return node("Add", node("MatMul", x, cell.weight.asnumpy().T), cell.bias)
            case Residual():
                return node("Add", self.write(cell.body, x), self.write(cell.shortcut, x))
            case Gate():
                return node("Mul", x, self.write(cell.body, node("GlobalAveragePool", x)))
            case GlobalPool():
                return node("Flatten", node("GlobalAveragePool", x))
            case nn.LayerNorm():
                return node("LayerNormalization", x, cell.gamma, cell.beta, epsilon=cell.epsilon)
            case nn.Embedding():
                return node("Gather", cell.embedding_table, x)
            case nn.GELU():
                return node("Gelu", x, approximate="tanh")
            case nn.ReLU6():
                return node("Clip", x, np.float32(0), np.float32(6))
            case nn.SiLU():
                return node("Mul", x, node("Sigmoid", x))
            case nn.Identity():
                return x
        return node({nn.ReLU: "Relu", nn.Sigmoid: "Sigmoid", nn.Flatten: "Flatten"}[type(cell)], x)


def to_onnx(net, x, y):
    def info(name, array):
        return [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)]

    writer = OnnxWriter()
    output = writer.write(net, "x")
    graph = helper.make_graph(writer.nodes, "model", info("x", x), info(output, y), writer.weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
