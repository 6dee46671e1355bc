/* All that a kernel may use. The target's vector header comes first. */
#ifndef MINDCC_KERNEL_H
#define MINDCC_KERNEL_H

#include "scalar.h"
#include "sort.h"
#include "vec_math.h"
#include "winograd.h"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "These kernels need exact floating point. Compile them without -ffast-math, -Ofast and -ffinite-math-only."
#endif

/* `v` with `fill` in all but its first `lanes` lanes. */
MC_INLINE vf32 vfill(vf32 v, int64_t lanes, float fill) {
  return lanes == LANES ? v : vselect(vmask_first(lanes), v, vsplat(fill));
}

/* An address for prefetching only: it may lie outside the object, where pointer arithmetic is undefined. */
MC_INLINE const void *mc_beyond(const void *base, int64_t bytes) {
  return (const void *)((uintptr_t)base + (uintptr_t)bytes);
}

/* `row`, but the compiler cannot tell. Seeing that windows overlap, it would keep pixels in registers that sums need. */
MC_INLINE const float *mc_opaque(const float *row) {
#if defined(__GNUC__)
  __asm__("" : "+r"(row));
#endif
  return row;
}

/* Part number `part` of `count` things that are cut into `parts`, no two of which differ by more than one. */
MC_INLINE mc_span mc_part(int64_t count, int64_t parts, int64_t part) {
  const int64_t least = count / parts, larger = count % parts;
  return (mc_span){part * least + mc_min(part, larger), (part + 1) * least + mc_min(part + 1, larger)};
}

/* Run number `run` of consecutive runs of `length` tasks. */
MC_INLINE mc_span mc_run_of(int64_t run, int64_t length) { return (mc_span){run * length, (run + 1) * length}; }

MC_INLINE mc_span mc_shift(mc_span span, int64_t by) { return (mc_span){span.begin + by, span.end + by}; }

MC_INLINE void *mc_within(void *block, int64_t bytes) { return (unsigned char *)block + bytes; }

#endif
