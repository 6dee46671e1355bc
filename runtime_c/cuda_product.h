/* A float32 matrix product in tiles. Its operands and its epilogue are functions, so a convolution is one too.

   A block stages 16 steps of depth at a time in shared memory, and fetches the next into registers as it multiplies.
   The sums pass through shared memory as well, so that the epilogue is one short loop whose stores are coalesced. */
#ifndef MINDCC_CUDA_PRODUCT_H
#define MINDCC_CUDA_PRODUCT_H

#include "cuda_kernel.h"

/* Blocks go through the tiles of a row, then through the rows of tiles, then through the matrices. */
template <int ROWS, int COLUMNS>
struct mc_tiles {
  MC_DEVICE unsigned down(int64_t rows) { return (unsigned)((rows + ROWS - 1) / ROWS); }
  MC_DEVICE unsigned across(int64_t columns) { return (unsigned)((columns + COLUMNS - 1) / COLUMNS); }
  MC_DEVICE unsigned matrix(unsigned block, int64_t rows, int64_t columns) { return block / across(columns) / down(rows); }

  template <typename Index>
  MC_DEVICE Index top(unsigned block, Index rows, Index columns) { return (Index)(block / across(columns) % down(rows)) * ROWS; }

  template <typename Index>
  MC_DEVICE Index left(unsigned block, Index columns) { return (Index)(block % across(columns)) * COLUMNS; }
};

constexpr int MC_STEPS = 16;

/* One thread's share of LINES rows of the left operand, or columns of the right. */
template <int LINES, bool ALONG_DEPTH>
struct mc_operand {
  static constexpr int COUNT = LINES * MC_STEPS / MC_BLOCK, SIZE = MC_STEPS * (LINES + 4);
  float fetched[COUNT];

  /* Where an element is staged. The padding spreads what a warp writes over the banks. */
  MC_DEVICE int at(int line, int step) { return step * (LINES + 4) + line; }

  MC_DEVICE int line(int i) { return ALONG_DEPTH ? threadIdx.x / MC_STEPS + i * (MC_BLOCK / MC_STEPS) : threadIdx.x % LINES; }
  MC_DEVICE int step(int i) { return ALONG_DEPTH ? threadIdx.x % MC_STEPS : threadIdx.x / LINES + i * (MC_BLOCK / LINES); }

  template <typename Index, typename Load>
  __device__ __forceinline__ void fetch(Load load, Index first_line, Index lines, Index first_k, Index end) {
    UNROLL for (int i = 0; i < COUNT; i++) {
      const Index place = first_line + line(i), k = first_k + step(i);
      fetched[i] = place < lines && k < end ? load(place, k) : 0.0f;
    }
  }

  __device__ __forceinline__ void stage(float *staged) const {
    UNROLL for (int i = 0; i < COUNT; i++) staged[at(line(i), step(i))] = fetched[i];
  }
};

/* Each of 16 by 16 threads has a part of the sums. */
template <int ROWS, int COLUMNS, bool A_ALONG_DEPTH, bool B_ALONG_DEPTH, bool STORES_ALONG_ROW>
struct mc_tile : mc_tiles<ROWS, COLUMNS> {
  using A = mc_operand<ROWS, A_ALONG_DEPTH>;
  using B = mc_operand<COLUMNS, B_ALONG_DEPTH>;
  using sum = float;
  static constexpr int HIGH = ROWS / 16, WIDE = COLUMNS / 16, RESULTS = ROWS * (COLUMNS + 1);

  /* Stores the sums of a(row, k) * b(column, k) for k from `first` to just below `end`. */
  template <typename Index, typename LoadA, typename LoadB, typename Store>
  MC_DEVICE void multiply(unsigned block, Index rows, Index columns, Index first, Index end, LoadA load_a, LoadB load_b, Store store) {
    __shared__ __align__(16) float shared[A::SIZE + B::SIZE > RESULTS ? A::SIZE + B::SIZE : RESULTS];
    const Index top = mc_tile::top(block, rows, columns), left = mc_tile::left(block, columns);
    const int own_row = threadIdx.x / 16 * HIGH, own_column = threadIdx.x % 16 * WIDE;
    float sums[HIGH][WIDE] = {};
    A a;
    B b;

    /* The first turn only fetches, and the last fetches nothing but zeros. */
    UNROLL_BY(1) for (Index k = first; k < end + MC_STEPS; k += MC_STEPS) {
      if (k > first) {
        a.stage(shared);
        b.stage(shared + A::SIZE);
        __syncthreads();
      }
      a.fetch(load_a, top, rows, k, end);
      b.fetch(load_b, left, columns, k, end);
      if (k > first) {
        UNROLL for (int step = 0; step < MC_STEPS; step++)
          UNROLL for (int r = 0; r < HIGH; r++)
            UNROLL for (int c = 0; c < WIDE; c++)
              sums[r][c] = fmaf(shared[A::at(own_row + r, step)], shared[A::SIZE + B::at(own_column + c, step)], sums[r][c]);
        __syncthreads();
      }
    }

    UNROLL for (int r = 0; r < HIGH; r++)
      UNROLL for (int c = 0; c < WIDE; c++) shared[(own_row + r) * (COLUMNS + 1) + own_column + c] = sums[r][c];
    __syncthreads();
    UNROLL_BY(2) for (int i = threadIdx.x; i < ROWS * COLUMNS; i += MC_BLOCK) {
      const int row = STORES_ALONG_ROW ? i / COLUMNS : i % ROWS, column = STORES_ALONG_ROW ? i % COLUMNS : i / ROWS;
      if (top + row < rows && left + column < columns) store(top + row, left + column, shared[row * (COLUMNS + 1) + column]);
    }
  }
};

#endif
