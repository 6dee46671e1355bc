/* The vector vocabulary for WebAssembly's SIMD128. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_WASM_H
#define MINDCC_VEC_WASM_H

#include <wasm_simd128.h>

#include "scalar.h"

#define LANES 4
#define VFMA_IS_FUSED 0

typedef v128_t vf32;
typedef v128_t vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return wasm_v128_and(a, b); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return wasm_v128_or(a, b); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return wasm_v128_xor(a, b); }
MC_INLINE vmask vmask_not(vmask a) { return wasm_v128_not(a); }
MC_INLINE vmask vmask_splat(bool value) { return wasm_i32x4_splat(-(int32_t)value); }
MC_INLINE bool vmask_any(vmask a) { return wasm_v128_any_true(a); }

MC_INLINE vmask vmask_first(int64_t n) {
  return wasm_i32x4_lt(wasm_i32x4_make(0, 1, 2, 3), wasm_i32x4_splat((int32_t)mc_min(mc_max(n, 0), LANES)));
}

MC_INLINE vf32 vsplat(float value) { return wasm_f32x4_splat(value); }
MC_INLINE vf32 vzero(void) { return vsplat(0.0f); }
MC_INLINE vf32 vload(const float *p) { return wasm_v128_load(p); }
MC_INLINE void vstore(float *p, vf32 v) { wasm_v128_store(p, v); }

MC_INLINE vf32 vload_part(const float *p, int64_t n) {
  if (n == LANES) return vload(p);
  if (n == 1) return wasm_v128_load32_zero(p);
  return n == 2 ? wasm_v128_load64_zero(p) : wasm_v128_load32_lane(p + 2, wasm_v128_load64_zero(p), 2);
}

MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  if (n == LANES) {
    vstore(p, v);
  } else if (n == 1) {
    wasm_v128_store32_lane(p, v, 0);
  } else {
    wasm_v128_store64_lane(p, v, 0);
    if (n == 3) wasm_v128_store32_lane(p + 2, v, 2);
  }
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return wasm_f32x4_add(a, b); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return wasm_f32x4_sub(a, b); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return wasm_f32x4_mul(a, b); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return wasm_f32x4_div(a, b); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return vadd(vmul(a, b), c); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return vsub(c, vmul(a, b)); }
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vadd(sum, vmul(a, b)); }

MC_INLINE vf32 vneg(vf32 x) { return wasm_f32x4_neg(x); }
MC_INLINE vf32 vabs(vf32 x) { return wasm_f32x4_abs(x); }
MC_INLINE vf32 vsqrt(vf32 x) { return wasm_f32x4_sqrt(x); }
MC_INLINE vf32 vfloor(vf32 x) { return wasm_f32x4_floor(x); }
MC_INLINE vf32 vceil(vf32 x) { return wasm_f32x4_ceil(x); }
MC_INLINE vf32 vtrunc(vf32 x) { return wasm_f32x4_trunc(x); }
MC_INLINE vf32 vrint(vf32 x) { return wasm_f32x4_nearest(x); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return wasm_f32x4_eq(a, b); }
MC_INLINE vmask vne(vf32 a, vf32 b) { return wasm_f32x4_ne(a, b); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return wasm_f32x4_lt(a, b); }
MC_INLINE vmask vle(vf32 a, vf32 b) { return wasm_f32x4_le(a, b); }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return wasm_v128_bitselect(a, b, mask); }

/* These return their first operand when either is NaN. The exact minimum and maximum take eight instructions on x86. */
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return wasm_f32x4_pmax(x, bound); }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return wasm_f32x4_pmin(x, bound); }

/* A true lane is all ones, which is itself a NaN. */
MC_INLINE vf32 vmax(vf32 a, vf32 b) { return vmask_or(vat_least(a, b), vne(b, b)); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return vmask_or(vat_most(a, b), vne(b, b)); }

#define MC_RETURN_FOLDED(v, combine)                    \
  v = combine(v, wasm_i32x4_shuffle(v, v, 2, 3, 0, 1)); \
  return wasm_f32x4_extract_lane(combine(v, wasm_i32x4_shuffle(v, v, 1, 0, 3, 2)), 0)

MC_INLINE float vsum(vf32 v) { MC_RETURN_FOLDED(v, vadd); }
MC_INLINE float vlargest(vf32 v) { MC_RETURN_FOLDED(v, vmax); }
MC_INLINE float vsmallest(vf32 v) { MC_RETURN_FOLDED(v, vmin); }

#undef MC_RETURN_FOLDED

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) { return vselect(vsplat(-0.0f), sign, magnitude); }
MC_INLINE vf32 vshift_into_exponent(vf32 x) { return wasm_i32x4_shl(x, 23); }
MC_INLINE vf32 vexponent(vf32 x) { return vsub(wasm_f32x4_convert_i32x4(wasm_u32x4_shr(x, 23)), vsplat(127.0f)); }
MC_INLINE vf32 vmantissa(vf32 x) { return vselect(wasm_i32x4_splat(0x007fffff), x, vsplat(1.0f)); }

#define MC_HAS_OWN_CONVERSIONS 1

MC_INLINE vf32 vsplat_f16(uint16_t half) { return vsplat(mc_from_f16(half)); }

/* A subnormal half is its mantissa times 2^-24. The others only need their exponent moved. */
MC_INLINE vf32 vfrom_f16(const uint16_t *p) {
  const v128_t halves = wasm_u32x4_load16x4(p), size = halves & wasm_i32x4_splat(0x7fff);
  const v128_t moved = wasm_i32x4_add(wasm_i32x4_shl(size, 13), wasm_i32x4_splat(112 << 23));
  const v128_t beyond = wasm_i32x4_ge(size, wasm_i32x4_splat(0x7c00)) & wasm_i32x4_splat(255 << 23);
  const vf32 tiny = vmul(wasm_f32x4_convert_i32x4(size), vsplat(0x1p-24f));
  return vselect(wasm_i32x4_lt(size, wasm_i32x4_splat(0x400)), tiny, moved | beyond) | wasm_i32x4_shl(halves ^ size, 16);
}

MC_INLINE vf32 vfrom_bf16(const uint16_t *p) { return wasm_i32x4_shl(wasm_u32x4_load16x4(p), 16); }

MC_INLINE void vto_f16(uint16_t *p, vf32 v) {
  UNROLL for (int i = 0; i < LANES; i++) p[i] = mc_to_f16(((__f32x4)v)[i]);
}

MC_INLINE void vto_bf16(uint16_t *p, vf32 v) {
  UNROLL for (int i = 0; i < LANES; i++) p[i] = mc_to_bf16(((__f32x4)v)[i]);
}

/* Four bytes, each at the top of a lane. Clang 14 gets the instructions that widen wrong, where it knows a part. */
MC_INLINE v128_t mc_load_high_bytes(const void *p) {
  return wasm_i8x16_swizzle(wasm_v128_load32_zero(p), wasm_i32x4_make(0xffffff, 0x1ffffff, 0x2ffffff, 0x3ffffff));
}

MC_INLINE vf32 vfrom_bytes(const uint8_t *p) { return wasm_f32x4_convert_i32x4(wasm_u32x4_shr(mc_load_high_bytes(p), 24)); }

MC_INLINE void mc_store_low_bytes(void *p, v128_t v) {
  wasm_v128_store32_lane(p, wasm_i8x16_shuffle(v, v, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12), 0);
}

MC_INLINE void vto_bytes(uint8_t *p, vmask v) { mc_store_low_bytes(p, wasm_u32x4_shr(v, 31)); }

/* Two perfect shuffles of the rows. */
MC_INLINE void vtranspose(vf32 square[LANES]) {
  UNROLL for (int round = 0; round < 2; round++) {
    const vf32 a = square[0], b = square[1], c = square[2], d = square[3];
    square[0] = wasm_i32x4_shuffle(a, c, 0, 4, 1, 5), square[1] = wasm_i32x4_shuffle(a, c, 2, 6, 3, 7);
    square[2] = wasm_i32x4_shuffle(b, d, 0, 4, 1, 5), square[3] = wasm_i32x4_shuffle(b, d, 2, 6, 3, 7);
  }
}

#endif
