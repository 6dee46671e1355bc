/* The vector vocabulary for NEON on AArch64. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_NEON_H
#define MINDCC_VEC_NEON_H

#include <arm_neon.h>

#include "base.h"

#define LANES 4
#define VFMA_IS_FUSED 1

typedef float32x4_t vf32;
typedef uint32x4_t vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return vandq_u32(a, b); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return vorrq_u32(a, b); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return veorq_u32(a, b); }
MC_INLINE vmask vmask_not(vmask a) { return vmvnq_u32(a); }
MC_INLINE bool vmask_any(vmask a) { return vmaxvq_u32(a) != 0; }
MC_INLINE vmask vmask_splat(bool value) { return vdupq_n_u32(value ? UINT32_MAX : 0); }

MC_INLINE vmask vmask_first(int64_t n) {
  const uint32x4_t lanes = {0, 1, 2, 3};
  return vcltq_u32(lanes, vdupq_n_u32((uint32_t)mc_min(mc_max(n, 0), LANES)));
}

MC_INLINE vf32 vsplat(float value) { return vdupq_n_f32(value); }
MC_INLINE vf32 vzero(void) { return vsplat(0.0f); }
MC_INLINE vf32 vload(const float *p) { return vld1q_f32(p); }
MC_INLINE void vstore(float *p, vf32 v) { vst1q_f32(p, v); }

MC_INLINE vf32 vload_part(const float *p, int64_t n) {
  if (n == LANES) return vload(p);
  if (n == 1) return vld1q_lane_f32(p, vzero(), 0);
  vf32 pair = vcombine_f32(vld1_f32(p), vdup_n_f32(0.0f));
  return n == 2 ? pair : vld1q_lane_f32(p + 2, pair, 2);
}

MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  if (n == LANES) {
    vstore(p, v);
  } else if (n == 1) {
    vst1q_lane_f32(p, v, 0);
  } else {
    vst1_f32(p, vget_low_f32(v));
    if (n == 3) vst1q_lane_f32(p + 2, v, 2);
  }
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return vaddq_f32(a, b); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return vsubq_f32(a, b); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return vmulq_f32(a, b); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return vdivq_f32(a, b); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return vfmaq_f32(c, a, b); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return vfmsq_f32(c, a, b); }
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }

MC_INLINE vf32 vneg(vf32 x) { return vnegq_f32(x); }
MC_INLINE vf32 vabs(vf32 x) { return vabsq_f32(x); }
MC_INLINE vf32 vsqrt(vf32 x) { return vsqrtq_f32(x); }
MC_INLINE vf32 vfloor(vf32 x) { return vrndmq_f32(x); }
MC_INLINE vf32 vceil(vf32 x) { return vrndpq_f32(x); }
MC_INLINE vf32 vtrunc(vf32 x) { return vrndq_f32(x); }
MC_INLINE vf32 vrint(vf32 x) { return vrndnq_f32(x); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return vceqq_f32(a, b); }
MC_INLINE vmask vne(vf32 a, vf32 b) { return vmask_not(veq(a, b)); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return vcltq_f32(a, b); }
MC_INLINE vmask vle(vf32 a, vf32 b) { return vcleq_f32(a, b); }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return vbslq_f32(mask, a, b); }

MC_INLINE vf32 vmax(vf32 a, vf32 b) { return vmaxq_f32(a, b); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return vminq_f32(a, b); }
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return vmax(x, bound); }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return vmin(x, bound); }

MC_INLINE float vsum(vf32 v) { return vaddvq_f32(v); }
MC_INLINE float vlargest(vf32 v) { return vmaxvq_f32(v); }
MC_INLINE float vsmallest(vf32 v) { return vminvq_f32(v); }

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) { return vbslq_f32(vdupq_n_u32(0x7fffffff), magnitude, sign); }
MC_INLINE vf32 vshift_into_exponent(vf32 x) { return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x), 23)); }

MC_INLINE vf32 vexponent(vf32 x) {
  return vsub(vcvtq_f32_u32(vshrq_n_u32(vreinterpretq_u32_f32(x), 23)), vsplat(127.0f));
}

MC_INLINE vf32 vmantissa(vf32 x) { return vbslq_f32(vdupq_n_u32(0x007fffff), x, vsplat(1.0f)); }

#define MC_HAS_OWN_CONVERSIONS 1

MC_INLINE vf32 vsplat_f16(uint16_t half) { return vcvt_f32_f16(vreinterpret_f16_u16(vdup_n_u16(half))); }
MC_INLINE vf32 vfrom_f16(const uint16_t *p) { return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p))); }
MC_INLINE void vto_f16(uint16_t *p, vf32 v) { vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(v))); }
MC_INLINE vf32 vfrom_bf16(const uint16_t *p) { return vreinterpretq_f32_u32(vshll_n_u16(vld1_u16(p), 16)); }

MC_INLINE void vto_bf16(uint16_t *p, vf32 v) {
  const uint32x4_t bits = vreinterpretq_u32_f32(v), odd = vandq_u32(vshrq_n_u32(bits, 16), vdupq_n_u32(1));
  const uint32x4_t rounded = vaddq_u32(vaddq_u32(bits, odd), vdupq_n_u32(0x7fff));
  vst1_u16(p, vshrn_n_u32(vbslq_u32(veq(v, v), rounded, vorrq_u32(bits, vdupq_n_u32(0x400000))), 16));
}

MC_INLINE vf32 vfrom_bytes(const uint8_t *p) {
  const uint32x4_t wide = {p[0], p[1], p[2], p[3]};
  return vcvtq_f32_u32(wide);
}

MC_INLINE void vto_bytes(uint8_t *p, vmask v) {
  const uint16x4_t halves = vmovn_u32(vshrq_n_u32(v, 31));
  const uint8x8_t bytes = vmovn_u16(vcombine_u16(halves, halves));
  __builtin_memcpy(p, &bytes, LANES);
}

/* Two perfect shuffles of the rows. */
MC_INLINE void vtranspose(vf32 square[LANES]) {
  UNROLL for (int round = 0; round < 2; round++) {
    const float32x4x2_t upper = vzipq_f32(square[0], square[2]), lower = vzipq_f32(square[1], square[3]);
    square[0] = upper.val[0], square[1] = upper.val[1], square[2] = lower.val[0], square[3] = lower.val[1];
  }
}

#endif
