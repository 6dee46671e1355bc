/* Products of bfloat16s, and products on AMX's tiles. */
#ifndef MINDCC_MATRIX_H
#define MINDCC_MATRIX_H

#include "kernel.h"
#include "matrix_instructions.h"

MC_INLINE void mc_store_halves(uint16_t *to, __m256i halves, int64_t lanes) {
  uint16_t all[LANES];
  _mm256_storeu_si256((void *)all, halves);
  vcopy_halves(to, all, lanes);
}

MC_INLINE void mc_put_halves(uint16_t *to, vf32 v, int64_t lanes) { mc_store_halves(to, vnearest_halves(v), lanes); }

/* Three bfloat16s, `plane` apart, that add up to each float exactly. What is not finite goes whole into the last, which
   meets only the first piece of a weight: times the others, which may be 0, an infinity would give NaN. */
MC_INLINE void mc_put_pieces(uint16_t *to, vf32 v, int64_t lanes, int64_t plane) {
  const vmask is_finite = veq(vsub(v, v), vzero());
  UNROLL for (int piece = 0; piece < 2; piece++) {
    const vf32 leading = vselect(is_finite, mc_merge_bits(-0x10000, v, vzero()), vzero());
    mc_put_halves(to + piece * plane, leading, lanes);
    v = vsub(v, leading);
  }
  mc_put_halves(to + 2 * plane, v, lanes);
}

/* Words of the bfloat16s nearest to two vectors. */
MC_INLINE vi32 vpair_halves(vf32 even, vf32 odd) {
  const vi32 low = _mm512_cvtepu16_epi32(vnearest_halves(even)), high = _mm512_cvtepu16_epi32(vnearest_halves(odd));
  return _mm512_or_si512(low, _mm512_slli_epi32(high, 16));
}

enum { MC_TILE_ROWS = 16, MC_TILE_BYTES = 64 };

/* A thread does this before its first tile, and `MC_TILES_RELEASE()` after its last. */
MC_INLINE void mc_tiles_begin(void) {
  static const struct {
    uint8_t palette, start_row, reserved[14];
    uint16_t row_bytes[16];
    uint8_t rows[16];
  } MC_ALIGNED(64) shapes = {1, 0, {0}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};
  MC_TILES_CONFIGURE(&shapes);
}

/* Up to 32 rows times a panel. Sizes and strides are in bytes. */
typedef struct {
  const void *rows;
  int64_t count, stride, row_pieces, plane;
  const void *weights; /* for each 16 steps, one piece after the other */
  int64_t steps, width, vectors, weight_pieces;
  const void *start; /* the sums so far */
  int64_t start_stride;
  void *totals;
  mc_upcoming next;
} mc_tiles;

#define MC_MULTIPLY_TILES(sums, a, b)  \
  do {                                 \
    if (are_levels)                    \
      MC_TILE_LEVELS(sums, a, b);      \
    else                               \
      MC_TILE_HALVES(sums, a, b);      \
  } while (0)

/* Tiles 0 to 3 hold the sums of one or two `high` tiles of rows, 4 and 5, with one or two `wide` of weights, 6 and 7.
   Of the products of pieces, those under 2 ** -21 of the whole are left out. */
MC_INLINE void mc_multiply_tiles(mc_tiles t, bool are_levels) {
  const bool high = t.count > MC_TILE_ROWS;
  for (int64_t v = 0; v < t.vectors; v += 2) {
    const bool wide = v + 1 < t.vectors;
    const char *const start = (const char *)t.start + v * MC_TILE_BYTES;
    MC_TILE_LOAD(0, start, t.start_stride);
    if (wide) MC_TILE_LOAD(1, start + MC_TILE_BYTES, t.start_stride);
    if (high) MC_TILE_LOAD(2, start + MC_TILE_ROWS * t.start_stride, t.start_stride);
    if (high && wide) MC_TILE_LOAD(3, start + MC_TILE_ROWS * t.start_stride + MC_TILE_BYTES, t.start_stride);

    const char *weights = (const char *)t.weights + v * MC_TILE_BYTES;
    for (int64_t step = 0; step < t.steps; step += MC_TILE_ROWS) {
      for (int64_t at = 0; v == 0 && at < MC_TILE_ROWS * t.next.pace; at += MC_TILE_BYTES)
        mc_prefetch(t.next.start, step * t.next.pace + at);
      for (int64_t piece = 0; piece < t.weight_pieces; piece++, weights += MC_TILE_ROWS * t.width) {
        MC_TILE_LOAD(6, weights, t.width);
        if (wide) MC_TILE_LOAD(7, weights + MC_TILE_BYTES, t.width);
        for (int64_t other = 0; piece + other < t.row_pieces; other++) {
          const char *const rows = (const char *)t.rows + other * t.plane + 4 * step;
          MC_TILE_LOAD(4, rows, t.stride);
          MC_MULTIPLY_TILES(0, 4, 6);
          if (wide) MC_MULTIPLY_TILES(1, 4, 7);
          if (!high) continue;
          MC_TILE_LOAD(5, rows + MC_TILE_ROWS * t.stride, t.stride);
          MC_MULTIPLY_TILES(2, 5, 6);
          if (wide) MC_MULTIPLY_TILES(3, 5, 7);
        }
      }
    }

    char *const totals = (char *)t.totals + v * MC_TILE_BYTES;
    MC_TILE_STORE(0, totals, t.width);
    if (wide) MC_TILE_STORE(1, totals + MC_TILE_BYTES, t.width);
    if (high) MC_TILE_STORE(2, totals + MC_TILE_ROWS * t.width, t.width);
    if (high && wide) MC_TILE_STORE(3, totals + MC_TILE_ROWS * t.width + MC_TILE_BYTES, t.width);
  }
}

#undef MC_MULTIPLY_TILES

MC_INLINE void mc_tiles_of_levels(mc_tiles tiles) { mc_multiply_tiles(tiles, true); }
MC_INLINE void mc_tiles_of_halves(mc_tiles tiles) { mc_multiply_tiles(tiles, false); }

#endif
