/* Stands in for matrix_instructions.h on a CPU without them: Intel's description of each instruction, in plain C.
   It stops where the hardware would fault, and flushes subnormals as that does. */
#include "vec_avx512vnni.h"
#include "kernel.h"

#include <assert.h>
#include <math.h>

#define MINDCC_MATRIX_INSTRUCTIONS_H

static inline float model_flushed(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }

static inline float model_add_pair(float sum, const void *left, const void *right) {
  uint16_t a[2], b[2];
  memcpy(a, left, 4);
  memcpy(b, right, 4);
  for (int i = 1; i >= 0; i--)
    sum = model_flushed(fmaf(model_flushed(mc_from_bf16(a[i])), model_flushed(mc_from_bf16(b[i])), model_flushed(sum)));
  return sum;
}

static inline __m256i vnearest_halves(vf32 v) {
  float lanes[LANES];
  uint16_t halves[LANES];
  vstore(lanes, v);
  for (int i = 0; i < LANES; i++) halves[i] = mc_to_bf16(model_flushed(lanes[i]));
  return mc_load_halves(halves);
}

static inline vf32 vdot_halves(vf32 sum, vi32 a, vi32 b) {
  float sums[LANES];
  int32_t left[LANES], right[LANES];
  vstore(sums, sum);
  vstore_words(left, a);
  vstore_words(right, b);
  for (int i = 0; i < LANES; i++) sums[i] = model_add_pair(sums[i], left + i, right + i);
  return vload(sums);
}

static _Thread_local struct {
  bool is_configured;
  unsigned char tiles[8][16][64];
} model;

static inline void model_configure(const void *shapes) {
  const unsigned char *bytes = shapes;
  for (int i = 0; i < 64; i++) assert(bytes[i] == (i == 0 ? 1 : i >= 16 && i < 32 && i % 2 == 0 ? 64 : i >= 48 && i < 56 ? 16 : 0));
  memset(model.tiles, 0, sizeof model.tiles);
  model.is_configured = true;
}

static inline void model_load(int tile, const void *from, int64_t stride) {
  assert(model.is_configured);
  for (int row = 0; row < 16; row++) memcpy(model.tiles[tile][row], (const char *)from + row * stride, 64);
}

static inline void model_store(int tile, void *to, int64_t stride) {
  assert(model.is_configured);
  for (int row = 0; row < 16; row++) memcpy((char *)to + row * stride, model.tiles[tile][row], 64);
}

static inline void model_multiply(int sums, int a, int b, bool are_levels) {
  assert(model.is_configured && sums != a && sums != b && a != b);
  for (int m = 0; m < 16; m++)
    for (int n = 0; n < 64; n += 4) {
      union {
        uint32_t whole;
        float real;
      } sum;
      memcpy(&sum, model.tiles[sums][m] + n, 4);
      for (int k = 0; k < 16; k++) {
        const unsigned char *left = model.tiles[a][m] + 4 * k, *right = model.tiles[b][k] + n;
        if (!are_levels) sum.real = model_add_pair(sum.real, left, right);
        for (int i = 0; are_levels && i < 4; i++) sum.whole += (uint32_t)(left[i] * (int8_t)right[i]);
      }
      memcpy(model.tiles[sums][m] + n, &sum, 4);
    }
}

#define MC_TILES_CONFIGURE(shapes) model_configure(shapes)
#define MC_TILES_RELEASE() (model.is_configured = false)
#define MC_TILE_LOAD(tile, from, stride) model_load(tile, from, stride)
#define MC_TILE_STORE(tile, to, stride) model_store(tile, to, stride)
#define MC_TILE_LEVELS(sums, a, b) model_multiply(sums, a, b, true)
#define MC_TILE_HALVES(sums, a, b) model_multiply(sums, a, b, false)
