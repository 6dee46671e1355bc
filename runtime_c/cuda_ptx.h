/* The instructions that C++ cannot say, and nothing else: the tests put a model of them in this file's place.

   A word holds four bytes, two half floats or one TF32, the first in its low bits. With g = lane / 4 and t = lane % 4,
   a lane has word t of row g of each 8 by 4 words of an operand, and columns 2t and 2t + 1 of row g of each 8 by 8 sums. */
#ifndef MINDCC_CUDA_PTX_H
#define MINDCC_CUDA_PTX_H

#include "cuda_kernel.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#define MC_CAPABILITY 75
#else
#define MC_CAPABILITY 80
#endif

MC_DEVICE uint32_t mc_shared_address(const void *place) { return (uint32_t)__cvta_generic_to_shared(place); }

/* Four operands of 8 rows. Each lane names one row of 16 bytes. TURNED, they are transposed as half floats. */
template <bool TURNED>
MC_DEVICE void mc_load_matrices(uint32_t (&words)[4], const void *row) {
#define MC_LOAD(how)                                                                \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])     \
               : "r"(mc_shared_address(row)) : "memory")
  if constexpr (TURNED) MC_LOAD(".trans");
  else MC_LOAD("");
#undef MC_LOAD
}

#if MC_CAPABILITY >= 80

/* 16 bytes, into shared memory. They are there once their group has been awaited. */
MC_DEVICE void mc_begin_copy(void *to, const void *from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(mc_shared_address(to)), "l"(from) : "memory");
}

MC_DEVICE void mc_group_copies() { asm volatile("cp.async.commit_group;" : : : "memory"); }

/* All but the LATEST groups of this thread. */
template <int LATEST>
MC_DEVICE void mc_await_copies() { asm volatile("cp.async.wait_group %0;" : : "n"(LATEST) : "memory"); }

/* 16 rows by 8 columns, over 8 words. `a` has the upper rows, the lower ones, and both again for the last 4 words. */
#define MC_MMA(name, type, kind, instruction)                                                                  \
  MC_DEVICE void name(type (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {                     \
    asm volatile("mma.sync.aligned." instruction " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"     \
        : kind(sums[0]), kind(sums[1]), kind(sums[2]), kind(sums[3])                                           \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));                                       \
  }

MC_MMA(mc_mma_f16, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
MC_MMA(mc_mma_bf16, float, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
MC_MMA(mc_mma_tf32, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
MC_MMA(mc_mma_u8, int32_t, "+r", "m16n8k32.row.col.s32.u8.s8.s32")
MC_MMA(mc_mma_i8, int32_t, "+r", "m16n8k32.row.col.s32.s8.s8.s32")

#else

/* Over 4 words: 16 rows of half floats, or 8 of bytes. */
MC_DEVICE void mc_short_mma_f16(float (&sums)[4], uint32_t upper, uint32_t lower, uint32_t b) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(upper), "r"(lower), "r"(b));
}

#define MC_MMA(name, instruction)                                                   \
  MC_DEVICE void name(int32_t &even, int32_t &odd, uint32_t a, uint32_t b) {        \
    asm volatile("mma.sync.aligned." instruction " {%0, %1}, {%2}, {%3}, {%0, %1};"          \
        : "+r"(even), "+r"(odd) : "r"(a), "r"(b));                                  \
  }

MC_MMA(mc_short_mma_u8, "m8n8k16.row.col.s32.u8.s8.s32")
MC_MMA(mc_short_mma_i8, "m8n8k16.row.col.s32.s8.s8.s32")

#endif
#undef MC_MMA
#endif
