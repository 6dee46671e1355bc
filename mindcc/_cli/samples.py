"""Sample inputs from an .npz file, on which `quantize` calibrates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mindcc._cli import array_files
from mindcc.codegen.project.signature import Tensor
from mindcc.execution import arguments
from mindcc.frontend.model_file import Input
from mindcc.ir import dims
from mindcc.ir.dtypes import FLOATS, Array
from mindcc.ir.errors import ArgumentError, ShapeError
from mindcc.ir.graph import Graph
from mindcc.ir.value import Value
from mindcc.quantizer.calibration import Sample


def read_samples(path: Path, inputs: Sequence[Input], graph: Graph) -> list[Sample]:
    """Each array holds its input for many calls: stacked along a new first axis, or joined along the batch axis."""
    columns = []
    for given, value, array in zip(inputs, graph.inputs, _arrays_for(inputs, _load(path), path), strict=True):
        array = arguments.convert(given, array)
        if array.dtype in FLOATS and not (array < np.inf).all():
            raise ArgumentError(
                f"The calibration data for {given.name!r} holds NaN or infinity, other than a mask's -inf. "
                "Leave those rows out."
            )
        columns.append(_calls(given.name, value, array))
    if len({len(column) for column in columns}) != 1:
        counts = ", ".join(f"{len(column)} for {given.name!r}" for given, column in zip(inputs, columns, strict=True))
        raise ShapeError(f"Calibration needs as many samples for each input, but has {counts or 'no input'}.")
    try:
        tensors = [Tensor(given.name, given.dtype, x.shape) for given, x in zip(inputs, graph.inputs, strict=True)]
        arguments.infer_sizes(tensors, [column.shape[1:] for column in columns])
    except ShapeError as error:
        raise ShapeError(f"The calibration data does not fit. {error}") from None
    return [[np.asarray(array) for array in sample] for sample in zip(*columns, strict=True)]


def _load(path: Path) -> dict[str, Array]:
    if not isinstance(arrays := array_files.read(path), dict):
        raise ArgumentError(f"{str(path)!r} is not a whole .npz file of numbers. Write it with numpy.savez.")
    return arrays


def _arrays_for(inputs: Sequence[Input], arrays: dict[str, Array], path: Path) -> list[Array]:
    for names in ([given.name for given in inputs], [f"arr_{at}" for at in range(len(inputs))]):
        if arrays.keys() >= set(names):
            return [arrays[name] for name in names]
    if len(arrays) == len(inputs) == 1:
        return list(arrays.values())
    wanted, held = (", ".join(map(repr, names)) or "none" for names in ([given.name for given in inputs], arrays))
    raise ArgumentError(f"{str(path)!r} needs an array named after each input ({wanted}), but has {held}.")


def _calls(name: str, value: Value, array: Array) -> Array:
    calls = array
    if array.ndim == value.rank > 0 and array.size:
        batch = max(dims.bounds(value.shape[0])[0], 1)
        calls = array.reshape(-1, batch, *array.shape[1:]) if len(array) % batch == 0 else array
    ranges = map(dims.bounds, value.shape)
    fits = calls.ndim == value.rank + 1 and all(a <= n <= b for (a, b), n in zip(ranges, calls.shape[1:], strict=True))
    if not (fits and len(calls)):
        raise ShapeError(
            f"The calibration data for {name!r} is {list(array.shape)}, but the input is {list(value.shape)}. "
            "Stack one or more inputs along a new first axis, or join them along their own."
        )
    return calls
