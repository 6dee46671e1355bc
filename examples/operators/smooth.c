/* Custom operators: see docs/custom-operators.md. */
#include <stdint.h>

/* An exponential moving average along the last axis.
   Each element needs the one before, which tensor operators can say only with a loop. */

/* mindcc: float32[*rows, n], keep=0.5 -> float32[*rows, n]; gradient smooth_gradient */
void smooth(const float *x, float *y, int64_t rows, int64_t n, float keep) {
  for (int64_t row = 0; row < rows; row++) {
    float average = 0;
    for (int64_t i = row * n; i < (row + 1) * n; i++) y[i] = average = keep * average + (1 - keep) * x[i];
  }
}

/* The same filter, run backward. */
void smooth_gradient(const float *x, const float *dy, float *dx, int64_t rows, int64_t n, float keep) {
  (void)x;
  for (int64_t row = 0; row < rows; row++) {
    float average = 0;
    for (int64_t i = (row + 1) * n - 1; i >= row * n; i--) dx[i] = average = keep * average + (1 - keep) * dy[i];
  }
}
