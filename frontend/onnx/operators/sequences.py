"""Sequences of tensors, which exist only while a model is read. So their lengths and indices must be known by then."""

from mindcc.frontend.onnx.operators.arguments import Datum, Fixed, Tensors, read_sizes
from mindcc.frontend.onnx.operators.table import translates
from mindcc.ir import dtypes, ops
from mindcc.ir.errors import OutOfRangeError
from mindcc.ir.formulas import rearranging
from mindcc.ir.formulas.checks import check_parts
from mindcc.ir.value import Value


@translates("Identity", "OptionalGetElement")
def identity(x: Datum) -> Datum:
    return x


@translates("SequenceConstruct", "SequenceEmpty")
def construct(*parts: Value, dtype: int = 1) -> Tensors:
    return Tensors(parts)


@translates("SplitToSequence")
def split(x: Value, split: Fixed | None = None, *, axis: int = 0, keepdims: bool = True) -> Tensors:
    if split is None:
        return Tensors(rearranging.split_by(x, axis, 1) if keepdims else rearranging.unstack(x, axis))
    sizes = read_sizes(split)
    return Tensors(rearranging.split(x, axis, sizes) if split.rank else rearranging.split_by(x, axis, sizes[0]))


@translates("ConcatFromSequence")
def concat(sequence: Tensors, *, axis: int, new_axis: bool = False) -> Value:
    return ops.stack(sequence.parts, axis) if new_axis else ops.concat(*sequence.parts, axis=axis)


@translates("SequenceLength")
def length(sequence: Tensors) -> Value:
    return ops.scalar(len(sequence.parts), dtypes.int64)


@translates("SequenceAt")
def at(sequence: Tensors, position: int) -> Value:
    return sequence.parts[_place(sequence, position)]


@translates("SequenceInsert")
def insert(sequence: Tensors, x: Value, position: int | None = None) -> Tensors:
    parts = sequence.parts
    check_parts("The sequence", len(parts))
    place = len(parts) if position is None or position == len(parts) else _place(sequence, position)
    return Tensors((*parts[:place], x, *parts[place:]))


@translates("SequenceErase")
def erase(sequence: Tensors, position: int = -1) -> Tensors:
    place = _place(sequence, position)
    return Tensors(sequence.parts[:place] + sequence.parts[place + 1 :])


def _place(sequence: Tensors, position: int) -> int:
    if not -len(sequence.parts) <= position < len(sequence.parts):
        raise OutOfRangeError(f"The position {position} is out of range for {sequence.type}.")
    return position % len(sequence.parts)
