/* The vector vocabulary for AVX2 with FMA. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_AVX2_H
#define MINDCC_VEC_AVX2_H

/* GCC takes longer to read all of <immintrin.h> than to compile a small model. These are the parts that AVX2 needs, in
   the versions that are known to have them. */
#if defined(__GNUC__) && __GNUC__ >= 8 && __GNUC__ <= 16 && !defined(__clang__) && !defined(_IMMINTRIN_H_INCLUDED)
#include <smmintrin.h>
#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>

#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif
#include <string.h>

#include "base.h"

#define LANES 8
#define VFMA_IS_FUSED 1

typedef __m256 vf32;
typedef __m256 vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return _mm256_and_ps(a, b); }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return _mm256_or_ps(a, b); }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return _mm256_xor_ps(a, b); }
MC_INLINE vmask vmask_splat(bool value) { return _mm256_castsi256_ps(_mm256_set1_epi32(-(int)value)); }
MC_INLINE vmask vmask_not(vmask a) { return vmask_xor(a, vmask_splat(true)); }
MC_INLINE bool vmask_any(vmask a) { return _mm256_movemask_ps(a) != 0; }

MC_INLINE vmask vmask_first(int64_t n) {
  __m256i count = _mm256_set1_epi32((int)mc_min(mc_max(n, 0), LANES));
  return _mm256_castsi256_ps(_mm256_cmpgt_epi32(count, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}

MC_INLINE vf32 vzero(void) { return _mm256_setzero_ps(); }
MC_INLINE vf32 vsplat(float value) { return _mm256_set1_ps(value); }
MC_INLINE vf32 vload(const float *p) { return _mm256_loadu_ps(p); }
MC_INLINE void vstore(float *p, vf32 v) { _mm256_storeu_ps(p, v); }

MC_INLINE vf32 vload_part(const float *p, int64_t n) {
  return n == LANES ? vload(p) : _mm256_maskload_ps(p, _mm256_castps_si256(vmask_first(n)));
}

/* In pieces of 4, 2 and 1, because a masked store is microcoded on AMD. */
MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) {
  if (n == LANES) {
    vstore(p, v);
    return;
  }
  __m128 rest = _mm256_castps256_ps128(v);
  if (n & 4) {
    _mm_storeu_ps(p, rest);
    rest = _mm256_extractf128_ps(v, 1);
  }
  if (n & 2) {
    memcpy(p + (n & 4), &rest, 2 * sizeof(float));
    rest = _mm_movehl_ps(rest, rest);
  }
  if (n & 1) _mm_store_ss(p + (n & 6), rest);
}

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return _mm256_add_ps(a, b); }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return _mm256_sub_ps(a, b); }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return _mm256_mul_ps(a, b); }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return _mm256_div_ps(a, b); }
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return _mm256_fmadd_ps(a, b, c); }
MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return _mm256_fnmadd_ps(a, b, c); }

#if defined(__GNUC__) && !defined(__clang__)
/* Left to choose among the forms of this instruction, GCC moves a tile's sums between registers and spills some. */
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) {
  __asm__("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(sum) : "x"(a), "xm"(b));
  return sum;
}
#else
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }
#endif

MC_INLINE vf32 vneg(vf32 x) { return _mm256_xor_ps(x, vsplat(-0.0f)); }
MC_INLINE vf32 vabs(vf32 x) { return _mm256_andnot_ps(vsplat(-0.0f), x); }
MC_INLINE vf32 vsqrt(vf32 x) { return _mm256_sqrt_ps(x); }
MC_INLINE vf32 vfloor(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vceil(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vtrunc(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC); }
MC_INLINE vf32 vrint(vf32 x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
MC_INLINE vmask vne(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_NEQ_UQ); }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
MC_INLINE vmask vle(vf32 a, vf32 b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return _mm256_blendv_ps(b, a, mask); }

/* The x86 instructions return their second operand when either is NaN. */
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return _mm256_max_ps(bound, x); }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return _mm256_min_ps(bound, x); }

/* A true lane is all ones, which is itself a NaN. */
MC_INLINE vf32 vmax(vf32 a, vf32 b) { return _mm256_or_ps(vat_least(a, b), vne(b, b)); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return _mm256_or_ps(vat_most(a, b), vne(b, b)); }

#define MC_RETURN_FOLDED(v, combine)               \
  v = combine(v, _mm256_permute2f128_ps(v, v, 1)); \
  v = combine(v, _mm256_permute_ps(v, 0x4e));      \
  return _mm_cvtss_f32(_mm256_castps256_ps128(combine(v, _mm256_permute_ps(v, 0xb1))))

MC_INLINE float vlargest(vf32 v) { MC_RETURN_FOLDED(v, vmax); }
MC_INLINE float vsmallest(vf32 v) { MC_RETURN_FOLDED(v, vmin); }

#undef MC_RETURN_FOLDED

MC_INLINE float vsum(vf32 v) {
  __m128 four = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
  __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) {
  return _mm256_or_ps(vabs(magnitude), _mm256_and_ps(sign, vsplat(-0.0f)));
}

MC_INLINE vf32 vshift_into_exponent(vf32 x) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23));
}

MC_INLINE vf32 vexponent(vf32 x) {
  return vsub(_mm256_cvtepi32_ps(_mm256_srli_epi32(_mm256_castps_si256(x), 23)), vsplat(127.0f));
}

MC_INLINE vf32 vmantissa(vf32 x) {
  return _mm256_or_ps(_mm256_and_ps(x, _mm256_castsi256_ps(_mm256_set1_epi32(0x007fffff))), vsplat(1.0f));
}

#define MC_HAS_OWN_CONVERSIONS 1

MC_INLINE vf32 vsplat_f16(uint16_t half) { return _mm256_cvtph_ps(_mm_set1_epi16((short)half)); }
MC_INLINE vf32 vfrom_f16(const uint16_t *p) { return _mm256_cvtph_ps(_mm_loadu_si128((const void *)p)); }
MC_INLINE void vto_f16(uint16_t *p, vf32 v) { _mm_storeu_si128((void *)p, _mm256_cvtps_ph(v, 0)); }

MC_INLINE vf32 vfrom_bf16(const uint16_t *p) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)p)), 16));
}

MC_INLINE __m128i mc_low_halves(__m256i v) {
  return _mm_packus_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
}

MC_INLINE void vto_bf16(uint16_t *p, vf32 v) {
  const __m256i bits = _mm256_castps_si256(v);
  const __m256i odd = _mm256_and_si256(_mm256_srli_epi32(bits, 16), _mm256_set1_epi32(1));
  const __m256i rounded = _mm256_add_epi32(_mm256_add_epi32(bits, odd), _mm256_set1_epi32(0x7fff));
  const __m256i quiet = _mm256_or_si256(bits, _mm256_set1_epi32(0x400000));
  const __m256i chosen = _mm256_blendv_epi8(rounded, quiet, _mm256_castps_si256(vne(v, v)));
  _mm_storeu_si128((void *)p, mc_low_halves(_mm256_srli_epi32(chosen, 16)));
}

MC_INLINE vf32 vfrom_bytes(const uint8_t *p) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)p)));
}

MC_INLINE void vto_bytes(uint8_t *p, vmask v) {
  const __m128i halves = mc_low_halves(_mm256_srli_epi32(_mm256_castps_si256(v), 31));
  _mm_storel_epi64((void *)p, _mm_packus_epi16(halves, halves));
}

MC_INLINE void vtranspose(vf32 square[LANES]) {
  vf32 pairs[LANES], fours[LANES];
  UNROLL for (int i = 0; i < LANES; i += 2) {
    pairs[i] = _mm256_unpacklo_ps(square[i], square[i + 1]);
    pairs[i + 1] = _mm256_unpackhi_ps(square[i], square[i + 1]);
  }
  UNROLL for (int i = 0; i < LANES; i += 2) {
    const int from = i / 4 * 4 + i % 4 / 2;
    fours[i] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0x44);
    fours[i + 1] = _mm256_shuffle_ps(pairs[from], pairs[from + 2], 0xee);
  }
  UNROLL for (int i = 0; i < LANES / 2; i++) {
    square[i] = _mm256_insertf128_ps(fours[i], _mm256_castps256_ps128(fours[i + 4]), 1);
    square[i + 4] = _mm256_permute2f128_ps(fours[i], fours[i + 4], 0x31);
  }
}

#endif
