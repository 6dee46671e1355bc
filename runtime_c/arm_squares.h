/* Arm's products of two rows with two columns. A vector holds both rows, both columns, or their four sums. */
#ifndef MINDCC_ARM_SQUARES_H
#define MINDCC_ARM_SQUARES_H

#include "kernel.h"

/* SMMLA, over eight levels. */
MC_INLINE vi32 vsquare_levels(vi32 sums, vi32 rows, vi32 columns) {
  MC_ARM_ACCUMULATE(0x4e80a400, sums, rows, columns);
  return sums;
}

/* BFMMLA, over four bfloat16s. */
MC_INLINE vf32 vsquare_halves(vf32 sums, vi32 rows, vi32 columns) {
  MC_ARM_ACCUMULATE(0x6e40ec00, sums, rows, columns);
  return sums;
}

MC_INLINE vi32 vload_two_rows(const void *first, const void *second) {
  return vreinterpretq_s32_s8(vcombine_s8(vld1_s8(first), vld1_s8(second)));
}

/* The words of two steps of four columns, as two pairs of columns. */
MC_INLINE void vload_two_steps(vi32 columns[2], const void *first, const void *second) {
  columns[0] = vzip1q_s32(vload_words(first), vload_words(second));
  columns[1] = vzip2q_s32(vload_words(first), vload_words(second));
}

/* Turns the sums of two rows into two squares, and back. */
MC_INLINE void vregroup_words(vi32 *a, vi32 *b) {
  const vi32 low = vcombine_s32(vget_low_s32(*a), vget_low_s32(*b));
  *b = vcombine_s32(vget_high_s32(*a), vget_high_s32(*b));
  *a = low;
}

MC_INLINE void vregroup(vf32 *a, vf32 *b) {
  const vf32 low = vcombine_f32(vget_low_f32(*a), vget_low_f32(*b));
  *b = vcombine_f32(vget_high_f32(*a), vget_high_f32(*b));
  *a = low;
}

/* Words of the bfloat16s nearest to two vectors. */
MC_INLINE vi32 vpair_halves(vf32 even, vf32 odd) {
  uint16_t low[LANES], high[LANES];
  vto_bf16(low, even);
  vto_bf16(high, odd);
  return vreinterpretq_s32_u32(vorrq_u32(vmovl_u16(vld1_u16(low)), vshll_n_u16(vld1_u16(high), 16)));
}

#endif
