/* A matrix product in tiles. Its operands and its epilogue are functions, so a convolution is one too.

   A block stages 16 words of depth at a time in shared memory, and fetches the next into registers as it multiplies.
   The sums pass through shared memory as well, so that the epilogue is one short loop whose stores are coalesced. */
#ifndef MINDCC_CUDA_PRODUCT_H
#define MINDCC_CUDA_PRODUCT_H

#include "cuda_kernel.h"
#include "cuda_mma.h"

enum mc_unit { MC_FLOAT32, MC_TF32, MC_FLOAT16, MC_BFLOAT16 };

constexpr int MC_WORDS = 16;

/* One thread's share of LINES rows of the left operand, or columns of the right. */
template <mc_unit UNIT, int LINES, bool ALONG_DEPTH>
struct mc_operand {
  static constexpr int PACKED = UNIT == MC_FLOAT16 || UNIT == MC_BFLOAT16 ? 2 : 1, COUNT = LINES * MC_WORDS / MC_BLOCK;
  static constexpr int SIZE = UNIT == MC_FLOAT32 ? MC_WORDS * (LINES + 4) : LINES * (MC_WORDS + 4);
  float fetched[COUNT][PACKED];

  /* Where a word is staged. The padding spreads what a warp reads over the banks. */
  MC_DEVICE int at(int line, int word) {
    return UNIT == MC_FLOAT32 ? word * (LINES + 4) + line : line * (MC_WORDS + 4) + word;
  }

  MC_DEVICE int line(int i) {
    return ALONG_DEPTH ? threadIdx.x / MC_WORDS + i * (MC_BLOCK / MC_WORDS) : threadIdx.x % LINES;
  }

  MC_DEVICE int word(int i) { return ALONG_DEPTH ? threadIdx.x % MC_WORDS : threadIdx.x / LINES + i * (MC_BLOCK / LINES); }

  template <typename Index, typename Load>
  __device__ __forceinline__ void fetch(Load load, Index first_line, Index lines, Index first_k, Index end) {
    UNROLL for (int i = 0; i < COUNT; i++)
      UNROLL for (int half = 0; half < PACKED; half++) {
        const Index place = first_line + line(i), k = first_k + word(i) * PACKED + half;
        fetched[i][half] = place < lines && k < end ? load(place, k) : 0.0f;
      }
  }

  __device__ __forceinline__ void stage(uint32_t *words) const {
    UNROLL for (int i = 0; i < COUNT; i++) {
      const float low = fetched[i][0], high = fetched[i][PACKED - 1];
      words[at(line(i), word(i))] = UNIT == MC_FLOAT32   ? mc_float_bits(low)
                                    : UNIT == MC_TF32    ? mc_to_tf32(low)
                                    : UNIT == MC_FLOAT16 ? mc_to_f16(low) | (uint32_t)mc_to_f16(high) << 16
                                                         : mc_float_bits(low) >> 16 | mc_float_bits(high);
    }
  }
};

/* The sums of one of 16 by 16 threads that multiply by themselves. */
template <int ROWS, int COLUMNS>
struct mc_scalar_sums {
  static constexpr int HIGH = ROWS / 16, WIDE = COLUMNS / 16;
  float sums[HIGH][WIDE] = {};

  template <typename A, typename B>
  __device__ __forceinline__ void add(const uint32_t *a, const uint32_t *b) {
    const int row = threadIdx.x / 16 * HIGH, column = threadIdx.x % 16 * WIDE;
    UNROLL for (int k = 0; k < MC_WORDS; k++)
      UNROLL for (int r = 0; r < HIGH; r++)
        UNROLL for (int c = 0; c < WIDE; c++)
          sums[r][c] = fmaf(mc_float_from_bits(a[A::at(row + r, k)]), mc_float_from_bits(b[B::at(column + c, k)]), sums[r][c]);
  }

  template <typename Put>
  __device__ __forceinline__ void deliver(Put put) const {
    UNROLL for (int r = 0; r < HIGH; r++)
      UNROLL for (int c = 0; c < WIDE; c++) put(threadIdx.x / 16 * HIGH + r, threadIdx.x % 16 * WIDE + c, sums[r][c]);
  }
};

/* The sums of one lane of eight warps that use the tensor cores. */
template <mc_unit UNIT, int ROWS, int COLUMNS>
struct mc_tensor_sums {
  static constexpr int WARPS_DOWN = ROWS >= 64 ? 4 : 2, WARPS_ACROSS = MC_BLOCK / MC_WARP / WARPS_DOWN;
  static constexpr int HIGH = ROWS / WARPS_DOWN / 16, WIDE = COLUMNS / WARPS_ACROSS / 8;
  float sums[HIGH][WIDE][4] = {};

  MC_DEVICE int row(int r) { return (threadIdx.x / MC_WARP / WARPS_ACROSS * HIGH + r) * 16; }
  MC_DEVICE int column(int c) { return (threadIdx.x / MC_WARP % WARPS_ACROSS * WIDE + c) * 8; }

  template <typename A, typename B>
  __device__ __forceinline__ void add(const uint32_t *a, const uint32_t *b) {
    const int g = threadIdx.x % MC_WARP / 4, t = threadIdx.x % 4;
    UNROLL for (int k = 0; k < MC_WORDS; k += 8) {
      uint32_t left[HIGH][4], right[WIDE][2];
      UNROLL for (int r = 0; r < HIGH; r++)
        UNROLL for (int i = 0; i < 4; i++) left[r][i] = a[A::at(row(r) + g + i % 2 * 8, k + t + i / 2 * 4)];
      UNROLL for (int c = 0; c < WIDE; c++)
        UNROLL for (int i = 0; i < 2; i++) right[c][i] = b[B::at(column(c) + g, k + t + i * 4)];
      UNROLL for (int r = 0; r < HIGH; r++)
        UNROLL for (int c = 0; c < WIDE; c++) {
          if constexpr (UNIT == MC_FLOAT16) mc_mma_f16(sums[r][c], left[r], right[c]);
          if constexpr (UNIT == MC_BFLOAT16) mc_mma_bf16(sums[r][c], left[r], right[c]);
          if constexpr (UNIT == MC_TF32) mc_mma_tf32(sums[r][c], left[r], right[c]);
        }
    }
  }

  template <typename Put>
  __device__ __forceinline__ void deliver(Put put) const {
    const int g = threadIdx.x % MC_WARP / 4, t = threadIdx.x % 4;
    UNROLL for (int r = 0; r < HIGH; r++)
      UNROLL for (int c = 0; c < WIDE; c++)
        UNROLL for (int i = 0; i < 4; i++) put(row(r) + g + i / 2 * 8, column(c) + 2 * t + i % 2, sums[r][c][i]);
  }
};

template <mc_unit UNIT, int ROWS, int COLUMNS>
struct mc_sums : mc_tensor_sums<UNIT, ROWS, COLUMNS> {};

template <int ROWS, int COLUMNS>
struct mc_sums<MC_FLOAT32, ROWS, COLUMNS> : mc_scalar_sums<ROWS, COLUMNS> {};

/* Blocks go through the tiles of a row, then through the rows of tiles, then through the matrices. */
template <mc_unit UNIT, int ROWS, int COLUMNS, bool A_ALONG_DEPTH, bool B_ALONG_DEPTH, bool STORES_ALONG_ROW>
struct mc_tile {
  using A = mc_operand<UNIT, ROWS, A_ALONG_DEPTH>;
  using B = mc_operand<UNIT, COLUMNS, B_ALONG_DEPTH>;
  static constexpr int STEP = MC_WORDS * A::PACKED, RESULTS = ROWS * (COLUMNS + 1);

  MC_DEVICE unsigned down(int64_t rows) { return (unsigned)((rows + ROWS - 1) / ROWS); }
  MC_DEVICE unsigned across(int64_t columns) { return (unsigned)((columns + COLUMNS - 1) / COLUMNS); }
  MC_DEVICE unsigned matrix(int64_t rows, int64_t columns) { return blockIdx.x / across(columns) / down(rows); }

  /* Stores the sums of a(row, k) * b(column, k) for k from `first` to just below `end`. */
  template <typename Index, typename LoadA, typename LoadB, typename Store>
  MC_DEVICE void multiply(Index rows, Index columns, Index first, Index end, LoadA load_a, LoadB load_b, Store store) {
    __shared__ __align__(16) uint32_t words[A::SIZE + B::SIZE > RESULTS ? A::SIZE + B::SIZE : RESULTS];
    const Index top = (Index)(blockIdx.x / across(columns) % down(rows)) * ROWS;
    const Index left = (Index)(blockIdx.x % across(columns)) * COLUMNS;
    A a;
    B b;
    mc_sums<UNIT, ROWS, COLUMNS> sums;

    /* The first turn only fetches, and the last fetches nothing but zeros. */
    UNROLL_BY(1) for (Index k = first; k < end + STEP; k += STEP) {
      if (k > first) {
        a.stage(words);
        b.stage(words + A::SIZE);
        __syncthreads();
      }
      a.fetch(load_a, top, rows, k, end);
      b.fetch(load_b, left, columns, k, end);
      if (k > first) {
        sums.template add<A, B>(words, words + A::SIZE);
        __syncthreads();
      }
    }

    uint32_t *const results = words;
    sums.deliver([=](int row, int column, float sum) { results[row * (COLUMNS + 1) + column] = mc_float_bits(sum); });
    __syncthreads();
    UNROLL_BY(2) for (int i = threadIdx.x; i < ROWS * COLUMNS; i += MC_BLOCK) {
      const int row = STORES_ALONG_ROW ? i / COLUMNS : i % ROWS, column = STORES_ALONG_ROW ? i % COLUMNS : i / ROWS;
      if (top + row < rows && left + column < columns)
        store(top + row, left + column, mc_float_from_bits(results[row * (COLUMNS + 1) + column]));
    }
  }
};

#endif
