/* Stands in for <immintrin.h>, so that AVX-512 and AVX-VNNI code runs on AVX2: compile with -I this folder -mavx2 -mfma. */
#pragma GCC system_header
#include_next <immintrin.h>

#if !defined(MINDCC_SIMDE_SHIM) && !defined(__AVX512F__)
#define MINDCC_SIMDE_SHIM

/* Passing 512-bit vectors without AVX-512 has an ABI of its own, which is harmless within one program. */
#pragma GCC diagnostic ignored "-Wpsabi"

#define SIMDE_X86_AVX512F_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/and.h>
#include <simde/x86/avx512/blend.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/div.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/fnmadd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/or.h>
#include <simde/x86/avx512/set.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/slli.h>
#include <simde/x86/avx512/sqrt.h>
#include <simde/x86/avx512/srli.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/sub.h>
#include <simde/x86/avx512/xor.h>

/* What follows is missing from SIMDe 0.7, slow to compile there, or (abs) wrong on -0. */
#define SHIM_RETURN_LANES(expression)                        \
  simde__m512_private result;                                \
  for (int i = 0; i < 16; i++) result.f32[i] = (expression); \
  return simde__m512_from_private(result)

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_maskz_loadu(simde__mmask16 mask, const float *p) {
  SHIM_RETURN_LANES(mask >> i & 1 ? p[i] : 0.0f);
}

SIMDE_FUNCTION_ATTRIBUTES void shim_mask_storeu(float *p, simde__mmask16 mask, simde__m512 v) {
  for (int i = 0; i < 16; i++)
    if (mask >> i & 1) p[i] = simde__m512_to_private(v).f32[i];
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_abs(simde__m512 v) {
  SHIM_RETURN_LANES(__builtin_fabsf(simde__m512_to_private(v).f32[i]));
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_cvtepi32(simde__m512i v) {
  SHIM_RETURN_LANES((float)simde__m512i_to_private(v).i32[i]);
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_permute(simde__m512 v, int order) {
  SHIM_RETURN_LANES(simde__m512_to_private(v).f32[i / 4 * 4 + (order >> i % 4 * 2 & 3)]);
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_shuffle_f32x4(simde__m512 a, simde__m512 b, int order) {
  SHIM_RETURN_LANES(simde__m512_to_private(i < 8 ? a : b).f32[(order >> i / 4 * 2 & 3) * 4 + i % 4]);
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_ternarylogic(simde__m512i a, simde__m512i b, simde__m512i c, int table) {
  simde__m512i result = {0};
  for (int row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

SIMDE_FUNCTION_ATTRIBUTES __m256 shim_half(simde__m512 v, int half) { return simde__m512_to_private(v).m256[half]; }

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_join(__m256 low, __m256 high) {
  return simde__m512_from_private((simde__m512_private){.m256 = {low, high}});
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512 shim_permute2(simde__m512 a, simde__m512i order, simde__m512 b) {
  const simde__m512i_private from = simde__m512i_to_private(order);
  SHIM_RETURN_LANES(simde__m512_to_private(from.i32[i] & 16 ? b : a).f32[from.i32[i] & 15]);
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_widen(__m256i v) {
  simde__m512i_private result;
  for (int i = 0; i < 16; i++) result.u32[i] = (uint16_t)((__v16hi)v)[i];
  return simde__m512i_from_private(result);
}

SIMDE_FUNCTION_ATTRIBUTES __m256i shim_narrow(simde__m512i v) {
  __v16hi result = {0};
  for (int i = 0; i < 16; i++) result[i] = (short)simde__m512i_to_private(v).i32[i];
  return (__m256i)result;
}

#define SHIM_RETURN_WORDS(expression)                        \
  simde__m512i_private result;                               \
  for (int i = 0; i < 16; i++) result.i32[i] = (expression); \
  return simde__m512i_from_private(result)

#define SHIM_BY_HALVES(function, a, b)                                                              \
  simde__m512i_from_private((simde__m512i_private){                                                 \
      .m256i = {function(simde__m512i_to_private(a).m256i[0], simde__m512i_to_private(b).m256i[0]), \
                function(simde__m512i_to_private(a).m256i[1], simde__m512i_to_private(b).m256i[1])}})

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_dpbusd(simde__m512i sum, simde__m512i a, simde__m512i b) {
  simde__m512i_private result = simde__m512i_to_private(sum);
  const simde__m512i_private left = simde__m512i_to_private(a), right = simde__m512i_to_private(b);
  for (int i = 0; i < 64; i++) result.u32[i / 4] += (uint32_t)(left.u8[i] * right.i8[i]);
  return simde__m512i_from_private(result);
}

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_widen_bytes(__m128i v) { SHIM_RETURN_WORDS(((__v16qs)v)[i]); }

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_nearest(simde__m512 v) {
  SHIM_RETURN_WORDS(_mm_cvtss_si32(_mm_set_ss(simde__m512_to_private(v).f32[i])));
}

SIMDE_FUNCTION_ATTRIBUTES __m128i shim_narrow_to_bytes(simde__m512i v) {
  __v16qs result = {0};
  for (int i = 0; i < 16; i++) result[i] = (signed char)simde__m512i_to_private(v).i32[i];
  return (__m128i)result;
}

#undef _mm256_dpbusd_avx_epi32
#define _mm256_dpbusd_avx_epi32(sum, a, b) \
  simde__m512i_to_private(shim_dpbusd(shim_twice(sum), shim_twice(a), shim_twice(b))).m256i[0]

SIMDE_FUNCTION_ATTRIBUTES simde__m512i shim_twice(__m256i v) {
  return simde__m512i_from_private((simde__m512i_private){.m256i = {v, v}});
}

#undef _mm512_maddubs_epi16
#undef _mm512_madd_epi16
#undef _mm512_dpbusd_epi32
#undef _mm512_cvtepi8_epi32
#undef _mm512_cvtps_epi32
#undef _mm512_cvtepi32_epi8
#define _mm512_maddubs_epi16(a, b) SHIM_BY_HALVES(_mm256_maddubs_epi16, a, b)
#define _mm512_madd_epi16(a, b) SHIM_BY_HALVES(_mm256_madd_epi16, a, b)
#define _mm512_dpbusd_epi32 shim_dpbusd
#define _mm512_cvtepi8_epi32 shim_widen_bytes
#define _mm512_cvtps_epi32 shim_nearest
#define _mm512_cvtepi32_epi8 shim_narrow_to_bytes

#define SHIM_COMPARE(a, b, half, test) _mm256_movemask_ps(_mm256_cmp_ps(shim_half(a, half), shim_half(b, half), test))

#undef _mm512_abs_ps
#undef _mm512_maskz_loadu_ps
#undef _mm512_mask_storeu_ps
#undef _mm512_cvtepi32_ps
#undef _mm512_permute_ps
#undef _mm512_shuffle_f32x4
#undef _mm512_ternarylogic_epi32
#undef _mm512_cmp_ps_mask
#undef _mm512_roundscale_ps
#undef _mm512_permutex2var_ps
#undef _mm512_cvtepu16_epi32
#undef _mm512_cvtepi32_epi16
#undef _mm512_cvtph_ps
#undef _mm512_maskz_cvtps_ph
#define _mm512_permutex2var_ps shim_permute2
#define _mm512_cvtepu16_epi32 shim_widen
#define _mm512_cvtepi32_epi16 shim_narrow
#define _mm512_cvtph_ps(v) \
  shim_join(_mm256_cvtph_ps(_mm256_castsi256_si128(v)), _mm256_cvtph_ps(_mm256_extracti128_si256(v, 1)))
#define _mm512_maskz_cvtps_ph(all, v, mode) \
  _mm256_set_m128i(_mm256_cvtps_ph(shim_half(v, 1), mode), _mm256_cvtps_ph(shim_half(v, 0), mode))
#define _mm512_abs_ps shim_abs
#define _mm512_maskz_loadu_ps shim_maskz_loadu
#define _mm512_mask_storeu_ps shim_mask_storeu
#define _mm512_cvtepi32_ps shim_cvtepi32
#define _mm512_permute_ps shim_permute
#define _mm512_shuffle_f32x4 shim_shuffle_f32x4
#define _mm512_ternarylogic_epi32 shim_ternarylogic
#define _mm512_cmp_ps_mask(a, b, test) \
  ((simde__mmask16)(SHIM_COMPARE(a, b, 0, test) | SHIM_COMPARE(a, b, 1, test) << 8))
#define _mm512_roundscale_ps(v, mode) \
  shim_join(_mm256_round_ps(shim_half(v, 0), mode), _mm256_round_ps(shim_half(v, 1), mode))

#endif
