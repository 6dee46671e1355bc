/* The instructions of the tensor cores. A word holds two half floats, the first in its low bits, or one TF32.

   A warp multiplies 16 rows by 8 columns over a depth of 8 words. With g = lane / 4 and t = lane % 4, a lane holds
     a: the words (row g, t), (g + 8, t), (g, t + 4) and (g + 8, t + 4),
     b: the words t and t + 4 of column g,
     sums: (row g, column 2t), (g, 2t + 1), (g + 8, 2t) and (g + 8, 2t + 1). */
#ifndef MINDCC_CUDA_MMA_H
#define MINDCC_CUDA_MMA_H

#include "cuda_kernel.h"

#define MC_MMA(name, instruction)                                                                    \
  MC_DEVICE void name(float (&sums)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {            \
    asm volatile(instruction " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"      \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                        \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                \
  }

MC_MMA(mc_mma_f16, "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32")
MC_MMA(mc_mma_bf16, "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32")
MC_MMA(mc_mma_tf32, "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32")

MC_DEVICE uint32_t mc_to_tf32(float x) {
  uint32_t word;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(x));
  return word;
}

#endif
