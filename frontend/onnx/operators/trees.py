"""Decision trees as tables. Every sample takes one step down every tree at a time, and a leaf leads to itself."""

from collections.abc import Sequence

import numpy as np

from mindcc.frontend.onnx.operators.arguments import Floats, Ints, Texts
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ModelError
from mindcc.ir.formulas.checks import check_length, check_positive
from mindcc.ir.formulas.indexing import in_range
from mindcc.ir.operator import check_limits
from mindcc.ir.value import Type, Value

# Whether the test holds for a feature that is below its threshold, equal to it, above it, or NaN.
_TESTS = {
    "BRANCH_LEQ": (1, 1, 0, 0),
    "BRANCH_LT": (1, 0, 0, 0),
    "BRANCH_GTE": (0, 1, 1, 0),
    "BRANCH_GT": (0, 0, 1, 0),
    "BRANCH_EQ": (0, 1, 0, 0),
    "BRANCH_NEQ": (1, 0, 1, 1),
    "LEAF": (0, 0, 0, 0),
}


class Forest:
    """Its nodes are numbered with the leaves first. `children` has one for each outcome of a node's comparison."""

    def __init__(
        self,
        trees: Ints,
        nodes: Ints,
        features: Ints,
        modes: Texts,
        thresholds: Floats,
        if_true: Ints,
        if_false: Ints,
        nan_is_true: Ints,
    ) -> None:
        check_positive("The number of nodes", len(trees))
        for entries in (nodes, features, modes, thresholds, if_true, if_false, nan_is_true or trees):
            check_length("Each list of the nodes", entries, len(trees))
        if unknown := set(modes) - _TESTS.keys():
            raise ModelError(f"A node has the unknown mode {min(unknown)!r:.60}.")
        is_leaf = np.array(modes) == "LEAF"
        order, self.leaves = np.argsort(~is_leaf, kind="stable"), int(is_leaf.sum())
        self.numbers = {(trees[old], nodes[old]): new for new, old in enumerate(order.tolist())}
        ways = [self.find(trees, np.where(is_leaf, nodes, way).tolist()) for way in (if_true, if_false)]
        holds = np.array([_TESTS[mode] for mode in modes], bool)
        holds[:, 3] |= np.array(nan_is_true or 0, bool)
        self.children = np.where(holds, ways[0][:, None], ways[1][:, None])[order]
        self.features, self.thresholds = np.where(is_leaf, 0, features)[order], np.array(thresholds)[order]
        self.roots = self.find(trees, nodes)[np.unique(trees, return_index=True)[1]]

    def find(self, trees: Sequence[int], nodes: Sequence[int]) -> Array:
        try:
            return np.array([self.numbers[node] for node in zip(trees, nodes, strict=True)], np.int64)
        except (KeyError, ValueError):
            raise ModelError("It names a node that its tree lacks. Export the model again.") from None

    def table(self, trees: Ints, nodes: Ints, columns: Ints, weights: Floats, count: int) -> Value:
        """What each leaf adds to each of `count` results."""
        for entries in (columns, weights):
            check_length("Each list of the weights", entries, len(trees))
        check_limits(Type(dtypes.float64, (self.leaves, count)))
        rows, table = self.find(trees, nodes), np.zeros((self.leaves, count))
        if not (len(rows) and rows.max() < self.leaves and 0 <= min(columns) <= max(columns) < count):
            raise ModelError("A weight belongs to no leaf, or to no result. Export the model again.")
        np.add.at(table, (rows, np.array(columns)), weights)
        return ops.constant(table, dtypes.float32)

    def sums(self, x: Value, table: Value) -> Value:
        number = dtypes.int16 if len(self.children) < 2**15 else dtypes.int32
        children, thresholds = ops.constant(self.children.ravel(), number), ops.constant(self.thresholds, x.dtype)
        features = in_range(ops.constant(self.features, dtypes.int32), x.shape[1])

        def step(node: Value, _: Value) -> list[Value]:
            feature, threshold = ops.gather(x, ops.take(features, node, 0), 1), ops.take(thresholds, node, 0)
            outcome = ops.scalar(3, dtypes.int32)
            for at, holds in enumerate((feature < threshold, ops.equal(feature, threshold), feature > threshold)):
                outcome = ops.where(holds, at, outcome)
            return [ops.take(children, ops.cast(node, dtypes.int32) * 4 + outcome, 0)]

        start = ops.broadcast(ops.constant(self.roots, number), (x.shape[0], len(self.roots)))
        (leaves,) = ops.trace_scan(step, [start], [ops.iota(length=self.depth())])
        return ops.sum(ops.take(table, leaves, 0), 1)

    def depth(self) -> int:
        level = self.roots
        for depth in range(len(self.children)):
            if not len(level := level[level >= self.leaves]):
                return depth
            level = np.unique(self.children[level])
        raise ModelError("A tree leads back into itself. Export the model again.")
