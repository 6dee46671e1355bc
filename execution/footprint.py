"""What a model takes of a microcontroller's flash, RAM and stack, read from its 32-bit ELF objects."""

import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mindcc.codegen.project.layout import Project, Weights
from mindcc.ir.errors import BuildError

_LITTLE_ENDIAN_ELF32 = b"\x7fELF\x01\x01"
_SYMBOL_TABLE, _ZEROS, _RELOCATIONS = 2, 8, 9  # kinds of section
_IS_WRITABLE, _OCCUPIES_MEMORY, _IS_CODE = 1, 2, 4  # flags of a section
_FUNCTION = 2  # a kind of symbol
_CALLS = (10, 30)  # kinds of relocation: R_ARM_THM_CALL and R_ARM_THM_JUMP24


@dataclass(frozen=True)
class Footprint:
    """In bytes."""

    code: int
    weights: int
    memory: int
    tensors: int
    variables: int  # only custom operators have any
    stack: int | None  # None if there is no bound, or the compiler does not tell
    library_calls: list[str]  # which neither `code` nor `stack` counts


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int


class _Symbol(NamedTuple):
    name: str
    is_function: bool
    section: int  # 0 if it is defined elsewhere


class _Object:
    """Compiled with -ffunction-sections, so that a section is one function, and its relocations show what it calls."""

    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        if not self.data.startswith(_LITTLE_ENDIAN_ELF32):
            raise BuildError("The C compiler wrote no code for a Cortex-M. Check $CC, and keep -flto out of $CFLAGS.")
        start, stride, count = struct.unpack_from("<I10xHH", self.data, 32)
        self.sections = [_Section(*struct.unpack_from("<8I", self.data, start + at * stride)) for at in range(count)]
        table = next(section for section in self.sections if section.kind == _SYMBOL_TABLE)
        names = self.contents(self.sections[table.link])
        self.symbols = [
            _Symbol(names[at : names.index(0, at)].decode(), info & 0xF == _FUNCTION, section)
            for at, info, section in struct.iter_unpack("<I8xBxH", self.contents(table))
        ]
        self.frames = _read_frames(path.with_suffix(".su"))

    def contents(self, section: _Section) -> bytes:
        return self.data[section.offset : section.offset + section.size]

    def uses(self, section: int, called: bool) -> list[_Symbol]:
        """What a section calls, or else what it takes the address of."""
        tables = [table for table in self.sections if table.kind == _RELOCATIONS and table.info == section]
        entries = [entry for table in tables for entry in struct.iter_unpack("<4xI", self.contents(table))]
        return [self.symbols[info >> 8] for (info,) in entries if (info & 0xFF in _CALLS) == called]

    def frame(self, section: int) -> float:
        """Compilers name a function's specialised copy with or without its suffixes."""
        names = {symbol.name.partition(".")[0] for symbol in self.symbols if symbol[1:] == (True, section)}
        return max((size for name, size in self.frames if name.partition(".")[0] in names), default=math.inf)


def measure(project: Project, object_names: Sequence[str]) -> Footprint:
    objects = [_Object(project.folder / name) for name in object_names]
    homes = {symbol.name: (x, symbol.section) for x in objects for symbol in x.symbols if symbol.section}
    loaded = [section for x in objects for section in x.sections if section.flags & _OCCUPIES_MEMORY]
    flash = sum(section.size for section in loaded if section.kind != _ZEROS)
    wanted = {symbol.name for x in objects for symbol in x.symbols if not symbol.section}
    tensors = project.signature.inputs + project.signature.outputs
    stack = _deepest_stack(objects, homes)
    return Footprint(
        code=flash - project.weight_bytes * (project.form is not Weights.SEPARATE),
        weights=project.weights.stat().st_size,
        memory=project.signature.memory_bytes,
        tensors=sum(math.prod(tensor.bounds) * tensor.dtype.itemsize for tensor in tensors),
        variables=sum(section.size for section in loaded if section.flags & _IS_WRITABLE),
        stack=int(stack) if math.isfinite(stack) else None,
        library_calls=sorted(wanted - homes.keys() - {""}),
    )


def _deepest_stack(objects: Sequence[_Object], homes: Mapping[str, tuple[_Object, int]]) -> float:
    """A function whose address is taken may be called by the taker's callees."""
    depths: dict[tuple[_Object, int], float] = {}

    def depth(home: _Object, section: int) -> float:
        if section >= len(home.sections) or not home.sections[section].flags & _IS_CODE:
            return 0
        if (home, section) not in depths:
            depths[home, section] = math.inf  # which a recursion finds
            below = deepest_use(home, section, called=True) + deepest_use(home, section, called=False)
            depths[home, section] = home.frame(section) + below
        return depths[home, section]

    def deepest_use(home: _Object, section: int, called: bool) -> float:
        used = [(home, x.section) if x.section else homes.get(x.name) for x in home.uses(section, called)]
        return max((depth(*place) for place in used if place and (called or place != (home, section))), default=0)

    return max(depth(x, symbol.section) for x in objects for symbol in x.symbols if symbol.is_function)


def _read_frames(path: Path) -> list[tuple[str, float]]:
    """Each line of -fstack-usage is `file:line:function`, the bytes of its frame, and whether it may grow."""
    lines = [line.split("\t") for line in path.read_text().splitlines()] if path.exists() else []
    return [(place.rpartition(":")[2], math.inf if kind == "dynamic" else int(size)) for place, size, kind in lines]
