"""All that is known about each kind of processor: what it can do, how it is detected and how its code is compiled."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from mindcc.codegen import multipliers
from mindcc.codegen.multipliers import Multiplier
from mindcc.codegen.tuning import Tuning

KIB = 1024
ALIGNMENT = 64  # of every tensor in memory, on any target


@dataclass(frozen=True)
class Architecture:
    name: str
    machines: tuple[str, ...]  # what `platform.machine` calls it, in lower case
    cross_compiler: str
    flags: tuple[str, ...] = ("-fPIC",)  # for every file
    header: str = ""  # in runtime_c/: it tells which instructions a CPU has


@dataclass(frozen=True)
class Costs:
    """In cycles of one core, which does two multiply-adds and a little under two loads in each."""

    multiply_add: float = 0.5
    load: float = 0.55
    crowding: float = 0.0  # the part of a load that no other work hides
    latency: float = 4.4  # of a multiply-add
    winograd_transform: float = 3.0  # of one vector of one point, either way
    least_shared: int = 3000  # sharing a shorter kernel among threads gains less than the barrier and moved lines cost
    memory_bytes_per_cycle: float = 6.0
    cache_bytes_per_cycle: float = 16.0


@dataclass(frozen=True)
class Target:
    name: str
    header: str  # the vector vocabulary, in runtime_c/
    flags: tuple[str, ...]  # what GCC and Clang need to compile that header
    lanes: int  # floats in a vector
    registers: int  # vector registers
    backend: Literal["cpu", "cuda"] = "cpu"
    architecture: Architecture | None = None  # None if its C runs on any
    preference: int = 0  # `native` is the highest that this machine runs; never one with 0
    variants: tuple[Target, ...] = ()  # each gets kernels, and a model uses the first that its CPU runs

    has_system: bool = True  # an operating system, and so programs and shared libraries
    has_assembler: bool = True  # one that is known, and can include a file of weights
    has_threads: bool = True
    has_mpi: bool = True
    has_own_memory: bool = False  # which the host reaches only by copying
    has_cache: bool = True
    l1_bytes: int = 32 * KIB
    l2_bytes: int = 512 * KIB
    saves_memory: bool = False  # RAM and code size come before speed
    costs: Costs = Costs()

    panel_floats: int = 0  # a width for all packed weights, in place of the best for each layer
    packs_alike: bool = False  # large weights are packed in one way for all sizes of the inputs
    threads: int = 1  # that will share the work, at most
    widens_cheaply: bool = False  # it has instructions that make float32 of half floats
    multipliers: tuple[Multiplier, ...] = ()  # beside those of float32 and of `vdot`
    rounds_products: bool = False  # float32 products may round their operands to bfloat16
    allows_tf32: bool = False  # float32 products may round their operands to 11 bits
    integer_rows: int = 8  # the most in a register tile of `vdot`
    has_signed_levels: bool = False  # on the left side of `vdot`
    pair_limit: int = 256  # what two neighbouring weights of `vdot` may add up to, either way
    tuning: Tuning = field(default_factory=Tuning, compare=False, repr=False)

    @property
    def instruction_sets(self) -> tuple[Target, ...]:
        return self.variants or (self,)

    @property
    def extensions(self) -> list[str]:
        """Of x86, as compilers spell them."""
        return [flag.removeprefix("-m") for flag in self.flags]


_X86 = Architecture("x86-64", ("x86_64", "amd64"), "x86_64-linux-gnu-gcc", header="x86.h")
_ARM = Architecture("aarch64", ("aarch64", "arm64"), "aarch64-linux-gnu-gcc")
_M4_FLAGS = ("-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard")
_FIRMWARE_FLAGS = ("-ffunction-sections", "-fdata-sections", "-fstack-usage")
_CORTEX_M4 = Architecture("cortex-m", (), "arm-none-eabi-gcc", (*_M4_FLAGS, *_FIRMWARE_FLAGS))

_SSE2 = Target("sse2", "vec_sse2.h", (), lanes=4, registers=16, architecture=_X86)
_AVX2 = Target(
    "avx2",
    "vec_avx2.h",
    ("-mavx2", "-mfma", "-mf16c"),
    lanes=8,
    registers=16,
    architecture=_X86,
    preference=2,
    widens_cheaply=True,
    pair_limit=128,
)
_AVX512 = Target(
    "avx512",
    "vec_avx512.h",
    ("-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma", "-mf16c"),
    lanes=16,
    registers=32,
    architecture=_X86,
    preference=3,
    l2_bytes=1024 * KIB,
    costs=Costs(crowding=0.2),
    widens_cheaply=True,
    pair_limit=128,
)
_VNNI = replace(
    _AVX512,
    name="avx512vnni",
    header="vec_avx512vnni.h",
    flags=(*_AVX512.flags, "-mavx512vnni"),
    preference=4,
    pair_limit=256,
)
_BF16 = replace(
    _VNNI, name="avx512bf16", flags=(*_VNNI.flags, "-mavx512bf16"), preference=5, multipliers=(multipliers.HALVES,)
)
# Only a model of its instructions has run its kernels, so `native` leaves it aside.
_AMX = replace(
    _BF16,
    name="amx",
    flags=(*_BF16.flags, "-mamx-tile", "-mamx-int8", "-mamx-bf16"),
    preference=0,
    l1_bytes=48 * KIB,
    l2_bytes=2048 * KIB,
    multipliers=multipliers.TILED,
)
_CUDA = Target(
    "cuda",
    "cuda_kernel.h",
    (),
    lanes=1,
    registers=255,
    backend="cuda",
    has_threads=False,
    has_mpi=False,
    has_own_memory=True,
)
CUDA_ARCHITECTURES = ("80", "90")

TARGETS = {
    target.name: target
    for target in (
        Target("generic", "vec_portable.h", (), lanes=4, registers=16, preference=1, has_assembler=False),
        # One copy of the weights serves all three, so algorithms are chosen for the middle one.
        replace(
            _AVX2, name="x86-64", flags=(), preference=0, variants=(_AVX512, _AVX2, _SSE2), panel_floats=_AVX512.lanes
        ),
        _AVX2,
        _AVX512,
        _VNNI,
        _BF16,
        _AMX,
        Target(
            "aarch64",
            "vec_neon.h",
            (),
            lanes=4,
            registers=32,
            architecture=_ARM,
            preference=2,
            l1_bytes=64 * KIB,
            widens_cheaply=True,
            has_signed_levels=True,
            pair_limit=255,
        ),
        # Tiles get only some of the registers, since each sum costs code.
        Target(
            "cortex-m4",
            "vec_scalar.h",
            (),
            lanes=1,
            registers=21,
            architecture=_CORTEX_M4,
            has_system=False,
            has_threads=False,
            has_mpi=False,
            has_cache=False,
            l2_bytes=1 << 40,
            saves_memory=True,
            integer_rows=2,
        ),
        _CUDA,
        replace(_CUDA, name="cuda-tf32", allows_tf32=True),
    )
}


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT
