"""The linear models, scalers and tree ensembles of `ai.onnx.ml`. Their inputs are [samples, features]."""

from typing import Literal, TypeAlias

import numpy as np

from mindcc.frontend.onnx.operators.arguments import Floats, Ints, Texts
from mindcc.frontend.onnx.operators.table import translates
from mindcc.frontend.onnx.operators.trees import Forest
from mindcc.ir import dtypes, ops
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ModelError, UnsupportedError
from mindcc.ir.formulas import indexing
from mindcc.ir.formulas.checks import check_divides, check_length, check_rank
from mindcc.ir.formulas.rearranging import flatten
from mindcc.ir.value import Value

Transform: TypeAlias = Literal["NONE", "SOFTMAX", "LOGISTIC"]


@translates("ai.onnx.ml.Scaler")
def scale(x: Value, *, offset: Floats = (0,), scale: Floats = (1,)) -> Value:
    wide = x if x.dtype == dtypes.float64 else ops.cast(x, dtypes.float32)
    return ops.cast((wide - ops.constant(offset, wide.dtype)) * ops.constant(scale, wide.dtype), dtypes.float32)


@translates("ai.onnx.ml.Normalizer")
def normalize(x: Value, *, norm: Literal["MAX", "L1", "L2"] = "MAX") -> Value:
    x = ops.cast(x, dtypes.float32)
    if norm == "MAX":
        length = ops.reduce(x, "maximum", -1)
    else:
        length = ops.reduce(ops.absolute(x), "add", -1) if norm == "L1" else ops.sqrt(ops.reduce(x * x, "add", -1))
    return x / ops.where(ops.equal(length, 0), 1, length)


@translates("ai.onnx.ml.Binarizer")
def binarize(x: Value, *, threshold: float = 0) -> Value:
    return ops.cast(ops.cast(x, dtypes.float32) > threshold, x.dtype)


@translates("ai.onnx.ml.Imputer")
def impute(
    x: Value,
    *,
    imputed_value_floats: Floats = (),
    imputed_value_int64s: Ints = (),
    replaced_value_float: float = 0,
    replaced_value_int64: int = 0,
) -> Value:
    missing = replaced_value_float if x.dtype in dtypes.FLOATS else replaced_value_int64
    is_missing = ops.not_equal(x, x) if np.isnan(missing) else ops.equal(x, missing)
    return ops.where(is_missing, ops.constant(imputed_value_floats or imputed_value_int64s, x.dtype), x)


@translates("ai.onnx.ml.ArrayFeatureExtractor")
def pick_features(x: Value, indices: Value) -> Value:
    return ops.with_rank(indexing.take(x, flatten(indices), -1), 2)


@translates("ai.onnx.ml.ZipMap")
def zip_map(x: Value, *, classlabels_int64s: Ints = (), classlabels_strings: Texts = ()) -> Value:
    """The plain tensor, whose columns are in the order of the labels."""
    return x


@translates("ai.onnx.ml.LinearRegressor")
def linear_regressor(
    x: Value,
    *,
    coefficients: Floats,
    intercepts: Floats = (),
    targets: int = 1,
    post_transform: Literal["NONE"] = "NONE",
) -> Value:
    return _linear(x, coefficients, intercepts, targets)


@translates("ai.onnx.ml.LinearClassifier")
def linear_classifier(
    x: Value,
    *,
    coefficients: Floats,
    intercepts: Floats = (),
    classlabels_ints: Ints = (),
    classlabels_strings: Texts = (),
    multi_class: bool = False,
    post_transform: Transform = "NONE",
) -> tuple[Value, Value]:
    labels = _labels(classlabels_ints, classlabels_strings)
    if len(intercepts) == 1 < labels.size:
        raise UnsupportedError("It has one score for two classes, on which runtimes disagree. Export one for each.")
    scores = _linear(x, coefficients, intercepts, int(labels.size))
    return ops.take(labels, ops.position_of(scores, "maximum", 1), 0), _transformed(scores, post_transform)


@translates("ai.onnx.ml.TreeEnsembleRegressor")
def tree_regressor(
    x: Value,
    *,
    n_targets: int,
    nodes_treeids: Ints,
    nodes_nodeids: Ints,
    nodes_featureids: Ints,
    nodes_modes: Texts,
    nodes_truenodeids: Ints,
    nodes_falsenodeids: Ints,
    target_treeids: Ints,
    target_nodeids: Ints,
    target_ids: Ints,
    nodes_values: Floats,
    target_weights: Floats,
    nodes_missing_value_tracks_true: Ints = (),
    nodes_hitrates: Floats = (),
    base_values: Floats = (),
    aggregate_function: Literal["SUM", "AVERAGE"] = "SUM",
    post_transform: Literal["NONE"] = "NONE",
) -> Value:
    children = nodes_truenodeids, nodes_falsenodeids, nodes_missing_value_tracks_true
    forest = Forest(nodes_treeids, nodes_nodeids, nodes_featureids, nodes_modes, nodes_values, *children)
    total = forest.sums(
        _samples(x), forest.table(target_treeids, target_nodeids, target_ids, target_weights, n_targets)
    )
    return _based(total / len(forest.roots) if aggregate_function == "AVERAGE" else total, base_values)


@translates("ai.onnx.ml.TreeEnsembleClassifier")
def tree_classifier(
    x: Value,
    *,
    nodes_treeids: Ints,
    nodes_nodeids: Ints,
    nodes_featureids: Ints,
    nodes_modes: Texts,
    nodes_truenodeids: Ints,
    nodes_falsenodeids: Ints,
    class_treeids: Ints,
    class_nodeids: Ints,
    class_ids: Ints,
    nodes_values: Floats,
    class_weights: Floats,
    classlabels_int64s: Ints = (),
    classlabels_strings: Texts = (),
    nodes_missing_value_tracks_true: Ints = (),
    nodes_hitrates: Floats = (),
    base_values: Floats = (),
    post_transform: Transform = "NONE",
) -> tuple[Value, Value]:
    """Two classes may share one score: the second's probability if no weight is negative, and else its margin."""
    children = nodes_truenodeids, nodes_falsenodeids, nodes_missing_value_tracks_true
    forest = Forest(nodes_treeids, nodes_nodeids, nodes_featureids, nodes_modes, nodes_values, *children)
    labels = _labels(classlabels_int64s, classlabels_strings)
    is_binary = labels.size == 2 and len(set(class_ids)) == 1
    columns = ((0,) * len(class_ids), 1) if is_binary else (class_ids, int(labels.size))
    weights = forest.table(class_treeids, class_nodeids, columns[0], class_weights, columns[1])
    scores = _based(forest.sums(_samples(x), weights), base_values)
    if is_binary:
        is_probability = post_transform == "NONE" and min(class_weights) >= 0
        scores = ops.concat(1 - scores if is_probability else -scores, scores, axis=1)
    return ops.take(labels, ops.position_of(scores, "maximum", 1), 0), _transformed(scores, post_transform)


def _samples(x: Value) -> Value:
    check_rank("The input", x, 1, 2)
    return ops.with_rank(x if x.dtype == dtypes.float64 else ops.cast(x, dtypes.float32), 2)


def _linear(x: Value, coefficients: Floats, intercepts: Floats, count: int) -> Value:
    check_divides("The number of results", count, len(coefficients))
    weights: Array = np.reshape(coefficients, (count, -1)).T
    return _based(ops.cast(_samples(x), dtypes.float32) @ ops.constant(weights, dtypes.float32), intercepts)


def _based(scores: Value, base: Floats) -> Value:
    check_length("The values to add", base, 0, int(scores.shape[1]))
    return scores + ops.constant(base, scores.dtype) if base else scores


def _labels(numbers: Ints, texts: Texts) -> Value:
    if texts:
        raise UnsupportedError("Its classes are strings, and tensors hold only numbers. Train it on their numbers.")
    if not numbers:
        raise ModelError("It has no classes. Export the model again.")
    return ops.constant(numbers, dtypes.int64)


def _transformed(scores: Value, transform: Transform) -> Value:
    if transform == "NONE":
        return scores
    return ops.softmax(scores, axis=1) if transform == "SOFTMAX" else ops.sigmoid(scores)
