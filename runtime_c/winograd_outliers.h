/* Keeps an outlier within its windows. A vector header comes first.

   Winograd's transforms mix all the pixels of a tile, so the rounding error of the largest reaches every output, and so
   does a NaN. A kernel screens each tile with `mc_looks_even`, which nearly all pass. It inspects the others, and
   computes those directly in which a window would drown. */
#ifndef MINDCC_WINOGRAD_OUTLIERS_H
#define MINDCC_WINOGRAD_OUTLIERS_H

#include <math.h>

#include "winograd.h"

/* Some of a tile's windows: bit `i * wide + j` stands for the one that begins at its pixel (i, j). */
typedef uint64_t mc_windows;
#define MC_ALL_WINDOWS UINT64_MAX

/* How far below its tile's peak a window may lie; and a pixel, for a weight gradient, which sums many tiles. */
#define MC_WINDOW_RATIO 256.0f
#define MC_PIXEL_RATIO 2048.0f

/* The pixels of one tile as they are: [high, wide, stride], with zeros after the channels. */
typedef struct {
  const float *pixels;
  int high, wide;
  mc_index channels, stride;
} mc_patch;

/* Both are sums of squares over the channels: `whole` of points that together hold every pixel of a tile, and `middle`
   of four pixels, one of which lies in each window. On white noise, `whole` is up to 2^8 times a pixel's. */
MC_INLINE bool mc_looks_even(vf32 whole, const vf32 middle[4]) {
  const float total = vsum(whole);
  const vf32 least = vsplat(total * (0x1p-14f / LANES));
  UNROLL for (int i = 0; i < 4; i++)
    if (!vmask_any(vle(least, middle[i]))) return false;
  return total < INFINITY;
}

/* The windows of up to 1 or 3 pixels a `side` that hold only zeros. Or all, if another lies too far below the tile's
   greatest magnitude, or if that is NaN or could overflow. */
MC_SELDOM mc_windows mc_inspect(mc_patch patch, int side) {
  vf32 sizes[6 * 6], peaks = vzero();
  for (int at = 0; at < patch.high * patch.wide; at++) {
    const float *const pixel = patch.pixels + at * patch.stride;
    vf32 size = vabs(vload(pixel));
    for (mc_index c = LANES; c < patch.channels; c += LANES) size = vmax(size, vabs(vload(pixel + c)));
    sizes[at] = size;
    peaks = vmax(peaks, size);
  }
  const float peak = vlargest(peaks);
  if (!(peak < 0x1p64f)) return MC_ALL_WINDOWS;

  const vf32 least = vsplat(peak / (side == 3 ? MC_WINDOW_RATIO : MC_PIXEL_RATIO));
  mc_windows blank = 0;
  const int high = (int)mc_min(side, patch.high), wide = (int)mc_min(side, patch.wide);
  for (int y = 0; y + high <= patch.high; y++)
    for (int at = y * patch.wide; at + wide <= (y + 1) * patch.wide; at++) {
      vf32 size = sizes[at];
      for (int i = 0; i < high; i++)
        for (int j = 0; j < wide; j++) size = vat_least(size, sizes[at + i * patch.wide + j]);
      if (vmask_any(vlt(least, size))) continue;
      if (vmask_any(vne(size, vzero()))) return MC_ALL_WINDOWS;
      blank |= (mc_windows)1 << at;
    }
  return blank;
}

/* A filter's taps along an axis, from its values at the `points`, which are `stride` vectors apart. */
MC_INLINE void mc_recover_taps(vf32 *v, int stride, int points) {
  if (points == 1) return;
  v[0] = vmul(v[0], vsplat(points == 4 ? -1.0f : 1.0f));
  v[stride] = vmul(vsub(v[stride], v[2 * stride]), vsplat(points == 4 ? 1.0f : -1.5f * MC_SQRT_HALF));
  v[2 * stride] = v[(points - 1) * stride];
}

/* Adds a tile's convolution to `outputs`, [high, wide, width]. `panel` is transformed: [high, wide, channels, width]. */
MC_SELDOM void mc_convolve_directly(mc_patch patch, const float *panel, mc_index width, float *restrict outputs) {
  const int high = (int)mc_min(3, patch.high), wide = (int)mc_min(3, patch.wide);
  vf32 taps[6 * 6];
  for (int at = 0; at < 6 * 6; at++) taps[at] = vzero();
  for (mc_index c = 0; c < patch.channels; c++)
    for (mc_index n = 0; n < width; n += LANES) {
      for (int at = 0; at < patch.high * patch.wide; at++) taps[at] = vload(panel + (at * patch.channels + c) * width + n);
      for (int i = 0; i < patch.high; i++) mc_recover_taps(taps + i * patch.wide, 1, patch.wide);
      for (int j = 0; j < wide; j++) mc_recover_taps(taps + j, patch.wide, patch.high);
      for (int y = 0; y + high <= patch.high; y++)
        for (int at = y * patch.wide; at + wide <= (y + 1) * patch.wide; at++) {
          const float *const window = patch.pixels + at * patch.stride + c;
          vf32 sum = vzero();
          for (int i = 0; i < high * patch.wide; i += patch.wide)
            for (int j = i; j < i + wide; j++) sum = vfma(vsplat(window[j * patch.stride]), taps[j], sum);
          vstore(outputs + at * width + n, vadd(sum, vload(outputs + at * width + n)));
        }
    }
}

#endif
