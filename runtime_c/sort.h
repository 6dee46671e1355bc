/* A stable sort of any element type, by way of unsigned keys that have the elements' order. */
#ifndef MINDCC_SORT_H
#define MINDCC_SORT_H

#include <string.h>

#include "base.h"

typedef struct {
  uint64_t key;
  int64_t position;
} mc_entry;

MC_SCALAR uint64_t mc_signed_key(int64_t x) { return (uint64_t)x ^ (uint64_t)1 << 63; }

/* Both zeros get one key, and so do all NaNs: the greatest. */
MC_SCALAR uint64_t mc_float_key(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  if (x != x) return UINT64_MAX;
  return bits >> 63 && bits << 1 ? ~bits : bits | (uint64_t)1 << 63;
}

/* Merges runs of doubling length. `entries` has room for twice `count`; the result lies in one half or the other. */
static inline const mc_entry *mc_sort(mc_entry *entries, int64_t count) {
  mc_entry *from = entries, *to = entries + count;
  for (int64_t run = 1; run < count; run *= 2) {
    for (int64_t start = 0; start < count; start += 2 * run) {
      const int64_t middle = mc_min(start + run, count), end = mc_min(middle + run, count);
      int64_t left = start, right = middle;
      for (int64_t i = start; i < end; i++)
        to[i] = right == end || (left < middle && from[left].key <= from[right].key) ? from[left++] : from[right++];
    }
    mc_entry *const merged = to;
    to = from;
    from = merged;
  }
  return from;
}

#endif
