"""What the code generator knows about each kind of CPU."""

from dataclasses import dataclass, field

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
    tuning: Tuning = field(default_factory=Tuning, compare=False, repr=False)


TARGETS = {
    target.name: target
    for target in (
        Target("generic", "vec_portable.h", (), lanes=4, registers=16),
        Target("avx2", "vec_avx2.h", ("-mavx2", "-mfma", "-mf16c"), lanes=8, registers=16),
        Target(
            "avx512",
            "vec_avx512.h",
            ("-mavx512f", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma", "-mf16c"),
            lanes=16,
            registers=32,
            l2_bytes=1024 * KIB,
        ),
        Target("aarch64", "vec_neon.h", (), lanes=4, registers=32, l1_bytes=64 * KIB),
    )
}
