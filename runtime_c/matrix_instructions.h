/* The instructions of AVX-512 BF16 and AMX, and nothing else: the tests put a model in plain C in this file's place. */
#ifndef MINDCC_MATRIX_INSTRUCTIONS_H
#define MINDCC_MATRIX_INSTRUCTIONS_H

#include "vec_integer.h"

/* The nearest bfloat16s. */
MC_INLINE __m256i vnearest_halves(vf32 v) { return (__m256i)_mm512_cvtneps_pbh(v); }

/* Adds to each sum the products of two pairs of bfloat16s. */
MC_INLINE vf32 vdot_halves(vf32 sum, vi32 a, vi32 b) { return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b); }

/* GCC 12's intrinsics for tiles do not tell it that they read memory. */
#define MC_TILES_CONFIGURE(shapes) __asm__ volatile("ldtilecfg (%0)" : : "r"(shapes) : "memory")
#define MC_TILES_RELEASE() __asm__ volatile("tilerelease")
#define MC_TILE_LOAD(tile, from, stride) \
  __asm__ volatile("tileloadd (%0,%1,1), %%tmm" #tile : : "r"(from), "r"((int64_t)(stride)) : "memory")
#define MC_TILE_STORE(tile, to, stride) \
  __asm__ volatile("tilestored %%tmm" #tile ", (%0,%1,1)" : : "r"(to), "r"((int64_t)(stride)) : "memory")
#define MC_TILE_LEVELS(sums, a, b) __asm__ volatile("tdpbusd %%tmm" #b ", %%tmm" #a ", %%tmm" #sums : :)
#define MC_TILE_HALVES(sums, a, b) __asm__ volatile("tdpbf16ps %%tmm" #b ", %%tmm" #a ", %%tmm" #sums : :)

#endif
