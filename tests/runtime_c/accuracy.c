/* vec_math.h over VECTOR_HEADER against libm in double precision: accuracy [STRIDE] tries every STRIDE-th float. */
#define MC_MAX_THREADS 1
#include "pool.h"

#include <string.h>

#include VECTOR_HEADER
#include "check.h"
#include "vec_math.h"

#define ON_ARRAY(function) \
  static void on_##function(const float *x, float *y) { vstore(y, function(vload(x))); }

ON_ARRAY(vexp)
ON_ARRAY(vexp_nonpositive)
ON_ARRAY(vsigmoid)
ON_ARRAY(vtanh)
ON_ARRAY(verf)
ON_ARRAY(vlog)
ON_ARRAY(vsin)
ON_ARRAY(vcos)

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

/* The bounds repeat those stated in vec_math.h. */
typedef struct {
  const char *name;
  void (*function)(const float *, float *);
  double (*exact)(double);
  double ulps, growth;
  double may_vanish; /* results below this may be 0 */
  float highest_input, highest_result;
} subject;

static const subject subjects[] = {
    {"vexp", on_vexp, exp, 1.5, 0, FLT_MIN, INFINITY, INFINITY},
    {"vexp_nonpositive", on_vexp_nonpositive, exp, 2.5, 0.05, FLT_MIN, 0, 1},
    {"vsigmoid", on_vsigmoid, sigmoid, 3.5, 0.05, 0x1p-124, INFINITY, 1},
    {"vtanh", on_vtanh, tanh, 5, 0, FLT_MIN, INFINITY, 1},
    {"verf", on_verf, erf, 8, 0, FLT_MIN, INFINITY, 1},
    {"vlog", on_vlog, log, 1.5, 0, 0, INFINITY, INFINITY},
    {"vsin", on_vsin, sin, 3.5, 0, 0, INFINITY, 1},
    {"vcos", on_vcos, cos, 3.5, 0, 0, INFINITY, 1},
};

/* In ulp, less the part that may grow with x. */
static double error_of(const subject *s, float x, float result) {
  double exact = s->exact(x);
  if (isnan(exact)) return isnan(result) ? 0 : INFINITY;
  if (isinf((float)exact)) return result == (float)exact ? 0 : INFINITY;
  if (!(fabsf(result) <= s->highest_result)) return INFINITY;
  if (result == 0 && fabs(exact) <= s->may_vanish) return 0;
  double ulp = ldexp(1, ilogb(fmax(fabs(exact), FLT_MIN)) - 23);
  return fabs(result - exact) / ulp - s->growth * fmin(fabsf(x), 100);
}

static float at(void (*function)(const float *, float *), float x) {
  float in[LANES], out[LANES];
  vstore(in, vsplat(x));
  function(in, out);
  return out[LANES - 1];
}

static void sweep(const subject *s, uint64_t stride) {
  double worst = 0;
  float x[LANES], y[LANES], worst_x = 0;
  for (uint64_t start = 0; start <= UINT32_MAX; start += stride * LANES) {
    for (int i = 0; i < LANES; i++) {
      memcpy(&x[i], &(uint32_t){(uint32_t)(start + stride * (uint64_t)i)}, sizeof x[i]);
      if (fabsf(x[i]) < FLT_MIN) x[i] = 0;
    }
    s->function(x, y);
    for (int i = 0; i < LANES; i++) {
      double error = x[i] > s->highest_input ? 0 : error_of(s, x[i], y[i]);
      if (!(error <= worst)) worst = error, worst_x = x[i];
    }
  }
  fprintf(stderr, "%-16s %.2f ulp at %.9g\n", s->name, worst, worst_x);
  CHECK(worst <= s->ulps);
}

static void check_landmarks(const subject *s) {
  static const float landmarks[] = {0,     FLT_MIN,   1,     3.92f, 4,  10, 13,  86,   87.3f,   87.4f,    88,
                                    88.3f, 88.72283f, 88.72284f, 89, 90, 104, 1e4f, FLT_MAX, INFINITY, NAN};
  for (int i = 0; i < 2 * COUNT(landmarks); i++) {
    float x = i % 2 ? -landmarks[i / 2] : landmarks[i / 2];
    CHECK(x > s->highest_input || error_of(s, x, at(s->function, x)) <= s->ulps);
  }
}

static void check_exact_values(void) {
  CHECK(at(on_vexp, 0) == 1 && at(on_vexp, -INFINITY) == 0);
  CHECK(at(on_vexp_nonpositive, 0) == 1 && at(on_vexp_nonpositive, -88) == 0);
  CHECK(at(on_vexp_nonpositive, -INFINITY) == 0);
  CHECK(at(on_vsigmoid, -INFINITY) == 0 && at(on_vsigmoid, 0) == 0.5f);
  CHECK(at(on_vsigmoid, 18) == 1 && at(on_vsigmoid, INFINITY) == 1);
  CHECK(at(on_vtanh, 10) == 1 && at(on_vtanh, -INFINITY) == -1 && signbit(at(on_vtanh, -0.0f)));
  CHECK(at(on_verf, 3.92f) == 1 && at(on_verf, -INFINITY) == -1 && signbit(at(on_verf, -0.0f)));
  CHECK(at(on_vlog, 1) == 0 && at(on_vlog, 0) == -INFINITY);
  CHECK(signbit(at(on_vsin, -0.0f)) && at(on_vsin, 0) == 0 && at(on_vcos, 0) == 1);
  for (int quarters = 1; quarters < 2700; quarters++) { /* nearly all of such an angle cancels */
    float x = (float)(quarters * asin(1));
    for (int i = COUNT(subjects) - 2; i < COUNT(subjects); i++) CHECK(error_of(subjects + i, x, at(subjects[i].function, x)) <= 3.5);
  }

  mc_float_mode found = mc_swap_float_mode(MC_UNFLUSHED_FLOAT_MODE);
  for (volatile float x = 0x1p-149f; x < FLT_MIN; x *= 3) CHECK(fabs(at(on_vlog, x) - log(x)) < 1.5 * 0x1p-17);
  mc_swap_float_mode(found);
}

static void check_all(void *stride, mc_worker *worker) {
  (void)worker;
  for (int i = 0; i < COUNT(subjects); i++) {
    sweep(&subjects[i], *(uint64_t *)stride);
    check_landmarks(&subjects[i]);
  }
  check_exact_values();
}

int main(int argc, char **argv) {
  uint64_t stride = argc > 1 ? strtoull(argv[1], NULL, 10) : 9973;
  mc_pool pool;
  mc_pool_open(&pool, 1);
  mc_pool_run(&pool, check_all, &stride);
  mc_pool_close(&pool);
  return 0;
}
