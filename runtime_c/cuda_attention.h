/* Attention whose scores never leave the processor: keys come 32 at a time, under a running maximum and sum. */
#ifndef MINDCC_CUDA_ATTENTION_H
#define MINDCC_CUDA_ATTENTION_H

#include "cuda_kernel.h"

constexpr int MC_QUERIES = 32;

MC_DEVICE unsigned mc_query_blocks(int64_t queries) { return (unsigned)((queries + MC_QUERIES - 1) / MC_QUERIES); }

/* Fills `tile` with the 32 lines from `first` on, and with zeros beyond `end`. */
template <int LENGTH, int PITCH, typename Index, typename Load>
MC_DEVICE void mc_stage_lines(float (*tile)[PITCH], Index first, Index end, Load load) {
  for (int i = threadIdx.x; i < MC_WARP * LENGTH; i += MC_BLOCK)
    tile[i / LENGTH][i % LENGTH] = first + i / LENGTH < end ? load(first + i / LENGTH, i % LENGTH) : 0.0f;
}

/* A warp has four queries. Its lanes are keys while it scores, and columns of the result while it sums. */
template <int DEPTH, int WIDTH, typename Index, typename Q, typename K, typename V, typename Logit, typename Store>
MC_DEVICE void mc_attend(Index queries, Index keys, Q q, K k, V v, Logit logit, Store store) {
  using warp = mc_team<MC_WARP, true>;
  constexpr int OWN = MC_QUERIES / warp::TASKS, SPANS = (WIDTH + MC_WARP - 1) / MC_WARP;
  constexpr int PITCH = (DEPTH > WIDTH ? DEPTH : WIDTH) | 1; /* odd, so that each lane's key has a bank to itself */
  __shared__ float asked[MC_QUERIES][DEPTH], offered[MC_WARP][PITCH], weights[MC_QUERIES][MC_WARP];
  const int lane = warp::member(), own = threadIdx.x / MC_WARP * OWN;
  const Index top = (Index)(blockIdx.x % mc_query_blocks(queries)) * MC_QUERIES;
  float largest[OWN], totals[OWN] = {}, sums[OWN][SPANS] = {};
  UNROLL for (int i = 0; i < OWN; i++) largest[i] = -INFINITY;
  mc_stage_lines<DEPTH>(asked, top, queries, q);

  for (Index first = 0; first < keys; first += MC_WARP) {
    mc_stage_lines<DEPTH>(offered, first, keys, k);
    __syncthreads();
    float scores[OWN] = {};
    UNROLL_BY(8) for (int d = 0; d < DEPTH; d++)
      UNROLL for (int i = 0; i < OWN; i++) scores[i] = fmaf(asked[own + i][d], offered[lane][d], scores[i]);
    UNROLL for (int i = 0; i < OWN; i++) {
      const bool exists = top + own + i < queries && first + lane < keys;
      const float score = exists ? logit(top + own + i, first + lane, scores[i]) : -INFINITY;
      const float peak = fmaxf(largest[i], warp::largest(score));
      const float shift = peak == -INFINITY ? 0.0f : peak; /* all keys so far are masked */
      const float fade = expf(largest[i] - shift), weight = expf(score - shift);
      largest[i] = peak;
      totals[i] = totals[i] * fade + weight;
      weights[own + i][lane] = weight;
      UNROLL for (int span = 0; span < SPANS; span++) sums[i][span] *= fade;
    }
    __syncthreads();

    mc_stage_lines<WIDTH>(offered, first, keys, v);
    __syncthreads();
    UNROLL_BY(8) for (int key = 0; key < MC_WARP; key++)
      UNROLL for (int span = 0; span < SPANS; span++) {
        const float value = span * MC_WARP + lane < WIDTH ? offered[key][span * MC_WARP + lane] : 0.0f;
        UNROLL for (int i = 0; i < OWN; i++) sums[i][span] = fmaf(weights[own + i][key], value, sums[i][span]);
      }
    __syncthreads();
  }

  UNROLL for (int i = 0; i < OWN; i++) {
    const float scale = 1 / warp::sum(totals[i]);
    UNROLL for (int span = 0; span < SPANS; span++)
      if (top + own + i < queries && span * MC_WARP + lane < WIDTH)
        store(top + own + i, span * MC_WARP + lane, sums[i][span] * scale);
  }
}

#endif
