/* A matrix product on the tensor cores. Two stages of its operands are on their way while a third is multiplied. */
#ifndef MINDCC_CUDA_TENSOR_PRODUCT_H
#define MINDCC_CUDA_TENSOR_PRODUCT_H

#include "cuda_mma.h"
#include "cuda_product.h"

template <mc_unit UNIT, int ROWS, int COLUMNS, mc_order A_ORDER, mc_order B_ORDER, bool STORES_ALONG_ROW>
struct mc_tensor_tile : mc_tiles<ROWS, COLUMNS> {
  using A = mc_slab<UNIT, ROWS, A_ORDER>;
  using B = mc_slab<UNIT, COLUMNS, B_ORDER>;
  using sum = typename mc_types<UNIT>::sum;
  static constexpr int STAGES = 3, STAGE = A::CHUNKS + B::CHUNKS;
  static constexpr int WARPS_ACROSS = ROWS > COLUMNS ? 2 : 4, WARPS_DOWN = MC_BLOCK / MC_WARP / WARPS_ACROSS;
  static constexpr int HIGH = ROWS / WARPS_DOWN / 16, WIDE = COLUMNS / WARPS_ACROSS / 16; /* a warp's squares */

  template <typename Index, typename LocateA, typename LocateB, typename Store>
  MC_DEVICE void multiply(unsigned block, Index rows, Index columns, Index first, Index end, LocateA a, LocateB b, Store store) {
    __shared__ mc_chunk shared[STAGES * STAGE];
    const Index top = mc_tensor_tile::top(block, rows, columns), left = mc_tensor_tile::left(block, columns);
    const int own_row = threadIdx.x / MC_WARP / WARPS_ACROSS * HIGH * 16, own_column = threadIdx.x / MC_WARP % WARPS_ACROSS * WIDE * 16;
    sum sums[HIGH * WIDE][2][4] = {};

    int filled = 0; /* the stage that is fetched into; the next is the oldest */
    UNROLL_BY(1) for (Index k = first; k < end + (STAGES - 1) * A::DEPTH; k += A::DEPTH) {
      mc_await_copies<STAGES - 2>();
      __syncthreads();
      if (k < end) {
        A::fetch(shared + filled * STAGE, a, top, rows, k, end);
        B::fetch(shared + filled * STAGE + A::CHUNKS, b, left, columns, k, end);
      }
      mc_group_copies();
      filled = filled + 1 < STAGES ? filled + 1 : 0;
      if (k < first + (STAGES - 1) * A::DEPTH) continue;
      UNROLL for (int half = 0; half < 2; half++) {
        uint32_t x[HIGH][4], y[WIDE][4];
        UNROLL for (int r = 0; r < HIGH; r++) A::read(x[r], shared + filled * STAGE, own_row + 16 * r, half);
        UNROLL for (int c = 0; c < WIDE; c++) B::read(y[c], shared + filled * STAGE + A::CHUNKS, own_column + 16 * c, half);
        UNROLL for (int i = 0; i < HIGH * WIDE; i++) mc_multiply_square<UNIT>(sums[i], x[i / WIDE], y[i % WIDE]);
      }
    }

    __syncthreads();
    mc_deliver<STORES_ALONG_ROW>(shared, sums, [=](int square, int down, int across, sum total) {
      const Index row = top + own_row + square / WIDE * 16 + down, column = left + own_column + square % WIDE * 16 + across;
      if (row < rows && column < columns) store(row, column, total);
    });
  }
};

#endif
