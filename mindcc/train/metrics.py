"""Metrics for `Model.eval`."""

from mindcc._absent import refuse_absent

from mindcc.nn.metrics import (  # isort: skip
    F1, MAE, MSE, Accuracy, ConfusionMatrix, Fbeta, Loss, Metric, Perplexity, Precision, Recall,
    Top1CategoricalAccuracy, Top5CategoricalAccuracy, TopKCategoricalAccuracy, get_metric_fn, names, rearrange_inputs,
)  # fmt: skip

__all__ = [
    "F1", "MAE", "MSE", "Accuracy", "ConfusionMatrix", "Fbeta", "Loss", "Metric", "Perplexity", "Precision", "Recall",
    "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "TopKCategoricalAccuracy", "get_metric_fn", "names",
    "rearrange_inputs",
]  # fmt: skip
refuse_absent(__name__)
