/* Each function of vec_storage.h, over VECTOR_HEADER, against scalar C. */
#include <stdlib.h>

#include VECTOR_HEADER
#include "check.h"
#include "vec_storage.h"

static bool same(float a, float b) { return mc_float_bits(a) == mc_float_bits(b) || (a != a && b != b); }

static void check_widening(uint16_t first) {
  uint16_t halves[LANES];
  float f16[LANES], bf16[LANES], splat[LANES];
  for (int i = 0; i < LANES; i++) halves[i] = (uint16_t)(first + i);
  vstore(f16, vload_f16(halves, LANES));
  vstore(bf16, vload_bf16(halves, LANES));
  vstore(splat, vsplat_f16(first));
  for (int i = 0; i < LANES; i++)
    CHECK(same(f16[i], mc_from_f16(halves[i])) && same(bf16[i], mc_from_bf16(halves[i])) && same(splat[i], f16[0]));
}

/* The lanes lie on and around the ties of both formats. */
static void check_rounding(uint32_t high) {
  static const uint32_t lows[] = {0, 0xfff, 0x1000, 0x1001, 0x3000, 0x7fff, 0x8000, 0x8001, 0xffff};
  float x[LANES], f16[LANES], bf16[LANES];
  for (int i = 0; i < LANES; i++) x[i] = mc_float_from_bits(high << 16 | lows[(high / 2 + (uint32_t)i) % COUNT(lows)]);
  vstore(f16, vround_f16(vload(x)));
  vstore(bf16, vround_bf16(vload(x)));
  for (int i = 0; i < LANES; i++)
    CHECK(same(f16[i], mc_from_f16(mc_to_f16(x[i]))) && same(bf16[i], mc_from_bf16(mc_to_bf16(x[i]))));
}

/* The blocks have their exact size, so that the sanitizer sees any step beyond them. */
static void check_parts(int lanes) {
  uint16_t *halves = malloc(sizeof *halves * (size_t)lanes);
  bool *bools = malloc((size_t)lanes);
  float x[LANES], back[LANES], marks[LANES];
  for (int i = 0; i < LANES; i++) x[i] = (float)(i * 7 % 5);
  vstore_f16(halves, vload(x), lanes);
  vstore_bool(bools, vlt(vload(x), vsplat(2)), lanes);
  vstore(back, vload_f16(halves, lanes));
  vstore(marks, vselect(vload_bool(bools, lanes), vsplat(1), vzero()));
  for (int i = 0; i < lanes; i++) CHECK(back[i] == x[i] && bools[i] == (x[i] < 2) && marks[i] == bools[i]);
  free(halves);
  free(bools);
}

static void check_transposition(void) {
  float numbers[LANES * LANES];
  vf32 square[LANES];
  for (int i = 0; i < LANES * LANES; i++) numbers[i] = (float)i;
  for (int i = 0; i < LANES; i++) square[i] = vload(numbers + i * LANES);
  vtranspose(square);
  for (int i = 0; i < LANES; i++) vstore(numbers + i * LANES, square[i]);
  for (int i = 0; i < LANES * LANES; i++) CHECK(numbers[i] == (float)(i % LANES * LANES + i / LANES));
}

int main(void) {
  for (uint32_t bits = 0; bits < 1 << 16; bits += LANES) check_widening((uint16_t)bits);
  for (uint32_t high = 0; high < 1 << 16; high++) check_rounding(high);
  for (int lanes = 1; lanes <= LANES; lanes++) check_parts(lanes);
  check_transposition();
  return 0;
}
