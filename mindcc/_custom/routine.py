"""A C function whose parameters fit its signature."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mindcc._custom import prototype
from mindcc._custom.prototype import NUMBER_TYPES
from mindcc._custom.signature import Signature, size
from mindcc._custom.source import Source
from mindcc.execution.call import pointer
from mindcc.execution.custom import load_routine
from mindcc.ir import dims, dtypes, ops
from mindcc.ir.custom import Settings, custom
from mindcc.ir.dims import Dim
from mindcc.ir.dtypes import Array
from mindcc.ir.errors import ArgumentError, UnsupportedError
from mindcc.ir.value import Type, Value

Gradient = Callable[[Sequence[Value], Value], Sequence[Value | None]]
"""From the cotangents of a node's results, and the node, to those of its inputs."""


class CRoutine:
    """Of its numbers, those named like a size get that size, and the others are its `settings`."""

    def __init__(self, source: Source, name: str, signature: Signature) -> None:
        definition = source.find(name)
        parameters = prototype.parameters(source, definition, signature)
        self.file, self.name, self.label, self.signature = source.file, name, name, signature
        self.parameter_types: Sequence[str] = [parameter.type for parameter in parameters]
        tensors = len(signature.inputs) + len(signature.outputs)
        self._numbers = {parameter.name: parameter.type for parameter in parameters[tensors:]}
        self.settings = [number for number in self._numbers if number not in signature.labels]
        self.gradient: Gradient | None = None
        self.backward: CRoutine | None = None  # where the gradient is in C
        try:
            signature.check_names([x for x in self.settings if NUMBER_TYPES[self._numbers[x]] in dtypes.INTEGERS])
            for setting, default in signature.defaults.items():
                self._checked(setting, default)
        except ArgumentError as error:
            raise source.refusal(definition.line, error) from None

    def __repr__(self) -> str:
        return f"{self.name} of {self.file.digest} as {self.signature}"

    def __call__(self, inputs: Sequence[Value], settings: Mapping[str, Any]) -> list[Value]:
        given = {name: self._checked(name, x) for name, x in {**self.signature.defaults, **settings}.items()}
        if missing := [name for name in self.settings if name not in given]:
            raise ArgumentError(
                f"{self.name} lacks a value for its parameter {missing[0]!r}, which is none of the declared sizes. "
                "Pass it by name, or give it a default in the signature."
            )
        return ops.results(custom(*inputs, routine=self, settings=tuple((name, given[name]) for name in self.settings)))

    def infer(self, inputs: Sequence[Type], settings: Settings) -> tuple[list[Type], list[float | Dim]]:
        known = self.signature.sizes(self.name, inputs, dict(settings))
        numbers = [known[name] if name in self.settings else size(ast.Name(name), known) for name in self._numbers]
        for name, number in zip(self._numbers, numbers, strict=True):
            self._check_range(name, dims.upper(number))
        return [Type(declared.dtype, declared.shape(known)) for declared in self.signature.outputs], numbers

    def run(self, arrays: Sequence[Array], settings: Settings) -> list[Array]:
        types, numbers = self.infer([Type(array.dtype, array.shape) for array in arrays], settings)
        inputs = [np.require(array, requirements=["C", "A"]) for array in arrays]
        outputs = [np.zeros(tuple(map(int, type.shape)), type.dtype) for type in types]
        self._function(*(pointer(array.reshape(-1).view(np.uint8)) for array in inputs + outputs), *numbers)
        return outputs

    def pull_back(self, grads: Sequence[Value], node: Value) -> Sequence[Value | None]:
        if self.gradient is None:
            raise UnsupportedError(
                f"The custom operator {self.name} has no gradient. Give it one, or use stop_gradient."
            )
        return self.gradient(grads, node)

    def gradient_in_c(self, source: Source, name: str) -> Gradient:
        """It takes the inputs and the gradients of the float outputs, and writes those of the float inputs."""
        own = self.signature
        by, of = (tuple(x for x in tensors if x.dtype in dtypes.FLOATS) for tensors in (own.inputs, own.outputs))
        backward = self.backward = CRoutine(source, name, Signature((*own.inputs, *of), by, {}))
        backward.label = f"{self.name}.gradient"
        if strangers := [setting for setting in backward.settings if setting not in self.settings]:
            problem = f"{strangers[0]!r} is neither a declared size nor a parameter of {self.name}."
            raise source.refusal(source.find(name).line, problem)

        def gradient(grads: Sequence[Value], node: Value) -> list[Value | None]:
            settings = {setting: x for setting, x in node.attrs["settings"] if setting in backward.settings}
            shares = iter(backward([*node.args, *(x for x in grads if x.dtype in dtypes.FLOATS)], settings))
            return [next(shares) if x.dtype in dtypes.FLOATS else None for x in node.args]

        return gradient

    @cached_property
    def _function(self) -> Callable[..., None]:
        return load_routine(self)

    def _checked(self, name: str, number: Any) -> float:
        if name not in self.settings:
            raise ArgumentError(f"{self.name} has no setting {name!r}. It has: {', '.join(self.settings) or 'none'}.")
        dtype = NUMBER_TYPES[self._numbers[name]]
        if not isinstance(number, int | float if dtype in dtypes.FLOATS else int):
            raise ArgumentError(
                f"{name!r} of {self.name} takes a Python number of type `{self._numbers[name]}`, not {number!r}."
            )
        self._check_range(name, number)
        return float(number) if dtype in dtypes.FLOATS else int(number)

    def _check_range(self, name: str, number: float) -> None:
        low, high = dtypes.extremes(NUMBER_TYPES[self._numbers[name]])
        if number < low or number > high:
            raise ArgumentError(f"{name!r} of {self.name} is {number}, which `{self._numbers[name]}` cannot hold.")
