"""What the code generator knows about each kind of processor."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from mindcc.codegen.tuning import Tuning

KIB = 1024


@dataclass(frozen=True)
class Target:
    name: str
    header: str  # the vector vocabulary, in runtime_c/
    flags: tuple[str, ...]  # what GCC and Clang need to compile that header
    lanes: int  # floats in a vector
    registers: int  # vector registers
    l1_bytes: int = 32 * KIB
    l2_bytes: int = 512 * KIB
    architecture: str = ""  # empty if its C runs on any
    variants: tuple[Target, ...] = ()  # each gets kernels, and a model uses the first that its CPU runs
    panel_floats: int = 0  # a width for all packed weights, in place of the best for each layer
    is_microcontroller: bool = False  # RAM and code size come before speed, and there is no operating system
    is_gpu: bool = False  # its kernels are CUDA, and none of the figures above bears on them
    allows_tf32: bool = False  # float32 products may round their operands to 11 bits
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


_SSE2 = Target("sse2", "vec_sse2.h", (), lanes=4, registers=16, architecture="x86-64")
_AVX2 = Target(
    "avx2", "vec_avx2.h", ("-mavx2", "-mfma", "-mf16c"), lanes=8, registers=16, architecture="x86-64", pair_limit=128
)
_AVX512 = Target(
    "avx512",
    "vec_avx512.h",
    ("-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma", "-mf16c"),
    lanes=16,
    registers=32,
    l2_bytes=1024 * KIB,
    architecture="x86-64",
    pair_limit=128,
)
_CUDA = Target("cuda", "cuda_kernel.h", (), lanes=1, registers=255, is_gpu=True)
CUDA_ARCHITECTURES = ("80", "90")

TARGETS = {
    target.name: target
    for target in (
        Target("generic", "vec_portable.h", (), lanes=4, registers=16),
        # One copy of the weights serves all three, so algorithms are chosen for the middle one.
        replace(_AVX2, name="x86-64", flags=(), variants=(_AVX512, _AVX2, _SSE2), panel_floats=_AVX512.lanes),
        _AVX2,
        _AVX512,
        replace(_AVX512, name="avx512vnni", flags=(*_AVX512.flags, "-mavx512vnni"), pair_limit=256),
        Target(
            "aarch64",
            "vec_neon.h",
            (),
            lanes=4,
            registers=32,
            l1_bytes=64 * KIB,
            architecture="aarch64",
            has_signed_levels=True,
            pair_limit=255,
        ),
        # There is no cache to plan for. Tiles get only some of the registers, since each sum costs code.
        Target(
            "cortex-m4",
            "vec_scalar.h",
            (),
            lanes=1,
            registers=21,
            l2_bytes=1 << 40,
            architecture="cortex-m",
            is_microcontroller=True,
        ),
        _CUDA,
        replace(_CUDA, name="cuda-tf32", allows_tf32=True),
    )
}
