/* The vector vocabulary in plain C99, as loops that compilers can vectorise.

   This file is also the reference: the headers of the other targets define the same names with the same meanings.
   Include exactly one, then vec_math.h. */
#ifndef MINDCC_VEC_PORTABLE_H
#define MINDCC_VEC_PORTABLE_H

#include <math.h>
#include <string.h>

#include "base.h"

#define LANES 4

/* 1 where vfma and vfnma are certain to round only once. */
#define VFMA_IS_FUSED 0

/* Clang splits a struct of four floats into two pairs, and then vectorises at half the width. */
#ifdef __clang__
#define MC_PER_LANE __attribute__((vector_size(4 * LANES)))
#else
#define MC_PER_LANE [LANES]
#endif

typedef struct {
  float lane MC_PER_LANE;
} vf32;

/* One truth value per lane, opaque to kernels. */
typedef struct {
  int32_t lane MC_PER_LANE;
} vmask;

#define MC_RETURN_LANES(type, expression)                      \
  type result;                                                 \
  for (int i = 0; i < LANES; i++) result.lane[i] = expression; \
  return result

MC_INLINE uint32_t mc_lane_to_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

MC_INLINE float mc_lane_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

MC_INLINE float mc_lane_max(float a, float b) { return ((a > b) | (a != a)) ? a : b; }
MC_INLINE float mc_lane_min(float a, float b) { return ((a < b) | (a != a)) ? a : b; }

MC_INLINE vf32 vsplat(float value) { MC_RETURN_LANES(vf32, value); }
MC_INLINE vf32 vzero(void) { return vsplat(0.0f); }

/* Addresses need only the alignment of a float. */
MC_INLINE vf32 vload(const float *p) { MC_RETURN_LANES(vf32, p[i]); }

MC_INLINE void vstore(float *p, vf32 v) {
  for (int i = 0; i < LANES; i++) p[i] = v.lane[i];
}

/* The first n lanes, for 1 <= n <= LANES. Memory beyond them is never touched, and the other lanes load as zero. */
MC_INLINE vf32 vload_part(const float *p, int64_t n) { MC_RETURN_LANES(vf32, i < n ? p[i] : 0.0f); }

MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  for (int i = 0; i < LANES; i++)
    if (i < n) p[i] = v.lane[i];
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, a.lane[i] + b.lane[i]); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, a.lane[i] - b.lane[i]); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, a.lane[i] * b.lane[i]); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, a.lane[i] / b.lane[i]); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { MC_RETURN_LANES(vf32, a.lane[i] * b.lane[i] + c.lane[i]); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { MC_RETURN_LANES(vf32, c.lane[i] - a.lane[i] * b.lane[i]); }
/* vfma for the sums of a register tile: a target may pin `sum` to its register. */
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }

MC_INLINE vf32 vneg(vf32 x) { MC_RETURN_LANES(vf32, -x.lane[i]); }
MC_INLINE vf32 vabs(vf32 x) { MC_RETURN_LANES(vf32, fabsf(x.lane[i])); }
MC_INLINE vf32 vsqrt(vf32 x) { MC_RETURN_LANES(vf32, sqrtf(x.lane[i])); }
MC_INLINE vf32 vfloor(vf32 x) { MC_RETURN_LANES(vf32, floorf(x.lane[i])); }
MC_INLINE vf32 vceil(vf32 x) { MC_RETURN_LANES(vf32, ceilf(x.lane[i])); }
MC_INLINE vf32 vtrunc(vf32 x) { MC_RETURN_LANES(vf32, truncf(x.lane[i])); }

/* To the nearest integer; ties go to the even one. */
MC_INLINE vf32 vrint(vf32 x) { MC_RETURN_LANES(vf32, rintf(x.lane[i])); }

/* NaN in either operand gives NaN. Of two zeros, either may come back. */
MC_INLINE vf32 vmax(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, mc_lane_max(a.lane[i], b.lane[i])); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { MC_RETURN_LANES(vf32, mc_lane_min(a.lane[i], b.lane[i])); }

/* Cheaper than vmax and vmin, for a bound that is never NaN. NaN in x still gives NaN. */
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) {
  MC_RETURN_LANES(vf32, bound.lane[i] > x.lane[i] ? bound.lane[i] : x.lane[i]);
}

MC_INLINE vf32 vat_most(vf32 x, vf32 bound) {
  MC_RETURN_LANES(vf32, bound.lane[i] < x.lane[i] ? bound.lane[i] : x.lane[i]);
}

/* Only vne is true on NaN. */
MC_INLINE vmask veq(vf32 a, vf32 b) { MC_RETURN_LANES(vmask, -(a.lane[i] == b.lane[i])); }
MC_INLINE vmask vne(vf32 a, vf32 b) { MC_RETURN_LANES(vmask, -(a.lane[i] != b.lane[i])); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { MC_RETURN_LANES(vmask, -(a.lane[i] < b.lane[i])); }
MC_INLINE vmask vle(vf32 a, vf32 b) { MC_RETURN_LANES(vmask, -(a.lane[i] <= b.lane[i])); }

MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { MC_RETURN_LANES(vf32, mask.lane[i] ? a.lane[i] : b.lane[i]); }

MC_INLINE vmask vmask_and(vmask a, vmask b) { MC_RETURN_LANES(vmask, a.lane[i] & b.lane[i]); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { MC_RETURN_LANES(vmask, a.lane[i] | b.lane[i]); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { MC_RETURN_LANES(vmask, a.lane[i] ^ b.lane[i]); }
MC_INLINE vmask vmask_not(vmask a) { MC_RETURN_LANES(vmask, ~a.lane[i]); }
MC_INLINE bool vmask_any(vmask a) { return (a.lane[0] | a.lane[1] | a.lane[2] | a.lane[3]) != 0; }
MC_INLINE vmask vmask_splat(bool value) { MC_RETURN_LANES(vmask, -(int32_t)value); }

/* True in the lanes numbered below n, which may be any integer. */
MC_INLINE vmask vmask_first(int64_t n) { MC_RETURN_LANES(vmask, -(i < n)); }

/* Across the lanes, in an order that is fixed for each target. NaN in any lane gives NaN. */
MC_INLINE float vsum(vf32 v) { return (v.lane[0] + v.lane[2]) + (v.lane[1] + v.lane[3]); }

MC_INLINE float vlargest(vf32 v) {
  return mc_lane_max(mc_lane_max(v.lane[0], v.lane[2]), mc_lane_max(v.lane[1], v.lane[3]));
}

MC_INLINE float vsmallest(vf32 v) {
  return mc_lane_min(mc_lane_min(v.lane[0], v.lane[2]), mc_lane_min(v.lane[1], v.lane[3]));
}

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) {
  MC_RETURN_LANES(vf32, copysignf(magnitude.lane[i], sign.lane[i]));
}

/* Moves the lowest bits of the mantissa into the exponent field. */
MC_INLINE vf32 vshift_into_exponent(vf32 x) {
  MC_RETURN_LANES(vf32, mc_lane_from_bits(mc_lane_to_bits(x.lane[i]) << 23));
}

/* A positive normal x is vmantissa(x) * 2^vexponent(x), with the mantissa in [1, 2). */
MC_INLINE vf32 vexponent(vf32 x) { MC_RETURN_LANES(vf32, (float)((int32_t)(mc_lane_to_bits(x.lane[i]) >> 23) - 127)); }

MC_INLINE vf32 vmantissa(vf32 x) {
  MC_RETURN_LANES(vf32, mc_lane_from_bits((mc_lane_to_bits(x.lane[i]) & 0x007fffff) | 0x3f800000));
}

#undef MC_PER_LANE
#undef MC_RETURN_LANES

#endif
