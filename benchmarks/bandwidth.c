/* Prints the best rate, in GB/s, at which one core reads a block as large as a model's weights. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BYTES = 320 << 20, TRIES = 4 };
typedef uint64_t line __attribute__((vector_size(64)));

static double seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* One word of each line is enough to fetch it. */
static uint64_t read_all(const volatile line *block, size_t streams, size_t ahead) {
  const size_t length = BYTES / sizeof *block / streams;
  uint64_t total = 0;
  for (size_t at = 0; at < length; at++)
    for (size_t stream = 0; stream < streams; stream++) {
      if (ahead && at + ahead < length) __builtin_prefetch((const void *)&block[stream * length + at + ahead], 0, 2);
      total += *(const volatile uint64_t *)&block[stream * length + at];
    }
  return total;
}

int main(void) {
  line *block = aligned_alloc(sizeof *block, BYTES);
  if (!block) return 1;
  memset(block, 1, BYTES);
  double best = 0;
  for (int try = 0; try < TRIES; try++)
    for (size_t streams = 1; streams <= 4; streams *= 2)
      for (size_t ahead = 0; ahead <= 32; ahead += 32) {
        const double start = seconds();
        read_all(block, streams, ahead);
        const double rate = BYTES / (seconds() - start) / 1e9;
        if (rate > best) best = rate;
      }
  printf("%.2f\n", best);
  return 0;
}
