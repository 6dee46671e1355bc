/* What the kernels of attention share. The target's vector header comes first. */
#ifndef MINDCC_ATTENTION_H
#define MINDCC_ATTENTION_H

#include <string.h>

#include "kernel.h"

#define MC_WHOLE_VECTORS(floats) (((floats) + LANES - 1) / LANES * LANES)

/* c[r][v] = c[r][v] * scales[v] + the sum over i of a[r][i] * b[i][v], for up to three vectors v. Without scales, c is
   only written. Strides count floats. */
typedef struct {
  mc_index rows, vectors, depth;
  const float *a;
  mc_index a_row, a_step;
  const float *b;
  mc_index b_step;
  float *c;
  mc_index c_row;
  const vf32 *scales;
} mc_product;

/* The rows of `p` that begin at `a` and `c`. `height` and `vectors` are constants; at most `rows` rows are left. */
MC_INLINE void mc_attention_tile(int height, int vectors, const mc_product *p, const float *a, float *c, mc_index rows) {
  vf32 sums[8][3];
  const float *row[8], *b = p->b;
  const mc_index a_step = p->a_step, b_step = p->b_step, c_row = p->c_row;
  UNROLL for (int r = 0; r < height; r++) {
    const mc_index at = mc_min(r, rows - 1);
    row[r] = a + at * p->a_row;
    UNROLL for (int v = 0; v < vectors; v++)
      sums[r][v] = p->scales ? vmul(vload(c + at * c_row + v * LANES), p->scales[v]) : vzero();
  }
  for (mc_index left = p->depth, at = 0, from = 0; left; left--, at += a_step, from += b_step) {
    vf32 columns[3];
    UNROLL for (int v = 0; v < vectors; v++) columns[v] = vload(b + from + v * LANES);
    UNROLL for (int r = 0; r < height; r++) {
      const vf32 x = vsplat(row[r][at]);
      UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = vaccumulate(sums[r][v], x, columns[v]);
    }
  }
  UNROLL for (int r = 0; r < height; r++)
    UNROLL for (int v = 0; v < vectors; v++)
      if (r < rows) vstore(c + r * c_row + v * LANES, sums[r][v]);
}

/* Turns `count` vectors of logits into weights, and returns their sum. A NaN that `largest` has lost comes back here. */
MC_INLINE vf32 mc_weigh(float *logits, mc_index count, mc_index stride, vf32 largest) {
  vf32 total = vzero();
  for (mc_index i = 0; i < count; i++) {
    const vf32 weight = vexp_nonpositive(vsub(vload(logits + i * stride), largest));
    vstore(logits + i * stride, weight);
    total = vadd(total, weight);
  }
  return total;
}

#endif
