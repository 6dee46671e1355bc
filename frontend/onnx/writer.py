"""Writes a graph as an ONNX file, in the standard operators of one version."""

import itertools
import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from onnx import helper, numpy_helper

from mindcc._version import __version__
from mindcc.codegen.passes.generic import drop_empty_work
from mindcc.frontend.mindir.writer.files import write_message
from mindcc.frontend.onnx import spelling
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.given_sizes import Reading, readings
from mindcc.ir.graph import Graph
from mindcc.ir.rewrite import rewrite
from mindcc.ir.value import Value

_OPSET, _IR_VERSION = 18, 8
_MOST_BYTES = 2**31 - 2**24  # of a message of protobuf
_BACK_TO_THE_START = -(2**63)

Name: TypeAlias = str
Operand: TypeAlias = Value | Name | np.ndarray | np.generic


def write(graph: Graph, path: Path) -> None:
    """The graph must have no state. A check that it makes becomes an index out of range."""
    graph, writer = rewrite(graph, (drop_empty_work, *spelling.RULES)), _Writer(itertools.count(), [])
    inputs = [x.attrs["name"] or f"input{at}" for at, x in enumerate(graph.inputs)]
    outputs = ["output"] if len(graph.outputs) == 1 else [f"output{at}" for at in range(len(graph.outputs))]
    outputs = [f"{name}_" if name in inputs else name for name in outputs]
    for reading in readings([x.shape for x in graph.inputs]):
        writer.sizes[reading.symbol] = partial(_Writer.solve, tensor=inputs[reading.input], reading=reading)
    for name, result in zip(outputs, writer.apply(graph, inputs), strict=True):
        writer.nodes.append(helper.make_node("Identity", [result], [name]))
    if sum(len(x.raw_data) for x in writer.weights) > _MOST_BYTES:
        raise UnsupportedError("The weights exceed the 2 GB of an ONNX file. Export the model as MindIR.")
    ends = [*map(_declared, inputs, graph.inputs)], [*map(_declared, outputs, graph.outputs)]
    main = helper.make_graph(writer.nodes, "main", *ends, writer.weights)
    versions = {"opset_imports": [helper.make_opsetid("", _OPSET)], "ir_version": _IR_VERSION}
    write_message(helper.make_model(main, producer_name="mindcc", producer_version=__version__, **versions), path)


def _declared(name: Name, value: Value) -> Any:
    shape = [size if isinstance(size, int) else str(size) for size in value.shape]
    is_measured = [any(hasattr(x, "count") for x in dims.symbols(size)) for size in value.shape]
    kind = helper.np_dtype_to_tensor_dtype(value.dtype)
    return helper.make_tensor_value_info(
        name, kind, [None if no else x for x, no in zip(shape, is_measured, strict=True)]
    )


class _Writer:
    """Of one graph, or of a body within another. A transposition waits for its user, since the next may undo it."""

    def __init__(self, numbers: Iterator[int], weights: list[Any], outer: "_Writer | None" = None) -> None:
        self.numbers, self.weights, self.nodes = numbers, weights, list[Any]()
        self.names: dict[Value, tuple[Any, tuple[int, ...]]] = {}  # each with the order of its axes that is meant
        self.sizes: ChainMap[Symbol, Callable[[_Writer], Name]] = outer.sizes.new_child() if outer else ChainMap()

    def apply(self, graph: Graph, inputs: Sequence[Name]) -> list[Name]:
        self.names |= {x: (name, tuple(range(x.rank))) for x, name in zip(graph.inputs, inputs, strict=True)}
        for value in graph.values:
            if value.op is ops.transpose:
                name, axes = self.place(value.args[0])
                self.names[value] = name, tuple(axes[axis] for axis in value.attrs["axes"])
            elif value not in self.names and not value.is_constant:
                self.names[value] = self.translated(value)
            for symbol in (symbol for symbol, count in graph.sizes if count is value):
                self.sizes[symbol] = partial(_Writer.as_size, number=self.name(value))
        return [self.name(x) for x in graph.outputs]

    def translated(self, value: Value) -> tuple[Any, tuple[int, ...]]:
        axes, simple = tuple(range(value.rank)), spelling.name_of(value)
        if value.op is ops.pad or (isinstance(value.op, ops.Elementwise) and simple):  # in the order in which `x` lies
            axes = next((self.place(x)[1] for x in value.args if x.rank and not x.is_constant), axes)
        order = sorted(range(value.rank), key=axes.__getitem__)
        if value.op is ops.pad:
            widths = (value.attrs["widths"][axis][side] for side in (0, 1) for axis in order)
            return self.op("Pad", self.name(value.args[0], order), self.vector(*widths), value.args[1]), axes
        if simple:
            operands = [self.name(x, order if x.rank else None) for x in value.args]
            return self.divided(simple, value, *operands) if simple in ("Div", "Mod") else self.op(
                simple, *operands
            ), axes
        if (method := getattr(self, f"of_{value.op.name}", None)) is None:
            raise UnsupportedError(f"ONNX has nothing for {value.op.name} at {value.origin!r}. Export it as MindIR.")
        is_image = value.op in (ops.conv, ops.pool)
        return method(value, *value.args, **value.attrs), (0, *axes[2:], 1) if is_image else axes

    def fresh(self) -> Name:
        return f"/{next(self.numbers)}"

    def place(self, value: Value) -> tuple[Any, tuple[int, ...]]:
        if value.data is not None and value not in self.names:
            self.names[value] = self.name(value.data), tuple(range(value.rank))
        return self.names[value]

    def name(self, x: Operand, order: Sequence[int] | None = None) -> Name:
        if isinstance(x, str):
            return x
        if not isinstance(x, Value):
            self.weights.append(numpy_helper.from_array(np.asarray(x), name := self.fresh()))
            return name
        if order and x.data is not None:
            return self.name(x.data.transpose(order))
        name, axes = self.place(x)
        perm = [axes[axis] for axis in order or range(x.rank)]
        return str(name) if perm == sorted(perm) else self.op("Transpose", name, perm=perm)

    def several(self, kind: str, count: int, *operands: Operand, **settings: Any) -> list[Name]:
        inputs, outputs = [self.name(x) for x in operands], [self.fresh() for _ in range(count)]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **settings))
        return outputs

    def op(self, kind: str, *operands: Operand, **settings: Any) -> Name:
        return self.several(kind, 1, *operands, **settings)[0]

    # Sizes are vectors of int64.

    def vector(self, *sizes: Dim) -> Name:
        if not any(map(dims.symbols, sizes)):
            return self.name(np.array(sizes, np.int64))
        if len(sizes) > 1:
            return self.op("Concat", *map(self.vector, sizes), axis=0)
        terms = ([*map(self.atom, atoms), self.vector(factor)] for atoms, factor in dims.terms(sizes[0]))
        return reduce(partial(self.op, "Add"), [reduce(partial(self.op, "Mul"), factors) for factors in terms])

    def atom(self, atom: dims.Atom) -> Name:
        if isinstance(atom, Symbol):
            return self.sizes[atom](self)
        left, right = self.vector(atom.left), self.vector(atom.right)
        rest = self.op("Min" if atom.kind == "min" else "Mod", left, right)
        return self.op("Div", self.op("Sub", left, rest), right) if atom.kind == "//" else rest

    def solve(self, tensor: Name, reading: Reading) -> Name:
        size = self.op("Shape", tensor, start=reading.axis, end=reading.axis + 1)
        return self.op("Div", self.op("Sub", size, self.vector(reading.rest)), self.vector(reading.slope))

    def as_size(self, number: Name) -> Name:
        return self.op("Reshape", number, self.vector(1))

    def scalar(self, size: Dim) -> Name:
        return self.op("Squeeze", self.vector(size))

    def shaped(self, x: Operand, shape: Sequence[Dim]) -> Name:
        return self.op("Reshape", x, self.vector(*shape), allowzero=1)

    def counting(self, length: Dim, step: int = 1) -> Name:
        return self.op("Range", np.int64(0), self.scalar(length * step), np.int64(step))

    # One method for each operator that is more than a name.

    def divided(self, kind: str, value: Value, a: Name, b: Name) -> Name:
        """An integer over 0 is 0 here, and a `where` may well throw that away. A runtime would stop."""
        divisor, settings = value.args[1].data, {"fmod": 1} if kind == "Mod" else {}
        if value.dtype in dtypes.FLOATS or (divisor is not None and divisor.all()):
            return self.op(kind, a, b, **settings)
        is_zero = self.cast(self.op("Not", self.cast(b, dtypes.bool_)), value.dtype)
        quotient = self.op(kind, a, self.op("Add", b, is_zero), **settings)
        return self.op("Sub", quotient, self.op("Mul", quotient, is_zero))

    def cast(self, x: Operand, dtype: dtypes.DType) -> Name:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(dtype))

    def of_cast(self, value: Value, x: Value, dtype: dtypes.DType) -> Name:
        """ONNX leaves open what becomes of a float that no integer of the type is near."""
        if x.dtype not in dtypes.FLOATS or dtype not in dtypes.INTEGERS:
            return self.cast(x, dtype)
        wide, (low, high) = self.cast(x, dtypes.float64), dtypes.extremes(dtype)
        most = np.float64(high) if dtype.itemsize < 8 else np.nextafter(np.float64(high), 0)
        held = self.op("Clip", self.op("Where", self.op("IsNaN", wide), np.float64(0), wide), np.float64(low), most)
        if dtype.itemsize < 8:
            return self.cast(held, dtype)
        rest = self.op("Mul", self.cast(self.op("Less", most, wide), dtype), np.array(high - int(most), dtype))
        return self.op("Add", self.cast(held, dtype), rest)

    def of_dimension(self, value: Value, size: Dim, dtype: dtypes.DType) -> Name:
        return self.cast(self.scalar(size), dtype)

    def of_iota(self, value: Value, length: Dim) -> Name:
        return self.counting(length)

    def of_reshape(self, value: Value, x: Value, shape: dims.Shape) -> Name:
        return self.shaped(x, value.shape)

    def of_broadcast(self, value: Value, x: Value, shape: dims.Shape) -> Name:
        return self.op("Expand", x, self.vector(*shape))

    def of_concat(self, value: Value, *parts: Value, axis: int) -> Name:
        return self.op("Concat", *parts, axis=axis)

    def of_section(self, value: Value, x: Value, starts: dims.Shape, steps: Sequence[int], shape: dims.Shape) -> Name:
        firsts = [at + min(step, 0) * (size - 1) for at, step, size in zip(starts, steps, shape, strict=True)]
        ends = [at + abs(step) * size for at, step, size in zip(firsts, steps, shape, strict=True)]
        part = self.op("Slice", x, *(self.vector(*y) for y in (firsts, ends, range(x.rank), map(abs, steps))))
        for axis in (axis for axis, step in enumerate(steps) if step < 0):
            part = self.op("Slice", part, *map(self.vector, (-1, _BACK_TO_THE_START, axis, -1)))
        return part

    def of_windows(
        self, value: Value, x: Value, sizes: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
    ) -> Name:
        result, rank = self.name(x), len(sizes)
        for axis in reversed(range(rank)):
            starts = self.op("Unsqueeze", self.counting(value.shape[axis + 1], strides[axis]), self.vector(1))
            places = self.op("Add", starts, np.arange(sizes[axis]) * dilations[axis])
            result = self.op("Gather", result, places, axis=axis + 1)
        return self.op("Transpose", result, perm=[0, *range(1, 2 * rank, 2), *range(2, 2 * rank + 1, 2), 2 * rank + 1])

    def of_reduce(self, value: Value, x: Value, combiner: str, axes: Sequence[int]) -> Name:
        result = self.op(spelling.REDUCTIONS[combiner], x, self.vector(*axes), noop_with_empty_axes=1)
        if combiner in ("add", "multiply") or x.dtype not in dtypes.FLOATS:
            return result
        only_nan = self.op("Where", self.op("IsNaN", x), x, np.zeros((), x.dtype))  # which runtimes would pass over
        return self.op("Add", result, self.op("ReduceSum", only_nan, self.vector(*axes), noop_with_empty_axes=1))

    def of_accumulate(self, value: Value, x: Value, combiner: str, axis: int) -> Name:
        return self.op("CumSum", x, np.int64(axis))

    def of_argsort(self, value: Value, x: Value, axis: int, descending: bool) -> Name:
        return self.several("TopK", 2, x, self.vector(x.shape[axis]), axis=axis, largest=descending)[1]

    def of_softmax(self, value: Value, x: Value, axis: int) -> Name:
        return self.op("Softmax", x, axis=axis)

    def of_standardize(self, value: Value, x: Value, axes: Sequence[int], epsilon: float) -> Name:
        ones = np.ones([int(size) for size in x.shape[axes[0] :]], x.dtype)
        return self.op("LayerNormalization", x, ones, axis=axes[0], epsilon=epsilon)

    def of_conv(self, value: Value, x: Value, w: Value, groups: int, **geometry: Any) -> Name:
        weights = self.name(w, (w.rank - 1, w.rank - 2, *range(w.rank - 2)))
        return self.over_windows("Conv", x, weights, group=groups, **geometry)

    def of_pool(self, value: Value, x: Value, combiner: str, window: Sequence[int], **geometry: Any) -> Name:
        if combiner == "maximum":
            return self.over_windows("MaxPool", x, kernel_shape=window, **geometry)
        del geometry["dilations"]
        means = self.over_windows("AveragePool", x, kernel_shape=window, count_include_pad=1, **geometry)
        return self.op("Mul", means, np.array(math.prod(window), x.dtype))

    def over_windows(self, kind: str, x: Value, *others: Name, padding: Any, **settings: Any) -> Name:
        planes = self.name(x, (0, x.rank - 1, *range(1, x.rank - 1)))
        return self.op(kind, planes, *others, pads=[*itertools.chain(*zip(*padding, strict=True))], **settings)

    def within(self, indices: Operand, length: Dim, other: Dim) -> tuple[Name, Name]:
        """Which indices are valid, and all with `other` in place of the rest."""
        at = self.cast(indices, dtypes.int64)
        is_valid = self.op(
            "And", self.op("Less", at, self.scalar(length)), self.op("Less", self.scalar(-length - 1), at)
        )
        return is_valid, self.op("Where", is_valid, at, self.scalar(other))

    def of_gather(self, value: Value, x: Value, indices: Value, axis: int) -> Name:
        is_valid, places = self.within(indices, x.shape[axis], 0)
        source, length, zero = self.name(x), x.shape[axis], np.zeros((), x.dtype)
        if dims.bounds(length)[0] == 0:  # there must be something to read in vain
            source = self.op("Pad", source, self.vector(0, dims.maximum(1 - length, 0)), zero, self.vector(axis))
            length = dims.maximum(length, 1)
        if indices.size == indices.shape[axis]:
            found = self.op("Gather", source, self.shaped(places, [indices.size]), axis=axis)
        else:
            whole = self.op("Expand", source, self.vector(*value.shape[:axis], length, *value.shape[axis + 1 :]))
            found = self.op("GatherElements", whole, self.op("Expand", places, self.vector(*value.shape)), axis=axis)
        return self.op("Where", is_valid, found, zero)

    def of_scatter(self, value: Value, x: Value, at: Value, updates: Value, axis: int, combiner: str | None) -> Name:
        """Updates out of range go to one more place, which is cut off again."""
        length = x.shape[axis]
        places = self.within(at, length, length)[1]
        places = self.op(
            "Add", places, self.op("Where", self.op("Less", places, np.int64(0)), self.scalar(length), np.int64(0))
        )
        longer = self.op("Pad", x, self.vector(0, 1), np.zeros((), x.dtype), self.vector(axis))
        result = self.op("ScatterElements", longer, places, updates, axis=axis, reduction=spelling.SCATTERS[combiner])
        return self.op("Slice", result, *map(self.vector, (0, length, axis)))

    def of_require(self, value: Value, condition: Value, fault: object) -> Name:
        return self.name(condition)

    def of_provided(self, value: Value, passed: Value, x: Value) -> Name:
        alone = self.op("Unsqueeze", x, self.vector(0))
        return self.op("Gather", alone, self.cast(self.op("Not", passed), dtypes.int64))

    def of_result(self, value: Value, several: Value, index: int) -> Name:
        return str(self.names[several][0][index])

    def body(self, inputs: Sequence[Value], outputs: Sequence[Value], fill: Callable[..., Sequence[Name]]) -> Any:
        """`fill` gets the body's writer and the names of its inputs."""
        inner, given = _Writer(self.numbers, self.weights, self), [self.fresh() for _ in inputs]
        results = [inner.op("Identity", name) for name in fill(inner, *given)]
        ends = [*map(_declared, given, inputs)], [*map(_declared, results, outputs)]
        return helper.make_graph(inner.nodes, self.fresh(), *ends)

    def of_cond(self, value: Value, condition: Value, *operands: Value, if_true: Graph, if_false: Graph) -> list[Name]:
        given = [self.name(x) for x in operands]
        first, second = (
            self.body([], x.outputs, partial(_Writer.apply, graph=x, inputs=given)) for x in (if_true, if_false)
        )
        return self.several("If", len(if_true.outputs), condition, then_branch=first, else_branch=second)

    def of_while_loop(self, value: Value, *operands: Value, body: Graph) -> list[Name]:
        given, count = [self.name(x) for x in operands], len(body.outputs)

        def turn(inner: _Writer, at: Name, goes_on: Name, *carried: Name) -> list[Name]:
            results = inner.apply(body, [*carried, *given[count:]])
            return [results[0], *results]

        loop = self.body([_TURN, _GOES_ON, *body.outputs], [_GOES_ON, *body.outputs], turn)
        return self.several("Loop", count, "", given[0], *given[:count], body=loop)

    def of_scan(
        self, value: Value, *operands: Value, body: Graph, length: Dim, carried: int, sliced: int
    ) -> list[Name]:
        given = [self.name(x) for x in operands]

        def turn(inner: _Writer, at: Name, goes_on: Name, *variables: Name) -> list[Name]:
            slices = [inner.op("Gather", x, at) for x in given[carried : carried + sliced]]
            return [goes_on, *inner.apply(body, [*variables, *slices, *given[carried + sliced :]])]

        loop = self.body([_TURN, _GOES_ON, *body.outputs[:carried]], [_GOES_ON, *body.outputs], turn)
        return self.several("Loop", len(body.outputs), self.scalar(length), np.True_, *given[:carried], body=loop)


_TURN, _GOES_ON = ops.scalar(0, dtypes.int64), ops.scalar(True, dtypes.bool_)
