/* What a team of threads does to one line of a tensor. A team without a task takes part with a line of length 0. */
#ifndef MINDCC_CUDA_LINES_H
#define MINDCC_CUDA_LINES_H

#include "cuda_kernel.h"
#include "sort.h"

/* Each pass loads the row again, from the cache. */
template <typename Team, typename Index, typename Load, typename Store>
MC_DEVICE void mc_softmax(Index columns, Load load, Store store) {
  float shift = -INFINITY, total = 0;
  for (Index column = Team::member(); column < columns; column += Team::SIZE) shift = fmaxf(shift, load(column));
  shift = Team::largest(shift);
  for (Index column = Team::member(); column < columns; column += Team::SIZE) total += expf(load(column) - shift);
  const float scale = 1 / Team::sum(total);
  for (Index column = Team::member(); column < columns; column += Team::SIZE)
    store(column, expf(load(column) - shift) * scale);
}

/* The deviations sum to what rounding took from the mean, which matters when the mean dwarfs them. */
template <typename Team, typename Index, typename Load, typename Store>
MC_DEVICE void mc_standardize(Index columns, Load load, Store store, float epsilon) {
  const float count = (float)columns;
  float total = 0, deviations = 0, squares = 0;
  for (Index column = Team::member(); column < columns; column += Team::SIZE) total += load(column);
  const float mean = Team::sum(total) / count;
  for (Index column = Team::member(); column < columns; column += Team::SIZE) {
    const float deviation = load(column) - mean;
    deviations += deviation;
    squares = fmaf(deviation, deviation, squares);
  }
  const float drift = Team::sum(deviations) / count;
  const float scale = 1 / sqrtf(mc_fmaxf(Team::sum(squares) / count - drift * drift, 0) + epsilon);
  for (Index column = Team::member(); column < columns; column += Team::SIZE)
    store(column, (load(column) - mean - drift) * scale);
}

/* Combines the totals of the threads before this one in its block. */
template <typename T, typename Combine>
MC_DEVICE T mc_total_before(T total, T identity, Combine with) {
  __shared__ T totals[MC_BLOCK / MC_WARP];
  T before = identity;
  UNROLL for (int bit = 1; bit < MC_WARP; bit *= 2) {
    const T other = (T)__shfl_xor_sync(0xffffffffu, +total, bit);
    if (threadIdx.x & bit) before = with(other, before);
    total = threadIdx.x & bit ? with(other, total) : with(total, other);
  }
  if (threadIdx.x % MC_WARP == 0) totals[threadIdx.x / MC_WARP] = total;
  __syncthreads();
  for (int warp = threadIdx.x / MC_WARP; warp > 0; warp--) before = with(totals[warp - 1], before);
  return before;
}

/* Entry `rank` in the merging of two sorted runs of positions, which begin at `a` and `b`. Ties go to the first. */
template <typename Index, typename Position, typename Key>
MC_DEVICE int64_t mc_merged(Index rank, Index a, Index a_count, Index b, Index b_count, Position position, Key key) {
  const auto comes_first = [=](Index i, Index j) { return key(position(a + i)) <= key(position(b + j)); };
  if (rank >= a_count + b_count) return 0;
  Index low = (Index)mc_max(rank - b_count, 0), high = (Index)mc_min(rank + 1, a_count);
  while (low < high) { /* how many of the entries up to that one are the first run's */
    const Index middle = (low + high) / 2;
    if (rank - middle >= b_count || comes_first(middle, rank - middle)) low = middle + 1;
    else high = middle;
  }
  const Index others = rank + 1 - low;
  return position(others == 0 || (low > 0 && !comes_first(low - 1, others - 1)) ? a + low - 1 : b + others - 1);
}

/* Merges runs of doubling length: each entry finds its place by a search of the other run. `entries` has room for
   twice `count`. `length` is the same for the whole block, all of whose threads must reach each barrier. */
template <typename Team>
MC_DEVICE const mc_entry *mc_sort_together(mc_entry *entries, int64_t count, int64_t length) {
  mc_entry *from = entries, *to = entries + count;
  for (int64_t run = 1; run < length; run *= 2) {
    if (Team::SIZE > 1) __syncthreads();
    for (int64_t i = Team::member(); i < count; i += Team::SIZE) {
      const mc_entry entry = from[i];
      const int64_t own = i & ~(run - 1), other = mc_min(own ^ run, count);
      int64_t low = other, high = mc_min(other + run, count);
      while (low < high) {
        const int64_t middle = (low + high) / 2;
        const bool precedes = other < own ? from[middle].key <= entry.key : from[middle].key < entry.key;
        low = precedes ? middle + 1 : low;
        high = precedes ? high : middle;
      }
      to[(own & ~run) + (i - own) + (low - other)] = entry;
    }
    mc_entry *const merged = to;
    to = from;
    from = merged;
  }
  if (Team::SIZE > 1) __syncthreads();
  return from;
}

#endif
