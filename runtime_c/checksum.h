/* The checksum of files of weights and of saved states. It detects damage, not forgery. */
#ifndef MINDCC_CHECKSUM_H
#define MINDCC_CHECKSUM_H

#include <string.h>

#include "base.h"

typedef struct {
  uint64_t sums[4];
} mc_checksum;

/* Fletcher's, of order four: over 32-bit words, each sum adds up the one before. */
static inline mc_checksum mc_checksum_of(const void *data, size_t bytes) {
  uint64_t a = 0, b = 0, c = 0, d = 0;
  for (size_t line = 0; line < bytes; line += 64) {
    mc_prefetch(data, (int64_t)line + 2048);
    UNROLL for (size_t at = 0; at < 64; at += 4) {
      uint32_t word;
      if (line + at + 4 > bytes) break;
      memcpy(&word, (const unsigned char *)data + line + at, 4);
      a += word, b += a, c += b, d += c;
    }
  }
  const mc_checksum checksum = {{a, b, c, d}};
  return checksum;
}

/* `expected` may have any alignment. */
static inline bool mc_has_checksum(const void *data, size_t bytes, const void *expected) {
  const mc_checksum found = mc_checksum_of(data, bytes);
  return !memcmp(&found, expected, sizeof found);
}

#endif
