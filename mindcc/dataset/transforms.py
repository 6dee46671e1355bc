"""Transforms of any column. Each is written for many rows at once."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mindcc._absent import refuse_absent
from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc._training.updates import as_array
from mindcc.dataset import config as seeds
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, DTypeError

__all__ = ["Compose", "OneHot", "TypeCast"]
refuse_absent(__name__)


_direct_calls = itertools.count()


class Transform:
    """For `Dataset.map`. It can also be called on one array."""

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        """The first axis counts the rows, which must not be written."""
        raise NotImplementedError

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Array:
        if len(values) != 1:
            raise ArgumentError(f"{type(self).__name__} takes one column, not {len(values)}.")
        return self._mc_apply(as_array(values[0])[None], rng)[0, ...].copy()

    def __call__(self, data: ArrayLike) -> Array:
        """Transforms one array, outside any dataset."""
        return self._mc_one(data, rng=seeds.generator((seeds.seed_or(seeds.fresh_seed()), next(_direct_calls))))


class Compose:
    """Several transforms or functions, one after the other."""

    def __init__(self, transforms: Sequence[Callable[..., Any]]) -> None:
        self.transforms = flattened(transforms)

    def __call__(self, *data: Any) -> Any:
        """Applies them to one row. A tuple that one returns is the arguments of the next."""
        for transform in self.transforms:
            result = transform(*data)
            data = result if isinstance(result, tuple) else (result,)
        return data[0] if len(data) == 1 else data


def flattened(operations: Any) -> list[Callable[..., Any]]:
    if not (given := check.as_list(operations)):
        raise ArgumentError("Expected a transform, a function or a list of them, but got none.")
    groups = (x.transforms if isinstance(x, Compose) else [check.function("An operation", x)] for x in given)
    return [operation for group in groups for operation in group]


class TypeCast(Transform):
    """Converts a column to `data_type`."""

    def __init__(self, data_type: DTypeLike) -> None:
        self.data_type = numpy_type(data_type)

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        return rows.astype(self.data_type, copy=False)


class OneHot(Transform):
    """A vector of `num_classes` with a 1 at the label. It has the label's own type; with smoothing, float64."""

    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        self.num_classes = check.whole("num_classes", num_classes)
        self.smoothing_rate = check.share("smoothing_rate", smoothing_rate)

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        if rows.dtype.kind not in "iu":
            raise DTypeError(f"OneHot takes integer labels, not {rows.dtype}. Put a TypeCast before it.")
        if len(stray := rows[(rows < 0) | (rows >= self.num_classes)]):
            raise ArgumentError(f"OneHot has {self.num_classes} classes, but met the label {stray[0]}.")
        labels = rows.reshape(len(rows), *(size for size in rows.shape[1:] if size != 1))
        hot: Array = (labels[..., None] == np.arange(self.num_classes)).astype(rows.dtype)
        return hot * (1 - self.smoothing_rate) + self.smoothing_rate / self.num_classes if self.smoothing_rate else hot
