"""Metrics: running figures over the batches of an evaluation, in NumPy."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from mindcc._tensor import settings as check
from mindcc._training.updates import as_array
from mindcc.ir import dtypes
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, Error, ShapeError


class NoSamplesError(Error, RuntimeError):
    """A metric was asked for its result before it had seen anything."""


class Metric:
    """A running figure over batches. A subclass defines `clear`, `update` and `eval`."""

    _indexes: list[int] | None = None

    def clear(self) -> None:
        """Forgets all batches."""
        raise NotImplementedError

    def update(self, *inputs: Any) -> None:
        """Takes in one batch, as tensors or arrays."""
        raise NotImplementedError

    def eval(self) -> Any:
        """The result for the batches since `clear`."""
        raise NotImplementedError

    @property
    def indexes(self) -> list[int] | None:
        """What `set_indexes` has set, if anything."""
        return self._indexes

    def set_indexes(self, indexes: Sequence[int]) -> Self:
        """Which of its inputs `update` uses, and in what order."""
        self._indexes = [check.whole("An index", index, 0) for index in indexes]
        return self

    def __call__(self, *inputs: Any) -> Any:
        """The result for this batch alone. Earlier ones are forgotten."""
        self.clear()
        self.update(*inputs)
        return self.eval()

    def _convert_data(self, data: Any) -> Array:
        """Users' metrics call this by MindSpore's name."""
        array = as_array(data)
        return array.astype(dtypes.working(array.dtype))


def rearrange_inputs(func: Callable[..., None]) -> Callable[..., None]:
    """Makes a metric's `update` follow `set_indexes`."""

    @functools.wraps(func)
    def update(self: Metric, *inputs: Any) -> None:
        if self.indexes and max(self.indexes) >= len(inputs):
            raise ArgumentError(f"The indexes {self.indexes} do not fit {len(inputs)} inputs.")
        func(self, *([inputs[at] for at in self.indexes] if self.indexes else inputs))

    return update


class _Summed(Metric):
    """Its result is a formula of sums over the batches."""

    _mc_takes = ("predictions", "labels")

    def __init__(self) -> None:
        self.clear()

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        """What one batch adds to each sum."""
        raise NotImplementedError

    def clear(self) -> None:
        self._mc_sums: list[Any] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        if len(inputs) != len(self._mc_takes):
            problem = f"{type(self).__name__} takes {' and '.join(self._mc_takes)}, but got {len(inputs)} inputs."
            raise ArgumentError(f"{problem} Choose among them with eval_indexes or set_indexes.")
        parts = self._mc_measure(*map(self._convert_data, inputs))
        if self._mc_sums and np.shape(parts[0]) != np.shape(self._mc_sums[0]):
            raise ShapeError(f"The number of classes has changed since {type(self).__name__} was cleared.")
        self._mc_sums = [total + part for total, part in zip(self._mc_sums or [0] * len(parts), parts, strict=True)]

    def _mc_totals(self) -> list[Any]:
        if not self._mc_sums:
            raise NoSamplesError(f"{type(self).__name__} has seen no sample. Call update before eval.")
        return self._mc_sums

    def eval(self) -> Any:
        total, count = self._mc_totals()
        return float(_share(total, count))


class Loss(_Summed):
    """The mean of the batches' losses, whatever their sizes."""

    _mc_takes = ("a loss",)  # type: ignore[assignment]

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        return float(inputs[0].mean()), 1


class MAE(_Summed):
    """The absolute error, summed within a sample and averaged over samples."""

    _mc_power = 1

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        predictions, labels = np.atleast_1d(*inputs)
        if predictions.size != labels.size:
            raise _misfit(predictions, labels)
        errors = np.abs(predictions.astype(np.float64) - labels.reshape(predictions.shape))
        return (errors**self._mc_power).sum(), len(labels)


class MSE(MAE):
    """The squared error, summed within a sample and averaged over samples."""

    _mc_power = 2


class Perplexity(_Summed):
    """`exp` of the mean negative log-likelihood. It takes probabilities, with the classes on the last axis."""

    def __init__(self, ignore_label: int | None = None) -> None:
        super().__init__()
        self.ignore_label = ignore_label

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        scores, labels = inputs[0].reshape(-1, inputs[0].shape[-1]), inputs[1].ravel()
        if len(scores) != len(labels):
            raise _misfit(*inputs)
        counted = np.flatnonzero(labels != self.ignore_label)
        likelihoods = scores[counted, _in_range(labels[counted], scores.shape[1])]
        return -np.log(np.maximum(likelihoods, 1e-10), dtype=np.float64).sum(), len(counted)

    def eval(self) -> float:
        return float(np.exp(super().eval()))


class TopKCategoricalAccuracy(_Summed):
    """The share of the samples whose label is among the `k` classes with the highest scores."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = check.whole("k", k)

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        scores, labels = _classified(*inputs)
        return (np.argsort(-scores, axis=1, kind="stable")[:, : self.k] == labels[:, None]).sum(), len(labels)


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of the samples whose label has the highest score."""

    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    """The share of the samples whose label is among the five classes with the highest scores."""

    def __init__(self) -> None:
        super().__init__(5)


class _Deciding(_Summed):
    """For "classification", scores on axis 1 and labels as numbers or one-hot; for "multilabel", both as 0 and 1."""

    def __init__(self, eval_type: str = "classification") -> None:
        super().__init__()
        self._mc_is_multilabel = check.choice("eval_type", eval_type, ("classification", "multilabel")) == "multilabel"

    def _mc_decisions(self, predictions: Array, labels: Array) -> tuple[Array, Array]:
        """What was predicted and what is true, as bool[samples, classes]."""
        if not self._mc_is_multilabel:
            scores, numbers = _classified(predictions, labels)
            classes = np.arange(scores.shape[1])
            return scores.argmax(1)[:, None] == classes, numbers[:, None] == classes
        if predictions.shape != labels.shape or labels.ndim < 2:
            raise _misfit(predictions, labels)
        if not np.isin([predictions, labels], (0, 1)).all():
            raise ArgumentError("For multilabel metrics, predictions and labels must be 0 or 1. Apply a threshold.")
        return _by_sample(predictions) == 1, _by_sample(labels) == 1


class Accuracy(_Deciding):
    """The share of the samples whose highest score is at their label; for "multilabel", whose labels are all right."""

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        predicted, true = self._mc_decisions(*inputs)
        return (predicted == true).all(1).sum(), len(true)


class Fbeta(_Deciding):
    """For each class, the harmonic mean of precision and recall, with the latter weighted by the square of `beta`."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self._mc_weight_of_recall = 1 - 1 / (1 + check.finite_positive("beta", beta) ** 2)

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        (predicted, true), weight = self._mc_decisions(*inputs), self._mc_weight_of_recall
        hits, chances = predicted & true, weight * true + (1 - weight) * predicted
        if self._mc_is_multilabel:
            return _share(hits.sum(1), chances.sum(1)).sum(), len(true)
        return hits.sum(0), chances.sum(0)

    def eval(self, average: bool = False) -> Any:
        """An array with the result for each class, or with `average` their mean."""
        shares = _share(*self._mc_totals())
        return float(shares.mean()) if average or self._mc_is_multilabel else shares


class F1(Fbeta):
    """For each class, the harmonic mean of precision and recall."""

    def __init__(self) -> None:
        super().__init__(1)


class Precision(Fbeta):
    """For each class, the share of its predictions that are right. For "multilabel", the mean over the samples."""

    _mc_weight_of_recall = 0

    def __init__(self, eval_type: str = "classification") -> None:
        _Deciding.__init__(self, eval_type)


class Recall(Precision):
    """For each class, the share of its samples that are found. For "multilabel", the mean over the samples."""

    _mc_weight_of_recall = 1


class ConfusionMatrix(_Summed):
    """Counts, with a row for each true class. Predictions are scores, class numbers, or probabilities of class 1."""

    def __init__(self, num_classes: int, normalize: str = "no_norm", threshold: float = 0.5) -> None:
        super().__init__()
        self.num_classes, self.threshold = check.whole("num_classes", num_classes), check.finite("threshold", threshold)
        self.normalize = check.choice("normalize", normalize, ("no_norm", "target", "prediction", "all"))

    def _mc_measure(self, *inputs: Array) -> Sequence[Any]:
        predicted, true = inputs
        if predicted.shape != true.shape:
            scores, true = _classified(predicted, true)
            predicted = scores.argmax(1)
        elif predicted.dtype.kind == "f":
            predicted = predicted >= self.threshold
        size = self.num_classes
        cells = _in_range(true, size).ravel() * size + _in_range(predicted, size).ravel()
        return [np.bincount(cells, minlength=size * size).reshape(size, size).astype(np.float64)]

    def eval(self) -> Array:
        (counts,) = self._mc_totals()
        axes = {"target": 1, "prediction": 0, "all": None}
        return _share(counts, counts.sum(axes[self.normalize], keepdims=True) if self.normalize in axes else 1)


_BY_NAME: dict[str, Callable[..., Metric]] = {
    "F1": F1,
    "acc": Accuracy,
    "accuracy": Accuracy,
    "confusion_matrix": ConfusionMatrix,
    "loss": Loss,
    "mae": MAE,
    "mse": MSE,
    "perplexity": Perplexity,
    "precision": Precision,
    "recall": Recall,
    "top_1_accuracy": Top1CategoricalAccuracy,
    "top_5_accuracy": Top5CategoricalAccuracy,
    "topk": TopKCategoricalAccuracy,
}


def names() -> list[str]:
    """What `get_metric_fn` knows."""
    return list(_BY_NAME)


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Metric:
    """A new metric by its name, such as "accuracy". The other arguments go to its class."""
    return _BY_NAME[check.choice("The name of a metric", name, _BY_NAME)](*args, **kwargs)


def by_name(metrics: Any) -> dict[str, Metric]:
    if isinstance(metrics, Mapping):
        return {name: check.instance(f"The metric {name!r}", metric, Metric) for name, metric in metrics.items()}
    if not isinstance(metrics, set | frozenset | list | tuple | None):
        raise ArgumentError(f"metrics must be a set of names or a dict of Metric objects, not {metrics!r}.")
    return {name: get_metric_fn(name) for name in sorted(metrics or (), key=str)}


def _classified(scores: Array, labels: Array) -> tuple[Array, Array]:
    """Scores as [samples, classes], and the number of each sample's class."""
    if scores.ndim < 2:
        raise _misfit(scores, labels)
    flat = _by_sample(scores)
    numbers = _by_sample(labels).argmax(1) if labels.shape == scores.shape and flat.shape[1] > 1 else labels.ravel()
    if len(numbers) != len(flat):
        raise _misfit(scores, labels)
    return flat, _in_range(numbers, flat.shape[1])


def _by_sample(array: Array) -> Array:
    return np.moveaxis(array, 1, -1).reshape(-1, array.shape[1])


def _in_range(labels: Array, classes: int) -> Array:
    if len(stray := labels[~np.isin(labels, np.arange(classes))]):
        raise ShapeError(f"There are {classes} classes, numbered from 0, but a label is {stray[0]}.")
    return labels.astype(np.int64)


def _share(part: Any, whole: Any) -> Array:
    """Nothing out of nothing is 0."""
    return np.asarray(part / np.where(whole == 0, 1, whole))


def _misfit(predictions: Array, labels: Array) -> ShapeError:
    return ShapeError(f"Predictions of the shape {predictions.shape} do not go with labels of {labels.shape}.")
