/* Attention whose scores never leave the processor: keys come 32 at a time, under a running maximum and sum. */
#ifndef MINDCC_CUDA_ATTENTION_H
#define MINDCC_CUDA_ATTENTION_H

#include "cuda_kernel.h"

/* Blocks go through the queries of a head, COUNT at a time, and then through the batch. */
template <int COUNT>
struct mc_queries {
  static constexpr int QUERIES = COUNT;

  MC_DEVICE unsigned blocks(int64_t queries) { return (unsigned)((queries + COUNT - 1) / COUNT); }
  MC_DEVICE unsigned batch(unsigned block, int64_t queries) { return block / blocks(queries); }

  template <typename Index>
  MC_DEVICE Index first_query(unsigned block, Index queries) { return (Index)(block % blocks(queries)) * COUNT; }
};

/* What is taken from each logit. All keys so far may be masked. */
MC_DEVICE float mc_shift_for(float peak) { return peak == -INFINITY ? 0.0f : peak; }

MC_DEVICE float mc_normalised(float sum, float total, bool is_guarded) { return is_guarded && !(total > 0) ? 0.0f : sum * (1 / total); }

/* Fills `tile` with the 32 lines from `first` on, and with zeros beyond `end`. */
template <int LENGTH, int PITCH, typename Index, typename Load>
MC_DEVICE void mc_stage_lines(float (*tile)[PITCH], Index first, Index end, Load load) {
  for (int i = threadIdx.x; i < MC_WARP * LENGTH; i += MC_BLOCK)
    tile[i / LENGTH][i % LENGTH] = first + i / LENGTH < end ? load(first + i / LENGTH, i % LENGTH) : 0.0f;
}

/* A warp has four queries. Its lanes are keys while it scores, and columns of the result while it sums. */
template <int DEPTH, int WIDTH>
struct mc_attention : mc_queries<32> {
  template <typename Index, typename Q, typename K, typename V, typename Logit, typename Store>
  MC_DEVICE void attend(unsigned block, Index queries, Index keys, bool is_guarded, Q q, K k, V v, Logit logit, Store store) {
    using warp = mc_team<MC_WARP, true>;
    constexpr int OWN = QUERIES / warp::TASKS, SPANS = (WIDTH + MC_WARP - 1) / MC_WARP;
    constexpr int PITCH = (DEPTH > WIDTH ? DEPTH : WIDTH) | 1; /* odd, so that each lane's key has a bank to itself */
    __shared__ float asked[QUERIES][DEPTH], offered[MC_WARP][PITCH], weights[QUERIES][MC_WARP];
    const int lane = warp::member(), own = threadIdx.x / MC_WARP * OWN;
    const Index top = first_query(block, queries);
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
        const float shift = mc_shift_for(peak);
        const float fade = expf(largest[i] - shift), weight = expf(score - shift);
        largest[i] = peak;
        totals[i] = totals[i] * fade + weight;
        weights[own + i][lane] = weight;
        UNROLL for (int span = 0; span < SPANS; span++) sums[i][span] *= fade;
      }
      __syncthreads();

      mc_stage_lines<WIDTH>(offered, first, keys, [=](Index key, Index column) { return v(column, key); });
      __syncthreads();
      UNROLL_BY(8) for (int key = 0; key < MC_WARP; key++)
        UNROLL for (int span = 0; span < SPANS; span++) {
          const float value = span * MC_WARP + lane < WIDTH ? offered[key][span * MC_WARP + lane] : 0.0f;
          UNROLL for (int i = 0; i < OWN; i++) sums[i][span] = fmaf(weights[own + i][key], value, sums[i][span]);
        }
      __syncthreads();
    }

    UNROLL for (int i = 0; i < OWN; i++) {
      const float total = warp::sum(totals[i]);
      UNROLL for (int span = 0; span < SPANS; span++)
        if (top + own + i < queries && span * MC_WARP + lane < WIDTH)
          store(top + own + i, span * MC_WARP + lane, mc_normalised(sums[i][span], total, is_guarded || keys == 0));
    }
  }
};

#endif
