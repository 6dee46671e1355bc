/* The part of CUDA C++ that generated kernels use, for the host's compiler. */
#ifndef EMULATED_CUDA_RUNTIME_H
#define EMULATED_CUDA_RUNTIME_H

#include <math.h>
#include <string.h>

#include "cuda_runtime_api.h"

#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static /* one block runs at a time */
#define __syncthreads() emulated_barrier(__LINE__)

struct dim3 {
  unsigned x;
  dim3(unsigned x = 1) : x(x) {}
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

template <typename T>
static void emulated_check(T) {}

template <typename T>
static void emulated_check(T *pointer) {
  emulated_check_pointer(pointer);
}

template <typename... Parameters, typename... Arguments>
static cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *launch, void (*kernel)(Parameters...),
                                      Arguments... arguments) {
  (emulated_check(arguments), ...);
  const auto closure = [=] { kernel(arguments...); };
  const auto run = [](const void *bound) { (*static_cast<decltype(&closure)>(bound))(); };
  return emulated_launch(launch->stream, {launch->gridDim.x, launch->blockDim.x, run, &closure, sizeof closure});
}

template <typename T>
static T __shfl_xor_sync(unsigned, T value, int bit) {
  const emulated_offer *offers = emulated_exchange(&value, sizeof value);
  memcpy(&value, &offers[threadIdx.x % 32 ^ bit], sizeof value);
  return value;
}

/* What follows takes the place of cuda_mma.h, whose functions are PTX. The layouts are those of the PTX manual's
   "Matrix Fragments for mma.m16n8k16 with floating point type" and "for mma.m16n8k8". */
#define MINDCC_CUDA_MMA_H

static inline float emulated_float(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

static inline float emulated_f16(uint32_t word, int half) {
  const int bits = word >> 16 * half & 0xffff, exponent = bits >> 10 & 31, mantissa = bits & 1023;
  const float size = exponent == 31 ? (mantissa ? NAN : INFINITY)
                     : exponent     ? (1024 + mantissa) * emulated_float((exponent - 25 + 127) << 23)
                                    : mantissa * 0x1p-24f;
  return bits >> 15 ? -size : size;
}

static inline float emulated_bf16(uint32_t word, int half) { return emulated_float(word >> 16 * half << 16); }
static inline float emulated_tf32(uint32_t word, int) { return emulated_float(word & 0xffffe000u); }

template <int DEPTH, float (*ELEMENT)(uint32_t, int)>
static void emulated_mma(float (&sums)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
  const uint32_t own[] = {a[0], a[1], a[2], a[3], b[0], b[1]};
  const emulated_offer *lanes = emulated_exchange(own, sizeof own);
  const int lane = threadIdx.x % 32, packed = DEPTH / 8;
  for (int i = 0; i < 4; i++) {
    const int row = lane / 4 + (i >= 2 ? 8 : 0), column = lane % 4 * 2 + (i & 1);
    for (int k = 0; k < DEPTH; k++) {
      const int in_group = k % (DEPTH / 2) / packed, is_far = k >= DEPTH / 2;
      sums[i] += ELEMENT(lanes[row % 8 * 4 + in_group].words[(row >= 8) + 2 * is_far], k % packed) *
                 ELEMENT(lanes[column * 4 + in_group].words[4 + is_far], k % packed);
    }
  }
}

#define mc_mma_f16 emulated_mma<16, emulated_f16>
#define mc_mma_bf16 emulated_mma<16, emulated_bf16>
#define mc_mma_tf32 emulated_mma<8, emulated_tf32>

/* Ties go away from zero. */
static inline uint32_t mc_to_tf32(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return x != x ? 0x7fffe000u : (bits + 0x1000u) & 0xffffe000u;
}

#endif
