"""Random ONNX models whose sizes relate: each tensor is [length, 2], and lengths come from shapes and from the data."""

import itertools
import random

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

RANGES = {"n": (1, 9), "m": (0, 6), "t": (1, 14)}
INPUTS = dict(zip("xyz", RANGES, strict=True))
MAX_LENGTH = 64

onnxruntime.set_default_logger_severity(4)


class Maker:
    def __init__(self, seed):
        self.draw, self.names = random.Random(seed), (f"v{at}" for at in itertools.count())
        self.nodes, self.constants, self.pool = [], [], [*INPUTS]

    def node(self, op_type, *inputs, **attributes):
        inputs = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        self.nodes.append(helper.make_node(op_type, inputs, [name := next(self.names)], **attributes))
        return name

    def constant(self, content):
        self.constants.append(numpy_helper.from_array(np.asarray(content), name := next(self.names)))
        return name

    def pick(self):
        return self.draw.choice(self.pool[-2:] if self.draw.random() < 0.5 else self.pool)

    def length(self, x):
        return self.node("Shape", x, end=1)

    def mask(self, x):
        return self.node("Greater", self.node("Gather", x, 0, axis=1), np.float32(0))

    def along_time(self, x, make):
        image = self.node("Unsqueeze", self.node("Transpose", x), [0])
        return self.node("Transpose", self.node("Squeeze", make(image), [0]))

    def combined(self, x):
        return self.node(self.draw.choice(["Add", "Mul"]), x, self.pick())

    def joined(self, x):
        return self.node("Concat", x, self.pick(), axis=0)

    def cut(self, x):
        ends = self.draw.choice([0, 1, 3, -1, -2]), self.draw.choice([99, 99, 4, -1, -3])
        return self.node("Slice", x, [ends[0]], [ends[1]], [0], [self.draw.choice([1, 1, 2])])

    def cut_like(self, x):
        end = self.node("Sub", self.length(self.pick()), [self.draw.choice([0, 0, 2])])
        return self.node("Slice", x, [0], end) if self.draw.random() < 0.7 else self.node("Slice", x, end, [99])

    def rolled(self, x):
        at = [self.draw.choice([1, 3, -2])]
        return self.node(
            "Add", x, self.node("Concat", self.node("Slice", x, at, [99]), self.node("Slice", x, [0], at), axis=0)
        )

    def placed(self, x):
        table = np.arange(2 * self.draw.choice([8, 12]), dtype="f").reshape(-1, 2)
        return self.node("Add", x, self.node("Slice", table, [0], self.length(x)))

    def folded(self, x):
        size = self.draw.choice([2, 3])
        if self.draw.random() < 0.6:
            extra = self.node("Mod", self.node("Sub", [size], self.node("Mod", self.length(x), [size])), [size])
            x = self.node("Pad", x, self.node("Concat", [0, 0], extra, [0], axis=0))
        shape = self.node("Concat", self.node("Div", self.length(x), [size]), [size, 2], axis=0)
        return self.node("ReduceSum", self.node("Reshape", x, shape, allowzero=1), [1], keepdims=0)

    def convolved(self, x):
        weights, pad = np.float32([[[1, 2, -1], [0, 1, 1]], [[1, 0, 1], [-2, 1, 0]]]) / 4, self.draw.choice([0, 1, 1])
        settings = {"strides": [self.draw.choice([1, 2])], "pads": [pad, pad]}
        return self.along_time(
            self.node("Concat", x, np.ones((1, 2), "f"), axis=0), lambda x: self.node("Conv", x, weights, **settings)
        )

    def pyramid(self, x):
        def down_and_up(image):
            small = self.node("MaxPool", image, kernel_shape=[3], strides=[2], pads=[1, 1])
            return self.node("Add", image, self.node("Resize", small, "", np.float32([1, 1, 2])))

        return self.along_time(self.node("Concat", x, np.ones((2, 2), "f"), axis=0), down_and_up)

    def selected(self, x):
        return self.node("Compress", x, self.mask(x), axis=0)

    def selected_twice(self, x):
        return self.node("Mul", self.selected(x), self.node("Compress", self.node("Neg", x), self.mask(x), axis=0))

    def attended(self, x):
        keys = self.pick()
        scores = self.node("MatMul", x, self.node("Transpose", keys))
        return self.node("MatMul", self.node("Tanh", scores), self.draw.choice([keys, self.pick()]))

    def counted(self, x):
        durations = self.node("Cast", self.mask(x), to=TensorProto.INT64)
        total = self.node("ReduceSum", self.node("Mul", durations, self.draw.choice([1, 2])), keepdims=0)
        column = self.node("Unsqueeze", self.node("Cast", self.node("Range", 0, total, 1), to=TensorProto.FLOAT), [1])
        ones = self.node("ConstantOfShape", self.node("Concat", self.node("Unsqueeze", total, [0]), [2], axis=0))
        return self.node("Add", ones, column)

    def branched(self, x):
        def side():
            outer, self.nodes, pool = self.nodes, [], [*self.pool]
            result = self.node("Identity", self.step() if self.draw.random() < 0.8 else x)
            nodes, self.nodes, self.pool = self.nodes, outer, pool
            return helper.make_graph(
                nodes, "side", [], [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)]
            )

        return self.node("If", "flag", then_branch=side(), else_branch=side())

    def step(self):
        kinds = [
            self.combined,
            self.combined,
            self.joined,
            self.joined,
            self.cut,
            self.cut_like,
            self.rolled,
            self.placed,
        ]
        kinds += [self.folded, self.convolved, self.pyramid, self.selected, self.selected_twice, self.attended]
        result = self.draw.choice([*kinds, self.counted, self.branched])(self.pick())
        self.pool.append(result)
        return result


def random_model(seed):
    maker = Maker(seed)
    results = [maker.step() for _ in range(maker.draw.randint(2, 6))]
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [size, 2]) for name, size in INPUTS.items()]
    inputs.append(helper.make_tensor_value_info("flag", TensorProto.BOOL, []))
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
    graph = helper.make_graph(maker.nodes, "sized", inputs, outputs, maker.constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


def inputs_of(lengths):
    rng = np.random.default_rng(lengths)
    return [*(rng.standard_normal((length, 2), np.float32) for length in lengths), np.array(rng.random() < 0.5)]


def answers(model: onnx.ModelProto, lengths):
    """ONNX Runtime's outputs for each of `lengths`, or None where it refuses them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.graph_optimization_level = (
        1,
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL,
    )
    options.enable_mem_pattern = options.enable_mem_reuse = False
    session, found = onnxruntime.InferenceSession(model.SerializeToString(), options), {}
    for sizes in lengths:
        try:
            found[sizes] = session.run(None, dict(zip([*INPUTS, "flag"], inputs_of(sizes), strict=True)))
        except Exception:  # its errors have no common base
            found[sizes] = None
    return found
