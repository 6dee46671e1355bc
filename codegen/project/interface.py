"""The C interface of one model: its arguments, its memory and its saved state, as the templates need them."""

import hashlib
import math
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from mindcc.codegen import c_syntax
from mindcc.codegen.program import Options, Program
from mindcc.codegen.project import names
from mindcc.codegen.project.signature import Signature, Tensor
from mindcc.codegen.targets import ALIGNMENT, aligned
from mindcc.ir import dims, given_sizes
from mindcc.ir.dims import Symbol
from mindcc.ir.graph import LENGTH, SEED, Graph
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
    values: str  # in words, if a range does not say all
    refusals: list[str]  # the conditions under which it is none of them, although in its range


@dataclass(frozen=True)
class OpenAxis:
    """A length that the axes of some inputs have, for the program that finds the sizes from the shapes of files."""

    name: str
    low: int
    high: int
    length: str  # in the size arguments
    is_free: bool  # it is one of them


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
class Room:
    """A state that grows: `runs` times room for `longest` steps. Its length lies at another offset."""

    offset: int
    length_offset: int
    runs: int
    longest: int
    step_bytes: int


@dataclass(frozen=True)
class Interface:
    signature: Signature
    ranged: list[SizeArgument]
    inputs: list[TensorArgument]
    outputs: list[TensorArgument]
    measured: list[SizeArgument]
    memory: Memory
    axes: list[OpenAxis]
    readings: dict[str, str]  # each ranged size, from `sizes`, which has the lengths of the axes
    rooms: list[Room]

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
    def has_related_axes(self) -> bool:
        """Whether lengths can be wrong although each is in its range."""
        return not all(axis.is_free for axis in self.axes) or any(size.refusals for size in self.ranged)

    @property
    def max_rank(self) -> int:
        return max([1, *(len(x.shape) for x in self.inputs + self.outputs)])

    @property
    def required_pointers(self) -> list[str]:
        tensors = [x.identifier for x in self.inputs + self.outputs if x.elements]
        return tensors + [size.identifier for size in self.measured]


def describe(graph: Graph, program: Program, options: Options) -> Interface:
    memory = _plan_memory(graph, program, options)
    saved_bytes = STATE_HEADER_BYTES + program.state_bytes + STATE_CHECKSUM_BYTES
    plain_names = [f"out{at}" for at in range(len(graph.outputs))]
    output_names = graph.names if len(graph.names) == len(plain_names) else plain_names
    signature = Signature(
        inputs=tuple(
            Tensor(x.attrs["name"] or f"in{at}", x.dtype, tuple(map(given_sizes.without_steps, x.shape)))
            for at, x in enumerate(graph.inputs)
        ),
        outputs=tuple(Tensor(name, x.dtype, x.shape) for name, x in zip(output_names, graph.outputs, strict=True)),
        memory_bytes=memory.total,
        state_bytes=saved_bytes if graph.state and not options.borrows_state else 0,
        state_layout=_state_layout(graph),
        ranks=max(partners(graph), default=-1) + 1,
        faults=graph.faults,
        seed_offset=None if options.borrows_state else _offset_of(graph, SEED, 16),
        length_offset=_offset_of(graph, LENGTH, 8) if any(entry.extent for entry in graph.state) else None,
    )
    ranged, measured = signature.ranged, signature.measured
    symbols = ranged + measured
    spelled = dict(zip(symbols, names.identifiers("dim", (symbol.name for symbol in symbols)), strict=True))
    sizes = [_size(symbol, spelled, program.sizes.index(symbol), symbol in ranged) for symbol in symbols]
    lengths = dict.fromkeys(size for x in signature.inputs for size in x.shape if isinstance(size, dims.Formula))
    codes: dict[dims.Dim, int] = {size: -1 - at for at, size in enumerate(lengths)}
    free = {symbol.dim for symbol in ranged}
    axes = [OpenAxis(str(size), *size.bounds, c_syntax.format_dim(size, spelled), size in free) for size in lengths]
    readings = {}
    for symbol, at, axis, slope, rest in signature.readings:
        length = f"sizes[{-1 - codes[signature.inputs[at].shape[axis]]}]"
        length += f" - {c_syntax.operand(c_syntax.format_dim(rest, spelled))}" * (rest != 0)
        readings[spelled[symbol]] = length if slope == 1 else f"{c_syntax.operand(length)} / {slope}"
    identifiers = names.identifiers("in", (x.name for x in signature.inputs))
    inputs = [_argument(name, x, spelled, codes) for name, x in zip(identifiers, signature.inputs, strict=True)]
    outputs = [_argument(name, x, spelled, {}) for name, x in zip(plain_names, signature.outputs, strict=True)]
    chosen, found = sizes[: len(ranged)], sizes[len(ranged) :]
    return Interface(signature, chosen, inputs, outputs, found, memory, axes, readings, list(_rooms(graph)))


def _offset_of(graph: Graph, name: str, bytes: int) -> int | None:
    places = zip(graph.state, state_offsets(graph), strict=False)
    return next((at for x, at in places if (x.before.attrs["name"], x.initial.nbytes) == (name, bytes)), None)


def _rooms(graph: Graph) -> Iterator[Room]:
    offsets = state_offsets(graph)
    for entry, offset in zip(graph.state, offsets, strict=False):
        if entry.extent:
            (axis, length_at), shape = entry.extent, entry.initial.shape
            step_bytes = math.prod(shape[axis + 1 :]) * entry.initial.itemsize
            yield Room(offset, offsets[length_at], math.prod(shape[:axis]), shape[axis], step_bytes)


def _size(symbol: Symbol, spelled: Mapping[Symbol, str], slot: int, is_ranged: bool) -> SizeArgument:
    pairs = given_sizes.conditions(symbol) if is_ranged else []
    refusals = [" > ".join(c_syntax.format_dim(side, spelled) for side in pair) for pair in pairs]
    values = given_sizes.describe(symbol) if pairs else ""
    return SizeArgument(spelled[symbol], symbol.name, symbol.low, dims.upper(symbol.dim), slot, values, refusals)


def _argument(
    identifier: str, tensor: Tensor, spelled: Mapping[Symbol, str], codes: Mapping[dims.Dim, int]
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
        return Memory(0, 0, total=aligned(_MODEL_FIXED_BYTES + _GPU_FRAMES * 8 * (slots + 12)) + ALIGNMENT)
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
