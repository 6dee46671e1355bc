"""All that is known about each kind of processor: what it can do, how it is detected and how its code is compiled."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from mindcc.codegen import multipliers
from mindcc.codegen.multipliers import Multiplier
from mindcc.codegen.tuning import Tuning

KIB = 1024
ALIGNMENT = 64  # of every tensor in memory, on any target


@dataclass(frozen=True)
class Architecture:
    name: str
    machines: tuple[str, ...]  # what `platform.machine` calls it, in lower case
    macro: str  # that its compilers define
    cross_compiler: str
    flags: tuple[str, ...] = ()  # for every file
    header: str = ""  # in runtime_c/: it tells which instructions a CPU has
    intrinsics: str = ""  # the compiler's header, if extensions need flags
    triple: str = ""  # if Zig and Clang build for it with no more set-up than this name
    has_modules: bool = False  # for JavaScript, in place of shared libraries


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
    extensions: tuple[str, ...]  # that the CPU must have, as compilers spell them
    lanes: int  # floats in a vector
    registers: int  # vector registers
    backend: Literal["cpu", "cuda"] = "cpu"
    architecture: Architecture | None = None  # None if its C runs on any
    preference: int = 0  # `native` is the highest that this machine runs; never one with 0
    variants: tuple[Target, ...] = ()  # each gets kernels, and a model uses the first that its CPU runs
    refines: Target | None = None  # whose code is the same, but for `vdot` and further multipliers

    has_system: bool = True  # an operating system, and so programs and shared libraries
    has_assembler: bool = True  # one that is known, and can include a file of weights
    has_threads: bool = True
    has_mpi: bool = True
    has_own_memory: bool = False  # which the host reaches only by copying
    has_cache: bool = True
    l1_bytes: int = 32 * KIB
    l2_bytes: int = 512 * KIB
    saves_memory: bool = False  # RAM and code size come before speed
    loads_first: bool = False  # all loads of a loop's turn come before its arithmetic, so each takes a register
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
    def flags(self) -> tuple[str, ...]:
        """What GCC and Clang need to compile its header."""
        return tuple(f"-m{x}" for x in self.extensions if self.architecture and self.architecture.intrinsics)


def _refined(base: Target, name: str, *extensions: str, **changes: Any) -> Target:
    changes = {"preference": base.preference + 1} | changes
    return replace(base, name=name, extensions=(*base.extensions, *extensions), refines=base, **changes)


_X86 = Architecture(
    "x86-64", ("x86_64", "amd64"), "__x86_64__", "x86_64-linux-gnu-gcc", header="x86.h", intrinsics="immintrin.h"
)
_ARM = Architecture("aarch64", ("aarch64", "arm64"), "__aarch64__", "aarch64-linux-gnu-gcc", header="arm.h")
_M4_FLAGS = ("-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard")
_FIRMWARE_FLAGS = ("-ffunction-sections", "-fdata-sections", "-fstack-usage")
_CORTEX_M4 = Architecture("cortex-m", (), "__thumb__", "arm-none-eabi-gcc", (*_M4_FLAGS, *_FIRMWARE_FLAGS))
_WASM = Architecture(
    "WebAssembly",
    (),
    "__wasm__",
    "clang",
    ("-mbulk-memory", "-mnontrapping-fptoint", "-msign-ext"),
    intrinsics="wasm_simd128.h",
    triple="wasm32-wasi",
    has_modules=True,
)

_SSE2 = Target("sse2", "vec_sse2.h", (), lanes=4, registers=16, architecture=_X86)
_AVX2 = Target(
    "avx2",
    "vec_avx2.h",
    ("avx2", "fma", "f16c"),
    lanes=8,
    registers=16,
    architecture=_X86,
    preference=2,
    widens_cheaply=True,
    pair_limit=128,
)
_AVX_VNNI = _refined(_AVX2, "avxvnni", "avxvnni", header="vec_avxvnni.h", pair_limit=256)
_AVX512 = Target(
    "avx512",
    "vec_avx512.h",
    ("avx512f", "avx512dq", "avx512vl", "avx512bw", "fma", "f16c"),
    lanes=16,
    registers=32,
    architecture=_X86,
    preference=4,
    l2_bytes=1024 * KIB,
    costs=Costs(crowding=0.2),
    widens_cheaply=True,
    pair_limit=128,
)
_VNNI = _refined(_AVX512, "avx512vnni", "avx512vnni", header="vec_avx512vnni.h", pair_limit=256)
_BF16 = _refined(_VNNI, "avx512bf16", "avx512bf16", multipliers=(multipliers.HALVES,))
# Only a model of its instructions has run its kernels, so `native` leaves it aside.
_AMX = _refined(
    _BF16,
    "amx",
    *("amx-tile", "amx-int8", "amx-bf16"),
    preference=0,
    l1_bytes=48 * KIB,
    l2_bytes=2048 * KIB,
    multipliers=multipliers.TILED,
)
_NEON = Target(
    "neon",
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
)
_DOT = _refined(_NEON, "armdot", "dotprod", header="vec_armdot.h", pair_limit=256)
_I8MM = _refined(_DOT, "armi8mm", "i8mm", multipliers=(multipliers.SQUARE_LEVELS,))
_ARM_BF16 = _refined(_I8MM, "armbf16", "bf16", multipliers=(multipliers.SQUARE_LEVELS, multipliers.SQUARE_HALVES))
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
CUDA_ARCHITECTURES = ("75-real", "80-real", "90")

TARGETS = {
    target.name: target
    for target in (
        Target("generic", "vec_portable.h", (), lanes=4, registers=16, preference=1, has_assembler=False),
        # One copy of the weights serves all, so algorithms are chosen for the middle one.
        replace(
            _AVX2,
            name="x86-64",
            extensions=(),
            preference=0,
            variants=(_VNNI, _AVX512, _AVX_VNNI, _AVX2, _SSE2),
            panel_floats=_AVX512.lanes,
        ),
        _AVX2,
        _AVX_VNNI,
        _AVX512,
        _VNNI,
        _BF16,
        _AMX,
        replace(_NEON, name="aarch64", preference=0, variants=(_ARM_BF16, _I8MM, _DOT, _NEON)),
        _NEON,
        _DOT,
        _I8MM,
        _ARM_BF16,
        # As V8 compiles it for x86-64, where it keeps one register for itself.
        Target(
            "wasm",
            "vec_wasm.h",
            ("simd128",),
            lanes=4,
            registers=15,
            architecture=_WASM,
            has_threads=False,
            has_mpi=False,
            loads_first=True,
            costs=Costs(crowding=0.5),
            integer_rows=3,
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
