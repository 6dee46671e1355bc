"""Event files for TensorBoard, written through tensorboardX."""

import re
import struct
import time
import zlib
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from mindcc._checkpoint.files import PathLike, as_path
from mindcc._training import settings as check
from mindcc._training.arguments import as_array, refuse_options
from mindcc.execution.files import explained
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError
from mindcc.train.callback.base import Callback, Metronome, RunContext, loss_of
from mindcc.train.callback.checkpointing import file_stem
from mindcc.train.callback.landscape import landscape_settings, remove_waypoints, save_waypoint

_HISTOGRAM_BUCKETS, _DEFAULT_HISTOGRAMS = 30, 5
_PNG_COLOR_TYPES = {1: 0, 3: 2}  # by the number of channels


class SummaryRecord:
    """Collects values with `add_value`, and writes them under a step with `record`. Use it in a `with` statement."""

    def __init__(self, log_dir: PathLike, file_prefix: str = "events", file_suffix: str = "_MS", **others: Any) -> None:
        refuse_options("SummaryRecord", others)
        try:
            from tensorboardX.proto.event_pb2 import Event  # type: ignore[import-untyped]
            from tensorboardX.record_writer import RecordWriter  # type: ignore[import-untyped]
        except ImportError:
            raise UnsupportedError("Summaries need tensorboardX. Install mindcc[tensorboard].") from None
        name = file_stem("The prefix and the suffix", f"{file_prefix}.out.tfevents.{time.time_ns()}{file_suffix}")
        path = as_path(log_dir) / name
        with explained(f"write {str(path)!r}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._writer = RecordWriter(str(path))
        self.log_dir, self._event = str(path), Event
        self._values: dict[str, Any] = {}
        self._write(file_version="brain.Event:2")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add_value(self, plugin: str, name: str, value: Any) -> None:
        """`plugin` is "scalar", "histogram", "tensor", or "image" for the first of [batch, 1 or 3, height, width]."""
        encode = _ENCODERS[check.choice("plugin", plugin, _ENCODERS)]
        self._values[check.instance("name", name, str)] = encode(as_array(value).astype(np.float64))

    def record(self, step: int) -> bool:
        values = [{"tag": name, **fields} for name, fields in self._values.items()]
        self._write(step=check.whole("step", step, 0), summary={"value": values})
        self._values.clear()
        return True

    def flush(self) -> None:
        """Each record is flushed as it is written."""

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
        self._writer = None

    def _write(self, **fields: Any) -> None:
        if self._writer is None:
            raise ArgumentError("This SummaryRecord is closed. Make another.")
        with explained(f"write {self.log_dir!r}"):
            self._writer.write(self._event(wall_time=time.time(), **fields).SerializeToString())
            self._writer.flush()


def _scalar(array: Array) -> dict[str, Any]:
    if array.size != 1:
        raise ShapeError(f"A scalar for a summary has one element, not the shape {array.shape}.")
    return {"simple_value": array.item()}


def _histogram(array: Array) -> dict[str, Any]:
    values = array[np.isfinite(array)]
    if not values.size:
        return {"histo": {"num": 0}}
    counts, edges = np.histogram(values, _HISTOGRAM_BUCKETS)
    figures = {"min": values.min(), "max": values.max(), "sum": values.sum(), "sum_squares": values @ values}
    return {"histo": {**figures, "num": values.size, "bucket_limit": edges[1:].tolist(), "bucket": counts.tolist()}}


def _tensor(array: Array) -> dict[str, Any]:
    shape = {"dim": [{"size": size} for size in array.shape]}
    return {"tensor": {"dtype": "DT_DOUBLE", "tensor_shape": shape, "tensor_content": array.tobytes()}}


def _image(array: Array) -> dict[str, Any]:
    """Values from 0 to 1 or from 0 to 255 keep their brightness. Others are stretched over the whole range."""
    if array.ndim != 4 or array.shape[1] not in _PNG_COLOR_TYPES or not array.size:
        raise ShapeError(f"Images for a summary are [batch, 1 or 3, height, width], not {array.shape}.")
    image = np.nan_to_num(np.moveaxis(array[0], 0, -1), posinf=0, neginf=0)
    (height, width, channels), low, high = image.shape, image.min(), image.max()
    low, high = (0, 1 if high <= 1 else 255) if low >= 0 and high <= 255 else (low, high)
    lines = np.rint((image - low) * 255 / ((high - low) or 1)).astype(np.uint8).reshape(height, -1)
    parts = (
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, _PNG_COLOR_TYPES[channels]),
        b"IDAT" + zlib.compress(np.pad(lines, ((0, 0), (1, 0))).tobytes()),
        b"IEND",
    )
    png = b"\x89PNG\r\n\x1a\n" + b"".join((len(x) - 4).to_bytes(4) + x + zlib.crc32(x).to_bytes(4) for x in parts)
    return {"image": {"height": height, "width": width, "colorspace": channels, "encoded_image_string": png}}


_ENCODERS = {"scalar": _scalar, "histogram": _histogram, "tensor": _tensor, "image": _image}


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
        refuse_options("SummaryCollector", wishes | others)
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
        if self.__is_first and self.__wants_input and data.ndim == 4 and data.shape[1] in _PNG_COLOR_TYPES:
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
