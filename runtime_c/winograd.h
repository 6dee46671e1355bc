/* Winograd's transforms along one axis, in place. A vector header comes first.

   `mc_spread_M` turns M + 2 neighbouring pixels into one value for each interpolation point; `mc_collect_M` turns the
   products at those points into M outputs. The points are 0, ±1 and infinity for M = 2, and 0, ±√½, ±√2 and infinity
   for M = 4. M = 1 stands for an axis on which the filter has one tap, and so one point. */
#ifndef MINDCC_WINOGRAD_H
#define MINDCC_WINOGRAD_H

#include "base.h"

#define MC_SQRT_HALF 0.70710678f
#define MC_SQRT_TWO 1.41421356f

MC_INLINE void mc_spread_1(vf32 *v) { (void)v; }
MC_INLINE void mc_collect_1(vf32 *v) { (void)v; }

MC_INLINE void mc_spread_2(vf32 *v) {
  const vf32 d0 = v[0], d1 = v[1], d2 = v[2], d3 = v[3];
  v[0] = vsub(d2, d0);
  v[1] = vadd(d2, d1);
  v[2] = vsub(d2, d1);
  v[3] = vsub(d3, d1);
}

MC_INLINE void mc_collect_2(vf32 *v) {
  const vf32 plus = v[1], minus = v[2];
  v[0] = vadd(v[0], vadd(plus, minus));
  v[1] = vadd(vsub(plus, minus), v[3]);
}

MC_INLINE void mc_spread_4(vf32 *v) {
  const vf32 d0 = v[0], d1 = v[1], d2 = v[2], d3 = v[3], d4 = v[4], d5 = v[5];
  const vf32 near_even = vfnma(vsplat(2), d2, d4), near_odd = vfnma(vsplat(2), d1, d3);
  const vf32 far_even = vfnma(vsplat(0.5f), d2, d4), far_odd = vfnma(vsplat(0.5f), d1, d3);
  v[0] = vfnma(vsplat(0.5f), d2, vadd(near_even, d0));
  v[1] = vfma(vsplat(MC_SQRT_HALF), near_odd, near_even);
  v[2] = vfnma(vsplat(MC_SQRT_HALF), near_odd, near_even);
  v[3] = vfma(vsplat(MC_SQRT_TWO), far_odd, far_even);
  v[4] = vfnma(vsplat(MC_SQRT_TWO), far_odd, far_even);
  v[5] = vfnma(vsplat(2), far_odd, vfnma(vsplat(0.5f), d3, d5));
}

MC_INLINE void mc_collect_4(vf32 *v) {
  const vf32 near_even = vadd(v[1], v[2]), near_odd = vmul(vsub(v[1], v[2]), vsplat(MC_SQRT_HALF));
  const vf32 far_even = vadd(v[3], v[4]), far_odd = vmul(vsub(v[3], v[4]), vsplat(MC_SQRT_TWO));
  v[0] = vadd(v[0], vadd(near_even, far_even));
  v[1] = vadd(near_odd, far_odd);
  v[2] = vfma(vsplat(0.5f), near_even, vadd(far_even, far_even));
  v[3] = vfma(vsplat(0.5f), near_odd, vfma(vsplat(2), far_odd, v[5]));
}

/* The transpose of `mc_collect_4`: four neighbouring gradients as one value for each point. */
MC_INLINE void mc_distribute_4(vf32 *v) {
  const vf32 near_even = vfma(vsplat(0.5f), v[2], v[0]), near_odd = vfma(vsplat(0.5f), v[3], v[1]);
  const vf32 far_even = vfma(vsplat(2), v[2], v[0]), far_odd = vfma(vsplat(2), v[3], v[1]);
  v[5] = v[3];
  v[1] = vfma(vsplat(MC_SQRT_HALF), near_odd, near_even);
  v[2] = vfnma(vsplat(MC_SQRT_HALF), near_odd, near_even);
  v[3] = vfma(vsplat(MC_SQRT_TWO), far_odd, far_even);
  v[4] = vfnma(vsplat(MC_SQRT_TWO), far_odd, far_even);
}

/* The transpose of the weights' transform: the products at the points as the gradients of three taps. */
MC_INLINE void mc_collect_taps_4(vf32 *v) {
  const vf32 near_even = vmul(vadd(v[1], v[2]), vsplat(-2.0f / 3)), far_even = vmul(vadd(v[3], v[4]), vsplat(1.0f / 6));
  const vf32 near_odd = vmul(vsub(v[1], v[2]), vsplat(-2.0f / 3 * MC_SQRT_HALF));
  v[0] = vadd(v[0], vadd(near_even, far_even));
  v[1] = vfma(vsub(v[3], v[4]), vsplat(MC_SQRT_TWO / 6), near_odd);
  v[2] = vfma(vsplat(0.5f), near_even, vfma(vsplat(2), far_even, v[5]));
}

#endif
