/* What the kernels for tensor cores share: operands in shared memory, and products of 16 by 16 squares. */
#ifndef MINDCC_CUDA_MMA_H
#define MINDCC_CUDA_MMA_H

#include "cuda_ptx.h"

/* For the last two, the right operand is int8. */
enum mc_unit { MC_TF32, MC_FLOAT16, MC_BFLOAT16, MC_UINT8, MC_INT8 };

/* An operand comes 16 aligned bytes at a time, or else by elements; neighbours lie along the depth or the lines. */
enum mc_order { MC_DEPTH_CHUNKS, MC_LINE_CHUNKS, MC_DEPTH_ELEMENTS, MC_LINE_ELEMENTS };

template <mc_unit UNIT> struct mc_types { using bits = uint16_t; using sum = float; };
template <> struct mc_types<MC_TF32> { using bits = uint32_t; using sum = float; };
template <> struct mc_types<MC_UINT8> { using bits = uint8_t; using sum = int32_t; };
template <> struct mc_types<MC_INT8> : mc_types<MC_UINT8> {};

struct __align__(16) mc_chunk {
  uint32_t words[4];
};

#if MC_CAPABILITY < 80
MC_DEVICE void mc_begin_copy(void *to, const void *from) { *(mc_chunk *)to = *(const mc_chunk *)from; }
MC_DEVICE void mc_group_copies() {}
template <int LATEST> MC_DEVICE void mc_await_copies() {}

/* These GPUs have no tensor cores for bfloat16 and TF32, so each lane fetches the words that its sums need. */
template <mc_unit UNIT>
MC_DEVICE void mc_multiply_by_lanes(float (&sums)[4], uint32_t upper, uint32_t lower, uint32_t b) {
  const int lane = threadIdx.x % MC_WARP;
  UNROLL_BY(1) for (int word = 0; word < 4; word++)
    UNROLL for (int i = 0; i < 4; i++) {
      const uint32_t x = __shfl_sync(0xffffffffu, i < 2 ? upper : lower, lane / 4 * 4 + word);
      const uint32_t y = __shfl_sync(0xffffffffu, b, (lane % 4 * 2 + i % 2) * 4 + word);
      const uint32_t high = UNIT == MC_TF32 ? 0xffffe000u : 0xffff0000u;
      if (UNIT == MC_BFLOAT16) sums[i] = fmaf(mc_float_from_bits(x << 16), mc_float_from_bits(y << 16), sums[i]);
      sums[i] = fmaf(mc_float_from_bits(x & high), mc_float_from_bits(y & high), sums[i]);
    }
}
#endif

/* Adds 16 rows times 16 columns, over 8 words of each, to the sums of the first 8 columns and those of the last. */
template <mc_unit UNIT, typename Sum>
MC_DEVICE void mc_multiply_square(Sum (&sums)[2][4], const uint32_t (&a)[4], const uint32_t (&b)[4]) {
  UNROLL for (int side = 0; side < 2; side++) {
#if MC_CAPABILITY >= 80
    if constexpr (UNIT == MC_TF32) mc_mma_tf32(sums[side], a, b[side], b[side + 2]);
    if constexpr (UNIT == MC_FLOAT16) mc_mma_f16(sums[side], a, b[side], b[side + 2]);
    if constexpr (UNIT == MC_BFLOAT16) mc_mma_bf16(sums[side], a, b[side], b[side + 2]);
    if constexpr (UNIT == MC_UINT8) mc_mma_u8(sums[side], a, b[side], b[side + 2]);
    if constexpr (UNIT == MC_INT8) mc_mma_i8(sums[side], a, b[side], b[side + 2]);
#else
    UNROLL for (int far = 0; far < 4; far += 2) {
      if constexpr (UNIT == MC_FLOAT16) mc_short_mma_f16(sums[side], a[far], a[far + 1], b[side + far]);
      if constexpr (UNIT == MC_TF32 || UNIT == MC_BFLOAT16) mc_multiply_by_lanes<UNIT>(sums[side], a[far], a[far + 1], b[side + far]);
      UNROLL for (int lower = 0; lower < 2; lower++) {
        if constexpr (UNIT == MC_UINT8) mc_short_mma_u8(sums[side][2 * lower], sums[side][2 * lower + 1], a[far + lower], b[side + far]);
        if constexpr (UNIT == MC_INT8) mc_short_mma_i8(sums[side][2 * lower], sums[side][2 * lower + 1], a[far + lower], b[side + far]);
      }
    }
#endif
  }
}

/* 64 bytes of depth of LINES rows of a left operand, or columns of a right one, in shared memory. */
template <mc_unit UNIT, int LINES, mc_order ORDER>
struct mc_slab {
  using bits = typename mc_types<UNIT>::bits;
  static constexpr bool IS_TURNED = ORDER == MC_LINE_CHUNKS;
  static constexpr int PER_CHUNK = 16 / sizeof(bits), DEPTH = 4 * PER_CHUNK, CHUNKS = 4 * LINES;
  static constexpr int ACROSS = IS_TURNED ? LINES / PER_CHUNK : 4;

  /* The chunks of a row are shuffled, so that those of one column in eight rows share no bank. */
  MC_DEVICE unsigned at(unsigned row, unsigned chunk) { return row * ACROSS + (chunk ^ (ACROSS < 8 ? row / 2 % 4 : row % 8)); }

  /* `locate(line, k)` gives an address, or none for a zero. So is all beyond `lines` and `end`. */
  template <typename Index, typename Locate>
  MC_DEVICE void fetch(mc_chunk *slab, Locate locate, Index top, Index lines, Index first, Index end) {
    UNROLL for (int start = 0; start < CHUNKS; start += MC_BLOCK) {
      const unsigned i = start + threadIdx.x;
      if (CHUNKS < MC_BLOCK && i >= CHUNKS) return;
      const int row = ORDER == MC_LINE_ELEMENTS ? i % LINES : i / ACROSS, chunk = ORDER == MC_LINE_ELEMENTS ? i / LINES : i % ACROSS;
      const Index line = top + (IS_TURNED ? chunk * PER_CHUNK : row), k = first + (IS_TURNED ? row : chunk * PER_CHUNK);
      const auto source = [=](int along) { return line < lines && k + along < end ? locate(line, k + along) : nullptr; };
      mc_chunk gathered = {};
      if constexpr (ORDER == MC_DEPTH_CHUNKS || ORDER == MC_LINE_CHUNKS) {
        if (const void *const from = source(0)) {
          mc_begin_copy(slab + at(row, chunk), from);
          continue;
        }
      } else {
        UNROLL for (int along = 0; along < PER_CHUNK; along++)
          if (const void *const from = source(along))
            gathered.words[along * sizeof(bits) / 4] |= (uint32_t)*(const bits *)from << along * sizeof(bits) % 4 * 8;
      }
      slab[at(row, chunk)] = gathered;
    }
  }

  /* A warp's share of the 16 lines from `line` on, for the first or the second `half` of the depth. */
  MC_DEVICE void read(uint32_t (&words)[4], const mc_chunk *slab, int line, int half) {
    const unsigned lane = threadIdx.x % MC_WARP, lines = line + lane / 8 % 2 * 8, chunk = 2 * half + lane / 16;
    mc_load_matrices<IS_TURNED>(words, slab + (IS_TURNED ? at(chunk * 8 + lane % 8, lines / 8) : at(lines + lane % 8, chunk)));
    if constexpr (UNIT == MC_TF32) /* the instruction cuts the low bits off, where this rounds */
      UNROLL for (int i = 0; i < 4; i++) words[i] += (words[i] & 0x7fffffffu) <= 0x7f800000u ? 0x1000u : ~words[i] & 0x400000u;
  }
};

constexpr int MC_DELIVERY_CHUNKS = MC_BLOCK / MC_WARP * 16 * 17 / 4;

/* Calls `store(square, row, column, sum)` for a warp's sums. They pass through shared memory, so that the epilogue is
   one short loop whose stores are coalesced. */
template <bool ALONG_ROW, typename Sum, int SQUARES, typename Store>
MC_DEVICE void mc_deliver(mc_chunk *shared, Sum (&sums)[SQUARES][2][4], Store store) {
  Sum *const own = (Sum *)shared + threadIdx.x / MC_WARP * 16 * 17;
  const int lane = threadIdx.x % MC_WARP;
  UNROLL_BY(1) for (int square = 0; square < SQUARES; square++) {
    UNROLL for (int i = 0; i < 8; i++) {
      own[(lane / 4 + i % 4 / 2 * 8) * 17 + i / 4 * 8 + lane % 4 * 2 + i % 2] = sums[0][i / 4][i % 4];
      UNROLL for (int next = 1; next < SQUARES; next++) sums[next - 1][i / 4][i % 4] = sums[next][i / 4][i % 4];
    }
    __syncwarp();
    UNROLL_BY(2) for (int i = lane; i < 256; i += MC_WARP) {
      const int row = ALONG_ROW ? i / 16 : i % 16, column = ALONG_ROW ? i % 16 : i / 16;
      store(square, row, column, own[row * 17 + column]);
    }
    __syncwarp();
  }
}

#endif
