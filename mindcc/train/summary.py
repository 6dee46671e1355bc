"""Event files for TensorBoard, written through tensorboardX."""

import struct
import time
import zlib
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from mindcc._absent import refuse_absent
from mindcc._checkpoint.files import PathLike, as_path
from mindcc._tensor import settings as check
from mindcc._tensor.tensor import Tensor
from mindcc._training.updates import as_array
from mindcc.execution.files import explained
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, ShapeError, UnsupportedError

__all__ = ["SummaryRecord"]
refuse_absent(__name__)

_HISTOGRAM_BUCKETS = 30
PNG_COLOR_TYPES = {1: 0, 3: 2}  # by the number of channels


class SummaryRecord:
    """Collects values with `add_value`, and writes them under a step with `record`. Use it in a `with` statement.

    The kinds are "scalar", "histogram", "image" and "tensor". The files are TensorBoard's, not MindInsight's, and need
    the extra `tensorboard`.
    """

    def __init__(self, log_dir: PathLike, file_prefix: str = "events", file_suffix: str = "_MS", **others: Any) -> None:
        check.refuse_options("SummaryRecord", others)
        try:
            from tensorboardX.proto.event_pb2 import Event  # type: ignore[import-untyped]
            from tensorboardX.record_writer import RecordWriter  # type: ignore[import-untyped]
        except ImportError:
            raise UnsupportedError("Summaries need tensorboardX. Install mindcc[tensorboard].") from None
        name = check.file_stem("The prefix and the suffix", f"{file_prefix}.out.tfevents.{time.time_ns()}{file_suffix}")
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

    def add_value(
        self, plugin: Literal["scalar", "histogram", "tensor", "image"], name: str, value: Tensor | ArrayLike
    ) -> None:
        """Keeps a "scalar", "histogram", "tensor" or "image" (the first of a channels-first batch) until `record`."""
        encode = _ENCODERS[check.choice("plugin", plugin, _ENCODERS)]
        self._values[check.instance("name", name, str)] = encode(as_array(value).astype(np.float64))

    def record(self, step: int) -> bool:
        """Writes the values that were added since the last record, under `step`. Returns True."""
        values = [{"tag": name, **fields} for name, fields in self._values.items()]
        self._write(step=check.whole("step", step, 0), summary={"value": values})
        self._values.clear()
        return True

    def flush(self) -> None:
        """Does nothing, for each record is flushed as it is written."""

    def close(self) -> None:
        """Closes the file. Values that have not been recorded are lost."""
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
    if array.ndim != 4 or array.shape[1] not in PNG_COLOR_TYPES or not array.size:
        raise ShapeError(f"Images for a summary are [batch, 1 or 3, height, width], not {array.shape}.")
    image = np.nan_to_num(np.moveaxis(array[0], 0, -1), posinf=0, neginf=0)
    (height, width, channels), low, high = image.shape, image.min(), image.max()
    low, high = (0, 1 if high <= 1 else 255) if low >= 0 and high <= 255 else (low, high)
    lines = np.rint((image - low) * 255 / ((high - low) or 1)).astype(np.uint8).reshape(height, -1)
    parts = (
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, PNG_COLOR_TYPES[channels]),
        b"IDAT" + zlib.compress(np.pad(lines, ((0, 0), (1, 0))).tobytes()),
        b"IEND",
    )
    png = b"\x89PNG\r\n\x1a\n" + b"".join((len(x) - 4).to_bytes(4) + x + zlib.crc32(x).to_bytes(4) for x in parts)
    return {"image": {"height": height, "width": width, "colorspace": channels, "encoded_image_string": png}}


_ENCODERS = {"scalar": _scalar, "histogram": _histogram, "tensor": _tensor, "image": _image}
