/* Takes the place of cuda_ptx.h. The layouts are those of the PTX manual's "Matrix Fragments for mma". */
#define MINDCC_CUDA_PTX_H

#include <assert.h>

#ifndef MC_CAPABILITY
#define MC_CAPABILITY 80
#endif

static inline float emulated_float(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline float emulated_f16(uint32_t word, int half) {
  const int bits = word >> 16 * half & 0xffff, exponent = bits >> 10 & 31, mantissa = bits & 1023;
  const float size = exponent == 31 ? (mantissa ? NAN : INFINITY)
                     : exponent     ? (1024 + mantissa) * emulated_float((exponent - 25 + 127) << 23)
                                    : mantissa * 0x1p-24f;
  return bits >> 15 ? -size : size;
}

static inline float emulated_bf16(uint32_t word, int half) { return emulated_float(word >> 16 * half << 16); }
static inline float emulated_tf32(uint32_t word, int) { return emulated_float(word & 0xffffe000u); }

static inline int32_t emulated_u8(uint32_t word, int byte) { return (uint8_t)(word >> 8 * byte); }
static inline int32_t emulated_i8(uint32_t word, int byte) { return (int8_t)(word >> 8 * byte); }

/* `words` has those of a for 8 rows and 4 words each, as in the instruction, and from the fifth on those of b. */
template <int ROWS, int WORDS, int PACKED, auto LEFT, auto RIGHT = LEFT, typename Sum>
static void emulated_mma(Sum *sums, const emulated_offer &words) {
  const emulated_offer *lanes = emulated_exchange(&words, sizeof words);
  const int lane = threadIdx.x % 32;
  for (int i = 0; i < ROWS / 4; i++) {
    const int row = lane / 4 + (i >= 2 ? 8 : 0), column = lane % 4 * 2 + (i & 1);
    for (int k = 0; k < WORDS * PACKED; k++) {
      const int in_group = k / PACKED % 4, is_far = k >= 4 * PACKED;
      sums[i] += LEFT(lanes[row % 8 * 4 + in_group].words[(row >= 8) + 2 * is_far], k % PACKED) *
                 RIGHT(lanes[column * 4 + in_group].words[4 + is_far], k % PACKED);
    }
  }
}

template <bool TURNED>
static void mc_load_matrices(uint32_t (&words)[4], const void *row) {
  assert((uintptr_t)row % 16 == 0);
  const emulated_offer *rows = emulated_exchange(row, 16);
  const int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  const auto half = [=](int at) { return rows[at].words[g / 2] >> g % 2 * 16 & 0xffff; };
  for (int i = 0; i < 4; i++) words[i] = TURNED ? half(8 * i + 2 * t) | half(8 * i + 2 * t + 1) << 16 : rows[8 * i + g].words[t];
}

#if MC_CAPABILITY >= 80

#define EMULATED_MMA(name, type, ...)                                                            \
  static inline void name(type (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) { \
    emulated_mma<16, 8, __VA_ARGS__>(sums, {{a[0], a[1], a[2], a[3], b0, b1}});                \
  }

EMULATED_MMA(mc_mma_f16, float, 2, emulated_f16)
EMULATED_MMA(mc_mma_bf16, float, 2, emulated_bf16)
EMULATED_MMA(mc_mma_tf32, float, 1, emulated_tf32)
EMULATED_MMA(mc_mma_u8, int32_t, 4, emulated_u8, emulated_i8)
EMULATED_MMA(mc_mma_i8, int32_t, 4, emulated_i8)

/* A copy spoils its place at once, and arrives as late as it may. */
static struct {
  struct {
    void *to;
    const void *from;
    unsigned group;
  } pending[32];
  unsigned begun, arrived, groups;
} emulated_copies[256] __attribute__((unused));

static inline void mc_begin_copy(void *to, const void *from) {
  auto &own = emulated_copies[threadIdx.x];
  assert(((uintptr_t)to | (uintptr_t)from) % 16 == 0 && own.begun - own.arrived < 32);
  own.pending[own.begun++ % 32] = {memset(to, 0xff, 16), from, own.groups};
}

static inline void mc_group_copies() { emulated_copies[threadIdx.x].groups++; }

template <int LATEST>
static void mc_await_copies() {
  auto &own = emulated_copies[threadIdx.x];
  for (; own.arrived < own.begun && own.pending[own.arrived % 32].group + LATEST < own.groups; own.arrived++)
    memcpy(own.pending[own.arrived % 32].to, own.pending[own.arrived % 32].from, 16);
}

#else

static inline void mc_short_mma_f16(float (&sums)[4], uint32_t upper, uint32_t lower, uint32_t b) {
  emulated_mma<16, 4, 2, emulated_f16>(sums, {{upper, lower, 0, 0, b}});
}

#define EMULATED_MMA(name, left)                                                  \
  static inline void name(int32_t &even, int32_t &odd, uint32_t a, uint32_t b) { \
    int32_t sums[] = {even, odd};                                                \
    emulated_mma<8, 4, 4, left, emulated_i8>(sums, {{a, 0, 0, 0, b}});           \
    even = sums[0], odd = sums[1];                                               \
  }

EMULATED_MMA(mc_short_mma_u8, emulated_u8)
EMULATED_MMA(mc_short_mma_i8, emulated_i8)

#endif
