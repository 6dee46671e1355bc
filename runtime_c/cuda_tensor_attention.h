/* Attention in half floats, on the tensor cores. A warp keeps 16 queries, their scores and their sums in registers. */
#ifndef MINDCC_CUDA_TENSOR_ATTENTION_H
#define MINDCC_CUDA_TENSOR_ATTENTION_H

#include "cuda_attention.h"
#include "cuda_mma.h"

template <mc_unit UNIT, int DEPTH, int WIDTH, mc_order Q_ORDER, mc_order K_ORDER, mc_order V_ORDER>
struct mc_tensor_attention : mc_queries<128> {
  static constexpr int KEYS = 32, SLABS = (DEPTH + 31) / 32, SQUARES = (WIDTH + 15) / 16;
  using Q = mc_slab<UNIT, QUERIES, Q_ORDER>;
  using K = mc_slab<UNIT, KEYS, K_ORDER>;
  using V = mc_slab<UNIT, WIDTH <= 32 ? 32 : WIDTH <= 64 ? 64 : 128, V_ORDER>;
  static constexpr int STAGE = SLABS * K::CHUNKS + V::CHUNKS, STAGED = 2 * STAGE > SLABS * Q::CHUNKS ? 2 * STAGE : SLABS * Q::CHUNKS;
  using row = mc_team<4, true>; /* the lanes that share a query */

  MC_DEVICE uint32_t narrowed(float x) { return UNIT == MC_FLOAT16 ? mc_to_f16(x) : mc_to_bf16(x); }

  template <typename Index, typename LocateQ, typename LocateK, typename LocateV, typename Logit, typename Store>
  MC_DEVICE void attend(unsigned block, Index queries, Index keys, bool is_guarded, LocateQ q, LocateK k, LocateV v, Logit logit, Store store) {
    __shared__ mc_chunk shared[STAGED > MC_DELIVERY_CHUNKS ? STAGED : MC_DELIVERY_CHUNKS];
    const int lane = threadIdx.x % MC_WARP, own = threadIdx.x / MC_WARP * 16;
    const Index top = first_query(block, queries);
    float largest[2] = {-INFINITY, -INFINITY}, totals[2] = {}, sums[SQUARES][2][4] = {};
    uint32_t asked[2 * SLABS][4], words[4];
    UNROLL_BY(1) for (int s = 0; s < SLABS; s++) Q::fetch(shared + s * Q::CHUNKS, q, top, queries, (Index)(32 * s), (Index)DEPTH);
    mc_group_copies();
    mc_await_copies<0>();
    __syncthreads();
    UNROLL for (int i = 0; i < 2 * SLABS; i++) Q::read(asked[i], shared + i / 2 * Q::CHUNKS, own, i % 2);

    /* The first turn only fetches. */
    UNROLL_BY(1) for (Index next = 0; next < keys + KEYS; next += KEYS) {
      mc_chunk *const coming = shared + next / KEYS % 2 * STAGE, *const ready = shared + (1 - next / KEYS % 2) * STAGE;
      mc_await_copies<0>();
      __syncthreads();
      if (next < keys) {
        UNROLL for (int s = 0; s < SLABS; s++) K::fetch(coming + s * K::CHUNKS, k, next, keys, (Index)(32 * s), (Index)DEPTH);
        V::fetch(coming + SLABS * K::CHUNKS, v, (Index)0, (Index)WIDTH, next, keys);
      }
      mc_group_copies();
      if (next == 0 || top + own >= queries) continue;

      float scores[2][2][4] = {};
      UNROLL for (int i = 0; i < 2 * SLABS; i++)
        UNROLL for (int half = 0; half < 2; half++) {
          K::read(words, ready + i / 2 * K::CHUNKS, 16 * half, i % 2);
          mc_multiply_square<UNIT>(scores[half], asked[i], words);
        }

      uint32_t weights[2][4] = {};
      UNROLL for (int lower = 0; lower < 2; lower++) {
        const Index query = top + own + 8 * lower + lane / 4;
        float logits[8], peak = largest[lower];
        UNROLL for (int i = 0; i < 8; i++) {
          const Index key = next - KEYS + i / 2 * 8 + lane % 4 * 2 + i % 2;
          logits[i] = query < queries && key < keys ? logit(query, key, scores[i / 4][i / 2 % 2][2 * lower + i % 2]) : -INFINITY;
          peak = fmaxf(peak, logits[i]);
        }
        peak = row::largest(peak);
        const float shift = mc_shift_for(peak), fade = expf(largest[lower] - shift);
        largest[lower] = peak;
        totals[lower] *= fade;
        UNROLL for (int i = 0; i < 8; i++) {
          const float weight = expf(logits[i] - shift);
          totals[lower] += weight;
          weights[i / 4][i / 2 % 2 * 2 + lower] |= narrowed(weight) << i % 2 * 16;
        }
        UNROLL for (int i = 0; i < 4 * SQUARES; i++) sums[i / 4][i / 2 % 2][2 * lower + i % 2] *= fade;
      }

      UNROLL for (int half = 0; half < 2; half++)
        UNROLL for (int square = 0; square < SQUARES; square++) {
          V::read(words, ready + SLABS * K::CHUNKS, 16 * square, half);
          mc_multiply_square<UNIT>(sums[square], weights[half], words);
        }
    }

    UNROLL for (int lower = 0; lower < 2; lower++) {
      const float total = row::sum(totals[lower]);
      UNROLL for (int i = 0; i < 4 * SQUARES; i++) {
        float &sum = sums[i / 4][i / 2 % 2][2 * lower + i % 2];
        sum = mc_normalised(sum, total, is_guarded || keys == 0);
      }
    }
    __syncthreads();
    mc_deliver<true>(shared, sums, [=](int square, int down, int across, float total) {
      if (top + own + down < queries && 16 * square + across < WIDTH) store(top + own + down, 16 * square + across, total);
    });
  }
};

#endif
