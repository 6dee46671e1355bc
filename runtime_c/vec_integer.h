/* Vectors of 32-bit words, products of the four bytes in each, and floats to and from 8-bit levels.

   The last part, in plain C, says what each name means. Every target gives the same integers. */
#ifndef MINDCC_VEC_INTEGER_H
#define MINDCC_VEC_INTEGER_H

#include <string.h>

#include "scalar.h"

MC_INLINE int32_t mc_word(const void *p) {
  int32_t word;
  memcpy(&word, p, sizeof word);
  return word;
}

#if defined(MINDCC_VEC_AVX2_H)

typedef __m256i vi32;

MC_INLINE vi32 vload_words(const void *p) { return _mm256_loadu_si256((const void *)p); }
MC_INLINE void vstore_words(int32_t *p, vi32 v) { _mm256_storeu_si256((void *)p, v); }
MC_INLINE vi32 vsplat_word(int32_t word) { return _mm256_set1_epi32(word); }
MC_INLINE vi32 vand_words(vi32 a, vi32 b) { return _mm256_and_si256(a, b); }
MC_INLINE vi32 vnext_nibbles(vi32 v) { return _mm256_srli_epi32(v, 4); }
MC_INLINE vf32 vfrom_words(vi32 v) { return _mm256_cvtepi32_ps(v); }

MC_INLINE vi32 vdot(vi32 sum, vi32 levels, vi32 weights) {
#if defined(MC_HAS_VNNI)
  return _mm256_dpbusd_avx_epi32(sum, levels, weights);
#elif MC_GNU
  /* Free to reorder integer sums, compilers form all the products of a tile first, and spill them. */
  vi32 pairs;
  __asm__("vpmaddubsw {%3, %2, %1|%1, %2, %3}\n\tvpmaddwd {%4, %1, %1|%1, %1, %4}\n\tvpaddd {%1, %0, %0|%0, %0, %1}"
          : "+x"(sum), "=&x"(pairs)
          : "x"(levels), "x"(weights), "x"(_mm256_set1_epi16(1)));
  return sum;
#else
  return _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(levels, weights), _mm256_set1_epi16(1)));
#endif
}

MC_INLINE vf32 vfrom_i8(const int8_t *p) { return vfrom_words(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)p))); }

/* NaN, and whatever is too low, converts to INT32_MIN. */
MC_INLINE __m128i mc_nearest_shorts(vf32 v) {
  const vi32 whole = _mm256_cvtps_epi32(vat_most(v, vsplat(255.0f)));
  return _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
}

MC_INLINE void vto_u8(uint8_t *p, vf32 v) {
  const __m128i shorts = mc_nearest_shorts(v);
  _mm_storel_epi64((void *)p, _mm_packus_epi16(shorts, shorts));
}

MC_INLINE void vto_i8(int8_t *p, vf32 v) {
  const __m128i shorts = mc_nearest_shorts(v);
  _mm_storel_epi64((void *)p, _mm_packs_epi16(shorts, shorts));
}

#elif defined(MINDCC_VEC_AVX512_H)

typedef __m512i vi32;

MC_INLINE vi32 vload_words(const void *p) { return _mm512_castps_si512(vload((const float *)p)); }
MC_INLINE void vstore_words(int32_t *p, vi32 v) { vstore((float *)p, _mm512_castsi512_ps(v)); }
MC_INLINE vi32 vsplat_word(int32_t word) { return _mm512_set1_epi32(word); }
MC_INLINE vi32 vand_words(vi32 a, vi32 b) { return _mm512_and_si512(a, b); }
MC_INLINE vi32 vnext_nibbles(vi32 v) { return _mm512_srli_epi32(v, 4); }
MC_INLINE vf32 vfrom_words(vi32 v) { return _mm512_cvtepi32_ps(v); }

MC_INLINE vi32 vdot(vi32 sum, vi32 levels, vi32 weights) {
#if defined(MC_HAS_VNNI)
  sum = _mm512_dpbusd_epi32(sum, levels, weights);
#else
  sum = _mm512_add_epi32(sum, _mm512_madd_epi16(_mm512_maddubs_epi16(levels, weights), _mm512_set1_epi32(0x10001)));
#endif
#if MC_GNU && defined(__AVX512F__)
  __asm__("" : "+v"(sum)); /* keeps the sums in their order, and in their registers */
#endif
  return sum;
}

MC_INLINE vf32 vfrom_i8(const int8_t *p) { return vfrom_words(_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)p))); }

MC_INLINE void mc_store_nearest(void *p, vf32 v, float low, float high) {
  const vf32 held = vat_most(_mm512_max_ps(v, vsplat(low)), vsplat(high));
  _mm_storeu_si128((void *)p, _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(held)));
}

MC_INLINE void vto_u8(uint8_t *p, vf32 v) { mc_store_nearest(p, v, 0.0f, 255.0f); }
MC_INLINE void vto_i8(int8_t *p, vf32 v) { mc_store_nearest(p, v, -128.0f, 127.0f); }

#elif defined(MINDCC_VEC_NEON_H)

typedef int32x4_t vi32;

MC_INLINE vi32 vload_words(const void *p) { return vreinterpretq_s32_s8(vld1q_s8((const int8_t *)p)); }
MC_INLINE void vstore_words(int32_t *p, vi32 v) { vst1q_s32(p, v); }
MC_INLINE vi32 vsplat_word(int32_t word) { return vdupq_n_s32(word); }
MC_INLINE vi32 vand_words(vi32 a, vi32 b) { return vandq_s32(a, b); }
MC_INLINE vi32 vnext_nibbles(vi32 v) { return vreinterpretq_s32_u32(vshrq_n_u32(vreinterpretq_u32_s32(v), 4)); }
MC_INLINE vf32 vfrom_words(vi32 v) { return vcvtq_f32_s32(v); }

MC_INLINE vi32 vdot(vi32 sum, vi32 levels, vi32 weights) {
#if defined(MC_HAS_SDOT)
  MC_ARM_ACCUMULATE(0x4e809400, sum, levels, weights);
  return sum;
#else
  const int16x8_t a = vreinterpretq_s16_s32(levels), b = vreinterpretq_s16_s32(weights);
  return vpadalq_s16(sum, vmlal_s8(vmull_s8(vmovn_s16(a), vmovn_s16(b)), vshrn_n_s16(a, 8), vshrn_n_s16(b, 8)));
#endif
}

MC_INLINE vf32 vfrom_i8(const int8_t *p) {
  return vfrom_words(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(mc_word(p)))))));
}

MC_INLINE int16x8_t mc_nearest_shorts(vf32 v) {
  const int16x4_t shorts = vqmovn_s32(vcvtnq_s32_f32(vselect(veq(v, v), v, vsplat(-128.0f))));
  return vcombine_s16(shorts, shorts);
}

MC_INLINE void vto_u8(uint8_t *p, vf32 v) {
  const uint8x8_t bytes = vqmovun_s16(mc_nearest_shorts(v));
  memcpy(p, &bytes, LANES);
}

MC_INLINE void vto_i8(int8_t *p, vf32 v) {
  const int8x8_t bytes = vqmovn_s16(mc_nearest_shorts(v));
  memcpy(p, &bytes, LANES);
}

#elif defined(MINDCC_VEC_WASM_H)

typedef v128_t vi32;

MC_INLINE vi32 vload_words(const void *p) { return wasm_v128_load(p); }
MC_INLINE void vstore_words(int32_t *p, vi32 v) { wasm_v128_store(p, v); }
MC_INLINE vi32 vsplat_word(int32_t word) { return wasm_i32x4_splat(word); }
MC_INLINE vi32 vand_words(vi32 a, vi32 b) { return wasm_v128_and(a, b); }
MC_INLINE vi32 vnext_nibbles(vi32 v) { return wasm_u32x4_shr(v, 4); }
MC_INLINE vf32 vfrom_words(vi32 v) { return wasm_f32x4_convert_i32x4(v); }

/* The even bytes and then the odd ones, as 16-bit numbers. A tile widens each operand only once. */
MC_INLINE vi32 vdot(vi32 sum, vi32 levels, vi32 weights) {
  const vi32 even = wasm_i32x4_dot_i16x8(levels & wasm_i16x8_splat(255), wasm_i16x8_shr(wasm_i16x8_shl(weights, 8), 8));
  const vi32 odd = wasm_i32x4_dot_i16x8(wasm_u16x8_shr(levels, 8), wasm_i16x8_shr(weights, 8));
  return wasm_i32x4_add(sum, wasm_i32x4_add(even, odd));
}

MC_INLINE vf32 vfrom_i8(const int8_t *p) { return vfrom_words(wasm_i32x4_shr(mc_load_high_bytes(p), 24)); }

/* Adding 1.5 * 2^23 leaves the nearest whole number in the low bits. */
MC_INLINE void mc_store_nearest(void *p, vf32 v, float low, float high) {
  mc_store_low_bytes(p, vadd(vat_most(wasm_f32x4_pmax(vsplat(low), v), vsplat(high)), vsplat(0x1.8p23f)));
}

MC_INLINE void vto_u8(uint8_t *p, vf32 v) { mc_store_nearest(p, v, 0.0f, 255.0f); }
MC_INLINE void vto_i8(int8_t *p, vf32 v) { mc_store_nearest(p, v, -128.0f, 127.0f); }

#else

typedef struct {
  int32_t lane[LANES];
} vi32;

#define MC_RETURN_WORDS(expression)                            \
  vi32 result;                                                 \
  for (int i = 0; i < LANES; i++) result.lane[i] = expression; \
  return result

#define MC_RETURN_FLOATS(expression)                              \
  float lanes[LANES];                                             \
  for (int i = 0; i < LANES; i++) lanes[i] = (float)(expression); \
  return vload(lanes)

#if defined(__ARM_FEATURE_SIMD32) && defined(__GNUC__)
#include <arm_acle.h>

MC_INLINE int32_t mc_dot(int32_t sum, int32_t levels, int32_t weights) {
  int32_t odd_levels, odd_weights;
  __asm__("uxtb16 %0, %1, ror #8" : "=r"(odd_levels) : "r"(levels));
  __asm__("sxtb16 %0, %1, ror #8" : "=r"(odd_weights) : "r"(weights));
  return __smlad(odd_levels, odd_weights, __smlad((int32_t)__uxtb16((uint32_t)levels), __sxtb16(weights), sum));
}
#else
MC_INLINE int32_t mc_dot(int32_t sum, int32_t levels, int32_t weights) {
  uint32_t total = (uint32_t)sum;
  UNROLL for (int shift = 0; shift < 32; shift += 8)
    total += (uint32_t)((uint8_t)((uint32_t)levels >> shift) * (int8_t)((uint32_t)weights >> shift));
  return (int32_t)total;
}
#endif

/* Addresses need no alignment. */
MC_INLINE vi32 vload_words(const void *p) { MC_RETURN_WORDS(mc_word((const char *)p + 4 * i)); }
MC_INLINE void vstore_words(int32_t *p, vi32 v) { memcpy(p, v.lane, sizeof v.lane); }
MC_INLINE vi32 vsplat_word(int32_t word) { MC_RETURN_WORDS(word); }
MC_INLINE vi32 vand_words(vi32 a, vi32 b) { MC_RETURN_WORDS(a.lane[i] & b.lane[i]); }
MC_INLINE vi32 vnext_nibbles(vi32 v) { MC_RETURN_WORDS((int32_t)((uint32_t)v.lane[i] >> 4)); }
MC_INLINE vf32 vfrom_words(vi32 v) { MC_RETURN_FLOATS(v.lane[i]); }

/* Adds to each sum the products of four unsigned levels with four signed weights. On NEON, the levels are signed too.
   Some targets add each pair of products in 16 bits first: the compiler hands them no weights that could overflow. */
MC_INLINE vi32 vdot(vi32 sum, vi32 levels, vi32 weights) {
  MC_RETURN_WORDS(mc_dot(sum.lane[i], levels.lane[i], weights.lane[i]));
}

MC_INLINE vf32 vfrom_i8(const int8_t *p) { MC_RETURN_FLOATS(p[i]); }

/* Stores the nearest levels, like mc_to_u8 and mc_to_i8. */
MC_INLINE void vto_u8(uint8_t *p, vf32 v) {
  float lanes[LANES];
  vstore(lanes, v);
  for (int i = 0; i < LANES; i++) p[i] = mc_to_u8(lanes[i]);
}

MC_INLINE void vto_i8(int8_t *p, vf32 v) {
  float lanes[LANES];
  vstore(lanes, v);
  for (int i = 0; i < LANES; i++) p[i] = mc_to_i8(lanes[i]);
}

#undef MC_RETURN_WORDS
#undef MC_RETURN_FLOATS

#endif

/* The weight at a `place` of each word, counted from its low end. The first seven are stored 8 too high. */
MC_INLINE vf32 vnibble(vi32 words, int place) {
  const vi32 field = vand_words(words, vsplat_word((int32_t)(UINT32_C(15) << 4 * place)));
  return vfma(vfrom_words(field), vsplat(1 / (float)(INT32_C(1) << 4 * place)), vsplat(place < 7 ? -8.0f : 0.0f));
}

/* A `flip` of 0x80 turns signed levels into unsigned ones, and back. */
MC_INLINE void mc_copy_levels(uint8_t *restrict to, const void *restrict from, size_t count, uint8_t flip) {
  if (!flip) memcpy(to, from, count);
  else
    for (size_t i = 0; i < count; i++) to[i] = (uint8_t)(((const uint8_t *)from)[i] ^ flip);
}

#endif
