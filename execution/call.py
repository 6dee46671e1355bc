"""The Python function around a model's C function.

A small model runs in microseconds, and loops over its arguments would cost as much again. So, as `dataclasses` does
for `__init__`, each model gets a function written out for its arguments. Only their numbers enter its text.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import _cffi_backend
import numpy as np

from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.execution import arguments
from mindcc.ir import dims
from mindcc.ir.dims import Symbol

if TYPE_CHECKING:
    from mindcc.execution.executable import OpenModel
    from mindcc.ir.dtypes import Array

Result: TypeAlias = "Array | tuple[Array, ...]"
Call: TypeAlias = Callable[[Sequence[Any]], Result]

# The same function as `cffi.FFI.from_buffer`, without a Python frame around it.
pointer: Callable[[Any], Any] = _cffi_backend.FFI().from_buffer

_DENSE_AND_ALIGNED = 0x101  # NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_ALIGNED
_REMEMBERED_SHAPES = 1024


def make_call(model: OpenModel, signature: Signature) -> Call:
    """The function keeps `model` alive. It checks the arguments itself, to give better messages than C can."""
    scope: dict[str, Any] = {
        "model": model,
        "run": model.library.model_run,
        "inputs": signature.inputs,
        "plan": lru_cache(_REMEMBERED_SHAPES)(partial(_plan, signature)),
        "cut": partial(_cut, signature),
        "wrong_count": arguments.wrong_count,
        "convert": arguments.convert,
        "pointer": pointer,
        "ndarray": np.ndarray,
        "empty": np.empty,
    }
    for prefix, tensors in (("x", signature.inputs), ("y", signature.outputs)):
        for at, tensor in enumerate(tensors):
            scope |= {f"{prefix}{at}_dtype": tensor.dtype, f"{prefix}{at}_shape": tensor.bounds}
    exec("def call(values):\n    " + "\n    ".join(_body(signature)), scope)
    call: Call = scope.pop("call")  # left in its own globals, it would keep the model open until a collection
    return call


def _body(signature: Signature) -> list[str]:
    inputs, outputs = _numbered("x", signature.inputs), _numbered("y", signature.outputs)
    sizes, counts = _numbered("size", signature.ranged), _numbered("count", signature.measured)
    lines = [f"if len(values) != {len(inputs)}: raise wrong_count(inputs, values)", f"{_tuple(inputs)} = values"]
    for at, x in enumerate(inputs):
        is_unfit = f"type({x}) is not ndarray or {x}.dtype is not {x}_dtype or ~{x}.flags.num & {_DENSE_AND_ALIGNED}"
        lines.append(f"if {is_unfit}: {x} = convert(inputs[{at}], {x})")
    plan = "plan" + _tuple([f"{x}.shape" for x in inputs])
    if sizes:
        lines.append(f"{_tuple(sizes + [f'{y}_shape' for y in outputs])} = {plan}")
    elif inputs:
        lines.append(f"if {' or '.join(f'{x}.shape != {x}_shape' for x in inputs)}: {plan}  # raises")
    lines += [f"{y} = empty({y}_shape, {y}_dtype)" for y in outputs]
    lines += [f"{count} = empty((), 'int64')" for count in counts]
    pointers = [f"pointer({name})" for name in inputs + outputs + counts]
    lines.append(f"with model.lock: status = run{_tuple(['model.handle', *sizes, *pointers])}")
    lines.append("if status: raise model.failure(status)")
    if counts:
        lines.append(f"{_tuple(outputs)} = cut({_tuple(outputs)}, {_tuple(sizes + counts)})")
    return [*lines, f"return {outputs[0] if len(outputs) == 1 else _tuple(outputs)}"]


def _plan(signature: Signature, *shapes: tuple[int, ...]) -> tuple[object, ...]:
    """The ranged sizes for inputs of these shapes, and then the shapes at which to allocate the outputs."""
    sizes = arguments.infer_sizes(signature.inputs, shapes, signature.readings)
    return (*(sizes[symbol] for symbol in signature.ranged), *(shape_at(tensor, sizes) for tensor in signature.outputs))


def _cut(signature: Signature, outputs: Sequence[Array], numbers: Sequence[int | Array]) -> list[Array]:
    """The outputs at their actual shapes. Each fills the start of an array that was allocated at its bound."""
    sizes = dict(zip(signature.ranged + signature.measured, map(int, numbers), strict=True))
    shapes = [shape_at(tensor, sizes) for tensor in signature.outputs]
    return [
        array if array.shape == shape else array.ravel()[: math.prod(shape)].reshape(shape).copy()
        for array, shape in zip(outputs, shapes, strict=True)
    ]


def shape_at(tensor: Tensor, sizes: dict[Symbol, int]) -> tuple[int, ...]:
    """At the bound of each size that is not among `sizes`."""
    return tuple([_length_at(size, sizes) if isinstance(size, dims.Formula) else size for size in tensor.shape])


def _length_at(size: dims.Formula, sizes: dict[Symbol, int]) -> int:
    return dims.value_at(size, sizes) if size.symbols <= sizes.keys() else dims.upper(dims.substitute(size, sizes))


def _numbered(prefix: str, items: Sequence[object]) -> list[str]:
    return [f"{prefix}{at}" for at in range(len(items))]


def _tuple(items: Sequence[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"
