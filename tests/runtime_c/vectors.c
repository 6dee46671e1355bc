/* Each word of the vocabulary in VECTOR_HEADER against scalar C. */
#define _GNU_SOURCE 1
#include <float.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include VECTOR_HEADER
#include "check.h"

static const float values[] = {
    0.0f, -0.0f, 1.0f, -1.0f, 0.5f, -0.5f, 1.5f, 2.5f, -2.5f, 0.49999997f, -7.3f, 1e-20f, 3e9f, 8388607.5f,
    FLT_MAX, -FLT_MAX, INFINITY, -INFINITY, NAN, -NAN,
};

static float lane(vf32 v, int index) {
  float lanes[LANES];
  vstore(lanes, v);
  return lanes[index];
}

static bool truth(vmask mask, int index) { return lane(vselect(mask, vsplat(1.0f), vzero()), index) == 1.0f; }
static bool equal(float a, float b) { return a == b || (isnan(a) && isnan(b)); }
static bool identical(float a, float b) { return equal(a, b) && (isnan(a) || !signbit(a) == !signbit(b)); }
static float larger(float a, float b) { return isnan(a) || isnan(b) ? NAN : fmaxf(a, b); }
static float smaller(float a, float b) { return isnan(a) || isnan(b) ? NAN : fminf(a, b); }

static vf32 values_from(int first) {
  float lanes[LANES];
  for (int i = 0; i < LANES; i++) lanes[i] = values[(first + i) % COUNT(values)];
  return vload(lanes);
}

static void check_unary(vf32 x, int i) {
  float a = lane(x, i);
  CHECK(identical(lane(vneg(x), i), -a));
  CHECK(identical(lane(vabs(x), i), fabsf(a)));
  CHECK(identical(lane(vsqrt(x), i), sqrtf(a)));
  CHECK(identical(lane(vfloor(x), i), floorf(a)));
  CHECK(identical(lane(vceil(x), i), ceilf(a)));
  CHECK(identical(lane(vtrunc(x), i), truncf(a)));
  CHECK(identical(lane(vrint(x), i), rintf(a)));
  if (!(isnormal(a) && a > 0)) return;
  CHECK(lane(vexponent(x), i) == logbf(a));
  CHECK(lane(vmantissa(x), i) == scalbnf(a, -ilogbf(a)));
}

static void check_binary(vf32 x, vf32 y, int i) {
  float a = lane(x, i), b = lane(y, i);
  CHECK(identical(lane(vadd(x, y), i), a + b));
  CHECK(identical(lane(vsub(x, y), i), a - b));
  CHECK(identical(lane(vmul(x, y), i), a * b));
  CHECK(identical(lane(vdiv(x, y), i), a / b));
  CHECK(identical(lane(vcopysign(x, y), i), copysignf(a, b)));
  CHECK(equal(lane(vmax(x, y), i), larger(a, b)));
  CHECK(equal(lane(vmin(x, y), i), smaller(a, b)));
  CHECK(isnan(b) || equal(lane(vat_least(x, y), i), larger(a, b)));
  CHECK(isnan(b) || equal(lane(vat_most(x, y), i), smaller(a, b)));
  float sum = lane(vfma(x, y, vsplat(3.0f)), i), difference = lane(vfnma(x, y, vsplat(3.0f)), i);
  CHECK(equal(sum, fmaf(a, b, 3.0f)) || (!VFMA_IS_FUSED && equal(sum, a * b + 3.0f)));
  CHECK(equal(difference, fmaf(-a, b, 3.0f)) || (!VFMA_IS_FUSED && equal(difference, 3.0f - a * b)));
}

static void check_masks(vf32 x, vf32 y, int i) {
  float a = lane(x, i), b = lane(y, i);
  vmask less = vlt(x, y), negative = vle(x, vzero());
  CHECK(truth(veq(x, y), i) == (a == b));
  CHECK(truth(vne(x, y), i) == (a != b));
  CHECK(truth(less, i) == (a < b));
  CHECK(truth(vle(x, y), i) == (a <= b));
  CHECK(truth(vmask_not(less), i) == !(a < b));
  CHECK(vmask_any(vmask_and(less, vmask_xor(vmask_first(i), vmask_first(i + 1)))) == (a < b));
  CHECK(truth(vmask_and(less, negative), i) == (a < b && a <= 0));
  CHECK(truth(vmask_or(less, negative), i) == (a < b || a <= 0));
  CHECK(truth(vmask_xor(less, negative), i) == ((a < b) != (a <= 0)));
  CHECK(identical(lane(vselect(less, x, y), i), a < b ? a : b));
}

static void check_constants(int i) {
  CHECK(truth(vmask_splat(true), i) && !truth(vmask_splat(false), i));
  for (int n = -1; n <= LANES + 1; n++) CHECK(truth(vmask_first(n), i) == (i < n));
  CHECK(truth(vmask_first(INT64_C(1) << 32), i) && !truth(vmask_first(INT64_MIN), i));
  CHECK(identical(lane(vzero(), i), 0.0f) && identical(lane(vsplat(-0.0f), i), -0.0f));
  CHECK(lane(vshift_into_exponent(vsplat(0x1.8p23f + 127 + 5)), i) == 32.0f);
}

static void check_horizontal(int special) {
  float lanes[LANES];
  for (int i = 0; i < LANES; i++) lanes[i] = (float)(1 << (i + special) % LANES);
  CHECK(vsum(vload(lanes)) == (1 << LANES) - 1);
  CHECK(vlargest(vload(lanes)) == 1 << (LANES - 1) && vsmallest(vload(lanes)) == 1);
  lanes[special] = NAN;
  CHECK(isnan(vsum(vload(lanes))) && isnan(vlargest(vload(lanes))) && isnan(vsmallest(vload(lanes))));
}

/* `end` is the start of a page that faults. */
MC_INLINE void check_part(float *end, int n) {
  float around[LANES + 2] = {0};
  for (int i = 0; i < n; i++) end[i - n] = (float)(i + 1);
  vf32 part = vload_part(end - n, n);
  vstore_part(end - n, vneg(part), n);
  vstore_part(around + 1, vadd(part, vsplat(1.0f)), n);
  for (int i = 0; i < n; i++) CHECK(end[i - n] == (float)-(i + 1));
  for (int i = 0; i < LANES; i++) CHECK(identical(lane(part, i), i < n ? (float)(i + 1) : 0.0f));
  for (int i = 0; i < LANES + 2; i++) CHECK(around[i] == (i >= 1 && i <= n ? (float)(i + 1) : 0.0f));
}

/* A page, beyond which any access traps. */
#ifdef __wasm__
static char *last_page(size_t page) { return (char *)(__builtin_wasm_memory_grow(0, 1) * page); }
#else
#include <sys/mman.h>

static char *last_page(size_t page) {
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_NONE));
  return pages;
}
#endif

static void check_parts(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = last_page(page);
  for (volatile int n = 1; n <= LANES; n++) check_part((float *)(pages + page), n);
  check_part((float *)(pages + page), (int)mc_min(3, LANES));
  check_part((float *)(pages + page), LANES);
  mc_prefetch(pages, (int64_t)page);
  mc_prefetch(pages, PTRDIFF_MIN);
}

int main(void) {
  for (int i = 0; i < LANES; i++) {
    for (int first = 0; first < COUNT(values); first++) {
      check_unary(values_from(first), i);
      for (int second = 0; second < COUNT(values); second++) {
        check_binary(values_from(first), values_from(second), i);
        check_masks(values_from(first), values_from(second), i);
      }
    }
    check_constants(i);
    check_horizontal(i);
  }
  check_parts();
  return 0;
}
