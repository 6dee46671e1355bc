"""Transforms of any column. Most are written for many rows at once."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mindcc._absent import refuse_absent
from mindcc._tensor import settings as check
from mindcc._tensor.dtype import DTypeLike, numpy_type
from mindcc._training.updates import as_array
from mindcc.dataset import config as seeds
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, DTypeError, ShapeError

__all__ = ["Compose", "Duplicate", "OneHot", "PadEnd", "RandomApply", "RandomChoice", "RandomOrder", "TypeCast"]
refuse_absent(__name__)


_direct_calls = itertools.count()


class Transform:
    """For `Dataset.map`. It can also be called on one array."""

    _mc_takes_chunks = True  # and not only one row at a time
    _mc_is_costly = False  # it gets workers unasked
    _mc_minds_pictures = False  # it does something else with an image of Pillow's than with its array
    _mc_is_ours = True  # it calls no function of the user's

    def _mc_apply(self, rows: Array, rng: np.random.Generator) -> Array:
        """The first axis counts the rows, which must not be written."""
        raise NotImplementedError

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        if len(values) != 1:
            raise ArgumentError(f"{type(self).__name__} takes one column, not {len(values)}.")
        return self._mc_apply(as_array(values[0])[None], rng)[0, ...].copy()

    def __call__(self, *data: Any) -> Any:
        """Transforms one row, outside any dataset."""
        return self._mc_one(*data, rng=seeds.generator((seeds.seed_or(seeds.fresh_seed()), next(_direct_calls))))


class OfOneRow(Transform):
    _mc_takes_chunks = False

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        if len(values) != 1:
            raise ArgumentError(f"{type(self).__name__} takes one column, not {len(values)}.")
        return self._mc_change(values[0], rng)

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Any:
        raise NotImplementedError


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


def applied(operations: Iterable[Callable[..., Any]], values: tuple[Any, ...], rng: np.random.Generator) -> Any:
    """To one row, as a tuple."""
    for operation in operations:
        result = operation._mc_one(*values, rng=rng) if isinstance(operation, Transform) else operation(*values)
        values = result if isinstance(result, tuple) else (result,)
    return values


def are_ours(operations: Iterable[object]) -> bool:
    return all(isinstance(x, Transform) and x._mc_is_ours for x in operations)


class RandomOrder(Transform):
    """Applies all `transforms`, in a random order."""

    _mc_takes_chunks = False

    def __init__(self, transforms: Sequence[Callable[..., Any]]) -> None:
        self.transforms = [flattened(x) for x in check.as_list(transforms)]
        steps = flattened(transforms)
        self._mc_is_ours, self._mc_is_costly = are_ours(steps), any(getattr(x, "_mc_is_costly", 0) for x in steps)

    def _mc_chosen(self, rng: np.random.Generator) -> Iterable[int]:
        return rng.permutation(len(self.transforms))

    def _mc_one(self, *values: Any, rng: np.random.Generator) -> Any:
        values = applied([step for at in self._mc_chosen(rng) for step in self.transforms[at]], values, rng)
        return values[0] if len(values) == 1 else values


class RandomChoice(RandomOrder):
    """Applies one of `transforms`, at random."""

    def _mc_chosen(self, rng: np.random.Generator) -> Iterable[int]:
        return rng.integers(len(self.transforms), size=1)


class RandomApply(RandomOrder):
    """Applies all `transforms` with probability `prob`, and else none."""

    def __init__(self, transforms: Sequence[Callable[..., Any]], prob: float = 0.5) -> None:
        super().__init__(transforms)
        self.prob = check.share("prob", prob)

    def _mc_chosen(self, rng: np.random.Generator) -> Iterable[int]:
        return range(len(self.transforms) if rng.random() < self.prob else 0)


class Duplicate(OfOneRow):
    """Makes two columns of one."""

    def _mc_change(self, row: Any, rng: np.random.Generator) -> tuple[Array, Array]:
        return np.array(row), np.array(row)


class PadEnd(OfOneRow):
    """Cuts each axis to `pad_shape`, or fills it up with `pad_value`. An axis whose size is None stays as it is."""

    def __init__(self, pad_shape: Sequence[int | None], pad_value: float | str | None = None) -> None:
        self.pad_shape, self.pad_value = [x and check.whole("pad_shape", x) for x in pad_shape], pad_value

    def _mc_change(self, row: Any, rng: np.random.Generator) -> Array:
        return padded(np.asarray(row), self.pad_shape, self.pad_value)


def padded(row: Array, shape: Sequence[int | None], fill: float | str | None) -> Array:
    if len(shape) != row.ndim:
        raise ShapeError(f"A row of the shape {row.shape} cannot be padded to {list(shape)}.")
    fill = row.dtype.type() if fill is None else fill
    dtype = np.result_type(row, np.array(fill)) if row.dtype.kind in "SU" else row.dtype
    result = np.full([old if new is None else new for old, new in zip(row.shape, shape, strict=True)], fill, dtype)
    common = tuple(slice(min(sizes)) for sizes in zip(row.shape, result.shape, strict=True))
    result[common] = row[common]
    return result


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
