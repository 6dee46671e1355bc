"""Turns the values of a respelled graph into nodes, and its branches and loops into functions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from mindcc.frontend.mindir import own
from mindcc.frontend.mindir.vocabulary import STORED_NAMES
from mindcc.frontend.mindir.writer.dialect import function_call, mindspore_call, noted_formula
from mindcc.frontend.mindir.writer.nodes import Function, Name, shows_layers
from mindcc.frontend.mindir.writer.sizes import SIZE_TYPE, Sizes
from mindcc.ir import dims, ops
from mindcc.ir.custom import custom
from mindcc.ir.dims import Dim, Symbol
from mindcc.ir.errors import UnsupportedError
from mindcc.ir.graph import Graph
from mindcc.ir.operator import Operator
from mindcc.ir.value import Type, Value

_PASSES_EFFECTS = {"side_effect_propagate": 1}


class Body:
    """Writes a graph into `function`. The caller enters its parameters into `names`, and their sizes into `sizes`."""

    def __init__(self, function: Function) -> None:
        self.function, self.sizes = function, Sizes(function)
        self.names: dict[Value, Name] = {}

    def write(self, graph: Graph) -> None:
        for symbol, count in graph.sizes:
            self.sizes.take_from_tensor(symbol, partial(self._measure, symbol, count))
        for value in graph.values:
            if value not in self.names:
                self.function.layer = value.origin if shows_layers.get() else ""
                self.names[value] = self._node(value)
        self.function.layer = ""

    def _node(self, value: Value) -> Name:
        if value.data is not None:
            return self.function.file.constant(value.data)
        args, attrs = [self.names[arg] for arg in value.args], value.attrs
        op = partial(self.function.op, declared=value.type)
        if value.op is mindspore_call:
            return op(attrs["op_type"], *self._filled(attrs["inputs"], iter(args)), **dict(attrs["attributes"]))
        if value.op is ops.reshape:
            return op("Reshape", args[0], self._filled(_inferring(value.shape), iter(())))
        if value.op is ops.transpose:
            return op("Transpose", args[0], attrs["axes"])
        if value.op is ops.result:
            return op("TupleGetItem", args[0], attrs["index"])
        if value.op is function_call:
            callee, sizes = self._function("body", attrs["body"])
            return self.function.call(callee, *args, *sizes)
        if value.op is ops.cond:
            return self._cond(args[0], args[1:], attrs["if_true"], attrs["if_false"])
        if value.op is ops.while_loop:
            return self._while(args, attrs["body"])
        if value.op is noted_formula:
            settings = dict(attrs)
            operator, transposed = settings.pop("stands_for"), settings.pop("transposed")
            return self._noted(args[0], *self._note(operator, args[1:], settings, transposed))
        if value.op is custom:
            settings_given = (np.array(number) for _, number in attrs["settings"])
            return op(own.CUSTOM_PREFIX + attrs["routine"].label, *args, *settings_given)
        if value.op not in STORED_NAMES:
            raise UnsupportedError(f"The operator {value.op.name} at {value.origin!r} cannot be written to MindIR.")
        note, operands = self._note(value.op, args, attrs, False)
        return self.function.op(own.PREFIX + note.operator, operands, declared=value.type, **{own.ATTRIBUTE: str(note)})

    def _filled(self, outline: Any, args: Iterator[Name]) -> Any:
        if isinstance(outline, tuple):
            return tuple(self._filled(part, args) for part in outline)
        if isinstance(outline, dims.Formula):
            return self.sizes.number(outline)
        return next(args) if outline is ... else outline

    def _note(
        self, op: Operator[...], args: Sequence[Name], settings: Mapping[str, Any], transposed: bool
    ) -> tuple[own.Note, tuple[Name, ...]]:
        stored, sizes = STORED_NAMES[op], list[Dim]()
        if "body" in settings:
            body, given = self._function("body", settings["body"])
            counts = {name: count for name, count in settings.items() if name not in ("body", "length")}
            return own.Note(stored, len(args) + len(given), counts, body), (*args, *given)
        encoded = {name: own.encode(setting, sizes) for name, setting in settings.items()}
        return own.Note(stored, len(args), encoded, channels_first=transposed), (*args, *map(self.sizes.tensor, sizes))

    def _noted(self, formula: Name, note: own.Note, operands: tuple[Name, ...]) -> Name:
        return self.function.op(
            "Depend", formula, operands, declared=None, **_PASSES_EFFECTS, **{own.ATTRIBUTE: str(note)}
        )

    def _measure(self, symbol: Symbol, count: Value) -> Name:
        tensor = self.names[count]
        return self._noted(tensor, own.Note(own.MEASURE, 1), (tensor, self.sizes.tensor(symbol.high)))

    def _function(self, purpose: str, graph: Graph) -> tuple[Name, list[Name]]:
        """A function that gives the outputs of `graph` as a tuple, and the sizes that it takes after its inputs."""
        body = Body(self.function.file.function(purpose))
        body.names = {value: body.function.input(value.type) for value in graph.inputs}
        symbols = sorted(graph.free_symbols, key=lambda symbol: symbol.serial)
        for symbol in symbols:
            body.sizes.take_from_tensor(symbol, partial(Name, body.function.input(SIZE_TYPE)))
        body.write(graph)
        body.function.output(body.function.op("MakeTuple", *(body.names[value] for value in graph.outputs)))
        return body.function.name, [self.sizes.tensor(symbol.dim) for symbol in symbols]

    def _cond(self, condition: Name, args: Sequence[Name], if_true: Graph, if_false: Graph) -> Name:
        sides = [self._function("branch", graph) for graph in (if_true, if_false)]
        return _switch(self.function, condition, *((callee, *args, *sizes) for callee, sizes in sides))

    def _while(self, args: Sequence[Name], graph: Graph) -> Name:
        """The test chooses between a turn, which ends by calling the test again, and the exit."""
        body, sizes = self._function("body", graph)
        types, count = [*(x.type for x in graph.inputs), *[SIZE_TYPE] * len(sizes)], len(graph.outputs)
        test, tested = self._new_function("while", types)
        turn, before = self._new_function("turn", types)
        exit, final = self._new_function("exit", types[:count])
        test.output(_switch(test, tested[0], (turn.name, *tested), (exit.name, *tested[:count])))
        after = turn.call(body, *before)
        turn.output(turn.call(test.name, *(turn.op("TupleGetItem", after, at) for at in range(count)), *before[count:]))
        exit.output(exit.op("MakeTuple", *final))
        note = own.Note(ops.while_loop.name, len(types), {"carried": count}, body)
        return self._noted(self.function.call(test.name, *args, *sizes), note, (*args, *sizes))

    def _new_function(self, purpose: str, types: Sequence[Type]) -> tuple[Function, list[Name]]:
        function = self.function.file.function(purpose)
        return function, [function.input(type) for type in types]


def _switch(function: Function, condition: Name, *sides: Sequence[Name]) -> Name:
    closures = [function.op("Partial", *side, declared=None, **_PASSES_EFFECTS) for side in sides]
    return function.call(function.op("Switch", condition, *closures))


def _inferring(shape: dims.Shape) -> dims.Shape:
    """`shape` with -1 for its open size, if it has just one."""
    if sum(isinstance(size, dims.Formula) for size in shape) != 1 or 0 in shape:
        return shape
    return tuple(-1 if isinstance(size, dims.Formula) else size for size in shape)
