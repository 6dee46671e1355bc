/* The vector vocabulary for SSE2, which every x86-64 processor has. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_SSE2_H
#define MINDCC_VEC_SSE2_H

#include <emmintrin.h>

#include "base.h"

#define LANES 4
#define VFMA_IS_FUSED 0

typedef __m128 vf32;
typedef __m128 vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return _mm_and_ps(a, b); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return _mm_or_ps(a, b); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return _mm_xor_ps(a, b); }
MC_INLINE vmask vmask_splat(bool value) { return _mm_castsi128_ps(_mm_set1_epi32(-(int)value)); }
MC_INLINE vmask vmask_not(vmask a) { return vmask_xor(a, vmask_splat(true)); }
MC_INLINE bool vmask_any(vmask a) { return _mm_movemask_ps(a) != 0; }

MC_INLINE vmask vmask_first(int64_t n) {
  __m128i count = _mm_set1_epi32((int)mc_min(mc_max(n, 0), LANES));
  return _mm_castsi128_ps(_mm_cmpgt_epi32(count, _mm_setr_epi32(0, 1, 2, 3)));
}

MC_INLINE vf32 vzero(void) { return _mm_setzero_ps(); }
MC_INLINE vf32 vsplat(float value) { return _mm_set1_ps(value); }
MC_INLINE vf32 vload(const float *p) { return _mm_loadu_ps(p); }
MC_INLINE void vstore(float *p, vf32 v) { _mm_storeu_ps(p, v); }

MC_INLINE vf32 vload_part(const float *p, int64_t n) {
  return n == LANES ? vload(p) : _mm_setr_ps(p[0], n > 1 ? p[1] : 0.0f, n > 2 ? p[2] : 0.0f, 0.0f);
}

MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  if (n == LANES) {
    vstore(p, v);
    return;
  }
  _mm_store_ss(p, v);
  if (n > 1) _mm_store_ss(p + 1, _mm_shuffle_ps(v, v, 1));
  if (n > 2) _mm_store_ss(p + 2, _mm_movehl_ps(v, v));
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return _mm_add_ps(a, b); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return _mm_sub_ps(a, b); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return _mm_mul_ps(a, b); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return _mm_div_ps(a, b); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return vadd(vmul(a, b), c); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return vsub(c, vmul(a, b)); }
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return _mm_cmpeq_ps(a, b); }
MC_INLINE vmask vne(vf32 a, vf32 b) { return _mm_cmpneq_ps(a, b); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return _mm_cmplt_ps(a, b); }
MC_INLINE vmask vle(vf32 a, vf32 b) { return _mm_cmple_ps(a, b); }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return _mm_or_ps(_mm_and_ps(mask, a), _mm_andnot_ps(mask, b)); }

MC_INLINE vf32 vneg(vf32 x) { return _mm_xor_ps(x, vsplat(-0.0f)); }
MC_INLINE vf32 vabs(vf32 x) { return _mm_andnot_ps(vsplat(-0.0f), x); }
MC_INLINE vf32 vsqrt(vf32 x) { return _mm_sqrt_ps(x); }

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) {
  return _mm_or_ps(vabs(magnitude), _mm_and_ps(sign, vsplat(-0.0f)));
}

/* SSE2 rounds only on the way to an integer. From 2^23 on, every float is whole already. */
MC_INLINE vf32 mc_rounded_to(__m128i whole, vf32 x) {
  return vselect(vlt(vabs(x), vsplat(0x1p23f)), vcopysign(_mm_cvtepi32_ps(whole), x), x);
}

MC_INLINE vf32 vrint(vf32 x) { return mc_rounded_to(_mm_cvtps_epi32(x), x); }
MC_INLINE vf32 vtrunc(vf32 x) { return mc_rounded_to(_mm_cvttps_epi32(x), x); }
MC_INLINE vf32 vfloor(vf32 x) { return vsub(vtrunc(x), _mm_and_ps(vlt(x, vtrunc(x)), vsplat(1.0f))); }
MC_INLINE vf32 vceil(vf32 x) { return vneg(vfloor(vneg(x))); }

/* The x86 instructions return their second operand when either is NaN. */
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return _mm_max_ps(bound, x); }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return _mm_min_ps(bound, x); }

/* A true lane is all ones, which is itself a NaN. */
MC_INLINE vf32 vmax(vf32 a, vf32 b) { return _mm_or_ps(vat_least(a, b), vne(b, b)); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return _mm_or_ps(vat_most(a, b), vne(b, b)); }

#define MC_RETURN_FOLDED(v, combine)   \
  v = combine(v, _mm_movehl_ps(v, v)); \
  return _mm_cvtss_f32(combine(v, _mm_shuffle_ps(v, v, 1)))

MC_INLINE float vsum(vf32 v) { MC_RETURN_FOLDED(v, vadd); }
MC_INLINE float vlargest(vf32 v) { MC_RETURN_FOLDED(v, vmax); }
MC_INLINE float vsmallest(vf32 v) { MC_RETURN_FOLDED(v, vmin); }

#undef MC_RETURN_FOLDED

MC_INLINE vf32 vshift_into_exponent(vf32 x) { return _mm_castsi128_ps(_mm_slli_epi32(_mm_castps_si128(x), 23)); }

MC_INLINE vf32 vexponent(vf32 x) {
  return vsub(_mm_cvtepi32_ps(_mm_srli_epi32(_mm_castps_si128(x), 23)), vsplat(127.0f));
}

MC_INLINE vf32 vmantissa(vf32 x) {
  return _mm_or_ps(_mm_and_ps(x, _mm_castsi128_ps(_mm_set1_epi32(0x007fffff))), vsplat(1.0f));
}

#endif
