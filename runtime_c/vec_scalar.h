/* The vector vocabulary for a processor without vectors: one lane. vec_portable.h says what each name means. */
#ifndef MINDCC_VEC_SCALAR_H
#define MINDCC_VEC_SCALAR_H

#include "scalar.h"

#define LANES 1

typedef float vf32;
typedef bool vmask;

MC_INLINE vmask vmask_and(vmask a, vmask b) { return a && b; }
MC_INLINE vmask vmask_or(vmask a, vmask b) { return a || b; }
MC_INLINE vmask vmask_xor(vmask a, vmask b) { return a != b; }
MC_INLINE vmask vmask_not(vmask a) { return !a; }
MC_INLINE bool vmask_any(vmask a) { return a; }
MC_INLINE vmask vmask_splat(bool value) { return value; }
MC_INLINE vmask vmask_first(int64_t n) { return n > 0; }

MC_INLINE vf32 vsplat(float value) { return value; }
MC_INLINE vf32 vzero(void) { return 0.0f; }
MC_INLINE vf32 vload(const float *p) { return *p; }
MC_INLINE void vstore(float *p, vf32 v) { *p = v; }
MC_INLINE vf32 vload_part(const float *p, int64_t n) { return (void)n, *p; }
MC_INLINE void vstore_part(float *p, vf32 v, int64_t n) { (void)n, *p = v; }

MC_INLINE vf32 vadd(vf32 a, vf32 b) { return a + b; }
MC_INLINE vf32 vsub(vf32 a, vf32 b) { return a - b; }
MC_INLINE vf32 vmul(vf32 a, vf32 b) { return a * b; }
MC_INLINE vf32 vdiv(vf32 a, vf32 b) { return a / b; }

/* The builtin is an instruction even under -ffreestanding, where fmaf would be a call. */
#if defined(__GNUC__) && defined(__FP_FAST_FMAF)
#define VFMA_IS_FUSED 1
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return __builtin_fmaf(a, b, c); }
#else
#define VFMA_IS_FUSED 0
MC_INLINE vf32 vfma(vf32 a, vf32 b, vf32 c) { return a * b + c; }
#endif

MC_INLINE vf32 vfnma(vf32 a, vf32 b, vf32 c) { return vfma(-a, b, c); }
MC_INLINE vf32 vaccumulate(vf32 sum, vf32 a, vf32 b) { return vfma(a, b, sum); }

MC_INLINE vf32 vneg(vf32 x) { return -x; }
MC_INLINE vf32 vabs(vf32 x) { return fabsf(x); }
MC_INLINE vf32 vsqrt(vf32 x) { return sqrtf(x); }
MC_INLINE vf32 vfloor(vf32 x) { return floorf(x); }
MC_INLINE vf32 vceil(vf32 x) { return ceilf(x); }
MC_INLINE vf32 vtrunc(vf32 x) { return truncf(x); }
MC_INLINE vf32 vrint(vf32 x) { return rintf(x); }

MC_INLINE vmask veq(vf32 a, vf32 b) { return a == b; }
MC_INLINE vmask vne(vf32 a, vf32 b) { return a != b; }
MC_INLINE vmask vlt(vf32 a, vf32 b) { return a < b; }
MC_INLINE vmask vle(vf32 a, vf32 b) { return a <= b; }
MC_INLINE vf32 vselect(vmask mask, vf32 a, vf32 b) { return mask ? a : b; }

MC_INLINE vf32 vmax(vf32 a, vf32 b) { return mc_fmaxf(a, b); }
MC_INLINE vf32 vmin(vf32 a, vf32 b) { return mc_fminf(a, b); }
MC_INLINE vf32 vat_least(vf32 x, vf32 bound) { return bound > x ? bound : x; }
MC_INLINE vf32 vat_most(vf32 x, vf32 bound) { return bound < x ? bound : x; }

MC_INLINE float vsum(vf32 v) { return v; }
MC_INLINE float vlargest(vf32 v) { return v; }
MC_INLINE float vsmallest(vf32 v) { return v; }

MC_INLINE vf32 vcopysign(vf32 magnitude, vf32 sign) { return copysignf(magnitude, sign); }
MC_INLINE vf32 vshift_into_exponent(vf32 x) { return mc_float_from_bits(mc_float_bits(x) << 23); }
MC_INLINE vf32 vexponent(vf32 x) { return (float)((int32_t)(mc_float_bits(x) >> 23) - 127); }
MC_INLINE vf32 vmantissa(vf32 x) { return mc_float_from_bits((mc_float_bits(x) & 0x007fffff) | 0x3f800000); }

#endif
