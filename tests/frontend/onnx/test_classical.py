"""`ai.onnx.ml`, against ONNX Runtime, on random forests of every kind of node."""

import numpy as np
import pytest
from support.onnx_models import Weight, assert_same, check, of_node, oracle, randn, saved

import mindcc

MODES = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]


def classical(folder, name, *inputs, **settings):
    return of_node(folder, f"ai.onnx.ml.{name}", *inputs, **settings)


def forest(rng, prefix, columns, low=-1.0):
    """Thresholds are whole numbers, so that samples meet them."""
    nodes, weights = [], []
    for tree in range(rng.integers(1, 6)):
        waiting, count = [0], 1
        for node in waiting:
            if count < 20 and rng.random() < 0.7:
                test = rng.integers(4), str(rng.choice(MODES)), float(rng.integers(-1, 2)), rng.integers(2)
                nodes.append((tree, node, *test, count, count + 1))
                waiting += [count, count + 1]
                count += 2
            else:
                nodes.append((tree, node, 0, "LEAF", 0.0, 0, 0, 0))
                weights += [(tree, node, column, rng.uniform(low, 0.3)) for column in columns]
    fields = [
        "treeids",
        "nodeids",
        "featureids",
        "modes",
        "values",
        "missing_value_tracks_true",
        "truenodeids",
        "falsenodeids",
    ]
    names = [f"nodes_{x}" for x in fields] + [f"{prefix}_{x}" for x in ("treeids", "nodeids", "ids", "weights")]
    return dict(zip(names, [*zip(*nodes, strict=True), *zip(*weights, strict=True)], strict=True))


def samples(rng):
    return rng.choice(np.float32([-1.5, -1, 0, 0.5, 1, np.nan]), (40, 4))


@pytest.mark.parametrize("seed", range(6))
def test_regression_trees(tmp_path, seed):
    rng = np.random.default_rng(seed)
    settings = {"n_targets": 2, "base_values": [0.5, 2.0], "aggregate_function": ["SUM", "AVERAGE"][seed % 2]}
    check(*classical(tmp_path, "TreeEnsembleRegressor", samples(rng), **forest(rng, "target", [0, 1]), **settings))


@pytest.mark.parametrize(
    ("labels", "columns", "low", "settings"),
    [
        ([7, 3, 5], [0, 1, 2], 0.0, {}),
        ([7, 3, 5], [0, 1, 2], -1.0, {"post_transform": "SOFTMAX", "base_values": [0.1, 0.2, 0.3]}),
        ([7, 3, 5], [0, 1, 2], -1.0, {"post_transform": "LOGISTIC"}),
        ([0, 1], [0], 0.0, {}),
        ([0, 1], [0], -1.0, {"post_transform": "LOGISTIC"}),
        ([0, 1], [0], -1.0, {"post_transform": "LOGISTIC", "base_values": [0.4]}),
        ([0, 1], [0], -1.0, {}),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_classifying_trees(tmp_path, seed, labels, columns, low, settings):
    rng = np.random.default_rng(seed)
    settings = forest(rng, "class", columns, low) | settings | {"classlabels_int64s": labels, "outputs": (1, 1)}
    check(*classical(tmp_path, "TreeEnsembleClassifier", samples(rng), **settings))


@pytest.mark.parametrize("target", ["native", "generic"])
def test_trees_compile_for_any_number_of_samples(tmp_path, target):
    rng = np.random.default_rng(1)
    path, x = classical(tmp_path, "TreeEnsembleRegressor", samples(rng), **forest(rng, "target", [0]), n_targets=1)
    model = mindcc.compile(path, shapes={"x0": "1..40,4"}, target=target)
    for count in (1, 40):
        assert_same(model(x[:count]), oracle(path)(x[:count]))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"nodes_truenodeids": [9, 0, 0]}, "a node that its tree lacks"),
        ({"nodes_truenodeids": [0, 0, 0]}, "leads back into itself"),
        ({"nodes_featureids": [4, 0, 0]}, "out of range"),
        ({"target_ids": [0, 1]}, "no result"),
        ({"nodes_values": [0.0]}, "Each list of the nodes"),
    ],
)
def test_a_damaged_tree_is_refused(tmp_path, change, problem):
    tree = {
        "nodes_treeids": [0, 0, 0], "nodes_nodeids": [0, 1, 2], "nodes_featureids": [0, 0, 0], "n_targets": 1,
        "nodes_modes": ["BRANCH_LT", "LEAF", "LEAF"], "nodes_values": [0.0] * 3, "nodes_truenodeids": [1, 0, 0],
        "nodes_falsenodeids": [2, 0, 0], "target_treeids": [0, 0], "target_nodeids": [1, 2], "target_ids": [0, 0],
        "target_weights": [1.0, 2.0],
    }  # fmt: skip
    path, x = classical(tmp_path, "TreeEnsembleRegressor", randn(2, 4), **tree | change)
    with pytest.raises(mindcc.Error, match=problem):
        mindcc.compile(path)(x)


LINEAR = {"coefficients": randn(12).tolist(), "intercepts": [0.1, -0.2, 0.3]}
GAPS = np.float32([[1, np.nan, 0, 2], [0, 0, 0, 0]])


@pytest.mark.parametrize(
    ("name", "inputs", "settings"),
    [
        ("Scaler", [randn(5, 4)], {"offset": [1.0, 2.0, 3.0, 4.0], "scale": [0.5, 2.0, 1.0, 3.0]}),
        ("Scaler", [np.int64([[1, 2]])], {"offset": [1.0], "scale": [0.5]}),
        *(
            ("Normalizer", [randn(5, 4) * np.float32([[1], [0], [1], [1], [1]])], {"norm": x})
            for x in ("MAX", "L1", "L2")
        ),
        ("Binarizer", [randn(5, 4)], {"threshold": 0.3}),
        ("Imputer", [GAPS], {"imputed_value_floats": [5.0, 6.0, 7.0, 8.0], "replaced_value_float": np.nan}),
        ("Imputer", [np.int64([[1, 2]])], {"imputed_value_int64s": [5], "replaced_value_int64": 2}),
        ("ArrayFeatureExtractor", [randn(5, 4), Weight(np.int64([3, 0]))], {}),
        ("ArrayFeatureExtractor", [randn(5), np.int64([[3], [0]])], {}),
        ("LinearRegressor", [randn(5, 4)], LINEAR | {"targets": 3}),
        *(
            (
                "LinearClassifier",
                [randn(5, 4)],
                LINEAR | {"classlabels_ints": [4, 2, 9], "post_transform": x, "outputs": (1, 1)},
            )
            for x in ("NONE", "SOFTMAX", "LOGISTIC")
        ),
    ],
)
def test_linear_models_and_scalers(tmp_path, name, inputs, settings):
    check(*classical(tmp_path, name, *inputs, **settings))


def test_a_zipped_output_is_its_tensor(tmp_path):
    text = "g (float[n, 2] x) => (seq(map(int64, float)) y) { y = ai.onnx.ml.ZipMap<classlabels_int64s=[3, 8]>(x) }"
    assert_same(mindcc.compile(saved(tmp_path, text))(randn(3, 2)), [randn(3, 2)])
