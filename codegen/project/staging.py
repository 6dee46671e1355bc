"""The one block of device memory that a model has: weights, state, arena, and room for tensors that the host holds."""

from dataclasses import dataclass
from itertools import accumulate

from mindcc.codegen import c_syntax
from mindcc.codegen.passes.status import STATUS
from mindcc.codegen.program import Program
from mindcc.codegen.project.interface import Interface
from mindcc.codegen.project.weights import stored_bytes
from mindcc.codegen.targets import aligned
from mindcc.ir import dims


@dataclass(frozen=True)
class Staged:
    identifier: str
    offset: int
    bytes: str  # in this run


@dataclass(frozen=True)
class DeviceMemory:
    state: int
    arena: int
    status: int
    sizes: int
    inputs: list[Staged]
    outputs: list[Staged]
    total: int


def plan_device_memory(api: Interface, program: Program) -> DeviceMemory:
    tensors = api.inputs + api.outputs
    sizes = [stored_bytes(program), program.state_bytes, program.arena_bytes, STATUS.max_bytes, 8 * len(program.sizes)]
    sizes += [x.elements * x.tensor.dtype.itemsize for x in tensors]
    state, arena, status, symbols, *offsets, total = accumulate(map(aligned, sizes))
    names = {symbol: f"model->frame.sizes[{at}]" for at, symbol in enumerate(program.sizes)}
    staged = [
        Staged(x.identifier, offset, c_syntax.format_dim(dims.product(x.tensor.shape) * x.tensor.dtype.itemsize, names))
        for x, offset in zip(tensors, offsets, strict=True)
    ]
    return DeviceMemory(state, arena, status, symbols, staged[: len(api.inputs)], staged[len(api.inputs) :], total)
