"""Metrics, against their definitions and against MindSpore."""

import json

import numpy as np
import pytest
import scipy.special
from support.programs import call
from support.real_mindspore import PYTHON

import mindcc as ms
from mindcc import train

RNG = np.random.default_rng(0)
SCORES, LABELS = scipy.special.softmax(RNG.normal(size=(40, 4)), 1), RNG.integers(4, size=40)
GUESSES, TAGS = RNG.integers(2, size=(2, 40, 3))
COUNTS = np.histogram2d(LABELS, SCORES.argmax(1), [range(5)] * 2)[0]
PRECISION, RECALL = COUNTS.diagonal() / COUNTS.sum(0), COUNTS.diagonal() / COUNTS.sum(1)

CASES = {
    "Accuracy()": ((SCORES, np.eye(4)[LABELS]), COUNTS.trace() / 40),
    "Accuracy('multilabel')": ((GUESSES, TAGS), (GUESSES == TAGS).all(1).mean()),
    "Accuracy().set_indexes([2, 0])": ((LABELS, TAGS, SCORES), COUNTS.trace() / 40),
    "Precision()": ((SCORES, LABELS), PRECISION),
    "Recall()": ((SCORES, LABELS), RECALL),
    "Recall('multilabel')": ((GUESSES, TAGS), ((GUESSES & TAGS).sum(1) / np.maximum(TAGS.sum(1), 1)).mean()),
    "Fbeta(2)": ((SCORES, LABELS), 5 * PRECISION * RECALL / (4 * PRECISION + RECALL)),
    "ConfusionMatrix(4)": ((SCORES, LABELS), COUNTS),
    "ConfusionMatrix(4, 'target')": ((SCORES.argmax(1), LABELS), COUNTS / COUNTS.sum(1, keepdims=True)),
    "TopKCategoricalAccuracy(3)": ((SCORES, LABELS), (SCORES.argmin(1) != LABELS).mean()),
    "MAE()": ((SCORES[:, :3], TAGS), np.abs(SCORES[:, :3] - TAGS).sum(1).mean()),
    "MSE()": ((SCORES[:, :1], LABELS), np.square(SCORES[:, 0] - LABELS).mean()),
    "Perplexity(0)": ((SCORES, LABELS), np.exp(-np.log(SCORES[range(40), LABELS][LABELS != 0]).mean())),
    "Loss()": ((SCORES[:, 0],), (SCORES[:15, 0].mean() + SCORES[15:, 0].mean()) / 2),
}


@pytest.mark.parametrize("name", CASES)
def test_in_two_batches(name):
    metric, (inputs, expected) = eval(name, {x: getattr(train, x) for x in train.metrics.__all__}), CASES[name]
    metric.update(*inputs)
    metric.clear()
    for rows in (slice(15), slice(15, None)):
        metric.update(*(ms.Tensor(x[rows]) for x in inputs))
    np.testing.assert_allclose(metric.eval(), expected)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: train.Accuracy().eval(), "no sample"),
        (lambda: train.Accuracy()(SCORES, LABELS + 1), "a label is 4"),
        (lambda: train.Accuracy()(SCORES, LABELS[1:]), "do not go with"),
        (lambda: train.Accuracy()(SCORES), "got 1 inputs"),
        (lambda: train.Recall("multilabel")(SCORES, SCORES), "0 or 1"),
        (lambda: train.get_metric_fn("bleu"), "'accuracy'"),
    ],
)
def test_refusals(mistake, complaint):
    with pytest.raises(ms.Error, match=complaint):
        mistake()


IN_MINDSPORE = """
import json, sys, numpy as np, mindspore.train
results = []
for name, inputs in json.load(sys.stdin).items():
    metric = eval(name, vars(mindspore.train))
    metric.clear()
    for rows in (slice(15), slice(15, None)):
        metric.update(*(np.array(x)[rows] for x in inputs))
    results.append(np.array(metric.eval(**{"average": True} if name == "Recall('multilabel')" else {})).tolist())
print(json.dumps(results))
"""


@pytest.mark.full
def test_mindspore_agrees(tmp_path):
    given = json.dumps({name: [x.tolist() for x in inputs] for name, (inputs, _) in CASES.items()})
    results = json.loads(call(PYTHON, "-P", "-c", IN_MINDSPORE, input=given, cwd=tmp_path).stdout.splitlines()[-1])
    for (name, (_, expected)), result in zip(CASES.items(), results, strict=True):
        np.testing.assert_allclose(result, expected, 1e-6, err_msg=name)
