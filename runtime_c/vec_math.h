/* Transcendental functions over the vector vocabulary; include a target's header first.

   NaN gives NaN. Errors are in units in the last place (ulp) against the exact result, with subnormals flushed and
   rounding to nearest. The coefficients are minimax fits from mindcc's tools/fit_coefficients.py. */
#ifndef MINDCC_VEC_MATH_H
#define MINDCC_VEC_MATH_H

#ifndef LANES
#error "include a target's vector header before vec_math.h"
#endif

#include <float.h>
#include <math.h>

/* Adding this rounds to an integer n, and leaves n + 127 in the lowest bits: the exponent field of 2^n. */
#define MC_ROUNDER (0x1.8p23f + 127.0f)

/* ln 2, also in two parts, of which the first has so few bits that its product with an exponent is exact. */
#define MC_LN2 0.693147181f
#define MC_LN2_HIGH 0.693145752f
#define MC_LN2_LOW 1.42860677e-6f

/* The coefficients run from the constant term upwards. */
MC_INLINE vf32 mc_polynomial(vf32 x, const float *coefficients, int count) {
  vf32 sum = vsplat(coefficients[count - 1]);
  UNROLL for (int i = count - 2; i >= 0; i--) sum = vfma(sum, x, vsplat(coefficients[i]));
  return sum;
}

/* x = n ln 2 + remainder, with |remainder| <= ln 2 / 2. */
typedef struct {
  vf32 rounded; /* MC_ROUNDER + sign * n */
  vf32 remainder;
} mc_reduced;

/* Unless `precise`, a fused target takes ln 2 in one part, which costs up to 1 ulp for every 20 of |x|. */
MC_INLINE mc_reduced mc_reduce(vf32 x, float sign, bool precise) {
  vf32 rounded = vfma(x, vsplat(sign * 1.44269504f), vsplat(MC_ROUNDER));
  vf32 n = vsub(rounded, vsplat(MC_ROUNDER));
  if (VFMA_IS_FUSED && !precise) return (mc_reduced){rounded, vfma(n, vsplat(-sign * MC_LN2), x)};
  return (mc_reduced){rounded, vfma(n, vsplat(-sign * MC_LN2_LOW), vfma(n, vsplat(-sign * MC_LN2_HIGH), x))};
}

/* exp(r) = (even + r * odd) / (even - r * odd) on a remainder r. Callers that divide anyway get the division free. */
typedef struct {
  vf32 even, odd;
} mc_ratio;

MC_INLINE mc_ratio mc_exp_ratio(vf32 r) {
  vf32 even = vfma(r, r, vsplat(10.0021534f));
  return (mc_ratio){even, vfma(even, vsplat(0.0832439959f), vsplat(4.16845751f))};
}

/* Within 1.5 ulp. Overflows to infinity and underflows to 0. */
MC_INLINE vf32 vexp(vf32 x) {
  static const float series[] = {1.0f, 1.0f, 0.49999994f, 0.166665211f, 0.0416682772f, 0.00836868677f, 0.00138198258f};
  mc_reduced reduced = mc_reduce(vat_most(vat_least(x, vsplat(-104.0f)), vsplat(89.0f)), 1.0f, true);
  /* 2^n can be out of range where the result is not, so it is applied in two halves. */
  vf32 half = vfma(vsub(reduced.rounded, vsplat(MC_ROUNDER)), vsplat(0.5f), vsplat(MC_ROUNDER));
  vf32 rest = vadd(vsub(reduced.rounded, half), vsplat(MC_ROUNDER));
  vf32 partly_scaled = vmul(mc_polynomial(reduced.remainder, series, 7), vshift_into_exponent(half));
  return vmul(partly_scaled, vshift_into_exponent(rest));
}

/* exp for x <= 0, within 2.5 + |x| / 20 ulp. It gives exactly 1 at 0, and exactly 0 from -88 down to -infinity. */
MC_INLINE vf32 vexp_nonpositive(vf32 x) {
  static const float series[] = {1.0f, 0.999999702f, 0.499991477f, 0.166676477f, 0.0418982469f, 0.00828981958f};
  /* At -88, n is -127, whose exponent field is that of 0. */
  mc_reduced reduced = mc_reduce(vat_least(x, vsplat(-88.0f)), 1.0f, false);
  return vmul(mc_polynomial(reduced.remainder, series, 6), vshift_into_exponent(reduced.rounded));
}

/* 1 / (1 + exp(-x)), within 3.5 + |x| / 20 ulp and never above 1. Results below 2^-124 may become 0. */
MC_INLINE vf32 vsigmoid(vf32 x) {
  /* At the two bounds, 2^-n comes out as infinity and as 0. */
  mc_reduced reduced = mc_reduce(vat_most(vat_least(x, vsplat(-88.7f)), vsplat(88.0f)), -1.0f, false);
  mc_ratio ratio = mc_exp_ratio(reduced.remainder);
  vf32 above = vfma(reduced.remainder, ratio.odd, ratio.even);
  vf32 below = vfnma(reduced.remainder, ratio.odd, ratio.even);
  return vdiv(above, vfma(vshift_into_exponent(reduced.rounded), below, above));
}

/* (1 - exp(-2|x|)) / (1 + exp(-2|x|)), within 5 ulp. Near 0 the power is 1, so nothing cancels. */
MC_INLINE vf32 vtanh(vf32 x) {
  vf32 magnitude = vat_most(vabs(x), vsplat(10.0f));
  mc_reduced reduced = mc_reduce(vadd(magnitude, magnitude), -1.0f, false);
  mc_ratio ratio = mc_exp_ratio(reduced.remainder);
  vf32 power = vshift_into_exponent(reduced.rounded), odd = vmul(reduced.remainder, ratio.odd);
  vf32 less = vsub(vsplat(1.0f), power), more = vadd(vsplat(1.0f), power);
  vf32 result = vdiv(vfma(less, ratio.even, vmul(more, odd)), vfma(more, ratio.even, vmul(less, odd)));
  return vcopysign(vat_most(result, vsplat(1.0f)), x);
}

/* Within 8 ulp, and exactly 1 in magnitude from |x| = 3.92 on. */
MC_INLINE vf32 verf(vf32 x) {
  static const float above[] = {1.12837923f, 0.216784567f, 0.0697302148f,
                                0.00666066725f, 0.000933569507f, 2.59982808e-05f};
  static const float below[] = {1.0f, 0.525455475f, 0.136938021f, 0.0228369292f,
                                0.00259832898f, 0.000211863255f, 1.3263267e-06f};
  vf32 square = vmul(x, x);
  vf32 fitted = vdiv(vmul(x, mc_polynomial(square, above, 6)), mc_polynomial(square, below, 7));
  /* Beyond the fit, x itself is clamped to the right limit. */
  vf32 result = vselect(vlt(square, vsplat(3.92f * 3.92f)), fitted, x);
  return vat_most(vat_least(result, vsplat(-1.0f)), vsplat(1.0f));
}

/* Within 1.5 ulp. Zeros give -infinity, as subnormals do if they are flushed, and negative numbers NaN. */
MC_INLINE vf32 vlog(vf32 x) {
  static const float series[] = {0.666667759f, 0.399775892f, 0.298705727f};
  /* x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). */
  vmask is_small = vlt(x, vsplat(FLT_MIN));
  x = vselect(is_small, vmul(x, vsplat(0x1p23f)), x);
  vf32 mantissa = vmantissa(x), one = vsplat(1.0f);
  vmask halve = vlt(vsplat(1.41421356f), mantissa);
  vf32 n = vadd(vexponent(x), vselect(halve, one, vzero()));
  n = vselect(is_small, vsub(n, vsplat(23.0f)), n);
  vf32 f = vsub(vselect(halve, vmul(mantissa, vsplat(0.5f)), mantissa), one);
  /* With s = f / (2 + f), log(1 + f) = 2 s + s^3 P(s^2); writing 2 s as f - s f keeps the leading term exact. */
  vf32 s = vdiv(f, vadd(f, vsplat(2.0f))), square = vmul(s, s);
  vf32 small = vfnma(s, vfnma(square, mc_polynomial(square, series, 3), f), vmul(n, vsplat(MC_LN2_LOW)));
  vf32 result = vfma(n, vsplat(MC_LN2_HIGH), vadd(f, small));
  result = vselect(vlt(x, vsplat(FLT_MIN)), vselect(vlt(x, vzero()), vsplat(NAN), vsplat(-INFINITY)), result);
  return vselect(vle(x, vsplat(FLT_MAX)), result, x);
}

/* Up to here, the products of an angle's half turns with the first three parts of pi are exact. */
#define MC_WIDEST_ANGLE 4096.0f

MC_SELDOM void mc_mend_wide_angles(const float *x, float *y, bool is_cosine) {
  for (int i = 0; i < LANES; i++)
    if (fabsf(x[i]) > MC_WIDEST_ANGLE) y[i] = is_cosine ? cosf(x[i]) : sinf(x[i]);
}

/* Within 3.5 ulp, and never beyond 1. Both functions are, but for the sign, the sine of the way from their nearest zero. */
MC_INLINE vf32 mc_sine(vf32 x, bool is_cosine) {
  static const float pi[] = {0x1.922p1f, -0x1.2aep-17f, -0x1.deap-30f, 0x1.184698p-43f};
  static const float series[] = {-0.166666597f, 0.00833306927f, -0.000198097681f, 2.60605384e-06f};
  const vf32 one = vsplat(1.0f), rounder = vsplat(0x1.8p23f), shift = vsplat(is_cosine ? 0.5f : 0.0f);
  const vf32 n = vsub(vadd(vfma(vabs(x), vsplat(0.318309886f), shift), rounder), rounder), half = vmul(n, vsplat(0.5f));
  vf32 r = vabs(x);
  UNROLL for (int i = 0; i < 4; i++) r = vfnma(vsub(n, shift), vsplat(pi[i]), r);
  const vf32 square = vmul(r, r), sign = is_cosine ? one : vcopysign(one, x);
  const vf32 sine = vat_most(vat_least(vfma(vmul(r, square), mc_polynomial(square, series, 4), r), vneg(one)), one);
  const vf32 result = vmul(sine, vselect(veq(half, vsub(vadd(half, rounder), rounder)), sign, vneg(sign)));
  if (!vmask_any(vlt(vsplat(MC_WIDEST_ANGLE), vabs(x)))) return result;
  float angles[LANES], results[LANES];
  vstore(angles, x);
  vstore(results, result);
  mc_mend_wide_angles(angles, results, is_cosine);
  return vload(results);
}

MC_INLINE vf32 vsin(vf32 x) { return mc_sine(x, false); }
MC_INLINE vf32 vcos(vf32 x) { return mc_sine(x, true); }

#endif
