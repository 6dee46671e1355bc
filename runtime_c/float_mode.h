/* Kernels round to nearest, trap nothing and, where the processor can, flush subnormals, which are very slow.
   A kernel that needs those changes to MC_UNFLUSHED_FLOAT_MODE while it runs. */
#ifndef MINDCC_FLOAT_MODE_H
#define MINDCC_FLOAT_MODE_H

#include "base.h"

#if (MC_GNU && defined(__SSE__)) || defined(_M_X64)
typedef uint32_t mc_float_mode;
#define MC_KERNEL_FLOAT_MODE 0x9fc0u
#define MC_UNFLUSHED_FLOAT_MODE 0x1f80u

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
#if MC_GNU
  mc_float_mode found;
  __asm__ volatile("stmxcsr %0\n\tldmxcsr %1" : "=m"(found) : "m"(mode) : "memory");
#else
  const mc_float_mode found = _mm_getcsr();
  _mm_setcsr(mode);
#endif
  return found;
}
#elif MC_GNU && defined(__aarch64__)
typedef uint64_t mc_float_mode;
#define MC_KERNEL_FLOAT_MODE 0x1000000u
#define MC_UNFLUSHED_FLOAT_MODE 0u

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found;
  __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(found) : "r"(mode) : "memory");
  return found;
}
#elif defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
typedef uint32_t mc_float_mode;
#define MC_KERNEL_FLOAT_MODE 0x1000000u
#define MC_UNFLUSHED_FLOAT_MODE 0u

/* The bits that are kept belong to the vector extension of some Cortex-M cores. */
MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(found) : : "memory");
  __asm__ volatile("vmsr fpscr, %0" : : "r"(mode | (found & 0x70000u)) : "memory");
  return found;
}
#else
#include <fenv.h>
typedef int mc_float_mode;

#ifdef FE_TONEAREST
#define MC_KERNEL_FLOAT_MODE FE_TONEAREST
#define MC_UNFLUSHED_FLOAT_MODE FE_TONEAREST

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found = fegetround();
  fesetround(mode);
  return found;
}
#else
/* Floating point in software has only one mode. */
#define MC_KERNEL_FLOAT_MODE 0
#define MC_UNFLUSHED_FLOAT_MODE 0

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) { return mode; }
#endif
#endif

#endif
