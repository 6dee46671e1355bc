"""`SummaryCollector`, which records a run for TensorBoard."""

import re
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc.ir.errors import ArgumentError
from mindcc.train.callback.base import Callback, Metronome, RunContext, loss_of
from mindcc.train.callback.landscape import landscape_settings, remove_waypoints, save_waypoint
from mindcc.train.summary import PNG_COLOR_TYPES, SummaryRecord

_DEFAULT_HISTOGRAMS = 5


class SummaryCollector(Callback):
    """Records the loss and histograms of weights at the first step and every `collect_freq`, and each evaluation.

    `collect_specified_data` may hold "collect_metric", "collect_input_data", and as "histogram_regular" a pattern for
    the names of the weights, in place of the first five. Without `keep_default_action`, only what it asks for is taken.
    With a dict as "collect_landscape", the weights after each epoch are saved for `SummaryLandscape`.
    """

    def __init__(
        self,
        summary_dir: PathLike,
        collect_freq: int = 10,
        *,
        collect_specified_data: Mapping[str, Any] | None = None,
        keep_default_action: bool = True,
        **others: Any,
    ) -> None:
        wishes, default = dict(collect_specified_data or {}), check.flag("keep_default_action", keep_default_action)
        self.__wants_metrics, self.__wants_input = (
            wishes.pop(f"collect_{x}", default) for x in ("metric", "input_data")
        )
        pattern, self.__most_weights = wishes.pop("histogram_regular", None), _DEFAULT_HISTOGRAMS if default else 0
        landscape = wishes.pop("collect_landscape", None)
        self.__landscape = None if landscape is None else landscape_settings(landscape)
        check.refuse_options("SummaryCollector", wishes | others)
        try:
            self.__pattern = None if pattern is None else re.compile(pattern)
        except (re.error, TypeError) as error:
            raise ArgumentError(f"histogram_regular is not a regular expression: {error}.") from None
        self._mc_folder, self.__collecting = as_path(summary_dir), Metronome(check.whole("collect_freq", collect_freq))

    def __enter__(self) -> Self:
        self.__record, self.__is_first = SummaryRecord(self._mc_folder), True
        return self

    def __exit__(self, *error: Any) -> None:
        self.__record.close()

    def on_train_begin(self, run_context: RunContext) -> None:
        if self.__landscape:
            run_context._afterwards(self.__start_landscape)  # since a later callback may resume an earlier run

    def __start_landscape(self, run_context: RunContext) -> None:
        remove_waypoints(self._mc_folder, run_context.original_args().cur_epoch_num)
        self.on_train_epoch_end(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if self.__landscape:
            args = run_context.original_args()
            save_waypoint(self._mc_folder, args.cur_epoch_num, args.network, self.__landscape)

    def on_train_step_end(self, run_context: RunContext) -> None:
        args = run_context.original_args()
        if not (self.__collecting.is_due(args.cur_step_num) or self.__is_first):
            return
        if self.__wants_metrics:
            self.__record.add_value("scalar", "loss/auto", loss_of(args.net_outputs))
        data = args.train_dataset_element[0]
        if self.__is_first and self.__wants_input and data.ndim == 4 and data.shape[1] in PNG_COLOR_TYPES:
            self.__record.add_value("image", "input_data/auto", data)
        weights = args.network.trainable_params()
        if self.__pattern:
            weights = [weight for weight in weights if self.__pattern.match(weight.name)]
        for weight in weights if self.__pattern else weights[: self.__most_weights]:
            self.__record.add_value("histogram", f"{weight.name}/auto", weight)
        self.__record.record(args.cur_step_num)
        self.__is_first = False

    def on_eval_end(self, run_context: RunContext) -> None:
        if self.__wants_metrics:
            for name, value in run_context.original_args().metrics.items():
                self.__record.add_value("scalar" if np.size(value) == 1 else "tensor", f"{name}/eval", value)
            self.__record.record((run_context._training or run_context).original_args().cur_step_num)
