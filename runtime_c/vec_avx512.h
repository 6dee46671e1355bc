/* The vector vocabulary for AVX-512F. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_AVX512_H
#define MINDCC_VEC_AVX512_H

#include <immintrin.h>

#include "base.h"

#define LANES 16
#define VFMA_IS_FUSED 1

typedef __m512 vf32;
typedef __mmask16 vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return (vmask)(a & b); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return (vmask)(a | b); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return (vmask)(a ^ b); }
MC_INLINE vmask vmask_not(vmask a) { return (vmask)~a; }
MC_INLINE bool vmask_any(vmask a) { return a != 0; }
MC_INLINE vmask vmask_splat(bool value) { return value ? 0xffff : 0; }
MC_INLINE vmask vmask_first(int64_t n) { return (vmask)((1u << mc_min(mc_max(n, 0), LANES)) - 1); }

MC_INLINE vf32 vzero(void) { return _mm512_setzero_ps(); }
MC_INLINE vf32 vsplat(float value) { return _mm512_set1_ps(value); }
MC_INLINE vf32 vload(const float *p) { return _mm512_loadu_ps(p); }
MC_INLINE void vstore(float *p, vf32 v) { _mm512_storeu_ps(p, v); }

/* A full mask works too, so only a count known at compile time is worth a test. */
MC_INLINE vf32 vload_part(const float *p, int64_t n) {
  return MC_IS_CONSTANT(n) && n == LANES ? vload(p) : _mm512_maskz_loadu_ps(vmask_first(n), p);
}

MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  if (MC_IS_CONSTANT(n) && n == LANES)
    vstore(p, v);
  else
    _mm512_mask_storeu_ps(p, vmask_first(n), v);
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return _mm512_add_ps(a, b); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return _mm512_sub_ps(a, b); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return _mm512_mul_ps(a, b); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return _mm512_div_ps(a, b); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return _mm512_fmadd_ps(a, b, c); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return _mm512_fnmadd_ps(a, b, c); }
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }

MC_INLINE vf32 vneg(vf32 x) {
  return _mm512_castsi512_ps(_mm512_xor_si512(_mm512_castps_si512(x), _mm512_set1_epi32(INT32_MIN)));
}

MC_INLINE vf32 vabs(vf32 x) { return _mm512_abs_ps(x); }
MC_INLINE vf32 vsqrt(vf32 x) { return _mm512_sqrt_ps(x); }
MC_INLINE vf32 vfloor(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vceil(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vtrunc(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vrint(vf32 x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
MC_INLINE vmask vne(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
MC_INLINE vmask vle(vf32 a, vf32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return _mm512_mask_blend_ps(mask, b, a); }

/* The x86 instructions return their second operand when either is NaN. */
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return _mm512_max_ps(bound, x); }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return _mm512_min_ps(bound, x); }
MC_INLINE vf32 vmax(vf32 a, vf32 b) { return _mm512_mask_max_ps(b, veq(b, b), b, a); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return _mm512_mask_min_ps(b, veq(b, b), b, a); }

#define MC_RETURN_FOLDED(v, combine)                \
  v = combine(v, _mm512_shuffle_f32x4(v, v, 0x4e)); \
  v = combine(v, _mm512_shuffle_f32x4(v, v, 0xb1)); \
  v = combine(v, _mm512_permute_ps(v, 0x4e));       \
  return _mm_cvtss_f32(_mm512_castps512_ps128(combine(v, _mm512_permute_ps(v, 0xb1))))

MC_INLINE float vsum(vf32 v) { MC_RETURN_FOLDED(v, vadd); }
MC_INLINE float vlargest(vf32 v) { MC_RETURN_FOLDED(v, vmax); }
MC_INLINE float vsmallest(vf32 v) { MC_RETURN_FOLDED(v, vmin); }

#undef MC_RETURN_FOLDED

/* The bits of a where `which` has ones, and of b elsewhere. */
MC_INLINE vf32 mc_merge_bits(int32_t which, vf32 a, vf32 b) {
  return _mm512_castsi512_ps(
      _mm512_ternarylogic_epi32(_mm512_set1_epi32(which), _mm512_castps_si512(a), _mm512_castps_si512(b), 0xca));
}

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) { return mc_merge_bits(INT32_MAX, magnitude, sign); }

MC_INLINE vf32 vshift_into_exponent(vf32 x) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23));
}

MC_INLINE vf32 vexponent(vf32 x) {
  return vsub(_mm512_cvtepi32_ps(_mm512_srli_epi32(_mm512_castps_si512(x), 23)), vsplat(127.0f));
}

MC_INLINE vf32 vmantissa(vf32 x) { return mc_merge_bits(0x007fffff, x, vsplat(1.0f)); }

#define MC_HAS_OWN_CONVERSIONS 1

MC_INLINE __m256i mc_load_halves(const uint16_t *p) { return _mm256_loadu_si256((const void *)p); }

MC_INLINE vf32 vsplat_f16(uint16_t half) { return _mm512_cvtph_ps(_mm256_set1_epi16((short)half)); }
MC_INLINE vf32 vfrom_f16(const uint16_t *p) { return _mm512_cvtph_ps(mc_load_halves(p)); }
MC_INLINE void vto_f16(uint16_t *p, vf32 v) { _mm256_storeu_si256((void *)p, _mm512_maskz_cvtps_ph(0xffff, v, 0)); }

MC_INLINE vf32 vfrom_bf16(const uint16_t *p) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_cvtepu16_epi32(mc_load_halves(p)), 16));
}

MC_INLINE void vto_bf16(uint16_t *p, vf32 v) {
  const __m512i bits = _mm512_castps_si512(v), odd = _mm512_srli_epi32(_mm512_slli_epi32(bits, 15), 31);
  const __m512i rounded = _mm512_add_epi32(_mm512_add_epi32(bits, odd), _mm512_set1_epi32(0x7fff));
  const __m512i quiet = _mm512_or_si512(bits, _mm512_set1_epi32(0x400000));
  const __m512i chosen = _mm512_mask_blend_epi32(vne(v, v), rounded, quiet);
  _mm256_storeu_si256((void *)p, _mm512_cvtepi32_epi16(_mm512_srli_epi32(chosen, 16)));
}

MC_INLINE vf32 vfrom_bytes(const uint8_t *p) {
  return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)p))));
}

MC_INLINE void vto_bytes(uint8_t *p, vmask v) {
  const __m256i halves = _mm512_cvtepi32_epi16(_mm512_mask_blend_epi32(v, _mm512_set1_epi32(0), _mm512_set1_epi32(1)));
  _mm_storeu_si128((void *)p, _mm_packus_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}

/* Four perfect shuffles of the rows. */
MC_INLINE void vtranspose(vf32 square[LANES]) {
  const __m512i low = _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
  const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(LANES / 2));
  UNROLL for (int round = 0; round < 4; round++) {
    vf32 zipped[LANES];
    UNROLL for (int i = 0; i < LANES; i++)
      zipped[i] = _mm512_permutex2var_ps(square[i / 2], i % 2 ? high : low, square[i / 2 + LANES / 2]);
    UNROLL for (int i = 0; i < LANES; i++) square[i] = zipped[i];
  }
}

#endif
