/* Scalar operations for which plain C has no spelling, or one with undefined behaviour. */
#ifndef MINDCC_SCALAR_H
#define MINDCC_SCALAR_H

#include <math.h>
#include <string.h>

#include "base.h"

MC_SCALAR float mc_float_from_bits(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

MC_SCALAR double mc_double_from_bits(uint64_t bits) {
  double x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

MC_SCALAR uint32_t mc_float_bits(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

#if defined(__CUDA_ARCH__)
MC_SCALAR float mc_from_f16(uint16_t half) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
  return x;
}

MC_SCALAR uint16_t mc_to_f16(float x) {
  uint16_t half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
  return half;
}
#else
MC_SCALAR float mc_from_f16(uint16_t half) {
  const uint32_t sign = (uint32_t)(half & 0x8000u) << 16, rest = half & 0x7fffu;
  if (rest < 0x0400u) return mc_float_from_bits(sign | mc_float_bits((float)rest * 0x1p-24f));
  return mc_float_from_bits(sign | ((rest << 13) + (rest < 0x7c00u ? 0x38000000u : 0x70000000u)));
}
#endif

/* Rounds to nearest, ties to even. It takes a double so that no value is rounded twice. */
MC_SCALAR uint16_t mc_to_f16(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  const uint16_t sign = (uint16_t)(bits >> 48 & 0x8000u);
  const double size = fabs(x);
  if (size != size) return (uint16_t)(sign | 0x7e00u);
  if (size >= 65520.0) return (uint16_t)(sign | 0x7c00u);
  if (size < 0x1p-14) return (uint16_t)(sign | (uint16_t)rint(size * 0x1p24));
  const uint64_t rebiased = (bits & ~((uint64_t)1 << 63)) - ((uint64_t)(1023 - 15) << 52);
  return (uint16_t)(sign | (rebiased + (((uint64_t)1 << 41) - 1) + (rebiased >> 42 & 1)) >> 42);
}

MC_SCALAR float mc_from_bf16(uint16_t half) { return mc_float_from_bits((uint32_t)half << 16); }

MC_SCALAR uint16_t mc_to_bf16(float x) {
  const uint32_t bits = mc_float_bits(x);
  if (x != x) return (uint16_t)(bits >> 16 | 0x40u);
  return (uint16_t)((bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}

/* The nearest whole number from `low` to `high`. Ties go to even, and NaN to `low`. */
MC_SCALAR int32_t mc_nearest(float x, float low, float high) {
  const float held = x > low ? (x < high ? x : high) : low;
  return (int32_t)mc_float_bits(held + 0x1.8p23f) - 0x4b400000;
}

MC_SCALAR uint8_t mc_to_u8(float x) { return (uint8_t)mc_nearest(x, 0, 255); }
MC_SCALAR int8_t mc_to_i8(float x) { return (int8_t)mc_nearest(x, -128, 127); }

/* Truncates, holds the result within the type, and turns NaN into 0. */
MC_SCALAR int64_t mc_to_int64(double x) {
  return x != x ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x;
}

MC_SCALAR uint64_t mc_to_uint64(double x) { return x >= 0x1p64 ? UINT64_MAX : x > 0 ? (uint64_t)x : 0; }

/* Division by zero gives 0 with remainder 0; INT64_MIN / -1 wraps. */
MC_SCALAR int64_t mc_divide(int64_t a, int64_t b) {
  return b == 0 ? 0 : b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}
MC_SCALAR int64_t mc_remainder(int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }
MC_SCALAR uint64_t mc_divide_unsigned(uint64_t a, uint64_t b) { return b ? a / b : 0; }
MC_SCALAR uint64_t mc_remainder_unsigned(uint64_t a, uint64_t b) { return b ? a % b : 0; }

/* Rounding down, for sizes and indices: b is not negative. */
MC_SCALAR int64_t mc_floor_divide(int64_t a, int64_t b) { return mc_divide(a, b) - (mc_remainder(a, b) < 0); }
MC_SCALAR int64_t mc_floor_remainder(int64_t a, int64_t b) { return b ? a - mc_floor_divide(a, b) * b : 0; }

MC_SCALAR uint64_t mc_power_unsigned(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) result *= base;
  return result;
}

/* A negative exponent gives the reciprocal, rounded toward zero. */
MC_SCALAR int64_t mc_power(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  return (int64_t)mc_power_unsigned((uint64_t)base, (uint64_t)exponent);
}

/* Functions rather than operators, so that no compiler warns of a comparison that its operands' types decide. */
MC_SCALAR bool mc_equal(int64_t a, int64_t b) { return a == b; }
MC_SCALAR bool mc_not_equal(int64_t a, int64_t b) { return a != b; }
MC_SCALAR bool mc_less(int64_t a, int64_t b) { return a < b; }
MC_SCALAR bool mc_less_equal(int64_t a, int64_t b) { return a <= b; }
MC_SCALAR bool mc_equal_unsigned(uint64_t a, uint64_t b) { return a == b; }
MC_SCALAR bool mc_not_equal_unsigned(uint64_t a, uint64_t b) { return a != b; }
MC_SCALAR bool mc_less_unsigned(uint64_t a, uint64_t b) { return a < b; }
MC_SCALAR bool mc_less_equal_unsigned(uint64_t a, uint64_t b) { return a <= b; }
MC_SCALAR bool mc_is_nonzero(double x) { return x != 0; }

MC_SCALAR uint64_t mc_max_unsigned(uint64_t a, uint64_t b) { return a > b ? a : b; }
MC_SCALAR uint64_t mc_min_unsigned(uint64_t a, uint64_t b) { return a < b ? a : b; }
MC_SCALAR uint64_t mc_absolute(int64_t x) { return x < 0 ? 0 - (uint64_t)x : (uint64_t)x; }

/* Unlike fmax and fmin, these let NaN win. */
MC_SCALAR double mc_fmax(double a, double b) { return a > b || a != a ? a : b; }
MC_SCALAR double mc_fmin(double a, double b) { return a < b || a != a ? a : b; }
MC_SCALAR float mc_fmaxf(float a, float b) { return a > b || a != a ? a : b; }
MC_SCALAR float mc_fminf(float a, float b) { return a < b || a != a ? a : b; }

MC_SCALAR double mc_sigmoid(double x) { return 1 / (1 + exp(-x)); }
MC_SCALAR float mc_sigmoidf(float x) { return 1 / (1 + expf(-x)); }

#endif
