"""The C interface of one model: its arguments, its memory and its saved state, as the templates need them."""

import hashlib
import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from mindcc.codegen import c_syntax
from mindcc.codegen.program import Options, Program
from mindcc.codegen.project import names
from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.codegen.targets import ALIGNMENT, aligned
from mindcc.ir import dims
from mindcc.ir.dims import Symbol
from mindcc.ir.graph import Graph
from mindcc.ir.ops.collectives import partners

STATE_HEADER_BYTES, STATE_CHECKSUM_BYTES, STATE_VERSION = 24, 32, 2
_POOL_BYTES_PER_THREAD = 256  # pool.h asserts it
_MODEL_FIXED_BYTES = 192
_GPU_FRAMES = 5  # the run's, and one for each CUDA graph


@dataclass(frozen=True)
class SizeArgument:
    identifier: str
    name: str
    low: int
    high: int
    slot: int  # in the frame's sizes


@dataclass(frozen=True)
class TensorArgument:
    identifier: str
    tensor: Tensor
    c_type: str
    elements: int  # at most
    shape: tuple[str, ...]  # expressions in the size arguments
    pattern: tuple[int, ...]  # the shape as command.h wants it


@dataclass(frozen=True)
class Memory:
    """Offsets from the first aligned address of the caller's memory, where the model itself lies."""

    state: int
    arena: int
    total: int  # with the slack for aligning


@dataclass(frozen=True)
class Interface:
    signature: Signature
    ranged: list[SizeArgument]
    inputs: list[TensorArgument]
    outputs: list[TensorArgument]
    measured: list[SizeArgument]
    memory: Memory

    @property
    def parameters(self) -> list[str]:
        """Of NAME_run, after the model."""
        return [
            *(f"int64_t {size.identifier}" for size in self.ranged),
            *(f"const {x.c_type} *{x.identifier}" for x in self.inputs),
            *(f"{x.c_type} *{x.identifier}" for x in self.outputs),
            *(f"int64_t *{size.identifier}" for size in self.measured),
        ]

    @property
    def required_pointers(self) -> list[str]:
        tensors = [x.identifier for x in self.inputs + self.outputs if x.elements]
        return tensors + [size.identifier for size in self.measured]


def describe(graph: Graph, program: Program, options: Options) -> Interface:
    memory = _plan_memory(graph, program, options)
    saved_bytes = STATE_HEADER_BYTES + program.state_bytes + STATE_CHECKSUM_BYTES
    signature = Signature(
        inputs=tuple(Tensor(x.attrs["name"] or f"in{at}", x.dtype, x.shape) for at, x in enumerate(graph.inputs)),
        outputs=tuple(Tensor(f"out{at}", x.dtype, x.shape) for at, x in enumerate(graph.outputs)),
        memory_bytes=memory.total,
        state_bytes=saved_bytes if graph.state and not options.borrows_state else 0,
        state_layout=_state_layout(graph),
        ranks=max(partners(graph), default=-1) + 1,
        faults=graph.faults,
    )
    ranged, measured = signature.ranged, signature.measured
    symbols = ranged + measured
    spelled = dict(zip(symbols, names.identifiers("dim", (symbol.name for symbol in symbols)), strict=True))
    sizes = [SizeArgument(spelled[s], s.name, s.low, dims.upper(s.dim), program.sizes.index(s)) for s in symbols]
    codes = {symbol.dim: -1 - at for at, symbol in enumerate(ranged)}
    identifiers = names.identifiers("in", (x.name for x in signature.inputs))
    inputs = [_argument(name, x, spelled, codes) for name, x in zip(identifiers, signature.inputs, strict=True)]
    outputs = [_argument(x.name, x, spelled, {}) for x in signature.outputs]
    return Interface(signature, sizes[: len(ranged)], inputs, outputs, sizes[len(ranged) :], memory)


def _argument(
    identifier: str, tensor: Tensor, spelled: Mapping[Symbol, str], codes: Mapping[dims.Formula, int]
) -> TensorArgument:
    return TensorArgument(
        identifier,
        tensor,
        c_syntax.storage_type(tensor.dtype),
        elements=math.prod(tensor.bounds),
        shape=tuple(c_syntax.format_dim(size, spelled) for size in tensor.shape),
        pattern=tuple(size if isinstance(size, int) else codes.get(size, dims.upper(size)) for size in tensor.shape),
    )


def _plan_memory(graph: Graph, program: Program, options: Options) -> Memory:
    slots = len(graph.inputs) + len(graph.outputs) + len(program.sizes)
    if options.target.has_own_memory:  # the host holds only the frames
        return Memory(0, 0, total=aligned(_MODEL_FIXED_BYTES + _GPU_FRAMES * 8 * (slots + 11)) + ALIGNMENT)
    pool = _POOL_BYTES_PER_THREAD * (options.max_threads + 1) if options.max_threads > 1 else 0
    state = aligned(_MODEL_FIXED_BYTES + pool + 8 * slots)
    arena = state + aligned(program.state_bytes)
    return Memory(state, arena, total=arena + aligned(program.arena_bytes) + ALIGNMENT)


def state_offsets(graph: Graph) -> list[int]:
    """Where each tensor starts after the header of a saved state, and then where they end."""
    return list(accumulate((aligned(state.initial.nbytes) for state in graph.state), initial=0))


def state_header(graph: Graph, version: int = STATE_VERSION) -> bytes:
    return struct.pack("<12sIQ", b"mindccstate", version, _state_layout(graph))


def _state_layout(graph: Graph) -> int:
    tensors = [(state.before.attrs["name"], str(state.before.type)) for state in graph.state]
    arrays = zip(state_offsets(graph), (state.initial for state in graph.state), strict=False)
    places = [(at, x.dtype.name, x.shape) for at, x in arrays if x.size]
    return int.from_bytes(hashlib.sha256(ascii((tensors, places)).encode()).digest()[:8])
