/* What every kernel may use. The target's vector header comes first. */
#ifndef MINDCC_KERNEL_H
#define MINDCC_KERNEL_H

#include "float_mode.h"
#include "scalar.h"
#include "vec_math.h"
#include "vec_storage.h"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "These kernels need exact floating point. Compile them without -ffast-math, -Ofast and -ffinite-math-only."
#endif

/* On 64-bit Windows, GCC aligns the stack to 16 bytes and then spills wider vectors as if it had done more. */
#if defined(_WIN64) && defined(__GNUC__) && !defined(__clang__) && defined(__AVX__)
#define MC_UNALIGNED(move, instead) __asm__(".macro " move " operands:vararg\n" instead " \\operands\n.endm")
MC_UNALIGNED("vmovaps", "vmovups");
MC_UNALIGNED("vmovapd", "vmovupd");
MC_UNALIGNED("vmovdqa", "vmovdqu");
MC_UNALIGNED("vmovdqa32", "vmovdqu32");
MC_UNALIGNED("vmovdqa64", "vmovdqu64");
#endif

enum { MC_LINE_FLOATS = 16 };

/* `v` with `fill` in all but its first `lanes` lanes. */
MC_INLINE vf32 vfill(vf32 v, mc_index lanes, float fill) {
  return lanes == LANES ? v : vselect(vmask_first(lanes), v, vsplat(fill));
}

/* What a tile prefetches: `pace` bytes for each step of depth, from `start` on. */
typedef struct {
  const void *start;
  mc_index pace;
} mc_upcoming;

/* The share of tile number `part` in the panel that begins `offset` words from `base`. That may lie outside the
   object, where pointer arithmetic is undefined. */
MC_INLINE mc_upcoming mc_share_of_panel(const void *base, mc_index offset, mc_index depth, mc_index pace, mc_index part) {
  return (mc_upcoming){(const void *)((uintptr_t)base + (uintptr_t)(4 * offset + part * depth * pace)), pace};
}

/* The bytes that each of `parts` tiles prefetches of a panel's row. */
MC_INLINE mc_index mc_pace(mc_index row_floats, mc_index parts) { return (4 * row_floats + parts - 1) / parts; }

/* `row`, but the compiler cannot tell. Seeing that windows overlap, it would keep pixels in registers that sums need. */
MC_INLINE const void *mc_opaque(const void *row) {
#if MC_GNU
  __asm__("" : "+r"(row));
#endif
  return row;
}

/* Of numbers that are not negative, which takes far fewer instructions. */
MC_INLINE mc_index mc_quotient(mc_index a, mc_index b) {
  return sizeof a == 4 ? (mc_index)((uint32_t)a / (uint32_t)b) : (mc_index)((uint64_t)a / (uint64_t)b);
}

/* Run number `run` of consecutive runs of `length` tasks. */
MC_INLINE mc_span mc_run_of(mc_index run, mc_index length) { return (mc_span){run * length, (run + 1) * length}; }

MC_INLINE void *mc_within(void *block, mc_index bytes) { return (unsigned char *)block + bytes; }

#endif
